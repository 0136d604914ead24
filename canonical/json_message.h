#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "canonical/pointer_set.h"

namespace lockstep {

/// Reads one JSON text after another at the speed that traces need, reusing its memory.
///
/// Reads are by top-level key; kWhole stands for the whole text. The first wrong read is remembered
/// and later ones give empty results, so read straight through and then look at failed().
class JsonMessage {
 public:
  enum class Shape : std::uint8_t { any, object, array, strings };
  static constexpr std::string_view kWhole{};

  JsonMessage();
  JsonMessage(JsonMessage&&) noexcept;
  ~JsonMessage();

  /// The text must stay valid until the next parse.
  void parse(std::string_view text, Shape shape = Shape::object);

  /// Whether 3.0 is read as 3, in this text and later ones. At first it is refused.
  void take_whole_floats(bool wanted);

  /// A member that is null counts as absent.
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool boolean(std::string_view key);
  [[nodiscard]] std::uint64_t unsigned_integer(std::string_view key);
  /// Valid until the next parse.
  [[nodiscard]] std::string_view string(std::string_view key);

  /// Replaces `out` with the canonical form. An empty member may be {} or [] for any shape.
  void canonical(std::string_view key, Shape shape, std::string& out);
  /// Likewise for a state: an object, less the standard volatile fields and the given ones.
  void canonical_state(std::string_view key, const PointerSet& volatile_fields, std::string& out);

  void fail(std::string_view key, std::string_view message);
  [[nodiscard]] bool failed() const;
  void forget_failure();
  /// "NAME:LINE: byte N: POINTER: MESSAGE", where the text began on `line`; ok if nothing failed.
  [[nodiscard]] absl::Status status(std::string_view name, std::size_t line) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep
