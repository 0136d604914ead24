#include "evidence/checked_reader.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {

std::string hex_number(std::uint64_t number) {
  char text[sizeof "0x" + 16];
  std::snprintf(text, sizeof text, "0x%" PRIX64, number);
  return text;
}

CheckedReader::CheckedReader(std::string_view bytes, std::string name, ByteOrder order)
    : bytes_(bytes), name_(std::move(name)), order_(order), understood_(bytes.size()) {}

std::string_view CheckedReader::skip(std::uint64_t count) {
  if (!require(offset_, count, "a field")) return {};
  offset_ += count;
  return bytes_.substr(offset_ - count, count);
}

std::string_view CheckedReader::bytes(std::uint64_t count) {
  const std::string_view taken = skip(count);
  if (ok()) {
    const auto end = understood_.begin() + static_cast<std::ptrdiff_t>(offset_);
    std::fill(end - static_cast<std::ptrdiff_t>(count), end, true);
  }
  return taken;
}

std::uint64_t CheckedReader::integer(unsigned width, ByteOrder order) {
  const std::string_view field = bytes(width);
  std::uint64_t value = 0;
  for (std::size_t index = 0; index < field.size(); ++index) {
    const char byte = field[order == ByteOrder::big ? index : field.size() - 1 - index];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

void CheckedReader::expect(std::string_view expected, std::string_view what) {
  const std::uint64_t start = offset_;
  if (!require(start, expected.size(), what)) return;
  if (const std::string_view found = bytes(expected.size()); found != expected) {
    fail(start, cat("expected ", what, " (", to_hex(expected), "), found ", to_hex(found)));
  }
}

bool CheckedReader::require(std::uint64_t offset, std::uint64_t count, std::string_view what) {
  if (ok() && !holds(offset, count)) {
    fail(offset, cat(what, " needs ", counted(count, "byte"), ", but the data ends at ",
                     hex_number(size())));
  }
  return ok();
}

void CheckedReader::fail(std::uint64_t offset, std::string_view why) {
  if (ok()) status_ = refusal(offset, why);
}

absl::Status CheckedReader::refusal(std::uint64_t offset, std::string_view why) const {
  return bad_input(cat(name_, ": offset ", hex_number(offset), ": ", why));
}

std::vector<ByteRange> CheckedReader::unknown_ranges() const {
  std::vector<ByteRange> ranges;
  const auto begin = understood_.begin();
  const auto end = understood_.end();
  for (auto first = std::find(begin, end, false); first != end;) {
    const auto last = std::find(first, end, true);
    ranges.push_back(
        {static_cast<std::uint64_t>(first - begin), static_cast<std::uint64_t>(last - first)});
    first = std::find(last, end, false);
  }
  return ranges;
}

}  // namespace lockstep
