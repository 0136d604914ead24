#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

enum class ByteOrder { little, big };

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool operator==(const ByteRange&) const = default;
};

/// "0x1F": how every message spells an offset or a raw value.
[[nodiscard]] std::string hex_number(std::uint64_t number);

/// Reads a binary file within its bounds, and remembers which bytes were understood.
///
/// The first refusal is kept, as "NAME: offset 0x1F: WHY", and after it every read gives zero or
/// nothing. So a parser reads straight through, tests ok() in any loop whose length came from the
/// file, and must end with `LOCKSTEP_TRY(reader.status())`.
///
///     CheckedReader reader(bytes, "ship.pnt", ByteOrder::little);
///     const std::uint16_t start = reader.at(2).u16();
class CheckedReader {
 public:
  /// `bytes` must outlive the reader and the views that it returns.
  CheckedReader(std::string_view bytes, std::string name, ByteOrder order);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view all_bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t remaining() const { return offset_ < size() ? size() - offset_ : 0; }

  /// Moves to any offset; it is the next read that is checked.
  CheckedReader& at(std::uint64_t offset) {
    offset_ = offset;
    return *this;
  }

  /// Each read advances, and counts its bytes as understood.
  std::uint8_t u8() { return static_cast<std::uint8_t>(integer(1, order_)); }
  std::uint16_t u16() { return u16(order_); }
  std::uint16_t u16(ByteOrder order) { return static_cast<std::uint16_t>(integer(2, order)); }
  std::uint32_t u32() { return static_cast<std::uint32_t>(integer(4, order_)); }
  std::int8_t s8() { return static_cast<std::int8_t>(u8()); }
  std::int16_t s16() { return static_cast<std::int16_t>(u16()); }
  std::int32_t s32() { return static_cast<std::int32_t>(u32()); }
  std::string_view bytes(std::uint64_t count);
  /// Refuses anything but these bytes, which `what` names.
  void expect(std::string_view expected, std::string_view what);
  /// Passes over bytes that must be there but whose meaning is unknown, and returns them.
  std::string_view skip(std::uint64_t count);

  /// Whether the range lies in the file. Never overflows.
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t count) const {
    return offset <= size() && count <= size() - offset;
  }
  /// Refuses a range that does not, calling it `what`. Returns ok().
  bool require(std::uint64_t offset, std::uint64_t count, std::string_view what);

  /// Records a refusal, unless there already is one.
  void fail(std::uint64_t offset, std::string_view why);
  /// A refusal in the same words that is not recorded: for a fault that the import can survive.
  [[nodiscard]] absl::Status refusal(std::uint64_t offset, std::string_view why) const;
  [[nodiscard]] bool ok() const { return status_.ok(); }
  [[nodiscard]] const absl::Status& status() const { return status_; }

  /// The bytes that no read has touched, in rising order.
  [[nodiscard]] std::vector<ByteRange> unknown_ranges() const;

 private:
  std::uint64_t integer(unsigned width, ByteOrder order);

  std::string_view bytes_;
  std::string name_;
  ByteOrder order_;
  std::uint64_t offset_ = 0;
  std::vector<bool> understood_;
  absl::Status status_;
};

}  // namespace lockstep
