#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "extract/mi/script.h"

namespace lockstep::mi {

[[nodiscard]] std::string disassemble(const Script& script);

/// A method that cannot be decompiled with certainty is disassembled, with the reason.
[[nodiscard]] std::string decompile(const Script& script);

// What those two are made of.

[[nodiscard]] std::string label_name(std::uint16_t offset);
[[nodiscard]] std::string variable_name(std::uint16_t offset);
/// A section's variables and elements, and a method's instructions, a line each.
[[nodiscard]] std::string data_listing(const Section& section, std::string_view line_end);
[[nodiscard]] std::string method_listing(const Section& section, const Method& method,
                                         std::string_view indent);

struct Statement {
  enum class Kind { plain, label, jump, branch };

  Kind kind = Kind::plain;
  /// The whole statement, or the condition on which a branch is taken.
  std::string text;
  std::string opposite_condition;
  std::uint16_t label = 0;
};

/// The method as flat statements. An error's message says why it has none.
absl::StatusOr<std::vector<Statement>> statements_of(const Method& method,
                                                     const std::set<std::uint16_t>& labels,
                                                     const std::set<std::uint16_t>& shared_labels);

}  // namespace lockstep::mi
