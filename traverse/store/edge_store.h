#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "traverse/store/byte_log.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// A state, by its shard and its position there.
struct StateNumber {
  static constexpr std::size_t kSize = 5;  ///< In a message.

  [[nodiscard]] static StateNumber at(const std::uint8_t* bytes) {
    StateNumber state{bytes[sizeof position], 0};
    std::memcpy(&state.position, bytes, sizeof position);
    return state;
  }
  void write(std::uint8_t* bytes) const {
    std::memcpy(bytes, &position, sizeof position);
    bytes[sizeof position] = static_cast<std::uint8_t>(shard);
  }

  std::uint32_t shard;
  std::uint32_t position;
};

/// The edges into one shard's states, at about three bytes each, and on disk beyond its memory.
/// They are first added in any order, then indexed, and then looked up by target.
class alignas(64) EdgeStore {
 public:
  EdgeStore(Disk& disk, std::size_t memory_bytes);

  /// A failure shows in status().
  void add(std::uint32_t target, StateNumber source);
  [[nodiscard]] const absl::Status& status() const { return status_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// Leaves out edges into positions from `targets` on, and takes about `room_bytes` meanwhile.
  absl::Status index(std::uint32_t targets, std::size_t room_bytes);
  /// Appends the sources of the edges into some rising targets to `sources`. It calls `take`, which
  /// should empty that, whenever there are many, and at the end.
  absl::Status sources_of(std::span<const std::uint32_t> targets, std::vector<StateNumber>& sources,
                          const std::function<void()>& take) const;

  // For checkpoints: the fields, and the bytes of the log.
  void fields(auto& archive) {
    archive(count_, greatest_source_, chunk_, filled_, last_source_, last_target_, is_indexed_,
            parts_);
  }
  [[nodiscard]] ByteLog& log() { return *log_; }

 private:
  // Some edges into a range of targets: where each target's sources start, and then the sources.
  struct Part {
    std::uint32_t first_target = 0;
    std::uint32_t targets = 0;
    std::uint64_t offset = 0;

    void fields(auto& archive) { archive(first_target, targets, offset); }
  };
  struct Edge {
    std::uint32_t target;
    StateNumber source;
  };

  void flush();
  [[nodiscard]] std::size_t source_bytes() const;
  absl::Status write_part(std::uint32_t first_target, std::uint32_t targets,
                          std::span<const Edge> edges, ByteLog& index);

  Disk* disk_;
  std::size_t memory_bytes_;
  std::unique_ptr<ByteLog> log_;
  absl::Status status_;
  std::uint64_t count_ = 0;
  std::uint32_t greatest_source_ = 0;

  // Until it is indexed, the log is a row of chunks, in which each edge is a step from the last.
  std::string chunk_;
  std::size_t filled_ = 0;
  std::uint64_t last_source_ = 0;
  std::uint32_t last_target_ = 0;

  bool is_indexed_ = false;
  std::vector<Part> parts_;
};

}  // namespace lockstep
