#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"

struct UConverter;

// The one place where bytes become text. ICU tells the Unicode forms apart, and converts them.
namespace lockstep {

class TextDecoder {
 public:
  static constexpr std::size_t kSampleBytes = 6;

  /// For a text that starts with this sample. Errors name `name`.
  TextDecoder(std::string_view sample, std::string name);

  /// Whether the bytes are already what `decode` would give.
  [[nodiscard]] bool is_needless() const { return converter_ == nullptr; }
  /// The UTF-8 of the next bytes, which may end inside a character unless they are the last.
  absl::StatusOr<std::string> decode(std::string_view bytes, bool are_last);

 private:
  std::shared_ptr<UConverter> converter_;
  std::shared_ptr<UConverter> utf8_;
  std::string name_;
  std::size_t lines_ = 1;
};

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

}  // namespace lockstep
