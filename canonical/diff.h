#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// All JSON here is in canonical form; anything else is a broken invariant.
namespace lockstep {

/// One value on which two states disagree. Values are canonical JSON; nothing means absent.
struct FieldDifference {
  std::string path;
  std::optional<std::string> expected;
  std::optional<std::string> actual;
  std::optional<std::string> previous;  ///< On the step before, if that is known.
  /// Where the actual side has it, if an element of a list stands at another index there.
  std::string actual_path;
  bool operator==(const FieldDifference&) const = default;
};

/// The innermost differing values, in canonical order. `previous` may be empty.
[[nodiscard]] std::vector<FieldDifference> diff_fields(std::string_view expected,
                                                       std::string_view actual,
                                                       std::string_view previous = {});

/// Calls `visit(pointer, json)` for each scalar and each empty container, in canonical order.
void for_each_field(std::string_view json,
                    const std::function<void(std::string_view, std::string_view)>& visit);

/// The part of `json` that a JSON Pointer names.
[[nodiscard]] std::optional<std::string_view> field_at(std::string_view json,
                                                       std::string_view pointer);

}  // namespace lockstep
