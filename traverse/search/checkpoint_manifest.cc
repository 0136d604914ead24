#include "traverse/search/checkpoint_manifest.h"

#include <algorithm>

#include "base/cat.h"
#include "traverse/search/levels.h"
#include "traverse/search/serialiser.h"

namespace lockstep {
namespace {

constexpr std::string_view kManifestMagic = "lockstep checkpoint\n";
constexpr std::size_t kManifestChecksumSize = 16;

std::string checksum_text(std::string_view bytes) {
  return cat(absl::Hex(hash_bytes(bytes), absl::kZeroPad16));
}

bool levels_fit_files(const CheckpointManifest& manifest) {
  if (manifest.levels.size() != manifest.result.states_by_depth.size()) return false;
  ShardSizes sizes{};
  for (std::size_t depth = 0; depth < manifest.levels.size(); ++depth) {
    std::uint64_t states = 0;
    for (const Slice& slice : manifest.levels[depth]) {
      if (slice.shard >= kShards || slice.begin != sizes[slice.shard]) return false;
      if (slice.count >= UINT32_MAX - slice.begin) return false;
      sizes[slice.shard] += slice.count;
      states += slice.count;
    }
    if (states != manifest.result.states_by_depth[depth]) return false;
  }
  for (unsigned shard = 0; shard < kShards; ++shard) {
    const auto file = manifest.files.find(shard);
    const std::uint64_t size = file == manifest.files.end() ? 0 : file->second.size;
    if (size != sizes[shard] * manifest.record_size) return false;
  }
  return true;
}

bool is_consistent(const CheckpointManifest& manifest) {
  const SearchResult& result = manifest.result;
  if (result.wins_by_depth.size() != result.states_by_depth.size()) return false;
  if (!manifest.files.empty() && manifest.files.rbegin()->first > manifest.kJournal) return false;
  for (const auto& [mark, nearest] : result.first) {
    if (nearest.record.size() != manifest.record_size) return false;
    if (nearest.depth > result.states_by_depth.size()) return false;
  }
  if (!result.finished) return !result.traps && levels_fit_files(manifest);
  return !result.traps || std::ranges::all_of(result.traps->crossings, [](const auto& crossing) {
    return decode<Command>(crossing.first).has_value();
  });
}

}  // namespace

absl::StatusOr<CheckpointManifest> CheckpointManifest::parse(std::string_view bytes) {
  if (!bytes.starts_with(kManifestMagic) ||
      bytes.size() <= kManifestMagic.size() + kManifestChecksumSize) {
    return absl::DataLossError("it is not a checkpoint, or is cut off");
  }
  std::string_view body = bytes.substr(0, bytes.size() - kManifestChecksumSize);
  if (checksum_text(body) != bytes.substr(body.size())) {
    return absl::DataLossError("its checksum is wrong");
  }
  body.remove_prefix(kManifestMagic.size());
  const unsigned version = static_cast<std::uint8_t>(body.front());
  if (version == 0 || version > kVersion) {
    return bad_input(cat("checkpoint version ", version, " is not from 1 to ", kVersion,
                         ", which this Lockstep reads"));
  }
  CheckpointManifest manifest;
  Decoder decoder(body.substr(1));
  decoder(manifest);
  if (version >= 2) decoder(manifest.result.unused_commands, manifest.result.caveats);
  if (!decoder.ok() || !decoder.at_end() || !is_consistent(manifest)) {
    return absl::DataLossError("it contradicts itself");
  }
  return manifest;
}

std::string CheckpointManifest::bytes() const {
  const std::string body = cat(kManifestMagic, encode(kVersion), encode(*this),
                               encode(result.unused_commands), encode(result.caveats));
  return body + checksum_text(body);
}

void CheckpointManifest::merge(const CheckpointManifest& other) {
  levels.resize(other.levels.size());
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    levels[depth].insert(levels[depth].end(), other.levels[depth].begin(),
                         other.levels[depth].end());
  }
  files.insert(other.files.begin(), other.files.end());
}

}  // namespace lockstep
