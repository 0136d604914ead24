#include "oracle/memory/c_type.h"

#include "base/json_document.h"

namespace lockstep {

NumberType CValue::number_type(const NumberType& pointer) const {
  using enum NumberType::Format;
  if (bits != 0) return {.width = static_cast<std::uint8_t>((first_bit + bits + 7) / 8)};
  return {pointer.order,
          type->kind == CType::Kind::floating ? floating
          : type->is_signed                   ? signed_binary
                                              : unsigned_binary,
          static_cast<std::uint8_t>(type->size)};
}

Address CValue::value(const NumberType& pointer) const {
  using enum Address::Operation;
  if (!in_memory || !type->is_scalar()) return address;
  if (type->kind == CType::Kind::pointer) return address.pointer_at(pointer);
  Address stored = address.number_at(number_type(pointer));
  if (bits == 0) return stored;
  // Up to the top and down again, which also spreads the sign.
  const Address top = stored.with(shift_left, Address(64 - first_bit - bits));
  const Address field = top.with(shift_right, Address(64 - bits));
  return type->is_signed ? field : field.with(bit_and, Address(UINT64_MAX >> (64 - bits)));
}

std::optional<CValue> read_c(const JsonNode& node, const MapContext& context) {
  if (!context.compile) {
    node.fail(
        "C expressions need a \"program\" with debug information; give an address and a type");
    return std::nullopt;
  }
  absl::StatusOr<CValue> value = context.compile(node.string(), context);
  if (value.ok()) return *std::move(value);
  node.fail(message_of(value.status()));
  return std::nullopt;
}

}  // namespace lockstep
