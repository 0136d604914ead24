#include "traverse/search/levels.h"

#include <algorithm>

#include "base/check.h"
#include "traverse/search/serialiser.h"

namespace lockstep {
namespace {

constexpr std::size_t kEntriesInAPage = 4096;

}  // namespace

std::span<const Slice> Levels::at(std::size_t depth) const {
  const Page& page = depth >= open_.first ? open_ : loaded_;
  LOCKSTEP_CHECK(page.has(depth));
  const std::uint32_t* const start = &page.starts[depth - page.first];
  return std::span(page.slices).subspan(start[0], start[1] - start[0]);
}

absl::Status Levels::load(std::size_t depth) {
  if (depth >= open_.first || loaded_.has(depth)) return absl::OkStatus();
  const Place& place = *std::prev(std::ranges::upper_bound(places_, depth, {}, &Place::first));
  std::vector<std::uint8_t> room;
  LOCKSTEP_ASSIGN(const std::uint8_t* const bytes, log_.read(place.offset, place.size, room));
  loaded_ = {.starts = {}};
  Decoder(as_text(bytes, place.size))(loaded_);
  return absl::OkStatus();
}

absl::Status Levels::push(const ShardSizes& sizes) {
  if (open_.slices.size() + open_.starts.size() >= kEntriesInAPage) {
    const std::string bytes = encode(open_);
    const Place place{open_.first, log_.size(), bytes.size()};
    LOCKSTEP_TRY(log_.append(bytes));
    places_.push_back(place);
    open_ = {count()};
  }
  for (unsigned shard = 0; shard < kShards; ++shard) {
    const std::uint32_t gained = sizes[shard] - sizes_[shard];
    if (gained > 0) open_.slices.push_back({shard, sizes_[shard], gained});
  }
  sizes_ = sizes;
  open_.starts.push_back(static_cast<std::uint32_t>(open_.slices.size()));
  return absl::OkStatus();
}

void Levels::pop() {
  for (const Slice& slice : at(count() - 1)) sizes_[slice.shard] = slice.begin;
  open_.starts.pop_back();
  open_.slices.resize(open_.starts.back());
}

}  // namespace lockstep
