#include "oracle/memory/value_tree.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_text.h"
#include "oracle/memory/c_type.h"

namespace lockstep {
namespace {

constexpr std::int64_t kMaxElements = 1 << 20;
constexpr std::int64_t kDefaultLimit = 1 << 16;
constexpr std::size_t kMostPlainBytes = 512;
constexpr std::size_t kMaxValuesBytes = std::size_t{32} << 20;

// A group's members are all objects, so a game may have a value called "address" or "type".
bool is_group(const JsonNode& node) {
  const std::vector<JsonNode> members = node.members();
  return std::all_of(members.begin(), members.end(),
                     [](const JsonNode& member) { return member.is(JsonNode::Kind::object); });
}

// Beside "c", a string is C too.
Address read_address_beside(const JsonNode& owner, const JsonNode& node,
                            const MapContext& context) {
  if (!owner["c"].exists() || !node.is(JsonNode::Kind::string)) return Address::read(node, context);
  const std::optional<CValue> value = read_c(node, context);
  return value ? value->value(context.pointer) : Address();
}

std::uint64_t read_stride(const JsonNode& node, const MapContext& context) {
  if (!node.is(JsonNode::Kind::string)) return static_cast<std::uint64_t>(read_number(node));
  const std::optional<std::uint64_t> stride = Address::read(node, context).fixed();
  if (!stride) node.fail("expected a fixed number");
  return stride.value_or(0);
}

// Takes the first token off a pointer that starts with "/".
std::string take_token(std::string_view& pointer) {
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  const std::string token(pointer.substr(1, end - 1));
  pointer.remove_prefix(end);
  return absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}});
}

std::optional<std::uint64_t> index_below(const std::string& token, std::uint64_t count) {
  const std::optional<WideInteger> index = parse_number(token);
  if (!index || *index < 0 || *index >= count) return std::nullopt;
  if (token != cat(static_cast<std::uint64_t>(*index))) return std::nullopt;
  return static_cast<std::uint64_t>(*index);
}

}  // namespace

MapContext ValueTree::inside(MapContext context, const CType* type) {
  context.in_record = true;
  context.record_type = type;
  return context;
}

void ValueTree::forbid(const JsonNode& node, std::initializer_list<std::string_view> keys,
                       std::string_view why) {
  for (const std::string_view key : keys) {
    if (node[key].exists()) node[key].fail(why);
  }
}

ValueTree ValueTree::read_group(const JsonNode& node, const MapContext& context) {
  ValueTree group;
  group.record_type_ = context.record_type;
  for (const JsonNode& member : node.members())
    group.insert(member.key(), read_value(member, context));
  if (node.exists() && group.empty()) node.fail("is empty");
  return group;
}

void ValueTree::add(const JsonNode& member, Scalar scalar) {
  if (!add_new(member.key(), std::move(scalar))) member.fail("the map has this name already");
}

bool ValueTree::add_new(const std::string& name, Scalar scalar) {
  if (member(name) != nullptr) return false;
  ValueTree value;
  value.kind_ = Kind::scalar;
  value.scalar_ = std::move(scalar);
  insert(name, std::move(value));
  return true;
}

void ValueTree::insert(const std::string& name, ValueTree value) {
  value.name_ = name;
  value.label_ = json_string(name) + ':';
  const std::optional<std::uint64_t> offset = value.scalar_.address().offset_in_record();
  if (value.kind_ == Kind::scalar && value.scalar_.is_plain_number() &&
      offset.value_or(UINT64_MAX) <= kMostPlainBytes - NumberType::kMaxWidth) {
    value.plain_offset_ = *offset;
    plain_begin_ = std::min(plain_begin_, *value.plain_offset_);
    plain_end_ = std::max<std::uint16_t>(plain_end_, *offset + value.scalar_.type().width);
  }
  const auto after =
      std::partition_point(children_.begin(), children_.end(),
                           [&](const ValueTree& other) { return other.name_ < value.name_; });
  children_.insert(after, std::move(value));
}

const ValueTree* ValueTree::member(std::string_view name) const {
  const auto found =
      std::partition_point(children_.begin(), children_.end(),
                           [&](const ValueTree& child) { return child.name_ < name; });
  return found != children_.end() && found->name_ == name ? &*found : nullptr;
}

ValueTree ValueTree::read_value(const JsonNode& node, const MapContext& context) {
  if (is_group(node)) return read_group(node, context);
  if (node["c"].exists()) return read_c_value(node, context);
  if (node["fields"].exists()) {
    node.allow_only(
        {"address", "offset", "fields", "count", "stride", "next", "until", "where", "limit"});
  } else {
    allow_scalar_keys(node, {"length", "count", "stride", "next", "until", "where", "limit"});
  }
  ValueTree value;
  value.place_ = node.place();
  const bool is_text = node["as"].json() == R"("text")";
  if (!is_text) forbid(node, {"length"}, R"(needs "as": "text")");
  if (!node["fields"].exists() && !node["count"].exists() && !node["next"].exists() && !is_text) {
    forbid(node, {"stride", "until", "where", "limit"}, "needs \"count\" or \"next\"");
    value.kind_ = Kind::scalar;
    value.scalar_ = Scalar::read(node, context);
    return value;
  }
  value.address_ = read_location(node, context);
  if (is_text && node["length"].exists()) {
    node.allow_only({"address", "offset", "as", "length", "count", "stride", "limit"});
    node["count"].required();
    value.read_count(node, context);
    ValueTree& row = value.children_.emplace_back();
    row.kind_ = Kind::text;
    row.place_ = value.place_;
    row.address_ = Address::in_record(0);
    row.count_ = node["length"].integer(1, kMaxElements);
    row.counter_ = Scalar::computed(Address(row.count_));
    value.stride_ = node["stride"].exists()
                        ? static_cast<std::uint64_t>(read_number(node["stride"]))
                        : row.count_;
    return value;
  }
  if (is_text) {
    node.allow_only({"address", "offset", "as", "count", "limit"});
    value.count_ = kLongestText;
    if (node["count"].exists()) value.read_count(node, context);
    value.kind_ = Kind::text;
    return value;
  }
  value.read_element(node, context);
  if (node["next"].exists()) {
    value.read_list(node, context, nullptr);
  } else if (node["count"].exists()) {
    value.read_count(node, context);
    const bool has_stride = node["stride"].exists() || node["fields"].exists();
    value.stride_ =
        has_stride ? read_stride(node["stride"], context) : value.children_[0].scalar_.type().width;
  } else {
    forbid(node, {"stride", "until", "where", "limit"}, "needs \"count\" or \"next\"");
    value.kind_ = Kind::record;
  }
  return value;
}

void ValueTree::read_element(const JsonNode& node, const MapContext& context) {
  ValueTree& element = children_.emplace_back();
  if (node["fields"].exists()) {
    element = read_group(node["fields"], inside(context));
  } else {
    element.kind_ = Kind::scalar;
    element.scalar_ = Scalar::read(node, context).at(Address::in_record(0));
  }
  read_filter(node, inside(context));
}

void ValueTree::read_filter(const JsonNode& node, const MapContext& element_context) {
  if (!node["where"].exists()) return;
  filter_ = Condition::read(node["where"], element_context,
                            [&](const std::string& pointer) { return children_[0].find(pointer); });
}

void ValueTree::read_list(const JsonNode& node, const MapContext& context, const CType* element) {
  forbid(node, {"count", "stride"}, "is for an array, but \"next\" makes this a list");
  kind_ = Kind::list;
  next_ = read_address_beside(node, node["next"], inside(context, element));
  if (node["until"].exists()) until_ = read_address_beside(node, node["until"], context);
  count_ = node["limit"].integer_or(kDefaultLimit, 1, kMaxElements);
}

void ValueTree::read_count(const JsonNode& node, const MapContext& context) {
  forbid(node, {"until"}, "needs \"next\"");
  kind_ = Kind::array;
  const JsonNode count = node["count"];
  if (count.is(JsonNode::Kind::object)) {
    count.allow_only({"address", "offset", "c", "expression", "type", "mask", "shift", "add"});
    counter_ = Scalar::read(count, context).as_number();
  } else if (count.is(JsonNode::Kind::string)) {
    counter_ = Scalar::computed(read_address_beside(node, count, context));
  } else {
    if (node["limit"].exists()) node["limit"].fail("is for a count that is read from memory");
    count_ = count.integer(1, kMaxElements);
    return;
  }
  count_ = node["limit"].integer_or(kDefaultLimit, 1, kMaxElements);
}

absl::Status ValueTree::write(Memory& memory, const RecordPlace& record, std::string& json) const {
  if (kind_ == Kind::scalar) return scalar_.append_to(json, memory, record);
  if (kind_ == Kind::group) return write_group(memory, record, json);
  if (kind_ == Kind::pointer) return write_pointer(memory, record, json);
  const auto first = address_.resolve(memory, record);
  if (!first.ok()) return at_place(place_, first.status());
  if (!first->has_value()) {
    json += kind_ == Kind::list ? "[]" : "null";
    return absl::OkStatus();
  }
  if (kind_ == Kind::record) return children_[0].write(memory, {**first, record.index}, json);
  if (kind_ == Kind::text) return at_place(place_, write_text(memory, record, **first, json));
  json += '[';
  LOCKSTEP_TRY(kind_ == Kind::array ? write_array(memory, record, **first, json)
                                    : write_list(memory, record, **first, json));
  if (json.back() == ',') json.pop_back();
  json += ']';
  return absl::OkStatus();
}

absl::Status ValueTree::write_pointer(Memory& memory, const RecordPlace& record,
                                      std::string& json) const {
  LOCKSTEP_ASSIGN(const Reading reading, scalar_.get(memory, record));
  const auto address = static_cast<std::uint64_t>(reading.number);
  LOCKSTEP_ASSIGN(const std::string name, address == 0 ? "null" : memory.name_of(address, stride_));
  json += name;
  return absl::OkStatus();
}

// Each byte is the character of that number, so that no two texts look alike.
absl::Status ValueTree::write_text(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                                   std::string& json) const {
  LOCKSTEP_ASSIGN(const std::uint64_t count, count_now(memory, outer));
  std::string text;
  for (std::uint64_t at = 0; at < count; ++at) {
    std::uint8_t byte = 0;
    LOCKSTEP_TRY(memory.read(first + at, {&byte, 1}));
    if (byte == 0 && !counter_) break;
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  append_json_string(json, text);
  return absl::OkStatus();
}

absl::StatusOr<std::uint64_t> ValueTree::count_now(Memory& memory, const RecordPlace& outer) const {
  if (!counter_) return count_;
  LOCKSTEP_ASSIGN(const Reading reading, counter_->get(memory, outer));
  if (reading.number >= 0 && reading.number <= count_)
    return static_cast<std::uint64_t>(reading.number);
  std::string message = cat(place_, ": expected a count from 0 to ", count_, ", found ");
  reading.append_to(message);
  return runtime_failure(message);
}

absl::Status ValueTree::write_group(Memory& memory, const RecordPlace& record,
                                    std::string& json) const {
  std::array<std::uint8_t, kMostPlainBytes> bytes;
  // If the bytes between them are not there, each is read by itself.
  const bool has_bytes = plain_begin_ < plain_end_ && memory.is_read_in_bulk() &&
                         memory
                             .read(record.address + plain_begin_,
                                   std::span(bytes).first(plain_end_).subspan(plain_begin_))
                             .ok();
  json += '{';
  for (const ValueTree& child : children_) {
    if (&child != children_.data()) json += ',';
    json += child.label_;
    if (has_bytes && child.plain_offset_) {
      Reading{child.scalar_.type().decode(std::span(bytes).subspan(*child.plain_offset_))}
          .append_to(json);
    } else {
      LOCKSTEP_TRY(child.write(memory, record, json));
    }
  }
  json += '}';
  return absl::OkStatus();
}

absl::Status ValueTree::write_array(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                                    std::string& json) const {
  LOCKSTEP_ASSIGN(const std::uint64_t count, count_now(memory, outer));
  for (std::uint64_t index = 0; index < count; ++index) {
    LOCKSTEP_TRY(write_element(memory, {first + index * stride_, index}, json));
  }
  return absl::OkStatus();
}

absl::Status ValueTree::write_list(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                                   std::string& json) const {
  const auto until = until_.resolve(memory, outer);
  if (!until.ok()) return at_place(place_, until.status());
  for (RecordPlace node{first, 0}; node.address != until->value_or(0); ++node.index) {
    if (node.index == count_) {
      return runtime_failure(cat(place_, ": the list does not end within its limit of ", count_));
    }
    LOCKSTEP_TRY(write_element(memory, node, json));
    const auto next = next_.resolve(memory, node);
    if (!next.ok()) return at_place(place_, next.status());
    if (!next->has_value() || **next == first) break;
    node.address = **next;
  }
  return absl::OkStatus();
}

absl::Status ValueTree::write_element(Memory& memory, const RecordPlace& element,
                                      std::string& json) const {
  if (filter_) {
    LOCKSTEP_ASSIGN(const bool is_kept, filter_->holds(memory, element));
    if (!is_kept) return absl::OkStatus();
  }
  LOCKSTEP_TRY(children_[0].write(memory, element, json));
  json += ',';
  if (json.size() <= kMaxValuesBytes) return absl::OkStatus();
  return runtime_failure(cat(place_, ": the values take more than ", kMaxValuesBytes, " bytes"));
}

std::optional<Scalar> ValueTree::find(std::string_view pointer) const {
  if (kind_ == Kind::scalar || kind_ == Kind::pointer) {
    return pointer.empty() ? std::optional(scalar_) : std::nullopt;
  }
  if (!pointer.starts_with('/') || kind_ == Kind::text || kind_ == Kind::list || filter_ ||
      counter_)
    return std::nullopt;
  if (kind_ == Kind::group) {
    const ValueTree* child = member(take_token(pointer));
    return child != nullptr ? child->find(pointer) : std::nullopt;
  }
  // A record keeps the index of the array that it is in.
  const auto index = kind_ == Kind::array ? index_below(take_token(pointer), count_) : std::nullopt;
  const std::optional<Scalar> found = children_[0].find(pointer);
  if (!found || (kind_ == Kind::array && !index)) return std::nullopt;
  return found->at(found->address().within(address_.plus(index.value_or(0) * stride_), index));
}

bool ValueTree::has(std::string_view pointer) const {
  if (pointer.empty()) return true;
  if (kind_ == Kind::scalar || !pointer.starts_with('/')) return false;
  if (kind_ == Kind::record) return children_[0].has(pointer);
  const std::string token = take_token(pointer);
  return std::any_of(children_.begin(), children_.end(), [&](const ValueTree& child) {
    const bool is_named =
        kind_ == Kind::group ? child.name_ == token : index_below(token, count_).has_value();
    return (is_named || token == "*") && child.has(pointer);
  });
}

}  // namespace lockstep
