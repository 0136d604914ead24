#include "oracle/memory/scalar.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/cat.h"
#include "base/json_document.h"

namespace lockstep {
namespace {

bool fits_64_bits(WideInteger number) { return number >= INT64_MIN && number <= UINT64_MAX; }

std::string number_text(WideInteger number) {
  std::string text;
  Reading{.number = number}.append_to(text);
  return text;
}

}  // namespace

void Reading::append_to(std::string& json) const {
  if (!text.empty()) {
    json += text;
    return;
  }
  std::array<char, 24> digits;
  char* const last = digits.data() + digits.size();
  json.append(digits.data(), number < 0
                                 ? std::to_chars(digits.data(), last, std::int64_t(number)).ptr
                                 : std::to_chars(digits.data(), last, std::uint64_t(number)).ptr);
}

Address read_location(const JsonNode& node, const MapContext& context) {
  const JsonNode offset = node["offset"];
  if (!offset.exists()) return Address::read(node["address"].required(), context);
  if (node["address"].exists()) offset.fail("give an address or an offset, not both");
  if (!context.in_record) offset.fail("an offset has a meaning only within a record");
  return Address::in_record(static_cast<std::uint64_t>(read_number(offset)));
}

Scalar Scalar::read(const JsonNode& node, const MapContext& context) {
  Scalar scalar(read_location(node, context), read_type(node["type"], context));
  scalar.place_ = node.place();
  if (node["mask"].exists()) scalar.mask_ = read_number(node["mask"]);
  scalar.shift_ = static_cast<int>(node["shift"].integer_or(0, 0, 63));
  scalar.add_ = node["add"].integer_or(0);
  scalar.read_form(node);
  scalar.read_table(node);
  return scalar;
}

void Scalar::read_form(const JsonNode& node) {
  const JsonNode form = node["as"];
  is_boolean_ = form.exists() && form.choice({"bits", "boolean"}) == 1;
  const bool as_bits = form.exists() && !is_boolean_;
  scale_ = node["scale"].integer_or(0, 1, std::int64_t{1} << 53);
  if (type_.format != NumberType::Format::floating) {
    if (as_bits || scale_ != 0) node.fail(R"("scale" and "as":"bits" are for floats)");
  } else if (as_bits == (scale_ != 0)) {
    node.fail(R"(a state holds only integers: give this float either "as":"bits" or a "scale")");
  }
}

Scalar::Result Scalar::read_result(const JsonNode& node) {
  using Kind = JsonNode::Kind;
  if (node.is(Kind::string) || node.is(Kind::boolean) || node.is(Kind::null)) {
    return {.text = node.json()};
  }
  return {.number = read_number(node)};
}

void Scalar::read_table(const JsonNode& node) {
  const JsonNode table = node["table"];
  for (const JsonNode& entry : table.members()) {
    const std::optional<WideInteger> key = parse_number(entry.key());
    if (!key) entry.fail("a table's key is a number, such as \"12\" or \"0x0C\"");
    table_.emplace_back(key.value_or(0), read_result(entry));
  }
  std::sort(table_.begin(), table_.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  const auto twice =
      std::adjacent_find(table_.begin(), table_.end(),
                         [](const auto& a, const auto& b) { return a.first == b.first; });
  if (twice != table_.end()) table.fail(cat("has two entries for ", number_text(twice->first)));
  if (table.exists() && table_.empty()) table.fail("is empty");
  if (table.exists() && is_boolean_) table.fail("does not go with \"as\":\"boolean\"");
  if (const JsonNode otherwise = node["otherwise"]; otherwise.exists()) {
    if (!table.exists()) otherwise.fail("needs a \"table\"");
    otherwise_ = read_result(otherwise);
  }
}

absl::StatusOr<Reading> Scalar::get(Memory& memory, const RecordPlace& record) const {
  const auto address = address_.resolve(memory, record);
  if (!address.ok()) return at_place(place_, address.status());
  if (!address->has_value()) return Reading{.text = "null"};
  std::array<std::uint8_t, NumberType::kMaxWidth> bytes{};
  const absl::Status status = memory.read(**address, std::span(bytes).first(type_.width));
  if (!status.ok()) return at_place(place_, status);
  return interpret(type_.decode(bytes));
}

absl::StatusOr<Reading> Scalar::interpret(WideInteger stored) const {
  WideInteger number = (stored & mask_) >> shift_;
  if (scale_ != 0) {
    LOCKSTEP_ASSIGN(const Reading reading, scaled(number));
    if (!reading.text.empty()) return reading;
    number = reading.number;
  }
  number += add_;
  if (!fits_64_bits(number)) return bad_input(cat(place_, ": the value does not fit in 64 bits"));
  if (is_boolean_) return Reading{.text = number != 0 ? "true" : "false"};
  if (table_.empty()) return Reading{.number = number};
  const auto entry = std::partition_point(table_.begin(), table_.end(),
                                          [&](const auto& other) { return other.first < number; });
  if (entry != table_.end() && entry->first == number) {
    return Reading{entry->second.number, entry->second.text};
  }
  if (otherwise_) return Reading{otherwise_->number, otherwise_->text};
  return runtime_failure(cat(place_, ": the table has no entry for ", number_text(number),
                             "; add one, or \"otherwise\""));
}

absl::StatusOr<Reading> Scalar::scaled(WideInteger bits) const {
  const double real = type_.width == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                       : std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  if (std::isnan(real)) return Reading{.text = "\"nan\""};
  if (std::isinf(real)) return Reading{.text = real > 0 ? "\"inf\"" : "\"-inf\""};
  const double rounded = std::round(real * static_cast<double>(scale_));
  if (std::abs(rounded) < 0x1p63) return Reading{.number = static_cast<std::int64_t>(rounded)};
  return runtime_failure(cat(place_, ": ", real, " times the scale does not fit in 64 bits"));
}

absl::Status Scalar::set(Memory& memory, WideInteger number, const RecordPlace& record) const {
  const auto address = address_.resolve(memory, record);
  if (!address.ok()) return at_place(place_, address.status());
  if (!address->has_value()) return runtime_failure(cat(place_, ": a pointer on the way is null"));
  number -= add_;
  if (scale_ != 0) {
    const double real = static_cast<double>(number) / static_cast<double>(scale_);
    number = type_.width == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                              : std::bit_cast<std::uint64_t>(real);
  }
  number <<= shift_;
  std::array<std::uint8_t, NumberType::kMaxWidth> room{};
  const std::span<std::uint8_t> bytes = std::span(room).first(type_.width);
  if (const WideInteger owned = mask_ & (WideInteger{-1} << shift_); owned != -1) {
    LOCKSTEP_TRY(at_place(place_, memory.read(**address, bytes)));
    number = (number & owned) | (type_.decode(bytes) & ~owned);
  }
  type_.encode(number, bytes);
  return at_place(place_, memory.write(**address, bytes));
}

Scalar Scalar::at(Address address) const {
  Scalar moved = *this;
  moved.address_ = std::move(address);
  return moved;
}

bool Scalar::can_be(std::string_view json) const {
  if (json == "null" && !address_.fixed()) return true;
  if (is_boolean_) return json == "true" || json == "false";
  if (scale_ != 0 && (json == "\"nan\"" || json == "\"inf\"" || json == "\"-inf\"")) return true;
  return (otherwise_ && otherwise_->text == json) ||
         std::any_of(table_.begin(), table_.end(),
                     [&](const auto& entry) { return entry.second.text == json; });
}

}  // namespace lockstep
