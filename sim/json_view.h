#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/check.h"
#include "sim/game.h"

namespace lockstep {

/// A place in a JSON text that Lockstep has parsed for a game. It lasts while the game loads.
///
/// A loader reads straight through. A wrong read gives a value within the bounds asked for, and
/// Lockstep then refuses the scenario with the file, line and JSON Pointer of the first one.
///
///     const JsonView level = JsonView::of(scenario);
///     game.width = level["width"].integer<std::uint8_t>(1, 64);
///     for (const JsonView guard : level["guards"].items()) ...
class JsonView {
 public:
  /// The scenario file.
  [[nodiscard]] static JsonView of(const Scenario& scenario) {
    return parse(scenario, scenario.text.value_or(""), scenario.name);
  }
  /// Any other text, such as a file of the media. Errors call it `name`.
  [[nodiscard]] static JsonView parse(const Scenario& scenario, std::string_view text,
                                      std::string_view name) {
    LOCKSTEP_CHECK(scenario.json != nullptr && "only Lockstep's own Scenario can read JSON");
    const lockstep_json_reader* reader = scenario.json;
    return {reader, reader->parse(reader, text.data(), text.size(), std::string(name).c_str())};
  }

  /// False once any read has gone wrong, so that a loader can stop early.
  [[nodiscard]] bool ok() const { return reader_->ok(reader_) != 0; }
  /// One of LOCKSTEP_JSON_ABSENT, LOCKSTEP_JSON_NULL and so on.
  [[nodiscard]] std::int32_t kind() const { return reader_->kind(node_); }
  [[nodiscard]] bool exists() const { return kind() != LOCKSTEP_JSON_ABSENT; }

  /// A member of this object, which may be absent.
  [[nodiscard]] JsonView operator[](std::string_view key) const {
    return {reader_, reader_->member(node_, std::string(key).c_str())};
  }
  /// An array's elements. Absent gives none.
  [[nodiscard]] std::vector<JsonView> items() const { return children(LOCKSTEP_JSON_ARRAY); }
  /// An object's members, sorted by name. Absent gives none.
  [[nodiscard]] std::vector<JsonView> members() const { return children(LOCKSTEP_JSON_OBJECT); }
  /// This member's name.
  [[nodiscard]] std::string_view key() const { return reader_->key(node_); }

  /// An integer that fits the type and the bounds. The largest is 2^63 - 1.
  template <class Integer = std::int32_t>
  [[nodiscard]] Integer integer(std::int64_t low = std::numeric_limits<Integer>::min(),
                                std::int64_t high = kHighest<Integer>) const {
    constexpr std::int64_t kLowest = std::numeric_limits<Integer>::min();
    return static_cast<Integer>(reader_->integer(
        node_, low < kLowest ? kLowest : low, high < kHighest<Integer> ? high : kHighest<Integer>));
  }
  template <class Integer>
  [[nodiscard]] Integer integer_or(Integer fallback,
                                   std::int64_t low = std::numeric_limits<Integer>::min(),
                                   std::int64_t high = kHighest<Integer>) const {
    return exists() ? integer<Integer>(low, high) : fallback;
  }
  [[nodiscard]] bool boolean() const { return reader_->boolean(node_) != 0; }
  [[nodiscard]] bool boolean_or(bool fallback) const { return exists() ? boolean() : fallback; }
  [[nodiscard]] std::string_view string() const {
    std::size_t size = 0;
    const char* text = reader_->string(node_, &size);
    return {text, size};
  }
  [[nodiscard]] std::string_view string_or(std::string_view fallback) const {
    return exists() ? string() : fallback;
  }
  /// The index of this string among `names`.
  [[nodiscard]] std::size_t choice(std::initializer_list<const char*> names) const {
    return reader_->choice(node_, names.begin(), names.size());
  }

  /// Refuses any other member, so that a mistyped key is not ignored.
  void allow_only(std::initializer_list<const char*> keys) const {
    reader_->allow_only(node_, keys.begin(), keys.size());
  }
  /// Refuses the scenario because of what stands here.
  void fail(const std::string& message) const { reader_->fail(node_, message.c_str()); }

 private:
  template <class Integer>
  static constexpr std::int64_t kHighest =
      sizeof(Integer) < 8 ? static_cast<std::int64_t>(std::numeric_limits<Integer>::max())
                          : INT64_MAX;

  JsonView(const lockstep_json_reader* reader, lockstep_json* node)
      : reader_(reader), node_(node) {}

  [[nodiscard]] std::vector<JsonView> children(std::int32_t expected) const {
    std::vector<JsonView> views;
    const std::size_t count = reader_->count(node_, expected);
    views.reserve(count);
    for (std::size_t at = 0; at < count; ++at) {
      views.push_back({reader_, reader_->child(node_, at)});
    }
    return views;
  }

  const lockstep_json_reader* reader_;
  lockstep_json* node_;
};

}  // namespace lockstep
