#include "traverse/store/disk_index.h"

#include <algorithm>
#include <array>

namespace lockstep {
namespace {

// Entries lie in pages by their hash, and a full page overflows into the next. A slot holds its
// position plus one, so that zeros are free.
using IndexPage = std::array<DiskIndex::Entry, 128>;

std::uint64_t pages_in(const DataFile& file) { return file.size() / sizeof(IndexPage); }

std::uint64_t home_page(std::uint32_t hash, const DataFile& file) {
  return hash * pages_in(file) >> 32;
}

}  // namespace

class DiskIndex::Writer {
 public:
  explicit Writer(DataFile& file) : file_(file) {}

  absl::Status put(Entry slot) {
    for (std::uint64_t page = home_page(slot.hash, file_);; page = (page + 1) % pages_in(file_)) {
      if (page != at_) {
        LOCKSTEP_TRY(flush());
        LOCKSTEP_TRY(file_.read(page * sizeof page_, &page_, sizeof page_));
        at_ = page;
      }
      const auto free =
          std::ranges::partition_point(page_, [](const Entry& one) { return one.position != 0; });
      if (free == page_.end()) continue;
      *free = slot;
      return absl::OkStatus();
    }
  }

  absl::Status flush() {
    if (at_ == UINT64_MAX) return absl::OkStatus();
    return file_.write(at_ * sizeof page_, {reinterpret_cast<const char*>(&page_), sizeof page_});
  }

 private:
  DataFile& file_;
  std::uint64_t at_ = UINT64_MAX;
  IndexPage page_{};
};

absl::Status DiskIndex::grow(Disk& disk, std::uint64_t entries) {
  auto grown = std::make_unique<DataFile>();
  LOCKSTEP_TRY(grown->open(disk));
  LOCKSTEP_TRY(grown->allocate((3 * entries / IndexPage().size() + 1) * sizeof(IndexPage)));
  Writer writer(*grown);
  for (std::uint64_t at = 0; file_ && at < pages_in(*file_); ++at) {
    IndexPage page;
    LOCKSTEP_TRY(file_->read(at * sizeof page, &page, sizeof page));
    std::ranges::sort(page, {}, &Entry::hash);
    for (const Entry& slot : page) {
      if (slot.position != 0) LOCKSTEP_TRY(writer.put(slot));
    }
  }
  LOCKSTEP_TRY(writer.flush());
  file_ = std::move(grown);
  return absl::OkStatus();
}

absl::Status DiskIndex::add(Disk& disk, std::span<Entry> entries) {
  const std::uint64_t total = size_ + entries.size();
  if (!file_ || total * sizeof(Entry) > file_->size() / 4 * 3) LOCKSTEP_TRY(grow(disk, total));
  std::ranges::sort(entries, {}, &Entry::hash);
  Writer writer(*file_);
  for (const Entry& entry : entries) LOCKSTEP_TRY(writer.put({entry.hash, entry.position + 1}));
  size_ = total;
  return writer.flush();
}

absl::StatusOr<std::uint32_t> DiskIndex::find(std::uint32_t hash, const IsKey& is_key) const {
  if (!file_) return kAbsent;
  for (std::uint64_t at = home_page(hash, *file_);; at = (at + 1) % pages_in(*file_)) {
    IndexPage page;
    LOCKSTEP_TRY(file_->read(at * sizeof page, &page, sizeof page));
    for (const Entry& slot : page) {
      if (slot.position == 0) return kAbsent;
      if (slot.hash != hash) continue;
      LOCKSTEP_ASSIGN(const bool found, is_key(slot.position - 1));
      if (found) return slot.position - 1;
    }
  }
}

}  // namespace lockstep
