#include "traverse/seek/gauge.h"

#include <array>
#include <charconv>
#include <cstring>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/text.h"
#include "canonical/children.h"
#include "canonical/diff.h"
#include "traverse/seek/random.h"
#include "traverse/store/record_layout.h"

namespace lockstep::seek {
namespace {

constexpr std::array<std::string_view, 3> kRoleOptions = {"--cell", "--fewer", "--more"};
constexpr std::array<std::size_t, 6> kSpotWidths = {1, 1, 2, 2, 4, 4};
constexpr std::size_t kMostSpots = 4096;
constexpr std::size_t kMostPointersSuggested = 2000;
// A spot is trusted once it has followed the value through this many changes.
constexpr std::uint64_t kChangesToTrust = 3;

template <class Integer>
std::int64_t integer_at(const char* bytes) {
  Integer number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

std::int64_t read_spot(std::uint64_t spot, std::string_view memory) {
  const char* const bytes = memory.data() + spot / 8;
  switch (spot % 8) {
    case 0:
      return integer_at<std::uint8_t>(bytes);
    case 1:
      return integer_at<std::int8_t>(bytes);
    case 2:
      return integer_at<std::uint16_t>(bytes);
    case 3:
      return integer_at<std::int16_t>(bytes);
    case 4:
      return integer_at<std::uint32_t>(bytes);
    default:
      return integer_at<std::int32_t>(bytes);
  }
}

template <class Take>
void for_each_match(std::string_view json, std::string_view pointer, const Take& take) {
  if (pointer.empty()) return take(json);
  const std::string_view token = pointer.substr(0, pointer.find('/', 1));
  if (token != "/*") {
    const std::optional<std::string_view> child = field_at(json, token);
    if (child) for_each_match(*child, pointer.substr(token.size()), take);
    return;
  }
  for (Children children(json); children.next();) {
    for_each_match(children.value(), pointer.substr(token.size()), take);
  }
}

// A list may be empty at first, so what lies below one is not checked.
bool may_name_a_value(std::string_view values, std::string_view pointer) {
  bool found = false;
  for_each_match(values, pointer, [&](std::string_view) { found = true; });
  for (std::size_t end = pointer.size(); !found && end > 0;) {
    end = pointer.rfind('/', end - 1);
    for_each_match(values, pointer.substr(0, end),
                   [&](std::string_view json) { found = found || json == "[]" || json == "null"; });
  }
  return found;
}

std::uint64_t length_of(std::string_view json) {
  if (json.starts_with('"')) return unquoted(json).size();
  std::uint64_t length = 0;
  for (Children children(json); children.next();) ++length;
  return length;
}

}  // namespace

std::optional<std::int64_t> number_in(std::string_view json) {
  if (json == "true" || json == "false") return json == "true" ? 1 : 0;
  std::int64_t number = 0;
  if (std::from_chars(json.begin(), json.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

absl::StatusOr<Gauge> Gauge::parse(Role role, const std::string& text, std::string_view values) {
  const std::string place =
      cat(kRoleOptions[static_cast<std::size_t>(role)], " ", excerpt(text, 100));
  if (!text.starts_with('/')) return bad_input(place + ": a JSON Pointer starts with /");
  if (values.empty()) return bad_input(place + ": the runtime shows no values");
  Gauge gauge(role, text, 1);
  if (const std::size_t colon = text.rfind(':'); colon != text.npos && !field_at(values, text)) {
    gauge.pointer.resize(colon);
    if (!absl::SimpleAtoi(text.substr(colon + 1), &gauge.step) || gauge.step == 0 ||
        gauge.step > INT64_MAX) {
      return bad_input(place + ": expected a step of 1 or more after the colon");
    }
  }
  if (may_name_a_value(values, gauge.pointer)) return gauge;
  std::vector<std::string> known;
  for_each_field(values, [&](std::string_view pointer, std::string_view) {
    if (known.size() < kMostPointersSuggested) known.emplace_back(pointer);
  });
  return bad_input(
      cat(place, ": the state has no such value", excerpt(suggestion(gauge.pointer, known), 400)));
}

std::string Gauge::spelling() const {
  return cat(kRoleOptions[static_cast<std::size_t>(role)], " ", pointer,
             step > 1 ? cat(":", step) : "");
}

std::int64_t Gauge::in_values(std::string_view values) const {
  std::uint64_t total = 0;
  bool is_first = true;
  for_each_match(values, pointer, [&](std::string_view json) {
    const std::optional<std::int64_t> number = number_in(json);
    if (role != Role::cell) {
      total += number ? static_cast<std::uint64_t>(*number) : length_of(json);
    } else if (number && is_first) {
      total = static_cast<std::uint64_t>(*number);
    } else {
      // The caller divides by the step, which must still group each of several numbers.
      const auto width = static_cast<std::int64_t>(step);
      total = mixed(static_cast<std::uint64_t>(static_cast<std::int64_t>(total) / width),
                    number ? static_cast<std::uint64_t>(*number / width) : hash_bytes(json));
    }
    is_first = false;
  });
  return static_cast<std::int64_t>(total);
}

bool Gauge::is_located() const { return !spots_.empty() && changes_ >= kChangesToTrust; }

std::int64_t Gauge::in_memory(std::string_view memory) const {
  return read_spot(spots_.front(), memory);
}

std::pair<std::size_t, std::size_t> Gauge::location() const {
  return {spots_.front() / 8, kSpotWidths[spots_.front() % 8]};
}

void Gauge::locate(std::int64_t value, std::string_view memory) {
  // A zero is found everywhere.
  if (!was_scanned_ && value != 0) {
    was_scanned_ = true;
    for (std::size_t offset = 0; offset < memory.size() && spots_.size() < kMostSpots; ++offset) {
      for (std::size_t type = 0; type < kSpotWidths.size(); ++type) {
        const bool fits =
            offset % kSpotWidths[type] == 0 && offset + kSpotWidths[type] <= memory.size();
        if (fits && read_spot(offset * 8 + type, memory) == value)
          spots_.push_back(offset * 8 + type);
      }
    }
  }
  std::erase_if(spots_, [&](std::uint64_t spot) { return read_spot(spot, memory) != value; });
  changes_ += std::exchange(last_value_, value) != static_cast<std::uint64_t>(value);
}

}  // namespace lockstep::seek
