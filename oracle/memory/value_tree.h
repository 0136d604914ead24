#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/memory/condition.h"

namespace lockstep {

/// The addresses of values at one moment, by their JSON Pointers.
struct ValuePlaces {
  std::map<std::string, std::pair<std::uint64_t, const Scalar*>> scalars;
  std::map<std::string, std::pair<std::uint64_t, const CType*>> records;  ///< Those of a C type.
};

/// The "values" of a profile, or a part of them: groups, scalars, records, arrays and linked lists.
class ValueTree {
 public:
  /// An object of named values. A mistake is recorded in the node's document.
  [[nodiscard]] static ValueTree read_group(const JsonNode& node, const MapContext& context);
  /// Adds one named value to a group.
  void add(const JsonNode& member, Scalar scalar);
  /// Likewise, unless the group has that name. Says whether it did.
  bool add_new(const std::string& name, Scalar scalar);

  /// Appends canonical JSON.
  absl::Status write(Memory& memory, const RecordPlace& record, std::string& json) const;
  /// Adds the places of what write() gives, which lies at `path`.
  absl::Status list_places(Memory& memory, const RecordPlace& record, const std::string& path,
                           ValuePlaces& places) const;
  /// The scalar at a JSON Pointer, unless its place depends on a filter, a count or a list.
  [[nodiscard]] std::optional<Scalar> find(std::string_view pointer) const;
  /// Whether a pointer, in which `*` is any index or key, can name something.
  [[nodiscard]] bool has(std::string_view pointer) const;
  [[nodiscard]] bool empty() const { return children_.empty(); }

 private:
  enum class Kind : std::uint8_t { group, scalar, pointer, text, record, array, list };
  static constexpr std::uint64_t kLongestText = 4096;  // Where no size is known.

  static MapContext inside(MapContext context, const CType* type = nullptr);
  static void forbid(const JsonNode& node, std::initializer_list<std::string_view> keys,
                     std::string_view why);
  void insert(const std::string& name, ValueTree value);
  static ValueTree read_value(const JsonNode& node, const MapContext& context);
  void read_element(const JsonNode& node, const MapContext& context);
  void read_filter(const JsonNode& node, const MapContext& element_context);
  void read_count(const JsonNode& node, const MapContext& context);
  void read_list(const JsonNode& node, const MapContext& context, const CType* element);

  static ValueTree read_c_value(const JsonNode& node, const MapContext& context);
  void read_c_element(const JsonNode& node, const MapContext& context, const CType& type);
  static ValueTree of_c(const CValue& value, const JsonNode& node, const MapContext& context,
                        const std::string& path);
  static ValueTree of_c_scalar(const CValue& value, const JsonNode& node, const MapContext& context,
                               const std::string& path);
  static ValueTree of_c_members(const CType& type, const JsonNode& node, const MapContext& context,
                                const std::string& path);

  [[nodiscard]] const ValueTree* member(std::string_view name) const;

  absl::StatusOr<std::uint64_t> count_now(Memory& memory, const RecordPlace& outer) const;
  absl::Status write_pointer(Memory& memory, const RecordPlace& record, std::string& json) const;
  absl::Status write_text(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                          std::string& json) const;
  absl::Status write_group(Memory& memory, const RecordPlace& record, std::string& json) const;
  absl::Status write_array(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                           std::string& json) const;
  absl::Status write_list(Memory& memory, const RecordPlace& outer, std::uint64_t first,
                          std::string& json) const;
  absl::Status write_element(Memory& memory, const RecordPlace& element, std::string& json) const;

  Kind kind_ = Kind::group;
  std::string name_;
  std::string label_;                   // "name":
  std::vector<ValueTree> children_;     // A group's members by name, or else the one element.
  const CType* record_type_ = nullptr;  // Of what a group lies in, if that is known.
  Scalar scalar_;
  // Records are most of a large state, so their plain numbers are read together: a group has the
  // range that holds them, and each of them its offset.
  std::optional<std::uint16_t> plain_offset_;
  std::uint16_t plain_begin_ = UINT16_MAX;
  std::uint16_t plain_end_ = 0;
  Address address_;
  std::uint64_t count_ = 0;  // The most, if it is counted in memory or is a list's.
  std::optional<Scalar> counter_;
  std::uint64_t stride_ = 0;  // For a pointer, the size of what it points to.
  Address next_;
  Address until_;
  std::optional<Condition> filter_;
  std::string place_;
};

}  // namespace lockstep
