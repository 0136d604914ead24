#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace lockstep {

/// Foreign text made safe for a terminal: control characters, direction overrides and bytes that
/// are not UTF-8 are spelled out. Line breaks stay if `keep_lines`.
[[nodiscard]] std::string printable(std::string_view text, bool keep_lines = false);

/// printable(text), cut to about `limit` bytes and ended with "..." if it was longer.
[[nodiscard]] std::string excerpt(std::string_view text, std::size_t limit);

[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);

/// "; did you mean 'x'?" for a near miss, else "; choose from: a, b".
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string> known);

/// The word as a POSIX shell would need it typed.
[[nodiscard]] std::string shell_quoted(std::string_view word);

/// 1234567 as "1,234,567".
[[nodiscard]] std::string with_commas(std::uint64_t number);

/// "1 step", "1,200 steps".
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);

/// Bytes as lower-case hex, and back. from_hex takes either case.
[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_hex(std::string_view hex);

/// "512M", "2G", "1.5GiB" or plain bytes. Units are powers of 1,024.
absl::StatusOr<std::uint64_t> parse_size(std::string_view text);

/// "90" (seconds), "0.5", "250ms", "10m", "8h" or "2d".
absl::StatusOr<std::chrono::milliseconds> parse_duration(std::string_view text);

}  // namespace lockstep
