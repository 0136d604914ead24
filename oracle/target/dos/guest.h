#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/target/debuggee.h"
#include "oracle/target/dos/mailbox.h"

namespace lockstep::dos {

/// The PC within a stopped DOSBox: its registers, and its memory by linear address.
class Guest {
 public:
  /// What real mode can reach.
  static constexpr std::uint64_t kRealModeEnd = 0x110000;

  /// Where a linear address leads in DOSBox's process.
  struct Place {
    std::optional<std::uint64_t> byte;
    /// Otherwise the page table entry that is not present, if that is the reason.
    std::optional<std::uint64_t> missing_entry;
  };

  /// The general registers with their parts, "eip", and "ds", "ds_base" and the like.
  [[nodiscard]] static std::vector<std::string> register_names();

  explicit Guest(target::Debuggee& host) : host_(host) {}

  /// Once the helper has reported with its marks.
  absl::Status attach(bool has_expanded_memory);
  /// Call it whenever DOSBox has run.
  absl::Status refresh();

  [[nodiscard]] const DosMailbox& mailbox() const { return mailbox_; }
  absl::StatusOr<Place> locate(std::uint64_t address);
  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes);
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes);

  absl::StatusOr<std::uint64_t> read_register(const std::string& name);
  /// Only a general register, since DOSBox has begun the instruction.
  absl::Status write_register(const std::string& name, const NumberType& type, WideInteger number);
  /// The linear address of the instruction that is being run.
  absl::StatusOr<std::uint64_t> instruction();

 private:
  absl::StatusOr<std::uint32_t> host_number(std::uint64_t address, std::size_t size = 4);
  [[nodiscard]] std::optional<std::uint64_t> in_ram(std::uint64_t physical) const;
  absl::StatusOr<std::uint64_t> require(std::uint64_t address);

  target::Debuggee& host_;
  DosMailbox mailbox_{};
  bool has_expanded_memory_ = false;
  bool is_paging_ = false;
  std::uint32_t page_directory_ = 0;
};

/// The bytes of an object, to read it from DOSBox's process or write it there.
template <class T>
[[nodiscard]] std::span<std::uint8_t> raw_bytes(T& object) {
  return {reinterpret_cast<std::uint8_t*>(&object), sizeof object};
}

}  // namespace lockstep::dos
