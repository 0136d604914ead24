#include "oracle/memory/number_type.h"

#include <bit>
#include <cstring>
#include "base/little_endian.h"

namespace lockstep {
namespace {

using Order = NumberType::Order;
using Format = NumberType::Format;

std::optional<Order> order_spelled(std::string_view spelling, int width) {
  constexpr bool kLittleHost = std::endian::native == std::endian::little;
  if (spelling == "<" || (spelling == "|" && width == 1)) return Order::little;
  if (spelling == ">") return Order::big;
  if (spelling == "=" || spelling == "|") return kLittleHost ? Order::little : Order::big;
  if (width != 4) return std::nullopt;
  if (spelling == "><") return Order::big_of_little;
  if (spelling == "<>") return Order::little_of_big;
  if (spelling == ">=") return kLittleHost ? Order::big_of_little : Order::big;
  if (spelling == "<=") return kLittleHost ? Order::little : Order::little_of_big;
  return std::nullopt;
}

// Where the byte of this rank is stored; rank 0 is the least significant.
std::size_t position_of(const NumberType& type, std::size_t rank) {
  switch (type.order) {
    case Order::little:
      return rank;
    case Order::big:
      return type.width - 1 - rank;
    case Order::big_of_little:
      return rank ^ 2;
    case Order::little_of_big:
      return rank ^ 1;
  }
  return rank;
}

int radix_of(Format format) {
  return format == Format::decimal ? 100 : format == Format::digits ? 10 : 256;
}

}  // namespace

std::optional<NumberType> NumberType::parse(std::string_view spelling) {
  if (spelling.size() < 3) return std::nullopt;
  const int width = spelling.back() - '0';
  const std::size_t format = std::string_view("uidnf").find(spelling[spelling.size() - 2]);
  if (width < 1 || width > int{kMaxWidth} || format == std::string_view::npos) return std::nullopt;
  const std::optional<Order> order = order_spelled(spelling.substr(0, spelling.size() - 2), width);
  if (!order) return std::nullopt;
  const NumberType type{*order, static_cast<Format>(format), static_cast<std::uint8_t>(width)};
  if (type.format == Format::floating && width != 4 && width != 8) return std::nullopt;
  return type;
}

WideInteger NumberType::decode(std::span<const std::uint8_t> bytes) const {
  if (order == Order::little && width == 4 &&
      format <= Format::signed_binary) {  // Most values are.
    const std::uint32_t word =
        bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
    return format == Format::signed_binary ? WideInteger{static_cast<std::int32_t>(word)}
                                           : WideInteger{word};
  }
  if (order == Order::little && width == 8 && format < Format::signed_binary) {  // And pointers.
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    return little_endian(word);
  }
  const unsigned radix = radix_of(format);
  std::uint64_t number = 0;
  for (std::size_t rank = width; rank-- > 0;) {
    const unsigned byte = bytes[position_of(*this, rank)];
    const unsigned low_digit = (byte & 15) % 10;
    number = number * radix + (format == Format::decimal  ? (byte >> 4) % 10 * 10 + low_digit
                               : format == Format::digits ? low_digit
                                                          : byte);
  }
  const int bits = 8 * width;
  const bool is_negative = format == Format::signed_binary && (number >> (bits - 1)) != 0;
  return is_negative ? number - (WideInteger{1} << bits) : number;
}

void NumberType::encode(WideInteger number, std::span<std::uint8_t> bytes) const {
  const int radix = radix_of(format);
  for (std::size_t rank = 0; rank < width; ++rank) {
    if (radix == 256) {
      bytes[position_of(*this, rank)] = static_cast<std::uint8_t>(number >> 8 * rank);
      continue;
    }
    const auto digit = static_cast<int>((number % radix + radix) % radix);
    number = (number - digit) / radix;
    bytes[position_of(*this, rank)] =
        static_cast<std::uint8_t>(format == Format::decimal ? digit / 10 * 16 + digit % 10 : digit);
  }
}

}  // namespace lockstep
