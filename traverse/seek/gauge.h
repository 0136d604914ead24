#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"

namespace lockstep::seek {

/// A value of the state that tells places apart or measures progress. It is read from the JSON
/// until samples have shown where a compiled game keeps it.
class Gauge {
 public:
  enum class Role : std::uint8_t { cell, fewer, more };

  Gauge() = default;
  Gauge(Role gauge_role, std::string gauge_pointer, std::uint64_t gauge_step)
      : role(gauge_role), pointer(std::move(gauge_pointer)), step(gauge_step) {}
  /// "POINTER" or "POINTER:STEP", which must name something in `values`.
  static absl::StatusOr<Gauge> parse(Role role, const std::string& text, std::string_view values);
  /// As the command line has it.
  [[nodiscard]] std::string spelling() const;

  /// A boolean counts as 0 or 1. Anything else is hashed for a cell, and counts by its length for
  /// progress. The matches of a `*` are hashed, or added up.
  [[nodiscard]] std::int64_t in_values(std::string_view values) const;
  [[nodiscard]] bool is_located() const;
  [[nodiscard]] std::int64_t in_memory(std::string_view memory) const;
  /// Its offset and width there.
  [[nodiscard]] std::pair<std::size_t, std::size_t> location() const;
  /// Strikes out the places in memory that do not hold this value.
  void locate(std::int64_t value, std::string_view memory);

  void fields(auto& archive) {
    archive(role, pointer, step, only_improves, spots_, was_scanned_, last_value_, changes_);
  }

  Role role = Role::cell;
  std::string pointer;
  std::uint64_t step = 1;
  bool only_improves = true;  ///< As far as samples have shown.

 private:
  std::vector<std::uint64_t> spots_;  // Each an offset and a type of integer.
  bool was_scanned_ = false;
  std::uint64_t last_value_ = 0;
  std::uint64_t changes_ = 0;
};

/// Nothing unless it is a boolean or an integer of 64 bits.
[[nodiscard]] std::optional<std::int64_t> number_in(std::string_view json);

}  // namespace lockstep::seek
