#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace lockstep {

/// The user's input or usage is wrong (exit 2). The message names the place.
[[nodiscard]] absl::Status bad_input(std::string_view message);

/// A runtime crashed, hung or broke the protocol (exit 3). Never a divergence.
[[nodiscard]] absl::Status runtime_failure(std::string_view message);
[[nodiscard]] bool is_runtime_failure(const absl::Status& status);

/// bad_input("SUBJECT: the text for errno").
[[nodiscard]] absl::Status errno_failure(std::string_view subject);

/// The same kind of error, reading "PLACE: MESSAGE". An ok or a cancelled status stays as it is.
[[nodiscard]] absl::Status at_place(std::string_view place, const absl::Status& status);

[[nodiscard]] std::string message_of(const absl::Status& status);

}  // namespace lockstep

/// Returns the absl::Status from the enclosing function unless it is ok.
#define LOCKSTEP_TRY(...)                                                    \
  do {                                                                       \
    if (absl::Status lockstep_tried = (__VA_ARGS__); !lockstep_tried.ok()) { \
      return lockstep_tried;                                                 \
    }                                                                        \
  } while (false)

/// LOCKSTEP_ASSIGN(auto x, f()) unwraps an absl::StatusOr, or returns its error.
#define LOCKSTEP_ASSIGN(target, ...) \
  LOCKSTEP_ASSIGN_VIA(LOCKSTEP_JOIN(lockstep_result_, __COUNTER__), target, __VA_ARGS__)
#define LOCKSTEP_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                   \
  if (!result.ok()) return result.status();      \
  target = *std::move(result)
#define LOCKSTEP_JOIN(a, b) LOCKSTEP_JOIN_TOKENS(a, b)
#define LOCKSTEP_JOIN_TOKENS(a, b) a##b
