#include "verify/explain/c_values.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/cat.h"
#include "base/json_text.h"
#include "oracle/memory/scalar.h"

namespace lockstep::explain {
namespace {

std::uint64_t stored_bits(std::string_view bytes, std::uint64_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min<std::size_t>({bytes.size(), size, sizeof bits}));
  return bits;
}

template <class Float>
std::string float_json(Float number) {
  char digits[32];
  const std::string text(digits, std::to_chars(std::begin(digits), std::end(digits), number).ptr);
  return std::isfinite(number) ? text : json_string(text);
}

}  // namespace

WideInteger CScalar::number(std::string_view bytes) const {
  const std::uint64_t width = bits != 0 ? bits : 8 * size();
  const WideInteger values = WideInteger{1} << width;
  const WideInteger plain = stored_bits(bytes, size()) >> first_bit & (values - 1);
  return type->is_signed && plain >= values / 2 ? plain - values : plain;
}

std::string CScalar::json(std::string_view bytes) const {
  const WideInteger value = number(bytes);
  if (type->kind == CType::Kind::pointer) return value == 0 ? "null" : R"("pointer")";
  if (type->kind == CType::Kind::boolean) return value == 0 ? "false" : "true";
  if (type->kind == CType::Kind::floating) {
    return size() == 4 ? float_json(std::bit_cast<float>(static_cast<std::uint32_t>(value)))
                       : float_json(std::bit_cast<double>(static_cast<std::uint64_t>(value)));
  }
  for (const auto& [listed, name] : type->enumerators) {
    if (listed == value) return json_string(name);
  }
  std::string text;
  Reading{.number = value}.append_to(text);
  return text;
}

std::string CScalar::with_number(std::string bytes, WideInteger number) const {
  const WideInteger mask = ((WideInteger{1} << (bits != 0 ? bits : 8 * size())) - 1) << first_bit;
  const auto stored = static_cast<std::uint64_t>((stored_bits(bytes, size()) & ~mask) |
                                                 (number << first_bit & mask));
  std::memcpy(bytes.data(), &stored, std::min(bytes.size(), sizeof stored));
  return bytes;
}

void flatten(const std::string& name, const CScalar& value, std::string_view bytes,
             std::map<std::string, std::string>& scalars) {
  const CType& type = *value.type;
  if (value.is_readable() && value.size() <= bytes.size()) scalars[name] = value.json(bytes);
  for (const CType::Member& member : type.members) {
    if (member.offset >= bytes.size()) continue;
    flatten(name.starts_with('*') ? cat(name.substr(1), "->", member.name)
                                  : cat(name, ".", member.name),
            {&member.type(), member.first_bit, member.bits}, bytes.substr(member.offset), scalars);
  }
  if (type.kind != CType::Kind::array || type.element().size == 0) return;
  for (std::uint64_t at = 0; at < type.count.value_or(0) && at * type.element().size < bytes.size();
       ++at) {
    flatten(cat(name, "[", at, "]"), {&type.element()}, bytes.substr(at * type.element().size),
            scalars);
  }
}

}  // namespace lockstep::explain
