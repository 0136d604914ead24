#include "base/text/text_decoder.h"

#define U_SHOW_CPLUSPLUS_API 0
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <span>

#include "base/cat.h"

namespace lockstep {
namespace {

// What ICU gives UTF-16 for any bytes at all.
constexpr int kNoConfidence = 10;

// Text in a code page counts as UTF-8, so that its reader can name the byte that is not.
std::string unicode_form_of(std::string_view sample) {
  UErrorCode error = U_ZERO_ERROR;
  const std::shared_ptr<UCharsetDetector> detector(ucsdet_open(&error), ucsdet_close);
  ucsdet_setText(detector.get(), sample.data(), static_cast<int>(sample.size()), &error);
  int count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.get(), &count, &error);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    std::string name = ucsdet_getName(match, &error);
    if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &error) > kNoConfidence)
      return name;
  }
  return "UTF-8";
}

}  // namespace

TextDecoder::TextDecoder(std::string_view sample, std::string name) : name_(std::move(name)) {
  const std::string form = unicode_form_of(sample.substr(0, kSampleBytes));
  if (form == "UTF-8") return;
  UErrorCode error = U_ZERO_ERROR;
  converter_.reset(ucnv_open(form.c_str(), &error), ucnv_close);
  utf8_.reset(ucnv_open("UTF-8", &error), ucnv_close);
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &error);
}

absl::StatusOr<std::string> TextDecoder::decode(std::string_view bytes, bool are_last) {
  if (is_needless()) return std::string(bytes);
  std::string text(2 * bytes.size() + 8, '\0');
  char* out = text.data();
  const char* in = bytes.data();
  UChar pivot[1024];
  UChar* pivot_in = pivot;
  UChar* pivot_out = pivot;
  UErrorCode error = U_ZERO_ERROR;
  ucnv_convertEx(utf8_.get(), converter_.get(), &out, out + text.size(), &in, in + bytes.size(),
                 pivot, &pivot_in, &pivot_out, std::end(pivot), 0, are_last ? 1 : 0, &error);
  text.resize(static_cast<std::size_t>(out - text.data()));
  lines_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
  if (error <= U_ZERO_ERROR) return text;
  return bad_input(cat(name_, ":", lines_, ": invalid UTF-16 or UTF-32; save it as UTF-8"));
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\uFEFF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace lockstep
