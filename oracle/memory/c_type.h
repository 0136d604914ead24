#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/memory/address.h"

namespace lockstep {

/// A type of the target program, from its debug information. It lives as long as that does.
struct CType {
  enum class Kind : std::uint8_t {
    none,  ///< void, or a struct that is only declared.
    integer,
    boolean,
    floating,
    enumeration,
    pointer,
    array,
    record,  ///< A struct, a class or a union.
    function,
  };
  /// Types refer to each other in circles, so each is made when it is first asked for.
  using Lazy = std::function<const CType&()>;
  struct Member {
    std::string name;
    Lazy type;
    std::uint64_t offset = 0;
    std::uint8_t first_bit = 0;
    std::uint8_t bits = 0;  ///< 0 unless it is a bit field.
  };

  [[nodiscard]] bool is_scalar() const { return kind >= Kind::integer && kind <= Kind::pointer; }

  Kind kind = Kind::none;
  std::string name;
  std::uint64_t size = 0;
  bool is_signed = false;
  Lazy element;                        ///< Of a pointer or an array.
  std::optional<std::uint64_t> count;  ///< Of an array, if it is known.
  std::vector<Member> members;         ///< With those of anonymous members and base classes.
  std::vector<std::pair<WideInteger, std::string>> enumerators;
};

/// A C expression that has been compiled to offsets.
struct CValue {
  [[nodiscard]] CValue member(const CType::Member& member) const {
    return {&member.type(), address.plus(member.offset), true, member.first_bit, member.bits};
  }
  /// A number or a pointer as such, or else the place of the array, record or function.
  [[nodiscard]] Address value(const NumberType& pointer) const;
  /// How it is stored, in the byte order of `pointer`.
  [[nodiscard]] NumberType number_type(const NumberType& pointer) const;

  const CType* type = nullptr;
  Address address;  ///< Where it is if `in_memory`, and else the value itself.
  bool in_memory = false;
  std::uint8_t first_bit = 0;
  std::uint8_t bits = 0;
};

/// Compiles the string at `node`. A mistake is recorded in the node's document, and gives nothing.
[[nodiscard]] std::optional<CValue> read_c(const JsonNode& node, const MapContext& context);

}  // namespace lockstep
