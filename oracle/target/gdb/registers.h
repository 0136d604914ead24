#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/number_type.h"
#include "oracle/target/gdb/remote_target.h"

namespace lockstep::gdb {

/// The stopped thread's registers, by the names in the stub's target description.
class Registers {
 public:
  explicit Registers(RemoteTarget& target) : target_(target) {}

  /// A type narrower than the register replaces its low bytes. An unknown name is bad input.
  absl::Status write(const std::string& name, const NumberType& type, WideInteger number);

 private:
  struct Register {
    std::string name;
    std::uint64_t number = 0;
    std::size_t size = 0;
  };

  absl::Status read_description(const std::string& annex, int depth);
  absl::StatusOr<Register> find(const std::string& name);

  RemoteTarget& target_;
  std::vector<Register> registers_;
};

}  // namespace lockstep::gdb
