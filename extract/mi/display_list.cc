#include <algorithm>

#include "base/cat.h"
#include "extract/mi/surface_state.h"

namespace lockstep::mi {
namespace {

enum GeometryOpcode : std::uint8_t {
  kMatrix = 0x01,
  kLoadVertices = 0x04,
  kCallList = 0x06,
  kTwoTriangles = 0xB1,
  kClearGeometryMode = 0xB6,
  kSetGeometryMode = 0xB7,
  kEndList = 0xB8,
  kMoveWord = 0xBC,
  kPopMatrix = 0xBD,
  kOneTriangle = 0xBF,
};

// No-ops, culling, syncs, and the fog, blend and environment colours.
constexpr std::array<std::uint8_t, 10> kWithoutEffect = {0x00, 0xC0, 0xBE, 0xE6, 0xE7,
                                                         0xE8, 0xE9, 0xF8, 0xF9, 0xFB};
constexpr std::size_t kSlots = 32;
constexpr std::size_t kMaxNesting = 18;
constexpr std::uint32_t kJointSegment = 0x0A;
constexpr std::uint32_t kRenderStateSegment = 0x0B;
constexpr std::uint32_t kMatrixSize = 0x40;
constexpr std::uint32_t kSegmentIndex = 6;
constexpr std::uint32_t kLighting = 0x20000;
constexpr std::uint32_t kGeneratedCoordinates = 0x40000;

class ListInterpreter {
 public:
  explicit ListInterpreter(ModelReading& reading)
      : reading_(reading), file_(reading.file), surface_(reading) {}

  void run(const Pointer& list, std::size_t nesting) {
    if (nesting > kMaxNesting) {
      return file_.fail(list.place, cat("display lists nest deeper than ", kMaxNesting));
    }
    // Nothing is conditional, so entering a list that has not ended can only repeat for ever.
    std::vector<std::uint64_t> entered;
    for (std::optional<Pointer> next = list; next && file_.ok();) {
      const std::uint64_t start = reading_.follow(*next, 8, "a display list");
      if (!unfinished_.insert(start).second) {
        file_.fail(next->place,
                   "pointer cycle: the list at " + hex_number(start) + " leads to itself");
      }
      entered.push_back(start);
      next = run_until_jump(start, nesting);
    }
    for (const std::uint64_t start : entered) unfinished_.erase(start);
  }

 private:
  struct Slot {
    Vertex vertex;
    std::optional<std::uint32_t> index;  // In the model, once a triangle has used it.
  };

  std::optional<Pointer> run_until_jump(std::uint64_t offset, std::size_t nesting) {
    for (; reading_.spend(offset) && file_.require(offset, 8, "a command"); offset += 8) {
      const GraphicsCommand command = read_command(offset);
      const std::uint32_t opcode = command.w0(31, 24);
      if (opcode == kEndList) break;
      if (opcode != kCallList) {
        execute(command);
        continue;
      }
      const Pointer target = command.pointer();
      const bool is_here = target.segment() == reading_.own_segment();
      if (!is_here) pass_over_list(target);
      if (command.w0(23, 16) != 0) return is_here ? std::optional(target) : std::nullopt;
      if (is_here) run(target, nesting + 1);
    }
    return std::nullopt;
  }

  // With any segment that the list itself has set replaced by its base.
  GraphicsCommand read_command(std::uint64_t offset) {
    constexpr std::array<std::uint8_t, 4> kWithPointer = {kMatrix, kLoadVertices, kCallList, 0xFD};
    GraphicsCommand command{offset, file_.at(offset).u32(), file_.u32()};
    const auto base = segments_.find(command.pointer().segment());
    if (base != segments_.end() &&
        std::count(kWithPointer.begin(), kWithPointer.end(), command.w0(31, 24)) > 0) {
      command.second = base->second + command.pointer().offset();
    }
    return command;
  }

  void pass_over_list(const Pointer& list) {
    if (list.segment() == kRenderStateSegment) {
      return surface_.expect_texture(list.offset() != 0x00 && list.offset() != 0x48);
    }
    reading_.warn_once(list.place,
                       cat("a list in segment ", list.segment(), " is not in this file"));
  }

  void execute(const GraphicsCommand& command) {
    const std::uint32_t opcode = command.w0(31, 24);
    switch (opcode) {
      case kMatrix:
        return set_matrix(command);
      case kPopMatrix:
        return pop_matrix(command);
      case kLoadVertices:
        return load_vertices(command);
      case kTwoTriangles:
        add_triangle(command.offset, command.first);
        return add_triangle(command.offset + 4, command.second);
      case kOneTriangle:
        return add_triangle(command.offset + 4, command.second);
      case kClearGeometryMode:
        geometry_mode_ &= ~command.second;
        return;
      case kSetGeometryMode:
        geometry_mode_ |= command.second;
        return;
      default:
        break;
    }
    if (opcode == kMoveWord && command.w0(7, 0) == kSegmentIndex) {
      segments_[command.w0(23, 8) / 4] = command.second;
    } else if (!surface_.apply(command) &&
               std::count(kWithoutEffect.begin(), kWithoutEffect.end(), opcode) == 0) {
      reading_.warn_once(command.offset, "command " + hex_number(opcode) + " is not interpreted");
    }
  }

  void set_matrix(const GraphicsCommand& command) {
    const Pointer matrix = command.pointer();
    if (command.w0(16, 16) != 0)
      return reading_.warn_once(command.offset, "a projection is not applied");
    if (command.w0(18, 18) != 0) joints_.push_back(joints_.back());
    if (matrix.segment() != kJointSegment) {
      return reading_.warn_once(command.offset, "a matrix that is not a joint's is not applied");
    }
    joints_.back() = matrix.offset() / kMatrixSize;
    if (const std::size_t count = reading_.model.joints.size();
        count > 0 && joints_.back() >= count) {
      file_.fail(matrix.place,
                 cat("joint ", *joints_.back(), " is out of range: there are ", count));
    }
  }

  void pop_matrix(const GraphicsCommand& command) {
    if (joints_.size() > 1) return joints_.pop_back();
    reading_.warn_once(command.offset, "a matrix is popped that this list did not push");
  }

  void load_vertices(const GraphicsCommand& command) {
    const std::size_t first = command.w0(23, 16) / 2;
    const std::size_t count = command.w0(15, 10);
    if (first + count > kSlots) {
      return file_.fail(command.offset, cat(count, " vertices from slot ", first,
                                            " are out of range: there are ", kSlots, " slots"));
    }
    file_.at(reading_.follow(command.pointer(), 16 * count, "vertices"));
    reading_.spend(command.offset, count / 8);
    for (std::size_t slot = first; slot < first + count; ++slot) {
      Vertex vertex{.offset = file_.offset(), .position = {file_.s16(), file_.s16(), file_.s16()}};
      file_.u16();
      vertex.st = {file_.s16(), file_.s16()};
      vertex.color = {file_.u8(), file_.u8(), file_.u8(), file_.u8()};
      vertex.texture_scale = surface_.texture_scale();
      vertex.lit = (geometry_mode_ & kLighting) != 0;
      vertex.generated_st = vertex.lit && (geometry_mode_ & kGeneratedCoordinates) != 0;
      vertex.joint = joints_.back();
      slots_[slot] = Slot{vertex, std::nullopt};
    }
  }

  void add_triangle(std::uint64_t word_offset, std::uint32_t word) {
    Model& model = reading_.model;
    Triangle triangle{.material = surface_.material(word_offset)};
    for (unsigned corner = 0; corner < 3; ++corner) {
      const std::size_t number = (word >> (16 - 8 * corner) & 0xFF) / 2;
      if (number >= kSlots || !slots_[number]) {
        return file_.fail(word_offset + 1 + corner,
                          cat("vertex slot ", number,
                              number >= kSlots ? " is out of range" : " has not been loaded"));
      }
      Slot& slot = *slots_[number];
      if (!slot.index) {
        slot.index = model.vertices.size();
        model.vertices.push_back(slot.vertex);
      }
      triangle.vertices[corner] = *slot.index;
    }
    model.triangles.push_back(triangle);
  }

  ModelReading& reading_;
  CheckedReader& file_;
  SurfaceState surface_;
  std::array<std::optional<Slot>, kSlots> slots_;
  std::vector<std::optional<std::uint32_t>> joints_ = {std::nullopt};  // The matrix stack.
  std::map<std::uint32_t, std::uint32_t> segments_;
  std::set<std::uint64_t> unfinished_;
  std::uint32_t geometry_mode_ = 0;
};

}  // namespace

void run_display_list(ModelReading& reading, const Pointer& list) {
  ListInterpreter(reading).run(list, 0);
}

}  // namespace lockstep::mi
