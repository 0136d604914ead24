#include "extract/lhx/model.h"

#include <algorithm>
#include <optional>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::lhx {
namespace {

constexpr std::uint64_t kPntHeaderSize = 18;
constexpr std::uint64_t kVertexSize = 6;
constexpr std::uint64_t kLevelHeaderSize = 14;
constexpr std::uint64_t kMaxLevelSize = kLevelHeaderSize + 255 * (7 + 255);
constexpr std::uint64_t kAddressSpace = 0x10000;
constexpr std::uint64_t kMovingPartSize = 9;
constexpr std::uint8_t kCustomCodeFlag = 1;
constexpr std::uint8_t kKnownLevelFlags = 7;
constexpr std::array<std::uint8_t, 9> kKnownTypes = {0, 0x08, 0x10, 0x18, 1, 0x11, 2, 3, 4};

// In file order: the vertices, section A and section B of level 0, then of level 1.
using PntSections = std::array<std::optional<ByteRange>, 6>;
constexpr std::array<std::uint64_t, 6> kSectionFields = {2, 6, 10, 4, 8, 12};

PntSections read_sections(CheckedReader& pnt, ImportResult& result) {
  PntSections sections;
  if (!pnt.require(0, kPntHeaderSize, "the header")) return sections;
  ByteRange* previous = nullptr;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const std::uint64_t field = kSectionFields[index];
    const std::uint64_t start = pnt.at(field).u16();
    const std::uint64_t lowest = previous ? previous->offset : kPntHeaderSize;
    if (start == 0) continue;
    if (start < lowest || start > pnt.size()) {
      pnt.fail(field, cat("expected a section start from ", hex_number(lowest), " to the end at ",
                          hex_number(pnt.size()), ", found ", hex_number(start)));
      break;
    }
    if (previous) previous->size = start - previous->offset;
    if (!previous && start != lowest) result.warn(pnt, lowest, "unknown bytes follow the header");
    previous = &sections[index].emplace(ByteRange{start, pnt.size() - start});
  }
  for (const std::uint64_t field : {0, 14, 16}) {
    if (pnt.at(field).skip(2).find_first_not_of('\0') == std::string_view::npos) continue;
    result.warn(pnt, field, "a header field of unknown meaning is not zero");
  }
  return sections;
}

void read_vertices(CheckedReader& pnt, const PntSections& sections, std::size_t number,
                   DetailLevel& level, ImportResult& result) {
  const ByteRange range = sections[3 * number].value_or(ByteRange{});
  if (range.size % kVertexSize != 0) {
    return pnt.fail(range.offset, cat("the vertices of level ", number, " take ",
                                      counted(range.size, "byte"), ", not a multiple of 6"));
  }
  level.vertices.resize(range.size / kVertexSize);
  pnt.at(range.offset);
  for (auto& vertex : level.vertices) vertex = {pnt.s16(), pnt.s16(), pnt.s16()};
  if (const auto& next = sections[3 * number + 1]; next && next->size < level.vertices.size()) {
    result.warn(pnt, next->offset, "section A has less than a byte a vertex; is the file cut off?");
  }
}

void read_indices(CheckedReader& bin, std::size_t count, const DetailLevel& level,
                  Element& element) {
  for (std::size_t corner = 0; corner < count && bin.ok(); ++corner) {
    const std::uint64_t offset = bin.offset();
    const unsigned index = element.indices.emplace_back(bin.u8());
    if (index < level.vertices.size()) continue;
    bin.fail(offset,
             cat("vertex index ", index, " is out of range: the .pnt has ", level.vertices.size(),
                 " for this level",
                 level.vertex_address == 0 ? "" : ", whose vertices are in the executable"));
  }
}

Element read_element(CheckedReader& bin, const DetailLevel& level) {
  Element element{bin.offset(), bin.u8(), bin.u16(), bin.u8(), bin.u8(), 0, {}};
  std::size_t corners = 1;
  switch (element.kind()) {
    case Element::Kind::polygon:
      bin.skip(1);
      corners = bin.u8();
      if (corners < 3) {
        bin.fail(bin.offset() - 1, cat("expected at least 3 corners, found ", corners));
      }
      break;
    case Element::Kind::line:
      corners = 2;
      break;
    case Element::Kind::point:
      break;
    case Element::Kind::sphere:
      element.radius = bin.u16();
      break;
    case Element::Kind::effect:
      bin.skip(2);
      break;
    default:
      bin.fail(element.offset, cat("element type ", hex_number(element.type),
                                   " is of unknown kind ", element.type & 7, " and size"));
  }
  read_indices(bin, corners, level, element);
  return element;
}

// The level's vertices must be in place.
void read_header_and_elements(CheckedReader& bin, DetailLevel& level) {
  level.offset = bin.offset();
  bin.require(level.offset, kLevelHeaderSize, "a level header");
  const std::size_t count = bin.u8();
  level.declared_vertices = bin.u8();
  level.callback = bin.u32();
  level.vertex_address = bin.u32();
  level.tree_root = bin.u16();
  level.declared_polygons = bin.u8();
  level.flags = bin.u8();
  level.elements.clear();
  while (level.elements.size() < count && bin.ok()) {
    level.elements.push_back(read_element(bin, level));
  }
}

// The size of the node that starts `rest`, which may exceed it; 0 if no node starts so.
std::uint64_t node_size(std::string_view rest) {
  if (rest.empty()) return 0;
  const auto type = static_cast<std::uint8_t>(rest[0]);
  if (type == 0 || type == 0x10 || type == 0x18) return 7;
  if (type > 7 || type % 2 == 0) return 0;
  const std::uint64_t count = rest.size() > 1 ? static_cast<std::uint8_t>(rest[1]) : 0;
  const std::uint64_t size = 2 + 2 * count + ((type & 4) != 0 ? kMovingPartSize : 0);
  const bool is_enabled = (type & 2) != 0;
  return is_enabled || size <= rest.size() ? size : 0;  // No source has seen a disabled leaf.
}

// Every offset that whole nodes lead to from `start`, itself included.
std::vector<std::uint64_t> node_boundaries(const CheckedReader& bin, std::uint64_t start) {
  std::vector<std::uint64_t> boundaries = {start};
  for (std::uint64_t at = start; at - start < kAddressSpace;) {
    const std::uint64_t size = node_size(bin.all_bytes().substr(at));
    if (size == 0 || !bin.holds(at, size)) break;
    boundaries.push_back(at += size);
  }
  return boundaries;
}

void read_nodes(CheckedReader& bin, std::uint64_t end, DetailLevel& level) {
  while (bin.ok() && bin.offset() < end) {
    const std::uint64_t size = node_size(bin.all_bytes().substr(bin.offset()));
    // Without a tree, these are trailing bytes that only look like a node.
    if (level.tree_root == 0 && !bin.holds(bin.offset(), size)) return;
    if (size == 0 || !bin.require(bin.offset(), size, "a tree node")) return;
    TreeNode& node = level.nodes.emplace_back(TreeNode{bin.offset(), bin.u8(), {}});
    node.addresses.resize(node.is_leaf() ? bin.u8() : 3);
    for (std::uint16_t& address : node.addresses) address = bin.u16();
    bin.skip(node.offset + size - bin.offset());
  }
}

// For each offset, whether whole nodes lead from it exactly to the end of the file.
std::vector<bool> clean_endings(std::string_view bytes) {
  std::vector<bool> clean(bytes.size() + 1, true);
  for (std::size_t at = bytes.size(); at-- > 0;) {
    const std::uint64_t size = node_size(bytes.substr(at));
    clean[at] = size > 0 && at + size <= bytes.size() && clean[at + size];
  }
  return clean;
}

// Nothing marks the end of level 0's nodes, and a header can start like a node. So each node
// boundary is tried as a header, and the first that fits best is taken.
std::uint64_t find_level_1(const CheckedReader& bin, DetailLevel trial) {
  enum class Fit { none, count_only, parses_to_end, count_and_parses, all };
  const std::vector<std::uint64_t> boundaries = node_boundaries(bin, bin.offset());
  const std::vector<bool> clean = clean_endings(bin.all_bytes());
  std::pair best = {Fit::none, boundaries.back()};
  for (const std::uint64_t at : boundaries) {
    CheckedReader probe(bin.all_bytes().substr(at, kMaxLevelSize), "", ByteOrder::little);
    const bool has_elements = probe.u8() > 0;
    const bool counts_agree = probe.u8() == trial.vertices.size();
    // Any split node would pass for a header without elements.
    if (!has_elements && !(counts_agree && probe.size() == kLevelHeaderSize)) continue;
    read_header_and_elements(probe.at(0), trial);
    if (!has_elements && trial.tree_root != 0) continue;
    Fit fit = counts_agree ? Fit::count_only : Fit::none;
    if (probe.ok() && counts_agree) fit = Fit::count_and_parses;
    if (probe.ok() && clean[at + probe.offset()])
      fit = counts_agree ? Fit::all : Fit::parses_to_end;
    if (fit > best.first || (fit == best.first && fit == Fit::count_only)) best = {fit, at};
  }
  return best.second;
}

void warn_about_level(const CheckedReader& bin, const DetailLevel& level, ImportResult& result) {
  const auto warn_if = [&](bool condition, std::uint64_t offset, const std::string& message) {
    if (condition) result.warn(bin, offset, message);
  };
  warn_if(level.declared_vertices != level.vertices.size(), level.offset + 1,
          cat("the header's vertex count is ", +level.declared_vertices, ", the .pnt's is ",
              level.vertices.size()));
  warn_if(level.vertex_address != 0, level.offset + 6,
          "the game takes this level's vertices from its executable, not from the .pnt");
  warn_if(level.tree_root != 0 && level.nodes.empty(), level.offset + 10,
          "the level has a tree root but no nodes; is the file cut off?");
  warn_if(level.callback != 0 || (level.flags & kCustomCodeFlag) != 0, level.offset,
          "game code takes part in drawing this level");
  warn_if(level.flags > kKnownLevelFlags, level.offset + 13,
          cat("unknown level flags in ", hex_number(level.flags)));
  for (const Element& element : level.elements) {
    warn_if(std::count(kKnownTypes.begin(), kKnownTypes.end(), element.type) == 0, element.offset,
            cat("element type ", hex_number(element.type), " has unknown bits, which are ignored"));
    warn_if(element.kind() == Element::Kind::effect, element.offset,
            "an effect has no geometry and is not exported");
    warn_if(element.color >= kEgaColors, element.offset + 3,
            cat("colour ", +element.color, " is not an EGA colour; it is exported as magenta"));
  }
}

}  // namespace

absl::StatusOr<Imported<Model>> read_model(CheckedReader& pnt, CheckedReader& bin) {
  ImportResult result{.parser = "lhx-model"};
  const PntSections sections = read_sections(pnt, result);
  std::vector<DetailLevel> levels(sections[3] ? 2 : 1);
  for (std::size_t number = 0; number < levels.size(); ++number) {
    read_vertices(pnt, sections, number, levels[number], result);
  }
  LOCKSTEP_TRY(result.add_source(pnt));

  read_header_and_elements(bin, levels[0]);
  if (levels.size() > 1 && bin.ok()) {
    read_nodes(bin, find_level_1(bin, levels[1]), levels[0]);
    read_header_and_elements(bin, levels[1]);
  }
  const bool only_zeros_follow =
      bin.all_bytes().find_first_not_of('\0', bin.offset()) == std::string_view::npos;
  if (levels.back().tree_root != 0 || !only_zeros_follow)
    read_nodes(bin, bin.size(), levels.back());
  LOCKSTEP_TRY(result.add_source(bin));

  for (const DetailLevel& level : levels) warn_about_level(bin, level, result);
  if (bin.remaining() > 0) {
    result.warn(bin, bin.offset(), counted(bin.remaining(), "trailing byte") + " not understood");
  }
  return Imported<Model>{std::move(result), {std::move(levels)}};
}

}  // namespace lockstep::lhx
