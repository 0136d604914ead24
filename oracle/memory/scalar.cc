#include "oracle/memory/scalar.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_text.h"
#include "base/text.h"
#include "canonical/children.h"
#include "oracle/memory/c_type.h"

namespace lockstep {
namespace {

constexpr std::int64_t kMaxScale = std::int64_t{1} << 53;

Address read_register(const JsonNode& node, const MapContext& context) {
  const absl::StatusOr<Address> found = context.symbol
                                            ? context.symbol("$" + node.string())
                                            : bad_input("this runtime shows no registers");
  if (!found.ok()) node.fail(message_of(found.status()));
  return found.value_or(Address());
}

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
  const char* const end =
      number == std::int32_t(number) ? std::to_chars(digits.data(), last, std::int32_t(number)).ptr
      : number < 0                   ? std::to_chars(digits.data(), last, std::int64_t(number)).ptr
                   : std::to_chars(digits.data(), last, std::uint64_t(number)).ptr;
  json.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

Address read_location(const JsonNode& node, const MapContext& context) {
  const JsonNode offset = node["offset"];
  if (!offset.exists()) return Address::read(node["address"].required(), context);
  if (node["address"].exists()) offset.fail("give an address or an offset, not both");
  if (!context.in_record) offset.fail("an offset has a meaning only within a record");
  return Address::in_record(context.read_fixed(offset));
}

void allow_scalar_keys(const JsonNode& node, std::initializer_list<std::string_view> others) {
  std::vector<std::string> known(others.begin(), others.end());
  known.insert(known.end(), {"address", "offset", "c", "register", "expression", "type", "mask",
                             "shift", "add", "as", "scale", "table", "otherwise"});
  for (const JsonNode& member : node.members()) {
    if (std::ranges::count(known, member.key()) > 0) continue;
    member.fail(cat("unknown key", suggestion(member.key(), known)));
  }
}

Scalar Scalar::read(const JsonNode& node, const MapContext& context) {
  const bool is_computed = node["register"].exists() || node["expression"].exists();
  const int places = (node["address"].exists() || node["offset"].exists()) + node["c"].exists() +
                     node["register"].exists() + node["expression"].exists();
  if (places > 1) node.fail(R"(give only one of "address", "c", "register" and "expression")");
  if (node["c"].exists()) {
    if (node["type"].exists()) node["type"].fail("a C expression has a type of its own; cast it");
    const std::optional<CValue> value = read_c(node["c"], context);
    return value ? of_c(*value, node, context) : Scalar();
  }
  Scalar scalar;
  if (is_computed) {
    scalar = computed(node["expression"].exists() ? Address::read(node["expression"], context)
                                                  : read_register(node["register"], context));
    if (node["type"].exists()) scalar.type_ = read_type(node["type"], context);
  } else {
    scalar = Scalar(read_location(node, context), read_type(node["type"], context));
  }
  scalar.read_options(node);
  return scalar;
}

Scalar Scalar::computed(Address expression) {
  Scalar scalar(std::move(expression), {.format = NumberType::Format::signed_binary, .width = 8});
  scalar.is_in_memory_ = false;
  return scalar;
}

Scalar Scalar::of_c(const CValue& value, const JsonNode& node, const MapContext& context,
                    const std::string& path) {
  const CType& type = *value.type;
  const std::string subject = path.empty() ? "this" : path;
  if (!type.is_scalar() || type.size == 0 || type.size > NumberType::kMaxWidth ||
      value.first_bit + value.bits > 64) {
    node["c"].fail(cat(subject, " is a '", type.name, "', and not a single number of up to 64 bits",
                       path.empty() ? "" : "; leave it out with \"omit\""));
    return {};
  }
  Scalar scalar(value.address, value.number_type(context.pointer));
  scalar.place_ = node.place();
  scalar.is_in_memory_ = value.in_memory;
  scalar.is_c_boolean_ = type.kind == CType::Kind::boolean;
  scalar.is_pointer_ = type.kind == CType::Kind::pointer;
  const bool is_float = type.kind == CType::Kind::floating;
  const std::string form = node["as"].string_or("");
  if (path.empty()) {
    scalar.read_options(node);
  } else if (is_float && form != "bits" && !node["scale"].exists()) {
    node["c"].fail(cat(
        path,
        R"( is a float, and a state holds only integers: give "as":"bits" or a "scale", or "omit" it)"));
  } else if (is_float) {
    scalar.scale_ = node["scale"].integer_or(0, 1, kMaxScale);
  }
  if (value.bits != 0) {
    if (scalar.mask_ != -1 || scalar.shift_ != 0) node.fail("a bit field takes no mask or shift");
    scalar.bits_ = value.bits;
    scalar.is_signed_field_ = type.is_signed;
    scalar.shift_ = value.first_bit;
    scalar.mask_ = ((WideInteger{1} << value.bits) - 1) << value.first_bit;
  }
  const bool is_changed =
      path.empty() && (node["mask"].exists() || node["shift"].exists() || node["add"].exists());
  if (form == "number" || is_changed || scalar.is_boolean_ || !scalar.table_.empty()) return scalar;
  scalar.is_boolean_ = type.kind == CType::Kind::boolean;
  scalar.is_enumeration_ = type.kind == CType::Kind::enumeration;
  for (const auto& [number, name] : type.enumerators) {
    scalar.table_.emplace_back(number, Result{.text = json_string(name)});
  }
  scalar.sort_table();
  return scalar;
}

void Scalar::read_options(const JsonNode& node) {
  place_ = node.place();
  if (node["mask"].exists()) mask_ = read_number(node["mask"]);
  shift_ = static_cast<int>(node["shift"].integer_or(0, 0, 63));
  add_ = node["add"].integer_or(0);
  read_form(node);
  read_table(node);
}

void Scalar::read_form(const JsonNode& node) {
  const std::size_t form =
      node["as"].exists() ? node["as"].choice({"number", "bits", "boolean"}) : 0;
  const bool as_bits = form == 1;
  is_boolean_ = form == 2;
  scale_ = node["scale"].integer_or(0, 1, kMaxScale);
  if (type_.format != NumberType::Format::floating) {
    if (as_bits || scale_ != 0) node.fail(R"("scale" and "as":"bits" are for floats)");
  } else if (as_bits == (scale_ != 0)) {
    node.fail(R"(a state holds only integers: give this float either "as":"bits" or a "scale")");
  }
}

// Stable, so that of two names for one number the first is shown.
void Scalar::sort_table() {
  std::ranges::stable_sort(table_, {}, &std::pair<WideInteger, Result>::first);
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
  sort_table();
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
  if (is_in_memory_) {
    const absl::Status status = memory.read(**address, std::span(bytes).first(type_.width));
    if (!status.ok()) return at_place(place_, status);
  } else {
    NumberType{type_.order, {}, type_.width}.encode(**address, std::span(bytes).first(type_.width));
  }
  return interpret(type_.decode(bytes));
}

absl::Status Scalar::append_to(std::string& json, Memory& memory, const RecordPlace& record) const {
  LOCKSTEP_ASSIGN(const Reading reading, get(memory, record));
  reading.append_to(json);
  return absl::OkStatus();
}

absl::StatusOr<Reading> Scalar::interpret(WideInteger stored) const {
  WideInteger number = (stored & mask_) >> shift_;
  if (is_signed_field_ && number >> (bits_ - 1) != 0) number -= WideInteger{1} << bits_;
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
  if (is_enumeration_) return Reading{.number = number};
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

bool Scalar::is_plain_number() const {
  return is_in_memory_ && mask_ == -1 && shift_ == 0 && add_ == 0 && scale_ == 0 && !is_boolean_ &&
         table_.empty();
}

Scalar Scalar::at(Address address) const {
  Scalar moved = *this;
  moved.address_ = std::move(address);
  return moved;
}

std::pair<WideInteger, WideInteger> Scalar::range() const {
  if (is_c_boolean_) return {0, 1};
  const WideInteger values = WideInteger{1} << (bits_ != 0 ? bits_ : 8 * type_.width);
  const bool is_signed = is_signed_field_ || type_.format == NumberType::Format::signed_binary;
  return is_signed ? std::pair(-values / 2, values / 2 - 1) : std::pair(WideInteger{0}, values - 1);
}

std::vector<std::pair<WideInteger, std::string>> Scalar::enumerators() const {
  std::vector<std::pair<WideInteger, std::string>> names;
  if (!is_enumeration_) return names;
  for (const auto& [number, result] : table_) names.emplace_back(number, unquoted(result.text));
  return names;
}

Scalar Scalar::as_number() const {
  Scalar plain = *this;
  if (std::exchange(plain.is_enumeration_, false)) plain.table_.clear();
  return plain;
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
