#include "base/status.h"

#include <cerrno>
#include <system_error>

namespace lockstep {

absl::Status bad_input(std::string_view message) {
  return absl::InvalidArgumentError(std::string(message));
}

absl::Status runtime_failure(std::string_view message) {
  return absl::UnavailableError(std::string(message));
}

bool is_runtime_failure(const absl::Status& status) { return absl::IsUnavailable(status); }

absl::Status errno_failure(std::string_view subject) {
  const std::string reason = std::generic_category().message(errno);
  return bad_input(std::string(subject) + ": " + reason);
}

absl::Status at_place(std::string_view place, const absl::Status& status) {
  if (status.ok() || absl::IsCancelled(status)) return status;
  return {status.code(), std::string(place) + ": " + message_of(status)};
}

std::string message_of(const absl::Status& status) { return std::string(status.message()); }

}  // namespace lockstep
