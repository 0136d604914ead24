#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oracle/target/debuggee.h"

namespace lockstep::native {

/// A traced thread that is stopped. A call on one that has been killed meanwhile does nothing: the
/// next wait tells of its end.
class Thread {
 public:
  Thread() = default;
  explicit Thread(pid_t id) : id_(id) {}

  [[nodiscard]] static std::span<const std::string> register_names(std::size_t word_size);
  [[nodiscard]] pid_t id() const { return id_; }

  /// Those of a 32-bit program are the low halves. Changes are stored when it runs on.
  [[nodiscard]] const user_regs_struct& registers();
  [[nodiscard]] user_regs_struct& change_registers();
  /// `name` is one of register_names(word_size).
  [[nodiscard]] static unsigned long long user_regs_struct::*field(const std::string& name,
                                                                   std::size_t word_size);

  /// The `si_code` of the signal that has stopped it.
  [[nodiscard]] int signal_cause() const;
  /// The address that it could not use, if a memory fault has stopped it.
  [[nodiscard]] std::uint64_t fault_address() const;
  void run(int signal = 0);
  void step();

  /// Up to four. Returns whether Linux took them.
  [[nodiscard]] bool set_debug_registers(std::span<const target::Watchpoint> watchpoints) const;
  /// One bit for each debug register that has fired since this was last asked.
  [[nodiscard]] unsigned take_fired_registers() const;

 private:
  void store_registers();

  pid_t id_ = -1;
  user_regs_struct registers_{};
  bool has_registers_ = false;
  bool has_changed_ = false;
};

}  // namespace lockstep::native
