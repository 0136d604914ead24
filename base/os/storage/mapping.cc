#include "base/os/storage/mapping.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

}  // namespace

absl::Status Mapping::grow(std::size_t size, Pages pages) {
  if (size <= size_) return absl::OkStatus();
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* const fresh = mmap(nullptr, size, PROT_READ | PROT_WRITE, kFlags, -1, 0);
  if (fresh != MAP_FAILED && size >= kHugePageBytes) {
    madvise(fresh, size, pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
  // Copying, unlike mremap, is something that the sanitizers can follow.
  if (fresh != MAP_FAILED && data_ != nullptr) {
    std::memcpy(fresh, data_, size_);
    clear();
  }
  return adopt(fresh, size);
}

absl::Status Mapping::map(const DataFile& file) {
  clear();
  return adopt(mmap(nullptr, file.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0),
               file.size());
}

absl::Status Mapping::adopt(void* address, std::size_t size) {
  if (address == MAP_FAILED) {
    return errno_failure(cat("cannot map ", counted(size, "byte"), " (try a lower --memory)"));
  }
  data_ = static_cast<std::uint8_t*>(address);
  size_ = size;
  return absl::OkStatus();
}

void Mapping::evict(std::size_t offset, std::size_t size) const {
  // The system maps the neighbours of a touched page too, up to a huge page.
  const std::size_t begin =
      offset < kHugePageBytes ? 0 : (offset / kHugePageBytes - 1) * kHugePageBytes;
  madvise(data_ + begin, std::min(offset + size + kHugePageBytes, size_) - begin, MADV_DONTNEED);
}

void Mapping::clear() {
  if (data_ != nullptr) munmap(data_, size_);
  data_ = nullptr;
  size_ = 0;
}

}  // namespace lockstep
