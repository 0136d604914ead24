#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/number_type.h"
#include "oracle/target/gdb/remote_target.h"

namespace lockstep::gdb {

/// The stopped thread's registers, by the names in the stub's target description.
class Registers {
 public:
  Registers(RemoteTarget& target, NumberType::Order order) : target_(target), order_(order) {}

  /// An unknown name is bad input.
  absl::StatusOr<std::uint64_t> read(const std::string& name);
  /// A type narrower than the register replaces its low bytes.
  absl::Status write(const std::string& name, const NumberType& type, WideInteger number);
  /// The name of the program counter; empty if the stub describes none.
  absl::StatusOr<std::string> counter();
  [[nodiscard]] bool has(const std::string& name) const;
  /// For a new image, which may be of another width.
  void forget() { names_.reset(); }

 private:
  struct Register {
    std::uint64_t number = 0;
    std::size_t size = 0;
    std::size_t named_size = 0;  // Less, for a part such as "eax" of "rax".
  };

  absl::Status describe();
  absl::Status read_description(const std::string& annex, int depth);
  absl::StatusOr<Register> find(const std::string& name);
  [[nodiscard]] std::size_t offset_among_all(const Register& chosen) const;
  absl::StatusOr<std::string> bytes_of(const Register& chosen, const std::string& name);

  RemoteTarget& target_;
  NumberType::Order order_;
  std::optional<std::vector<std::string>> names_;
  std::vector<Register> registers_;
};

}  // namespace lockstep::gdb
