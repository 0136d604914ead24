#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "base/json_text.h"

namespace lockstep {

/// Builds compact JSON in the order of the calls, placing the commas.
///
///     JsonWriter json;
///     json.begin_object().field("name", "hanoi").key("pegs").value(pegs).end_object();
class JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  JsonWriter& key(std::string_view name) {
    value(name);
    text_ += ':';
    needs_comma_ = false;
    return *this;
  }

  /// Inserts text that is already JSON.
  JsonWriter& raw(std::string_view json) {
    if (needs_comma_) text_ += ',';
    text_ += json;
    needs_comma_ = true;
    return *this;
  }

  JsonWriter& value(std::nullptr_t) { return raw("null"); }

  /// A bool, an integer, a string, an optional (null when empty) or a range of these.
  template <class T>
  JsonWriter& value(const T& item) {
    if constexpr (std::same_as<T, bool>) {
      return raw(item ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      return raw(std::to_string(item));
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      append_json_string(raw("").text_, item);
      return *this;
    } else if constexpr (std::ranges::range<T>) {
      begin_array();
      for (const auto& element : item) value(element);
      return end_array();
    } else {
      return item.has_value() ? value(*item) : value(nullptr);
    }
  }

  template <class T>
  JsonWriter& field(std::string_view name, const T& item) {
    return key(name).value(item);
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  JsonWriter& open(char bracket) {
    raw({&bracket, 1});
    needs_comma_ = false;
    return *this;
  }

  JsonWriter& close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace lockstep
