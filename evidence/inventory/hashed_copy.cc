#include "evidence/inventory/hashed_copy.h"

#include <cstring>
#include <future>
#include <memory>

#include <filesystem>
#include "base/os/descriptor.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::size_t kCopyChunkBytes = std::size_t{2} << 20;

bool is_hole(std::string_view chunk) {
  return chunk.size() == kCopyChunkBytes && chunk[0] == 0 &&
         std::memcmp(chunk.data(), chunk.data() + 1, chunk.size() - 1) == 0;
}

}  // namespace

absl::StatusOr<HashedCopy> copy_and_hash(const std::string& from, const std::string& to) {
  namespace fs = std::filesystem;
  LOCKSTEP_ASSIGN(const Descriptor source, Descriptor::open(from));
  std::error_code error;
  const unsigned mode =
      0444 | (static_cast<unsigned>(fs::status(from, error).permissions()) & 0111);
  const fs::file_time_type modified = fs::last_write_time(from, error);
  LOCKSTEP_TRY(status_of(from, error));
  LOCKSTEP_ASSIGN(const Descriptor copy, Descriptor::open(to, Descriptor::Access::create, mode));

  const auto buffers = std::make_unique_for_overwrite<char[]>(2 * kCopyChunkBytes);
  Sha256 hash;
  std::uint64_t size = 0;
  std::future<void> hashing;  // One chunk is hashed while it is written and the next is read.
  for (std::size_t turn = 0;; turn ^= 1) {
    LOCKSTEP_ASSIGN(
        const std::string_view chunk,
        read_most(source.get(), {&buffers[turn * kCopyChunkBytes], kCopyChunkBytes}, from));
    const bool is_last = chunk.size() < kCopyChunkBytes;
    if (hashing.valid()) hashing.get();
    hashing = std::async(is_last ? std::launch::deferred : std::launch::async,
                         [&hash, chunk] { hash.update(chunk); });
    size += chunk.size();
    LOCKSTEP_TRY(is_hole(chunk) ? copy.seek(size, to) : write_all(copy.get(), chunk, to));
    if (is_last) break;
  }
  hashing.get();
  LOCKSTEP_TRY(copy.resize(size, to));
  fs::last_write_time(to, modified, error);
  LOCKSTEP_TRY(status_of(to, error));
  return HashedCopy{size, hash.finish()};
}

}  // namespace lockstep
