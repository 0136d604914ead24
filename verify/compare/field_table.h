#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lockstep::compare {

struct FieldValue {
  std::uint32_t id = 0;
  /// A boolean is 0 or 1. Anything but that or a signed 64-bit integer is given as a hash.
  std::int64_t number = 0;
  bool is_number = true;
};

/// Flattens states into numbers, giving each JSON Pointer a small id as it is first seen.
class FieldTable {
 public:
  /// The rest of a longer list is one field, so that a large map costs no more than reading it.
  static constexpr std::size_t kMostFieldsOfAList = 4096;

  /// Replaces `fields`. `values` is canonical JSON, or empty.
  void flatten(std::string_view values, std::vector<FieldValue>& fields);

  [[nodiscard]] std::size_t size() const { return pointers_.size(); }
  [[nodiscard]] const std::string& pointer(std::uint32_t id) const { return pointers_[id]; }

 private:
  void add_fields(std::string& pointer, std::string_view json, std::vector<FieldValue>& fields);
  void add_field(std::string_view pointer, std::string_view json, std::vector<FieldValue>& fields);
  std::uint32_t id_of(std::string_view pointer, std::size_t position);

  std::vector<std::string> pointers_;
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::vector<std::uint32_t> last_ids_;  // By position: most states have the shape of the last.
};

/// The "type" of each event of a reply.
[[nodiscard]] std::vector<std::string> event_types(std::string_view events);

}  // namespace lockstep::compare
