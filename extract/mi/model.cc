#include "extract/mi/model.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "extract/mi/model_reading.h"

namespace lockstep::mi {
namespace {

constexpr std::uint64_t kFreeSteps = 50'000;
constexpr std::uint64_t kStepsPerByte = 2;
constexpr std::uint64_t kMaxSteps = 4'000'000;
constexpr std::uint64_t kBoxCorners = 8;
constexpr std::uint64_t kJointCount = 22;
constexpr std::size_t kMaxTreeDepth = 256;
constexpr std::uint16_t kLeafKind = 3;
constexpr std::uint16_t kGroupHasPosition = 2;
constexpr std::uint64_t kPlacementSize = 0x2C;

Point read_point(CheckedReader& file) { return {file.s16(), file.s16(), file.s16()}; }

void read_static(ModelReading& reading) {
  CheckedReader& file = reading.file;
  const Pointer list = reading.read_pointer();
  const Pointer box = reading.read_pointer();
  const std::uint64_t frames = file.u32();
  const Pointer frame_table = reading.read_pointer();
  if (box.value != 0) {
    file.at(reading.follow(box, kBoxCorners * 16, "the bounding box"));
    while (reading.model.box_corners.size() < kBoxCorners) {
      reading.model.box_corners.push_back(read_point(file));
      file.bytes(10);
    }
  }
  if (frames > 0) file.at(reading.follow(frame_table, frames * 4, "the table of texture frames"));
  for (std::uint64_t frame = 0; frame < frames && file.ok(); ++frame) {
    reading.model.frame_offsets.push_back(reading.follow(reading.read_pointer(), 1, "a texture"));
  }
  run_display_list(reading, list);
}

void read_animated(ModelReading& reading) {
  CheckedReader& file = reading.file;
  reading.follow(reading.read_pointer(), 0, "the vertex pool");
  const Pointer list = reading.read_pointer();
  const Pointer joints = reading.read_pointer();
  file.skip(4);
  file.at(reading.follow(joints, kJointCount * 8, "the joint table"));
  while (reading.model.joints.size() < kJointCount) {
    reading.model.joints.push_back({file.u32(), file.u16(), file.u16()});
  }
  run_display_list(reading, list);
}

using LeafVisitor = void (*)(ModelReading&, const Pointer&);

// A node may be reached twice, but not from itself: `path` holds those above it.
void walk_tree(ModelReading& reading, const Pointer& node, LeafVisitor visit,
               std::vector<std::uint64_t>& path) {
  CheckedReader& file = reading.file;
  if (node.value == 0) return;
  const std::uint64_t offset = reading.follow(node, 12, "a tree node");
  if (std::find(path.begin(), path.end(), offset) != path.end()) {
    file.fail(node.place, "pointer cycle: the node at " + hex_number(offset) + " leads to itself");
  }
  if (path.size() == kMaxTreeDepth) file.fail(offset, cat("the tree is deeper than ", path.size()));
  if (!reading.spend(offset)) return;
  file.at(offset);
  const std::array children = {reading.read_pointer(), reading.read_pointer()};
  const std::uint16_t kind = file.u16();
  file.s16();  // The split coordinate only orders the drawing.
  if (kind > kLeafKind)
    return file.fail(offset + 8, cat("expected node kind 0 to 3, found ", kind));
  if (kind == kLeafKind) return children[0].value == 0 ? void() : visit(reading, children[0]);
  path.push_back(offset);
  for (const Pointer& child : children) walk_tree(reading, child, visit, path);
  path.pop_back();
}

void visit_list(ModelReading& reading, const Pointer& list) {
  reading.model.groups.back().lists.push_back(list.offset());
  run_display_list(reading, list);
}

void visit_group(ModelReading& reading, const Pointer& pointer) {
  CheckedReader& file = reading.file;
  Group& group = reading.model.groups.emplace_back();
  group.offset = reading.follow(pointer, 0x14, "a group");
  group.box = {read_point(file.at(group.offset)), read_point(file)};
  const Pointer tree = reading.read_pointer();
  group.flags = file.u16();
  group.number = file.u16();
  if ((group.flags & kGroupHasPosition) != 0) {
    group.position = read_point(file);
    file.u16();
  }
  group.first_triangle = reading.model.triangles.size();
  std::vector<std::uint64_t> path;
  walk_tree(reading, tree, visit_list, path);
  group.triangle_count = reading.model.triangles.size() - group.first_triangle;
}

void read_placements(ModelReading& reading, const Pointer& first) {
  CheckedReader& file = reading.file;
  if (first.value == 0) return;
  for (std::uint64_t offset = reading.follow(first, 1, "the placements");
       file.require(offset, kPlacementSize, "a placement"); offset += kPlacementSize) {
    const std::string_view name = file.at(offset).bytes(20);
    if (name[0] == '\0') {
      if (file.at(offset).bytes(kPlacementSize).find_first_not_of('\0') == name.npos) return;
      return reading.warn_once(offset, "the placements end at a nameless record that is not zero");
    }
    const auto angle = [&] { return std::bit_cast<float>(file.u32()); };
    reading.model.placements.push_back({offset,
                                        std::string(name.substr(0, name.find('\0'))),
                                        {file.s32(), file.s32(), file.s32()},
                                        {angle(), angle(), angle()}});
  }
}

void read_level(ModelReading& reading) {
  CheckedReader& file = reading.file;
  const Pointer root = reading.read_pointer();
  const Pointer placements = reading.read_pointer();
  file.skip(4);
  file.at(reading.follow(root, 0x18, "the root record"));
  const Pointer tree = reading.read_pointer();
  reading.model.extent = {file.s32(), file.s32(), file.s32(), file.s32()};
  std::vector<std::uint64_t> path;
  walk_tree(reading, tree, visit_group, path);
  read_placements(reading, placements);
}

}  // namespace

ModelReading::ModelReading(CheckedReader& reader, ModelKind kind)
    : file(reader),
      model{.kind = kind},
      steps_left_(std::min(kFreeSteps + kStepsPerByte * reader.size(), kMaxSteps)) {}

std::uint64_t ModelReading::follow(const Pointer& pointer, std::uint64_t size,
                                   std::string_view what) {
  if (pointer.segment() != own_segment()) {
    file.fail(pointer.place, cat("expected a pointer to ", what, " in segment ", own_segment(),
                                 ", found ", hex_number(pointer.value)));
  } else if (!file.holds(pointer.offset(), size)) {
    file.fail(pointer.place,
              cat("the pointer to ", what, " is out of range: it needs ",
                  hex_number(pointer.offset()), " to ", hex_number(pointer.offset() + size),
                  ", but the data ends at ", hex_number(file.size())));
  }
  return pointer.offset();
}

bool ModelReading::spend(std::uint64_t offset, std::uint64_t steps) {
  if (steps > steps_left_) {
    file.fail(offset, "the model asks for far more work than a file of its size can hold");
  }
  steps_left_ -= std::min(steps, steps_left_);
  return file.ok();
}

void ModelReading::warn_once(std::uint64_t offset, const std::string& message) {
  if (warned_.insert(message).second) result.warn(file, offset, message);
}

std::string_view name_of(ModelKind kind) {
  constexpr std::array kNames = {"static", "animated", "level"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::optional<ModelKind> apparent_model_kind(std::string_view bytes) {
  if (bytes.starts_with('\4')) return ModelKind::level;
  if (!bytes.starts_with('\1')) return std::nullopt;
  if (bytes.size() <= 8 || bytes[8] == 0) return ModelKind::static_model;
  return bytes[8] == 1 ? std::optional(ModelKind::animated) : std::nullopt;
}

absl::StatusOr<Imported<Model>> read_model(CheckedReader& file) {
  if (!file.require(0, 16, "a model's header")) return file.status();
  const std::optional<ModelKind> kind = apparent_model_kind(file.all_bytes());
  if (!kind) {
    return file.refusal(0, "not a model: expected byte 0 to be 4, or 1 with byte 8 at most 1");
  }
  ModelReading reading(file.at(0), *kind);
  if (kind == ModelKind::static_model) read_static(reading);
  if (kind == ModelKind::animated) read_animated(reading);
  if (kind == ModelKind::level) read_level(reading);
  if (file.size() % 16 != 0) {
    reading.warn_once(file.size(), "the size is not a multiple of 16; is the file cut off?");
  }
  LOCKSTEP_TRY(reading.result.add_source(file));
  return Imported<Model>{std::move(reading.result), std::move(reading.model)};
}

}  // namespace lockstep::mi
