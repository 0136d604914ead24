#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace lockstep {

/// A core's save state as a way to the memory that it shows nowhere else. The state is taken when
/// it is first needed, and kept until forget().
class CoreState {
 public:
  /// Bytes that follow a tag, or lie at a fixed offset if the tag is empty.
  struct Field {
    std::string tag;
    std::size_t skip = 0;
    std::size_t size = 0;
    std::size_t tag_at = 0;  ///< Where the tag was last time.
  };

  CoreState(std::function<absl::Status(std::string&)> save,
            std::function<absl::Status(std::string_view)> restore)
      : save_(std::move(save)), restore_(std::move(restore)) {}

  /// Empty if the core cannot save.
  [[nodiscard]] std::span<std::uint8_t> whole();
  /// Empty if the state has no such field.
  [[nodiscard]] std::span<std::uint8_t> find(Field& field);
  [[nodiscard]] bool holds(const std::uint8_t* byte) const;

  /// Gives the core the state, with what has been written to it.
  absl::Status put_back() { return restore_(bytes_); }
  void forget() { is_taken_ = false; }

 private:
  std::function<absl::Status(std::string&)> save_;
  std::function<absl::Status(std::string_view)> restore_;
  std::string bytes_;
  bool is_taken_ = false;
};

}  // namespace lockstep
