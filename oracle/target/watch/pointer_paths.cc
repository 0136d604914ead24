#include "oracle/target/watch/pointer_paths.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/cat.h"
#include "oracle/target/mappings.h"

namespace lockstep::target {
namespace {

constexpr std::uint64_t kLargestMemberOffset = 0x1000;
// One more pointer on the way weighs as much as an offset of this many bytes.
constexpr std::uint64_t kCostOfPointer = 16;
constexpr std::size_t kLongestPointerPath = 6;
constexpr std::size_t kMostPointerPaths = 4;
constexpr std::size_t kMostPlacesTried = 200'000;

}  // namespace

PointerPaths::PointerPaths(Inspectable& program, const MemoryImage& image) : program_(program) {
  const NumberType& type = program.profile().values.context().pointer;
  for (const auto& [page, bytes] : image) {
    for (std::size_t at = 0; at + type.width <= bytes.size(); at += type.width) {
      const auto value =
          static_cast<std::uint64_t>(type.decode(std::span(bytes).subspan(at, type.width)));
      if (value != 0 && image.contains(value & ~(kPageBytes - 1)))
        pointers_.push_back({value, page + at});
    }
  }
  std::ranges::stable_sort(pointers_, {}, &Pointer::value);
}

std::vector<std::string> PointerPaths::to(std::uint64_t address) const {
  struct Way {
    std::uint64_t place;
    std::size_t depth;
    std::string suffix;
  };
  std::multimap<std::uint64_t, Way> frontier = {{0, {address, 0, ""}}};
  std::set<std::uint64_t> visited;
  std::vector<std::string> paths;
  for (std::size_t tried = 0; !frontier.empty() && paths.size() < kMostPointerPaths;) {
    const auto node = frontier.extract(frontier.begin());
    const Way& way = node.mapped();
    if (!visited.insert(way.place).second) continue;
    if (const std::string root = static_address_text(program_, way.place); !root.empty()) {
      paths.push_back(cat(std::string(way.depth, '['), root, way.suffix));
      continue;
    }
    auto pointer = std::ranges::lower_bound(
        pointers_, way.place - std::min(way.place, kLargestMemberOffset), {}, &Pointer::value);
    for (; way.depth < kLongestPointerPath && pointer != pointers_.end() &&
           pointer->value <= way.place && tried < kMostPlacesTried;
         ++pointer, ++tried) {
      const std::uint64_t offset = way.place - pointer->value;
      frontier.emplace(node.key() + offset + kCostOfPointer,
                       Way{pointer->place, way.depth + 1,
                           cat("]", offset == 0 ? "" : "+" + address_text(offset), way.suffix)});
    }
  }
  return paths;
}

}  // namespace lockstep::target
