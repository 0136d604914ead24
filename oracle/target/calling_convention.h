#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/memory/address.h"

namespace lockstep::target {

/// Where a function finds its arguments at its first instruction, on x86. Its return address is
/// then at the top of the stack.
struct CallingConvention {
  /// That of Linux, for pointers of that size.
  [[nodiscard]] static CallingConvention of_linux(std::size_t word_size);

  /// Counted from 1.
  [[nodiscard]] Address argument(std::size_t number) const;
  [[nodiscard]] Address return_address() const {
    return Address::of_variable(stack).number_at(word);
  }

  NumberType word;
  std::string counter;
  std::string stack;
  std::string result;
  std::vector<std::string> arguments;  ///< The rest are on the stack.
  std::size_t spare_words = 0;         ///< Between the return address and those.
};

/// An x86 register as a part of a wider one: "al" and "eax" are the low 1 and 4 bytes of "rax".
struct RegisterPart {
  std::string whole;
  std::size_t width = 8;
};

/// The first of the `known` registers that holds the named one.
[[nodiscard]] std::optional<RegisterPart> find_register(const std::string& name,
                                                        std::span<const std::string> known);

/// Every name that find_register takes for these registers.
[[nodiscard]] std::vector<std::string> register_spellings(std::span<const std::string> known);

}  // namespace lockstep::target
