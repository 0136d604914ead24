// Where the values of a ValueTree are in memory.

#include "base/cat.h"
#include "base/json_text.h"
#include "oracle/memory/value_tree.h"

namespace lockstep {

absl::Status ValueTree::list_places(Memory& memory, const RecordPlace& record,
                                    const std::string& path, ValuePlaces& places) const {
  if (kind_ == Kind::group) {
    if (record_type_ != nullptr) places.records.try_emplace(path, record.address, record_type_);
    for (const ValueTree& child : children_) {
      std::string inner = path;
      append_pointer_token(inner, child.name_);
      LOCKSTEP_TRY(child.list_places(memory, record, inner, places));
    }
    return absl::OkStatus();
  }
  const bool is_scalar = kind_ == Kind::scalar || kind_ == Kind::pointer;
  LOCKSTEP_ASSIGN(const auto first,
                  (is_scalar ? scalar_.address() : address_).resolve(memory, record));
  if (!first || kind_ == Kind::text) return absl::OkStatus();
  if (is_scalar) {
    if (scalar_.is_in_memory()) places.scalars.try_emplace(path, *first, &scalar_);
    return absl::OkStatus();
  }
  if (kind_ == Kind::record)
    return children_[0].list_places(memory, {*first, record.index}, path, places);
  LOCKSTEP_ASSIGN(const std::uint64_t count, count_now(memory, record));
  LOCKSTEP_ASSIGN(const auto until, until_.resolve(memory, record));
  std::size_t kept = 0;
  for (RecordPlace element{*first, 0}; element.index < count; ++element.index) {
    if (kind_ == Kind::list && element.address == until.value_or(0)) break;
    LOCKSTEP_ASSIGN(const bool is_kept, filter_ ? filter_->holds(memory, element) : true);
    if (is_kept)
      LOCKSTEP_TRY(children_[0].list_places(memory, element, cat(path, "/", kept++), places));
    if (kind_ == Kind::array) {
      element.address += stride_;
      continue;
    }
    LOCKSTEP_ASSIGN(const auto next, next_.resolve(memory, element));
    if (!next || next == first) break;
    element.address = *next;
  }
  return absl::OkStatus();
}

}  // namespace lockstep
