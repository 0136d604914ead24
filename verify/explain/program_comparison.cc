#include "verify/explain/program_comparison.h"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "base/cat.h"
#include "base/json_text.h"
#include "canonical/children.h"
#include "oracle/target/mappings.h"
#include "oracle/target/symbols/code_files.h"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostScalars = 2'000'000;
constexpr std::size_t kMostMemoryDifferences = 4096;
// A frame buffer must not use up the room.
constexpr std::size_t kMostDifferencesInArray = 64;
constexpr std::size_t kLongestPath = 400;

struct Global {
  std::uint32_t module;
  std::uint64_t address;
  const CType* type;
};

struct ProgramGlobals {
  explicit ProgramGlobals(const target::Symbols& symbols) {
    for (std::uint32_t number = 0; number < symbols.size(); ++number) {
      if (symbols.debug_file(number).empty() ||
          target::is_library_code({.module = symbols.module(number).path}))
        continue;
      auto opened = target::DebugInfo::open(symbols.debug_file(number));
      if (opened.ok()) add(number, *infos.emplace_back(*std::move(opened)));
    }
  }

  void add(std::uint32_t module, target::DebugInfo& info) {
    for (const std::string& name : info.names()) {
      std::vector<target::DebugInfo::Entity> entities = info.find(name);
      std::erase_if(entities, [](const auto& one) {
        return !one.address || one.type->kind == CType::Kind::function;
      });
      for (const target::DebugInfo::Entity& entity : entities) {
        const bool is_alone =
            entity.address == entities[0].address && entity.address == entities.back().address;
        by_name.try_emplace(is_alone ? name : cat(file_name_of(entity.file), "::", name),
                            Global{module, *entity.address, entity.type});
      }
    }
  }

  std::vector<std::unique_ptr<target::DebugInfo>> infos;
  std::map<std::string, Global> by_name;
};

// A stopped program's memory, a page at a time.
class Pages {
 public:
  explicit Pages(target::Run& run) : run_(run) {}

  /// Shorter than asked where the memory ends.
  std::string read(std::uint64_t address, std::uint64_t size) {
    std::string bytes;
    while (bytes.size() < size) {
      const std::uint64_t at = address + bytes.size();
      const auto [entry, is_new] = pages_.try_emplace(at / target::kPageBytes);
      std::string& page = entry->second;
      if (is_new) {
        page.resize(target::kPageBytes);
        run_.debuggee().renew_deadline();
        const std::span room(reinterpret_cast<std::uint8_t*>(page.data()), page.size());
        if (!run_.read(entry->first * target::kPageBytes, room).ok()) page.clear();
      }
      if (page.empty()) break;
      bytes.append(page, at % target::kPageBytes, size - bytes.size());
    }
    return bytes;
  }

  [[nodiscard]] target::Run& run() const { return run_; }

 private:
  target::Run& run_;
  std::unordered_map<std::uint64_t, std::string> pages_;
};

// The C library's own structs, such as a FILE, and what has no size or no end.
bool is_opaque(const CType& type) {
  return type.size == 0 || (type.size == 1 && type.kind == CType::Kind::integer) ||
         type.name.starts_with("struct _IO_") || type.name.starts_with("struct __");
}

class MemoryWalk {
 public:
  struct Object {
    std::string path;
    std::array<std::uint64_t, 2> addresses;
    std::array<CScalar, 2> types;
  };

  MemoryWalk(target::Run& expected, target::Run& actual)
      : memory_{Pages(expected), Pages(actual)} {}

  void add(Object object) {
    if (!seen_.emplace(object.addresses[kActual], object.types[kActual].type->name).second) return;
    partners_[kExpected].try_emplace(object.addresses[kExpected],
                                     Partner{object.addresses[kActual], object.path});
    partners_[kActual].try_emplace(object.addresses[kActual],
                                   Partner{object.addresses[kExpected], object.path});
    queue_.push_back(std::move(object));
  }

  std::vector<MemoryDifference> run() {
    for (; !queue_.empty(); queue_.pop_front()) compare(queue_.front());
    return std::move(found_);
  }

 private:
  struct Partner {
    std::uint64_t address;
    std::string path;
  };

  void compare(const Object& object) {
    const CType& expected = *object.types[kExpected].type;
    const CType& actual = *object.types[kActual].type;
    if (++visited_ > kMostScalars || found_.size() == kMostMemoryDifferences) return;
    if (object.types[kExpected].is_readable() && object.types[kActual].is_readable())
      return compare_scalars(object);
    if (expected.kind != actual.kind || is_opaque(actual) || have_equal_bytes(object)) return;
    for (const CType::Member& member : actual.members) {
      const auto other = std::ranges::find(expected.members, member.name, &CType::Member::name);
      if (other == expected.members.end()) continue;
      compare(
          {cat(object.path, "/", member.name),
           {object.addresses[kExpected] + other->offset, object.addresses[kActual] + member.offset},
           {CScalar{&other->type(), other->first_bit, other->bits},
            CScalar{&member.type(), member.first_bit, member.bits}}});
    }
    if (actual.kind != CType::Kind::array) return;
    const std::size_t most = found_.size() + kMostDifferencesInArray;
    const std::uint64_t count = std::min(expected.count.value_or(0), actual.count.value_or(0));
    for (std::uint64_t at = 0; at < count && found_.size() < most && visited_ <= kMostScalars;
         ++at) {
      compare({cat(object.path, "/", at),
               {object.addresses[kExpected] + at * expected.element().size,
                object.addresses[kActual] + at * actual.element().size},
               {CScalar{&expected.element()}, CScalar{&actual.element()}}});
    }
  }

  // Most of a program's memory is tables of plain numbers.
  bool have_equal_bytes(const Object& object) {
    std::array<const CType*, 2> inner = {object.types[kExpected].type, object.types[kActual].type};
    const std::uint64_t size = inner[kActual]->size;
    if (inner[kExpected]->size != size) return false;
    while (inner[0]->kind == CType::Kind::array && inner[1]->kind == CType::Kind::array) {
      inner = {&inner[0]->element(), &inner[1]->element()};
    }
    return inner[0]->kind == CType::Kind::integer && inner[1]->kind == CType::Kind::integer &&
           inner[0]->size == inner[1]->size &&
           memory_[kExpected].read(object.addresses[kExpected], size) ==
               memory_[kActual].read(object.addresses[kActual], size);
  }

  void compare_scalars(const Object& object) {
    const auto& [expected, actual] = object.types;
    const std::string left = memory_[kExpected].read(object.addresses[kExpected], expected.size());
    const std::string right = memory_[kActual].read(object.addresses[kActual], actual.size());
    const auto is = [&](CType::Kind kind) {
      return (expected.type->kind == kind) + (actual.type->kind == kind);
    };
    if (left.size() != expected.size() || right.size() != actual.size() ||
        is(CType::Kind::pointer) == 1 ||
        (is(CType::Kind::floating) > 0 && expected.type->name != actual.type->name)) {
      return;
    }
    if (is(CType::Kind::pointer) == 2) {
      return compare_pointers(object, {static_cast<std::uint64_t>(expected.number(left)),
                                       static_cast<std::uint64_t>(actual.number(right))});
    }
    WideInteger remedy = expected.number(left);
    if (remedy == actual.number(right) && is(CType::Kind::enumeration) < 2) return;
    const std::string wanted = expected.json(left);
    for (const auto& [number, name] : actual.type->enumerators) {
      if (json_string(name) == wanted) remedy = number;
    }
    if (remedy != actual.number(right)) note(object, {wanted, actual.json(right)}, remedy);
  }

  void compare_pointers(const Object& object, std::array<std::uint64_t, 2> targets) {
    std::array<std::string, 2> names;
    std::array<const Partner*, 2> partners{};
    for (const std::size_t side : {kExpected, kActual}) {
      const auto partner = partners_[side].find(targets[side]);
      if (partner != partners_[side].end()) partners[side] = &partner->second;
      names[side] = targets[side] == 0
                        ? "null"
                        : memory_[side]
                              .run()
                              .name_of(targets[side], object.types[side].type->element().size)
                              .value_or("");
    }
    const bool is_heap = names[kActual] == R"("heap")";
    const bool are_new = partners[kExpected] == nullptr && partners[kActual] == nullptr;
    const bool are_partners =
        partners[kExpected] != nullptr && partners[kExpected]->address == targets[kActual];
    if (are_partners || (names[kExpected] == names[kActual] && (!is_heap || are_new))) {
      const std::array pointees = {CScalar{&object.types[0].type->element()},
                                   CScalar{&object.types[1].type->element()}};
      if (!is_heap || is_opaque(*pointees[kActual].type)) return;
      // The path down a long list would grow without end.
      add({object.path.size() < kLongestPath ? object.path
                                             : "/..." + object.path.substr(object.path.rfind('/')),
           targets, pointees});
      return;
    }
    for (const std::size_t side : {kExpected, kActual}) {
      if (partners[side] != nullptr && names[side] == R"("heap")")
        names[side] = json_string("&" + partners[side]->path);
    }
    std::optional<WideInteger> remedy;
    if (targets[kExpected] == 0 || partners[kExpected] != nullptr)
      remedy = targets[kExpected] == 0 ? 0 : partners[kExpected]->address;
    note(object, names, remedy);
  }

  void note(const Object& object, const std::array<std::string, 2>& values,
            std::optional<WideInteger> remedy) {
    MemoryDifference found{
        {{object.path, values[kExpected], values[kActual]}}, object.types[kActual], remedy};
    for (const std::size_t side : {kExpected, kActual}) {
      const CScalar scalar = object.types[side];
      found.difference.cells[side] = {
          object.addresses[side], scalar.size(),
          [scalar](const std::string& bytes) { return scalar.json(bytes); }};
    }
    if (noted_.insert(found.identity()).second) found_.push_back(std::move(found));
  }

  std::array<Pages, 2> memory_;
  std::deque<Object> queue_;
  std::set<std::pair<std::uint64_t, std::string>> seen_;
  std::array<std::unordered_map<std::uint64_t, Partner>, 2> partners_;
  std::set<std::pair<std::uint64_t, std::uint8_t>> noted_;
  std::vector<MemoryDifference> found_;
  std::size_t visited_ = 0;
};

// The structs behind the mapped values, paired as the comparison pairs the elements of lists.
struct RecordPairing {
  void add(const std::array<std::string, 2>& paths, std::string_view expected,
           std::string_view actual) {
    const auto left = places[kExpected].records.find(paths[kExpected]);
    const auto right = places[kActual].records.find(paths[kActual]);
    if (left != places[kExpected].records.end() && right != places[kActual].records.end()) {
      walk.add({paths[kExpected],
                {left->second.first, right->second.first},
                {CScalar{left->second.second}, CScalar{right->second.second}}});
    }
    if (expected.starts_with('[') && actual.starts_with('[')) {
      const std::vector<std::string_view> ours = elements_of(expected);
      const std::vector<std::string_view> theirs = elements_of(actual);
      for (const auto [one, other] : pair_elements(ours, theirs, paths[kExpected], rules)) {
        if (one == ElementPair::kAbsent || other == ElementPair::kAbsent) continue;
        add({cat(paths[kExpected], "/", one), cat(paths[kActual], "/", other)}, ours[one],
            theirs[other]);
      }
    } else if (expected.starts_with('{')) {
      for (Children members(expected); members.next();) {
        if (!members.value().starts_with('{') && !members.value().starts_with('[')) continue;
        std::string token;
        append_pointer_token(token, members.name());
        add({paths[kExpected] + token, paths[kActual] + token}, members.value(),
            field_at(actual, token).value_or(""));
      }
    }
  }

  MemoryWalk& walk;
  ListRules rules;
  std::array<ValuePlaces, 2> places;
};

}  // namespace

struct ProgramComparison::Impl {
  std::array<Side*, 2> sides;
  const FieldMask& mask;
  std::array<ProgramGlobals, 2> globals;
};

ProgramComparison::ProgramComparison(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ProgramComparison::ProgramComparison(ProgramComparison&&) noexcept = default;
ProgramComparison::~ProgramComparison() = default;

std::optional<ProgramComparison> ProgramComparison::open(Side& expected, Side& actual,
                                                         const FieldMask& mask) {
  const target::Profile& first = expected.program()->profile();
  const target::Profile& second = actual.program()->profile();
  std::unique_ptr<Impl> impl(new Impl{
      {&expected, &actual}, mask, {ProgramGlobals(first.symbols), ProgramGlobals(second.symbols)}});
  if (impl->globals[kExpected].infos.empty() || impl->globals[kActual].infos.empty() ||
      first.program().big_endian || second.program().big_endian) {
    return std::nullopt;
  }
  return ProgramComparison(std::move(impl));
}

absl::StatusOr<std::vector<MemoryDifference>> ProgramComparison::differences_at(
    std::size_t position) {
  const auto& [expected, actual] = impl_->sides;
  LOCKSTEP_TRY(expected->go_to(position));
  LOCKSTEP_TRY(actual->go_to(position));
  const std::array runs = {expected->program()->run(), actual->program()->run()};
  MemoryWalk walk(*runs[kExpected], *runs[kActual]);
  RecordPairing pairing{walk, list_rules(impl_->mask)};
  LOCKSTEP_ASSIGN(pairing.places[kExpected], expected->places());
  LOCKSTEP_ASSIGN(pairing.places[kActual], actual->places());
  pairing.add({}, expected->state().values, actual->state().values);
  for (const auto& [name, ours] : impl_->globals[kExpected].by_name) {
    const auto theirs = impl_->globals[kActual].by_name.find(name);
    if (theirs == impl_->globals[kActual].by_name.end()) continue;
    const std::optional<std::uint64_t> left = runs[kExpected]->state().modules.base(ours.module);
    const std::optional<std::uint64_t> right =
        runs[kActual]->state().modules.base(theirs->second.module);
    if (!left || !right) continue;
    std::string path;
    append_pointer_token(path, name);
    walk.add({path,
              {*left + ours.address, *right + theirs->second.address},
              {CScalar{ours.type}, CScalar{theirs->second.type}}});
  }
  return walk.run();
}

}  // namespace lockstep::explain
