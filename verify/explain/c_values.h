#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/memory/c_type.h"

// The scalars of C types, from the bytes of a little-endian program.
namespace lockstep::explain {

struct CScalar {
  /// How many bytes hold it.
  [[nodiscard]] std::uint64_t size() const {
    return bits == 0 ? type->size : (first_bit + bits + 7U) / 8;
  }
  [[nodiscard]] bool is_readable() const { return type->is_scalar() && size() > 0 && size() <= 8; }
  [[nodiscard]] WideInteger number(std::string_view bytes) const;
  /// A pointer is only null or "pointer", since addresses mean nothing across programs.
  [[nodiscard]] std::string json(std::string_view bytes) const;
  /// Those bytes, changed to hold the number.
  [[nodiscard]] std::string with_number(std::string bytes, WideInteger number) const;

  const CType* type = nullptr;
  std::uint8_t first_bit = 0;
  std::uint8_t bits = 0;
};

/// Adds each scalar of the value as JSON, under a name such as "ball.x" or "row[2]".
void flatten(const std::string& name, const CScalar& value, std::string_view bytes,
             std::map<std::string, std::string>& scalars);

}  // namespace lockstep::explain
