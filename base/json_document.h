#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_value.h"
#include "base/status.h"

namespace lockstep {

class JsonNode;

/// A profile, scenario or other settings file, read with errors that name the place.
///
/// The first wrong read is remembered and every read returns a value within the bounds asked for,
/// so a loader reads straight through and must end with `LOCKSTEP_TRY(document.status())`.
class JsonDocument {
 public:
  /// Reads the file as read_text does.
  static absl::StatusOr<JsonDocument> load(const std::string& path);
  static absl::StatusOr<JsonDocument> parse(std::string_view text, std::string name,
                                            std::size_t first_line = 1);
  JsonDocument(JsonValue root, std::string name);

  /// Nodes live as long as the document, and survive moving it.
  [[nodiscard]] JsonNode root() const;
  [[nodiscard]] absl::Status status() const { return shared_->error; }

 private:
  friend class JsonNode;
  struct Shared {
    JsonValue root;
    std::string name;
    absl::Status error;
  };
  std::unique_ptr<Shared> shared_;
};

/// A place in a JsonDocument. It may be absent; reading an absent node is an error unless the
/// method ends in `_or` or says otherwise.
class JsonNode {
 public:
  using Kind = JsonValue::Kind;
  static constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t kHighest = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool exists() const { return exists_; }
  [[nodiscard]] bool is(Kind kind) const { return exists_ && value_->kind == kind; }

  /// A member of this object. A member of an absent node is absent.
  [[nodiscard]] JsonNode operator[](std::string_view key) const;
  /// An array's elements. Absent gives none.
  [[nodiscard]] std::vector<JsonNode> items() const;
  /// An object's members, sorted by name so that the file's order cannot matter. Absent gives none.
  [[nodiscard]] std::vector<JsonNode> members() const;
  /// Likewise, but with the member that the string `first` names in front, if `first` exists.
  [[nodiscard]] std::vector<JsonNode> members_from(const JsonNode& first) const;
  [[nodiscard]] std::vector<JsonNode> members_as_written() const;
  /// This node's name in its parent object.
  [[nodiscard]] const std::string& key() const { return value_->key; }

  [[nodiscard]] std::int64_t integer(std::int64_t low = kLowest,
                                     std::int64_t high = kHighest) const;
  [[nodiscard]] std::int64_t integer_or(std::int64_t fallback, std::int64_t low = kLowest,
                                        std::int64_t high = kHighest) const;
  [[nodiscard]] std::uint64_t unsigned_integer() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] bool boolean_or(bool fallback) const { return exists_ ? boolean() : fallback; }
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::string string_or(std::string_view fallback) const;
  /// An array of strings. Absent gives none.
  [[nodiscard]] std::vector<std::string> strings() const;
  /// The index of this string among `names`.
  [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::size_t choice(std::span<const std::string> names) const;
  /// The value as compact JSON, members in file order. Absent gives an empty string.
  [[nodiscard]] std::string json() const;

  /// This node, which must exist.
  const JsonNode& required() const;
  /// Refuses any other member, so that a mistyped setting is not ignored.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  /// Checks that this object's "version" is between 1 and `newest`, and returns it.
  std::int64_t format_version(std::int64_t newest) const;

  /// The name of the file that it was written in.
  [[nodiscard]] const std::string& file() const {
    return value_->file ? *value_->file : document_->name;
  }
  /// "NAME:LINE: byte N: POINTER".
  [[nodiscard]] std::string place() const;
  /// Records an error at this place, unless the document already has one.
  void fail(std::string_view message) const;

 private:
  friend class JsonDocument;
  JsonNode(JsonDocument::Shared* document, const JsonValue* value, std::string pointer, bool exists)
      : document_(document), value_(value), pointer_(std::move(pointer)), exists_(exists) {}

  bool expect(Kind kind, std::string_view expected) const;
  void fail_expected(std::string_view expected) const;
  [[nodiscard]] std::vector<JsonNode> children() const;

  JsonDocument::Shared* document_;
  const JsonValue* value_;  // The nearest existing ancestor when absent.
  std::string pointer_;
  bool exists_;
};

}  // namespace lockstep
