#include "oracle/libretro/saved_state.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kSavedRunVersion = 1;

void put_word(std::uint64_t number, std::string& out) {
  out.append(reinterpret_cast<const char*>(&number), kWord);
}

bool take_word(std::string_view& bytes, std::uint64_t& number) {
  if (bytes.size() < kWord) return false;
  std::memcpy(&number, bytes.data(), kWord);
  bytes.remove_prefix(kWord);
  return true;
}

// A state is mostly zeros. After its size come triples: a count of zeros, a length, that many
// bytes.
void put_sparse(std::string_view bytes, std::string& out) {
  static constexpr char kGap[4 * kWord] = {};
  const auto gap_at = [&](std::size_t at) {
    return at + sizeof kGap <= bytes.size() && std::memcmp(&bytes[at], kGap, sizeof kGap) == 0;
  };
  put_word(bytes.size(), out);
  for (std::size_t at = 0; at < bytes.size();) {
    std::size_t begin = at;
    while (gap_at(begin)) begin += sizeof kGap;
    std::size_t end = begin;
    while (end < bytes.size() && !gap_at(end)) end = std::min(end + sizeof kGap, bytes.size());
    put_word(begin - at, out);
    put_word(end - begin, out);
    out += bytes.substr(begin, end - begin);
    at = end;
  }
}

bool take_sparse(std::string_view& bytes, std::string& out) {
  std::uint64_t size = 0;
  if (!take_word(bytes, size) || size > kMaxWholeFileBytes) return false;
  out.reserve(size);
  while (out.size() < size) {
    std::uint64_t zeros = 0;
    std::uint64_t length = 0;
    if (!take_word(bytes, zeros) || !take_word(bytes, length)) return false;
    if (zeros > size - out.size() || length > bytes.size()) return false;
    out.append(zeros, '\0').append(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return out.size() == size;
}

std::uint64_t checksum(std::string_view bytes, std::string_view identity) {
  const std::uint64_t seed = XXH3_64bits(identity.data(), identity.size()) + kSavedRunVersion;
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace

std::string encode_saved_run(const SavedRun& run, std::string_view identity) {
  std::string bytes;
  put_word(run.tick, bytes);
  put_word(run.frames_since_tick, bytes);
  put_word(run.is_settled ? 1 : 0, bytes);
  put_sparse(run.core, bytes);
  put_sparse(run.core_before_pause, bytes);
  put_word(checksum(bytes, identity), bytes);
  return absl::Base64Escape(bytes);
}

std::optional<SavedRun> decode_saved_run(const std::string& text, std::string_view identity) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes) || bytes.size() < kWord) return std::nullopt;
  std::string_view body = std::string_view(bytes).substr(0, bytes.size() - kWord);
  std::string_view end = std::string_view(bytes).substr(body.size());
  std::uint64_t sum = 0;
  std::uint64_t is_settled = 0;
  SavedRun run;
  const bool is_valid = take_word(end, sum) && sum == checksum(body, identity) &&
                        take_word(body, run.tick) && take_word(body, run.frames_since_tick) &&
                        take_word(body, is_settled) && take_sparse(body, run.core) &&
                        take_sparse(body, run.core_before_pause);
  run.is_settled = is_settled != 0;
  return is_valid ? std::optional(std::move(run)) : std::nullopt;
}

}  // namespace lockstep
