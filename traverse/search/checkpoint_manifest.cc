#include "traverse/search/checkpoint_manifest.h"

#include <algorithm>

#include "base/cat.h"
#include "traverse/search/serialiser.h"

namespace lockstep {
namespace {

constexpr std::string_view kManifestMagic = "lockstep checkpoint\n";
constexpr std::size_t kManifestChecksumSize = 16;

std::string checksum_text(std::string_view bytes) {
  return cat(absl::Hex(hash_bytes(bytes), absl::kZeroPad16));
}

bool is_consistent(const CheckpointManifest& manifest) {
  const SearchResult& result = manifest.result;
  if (result.wins_by_depth.size() != result.states_by_depth.size()) return false;
  if (!manifest.files.empty() && manifest.files.rbegin()->first >= manifest.kFiles) return false;
  for (const auto& [mark, nearest] : result.first) {
    if (nearest.record.size() != manifest.record_size) return false;
    if (nearest.depth > result.states_by_depth.size()) return false;
  }
  if (!result.finished) return !result.traps;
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
  decoder.spells_out_paths = version < 3;
  decoder(manifest);
  if (version >= 2) decoder(manifest.result.unused_commands, manifest.result.caveats);
  if (version >= 3) decoder(manifest.is_compressed);
  if (!decoder.ok() || !decoder.at_end() || !is_consistent(manifest)) {
    return absl::DataLossError("it contradicts itself");
  }
  return manifest;
}

std::string CheckpointManifest::bytes() const {
  const std::string body =
      cat(kManifestMagic, encode(kVersion), encode(*this), encode(result.unused_commands),
          encode(result.caveats), encode(is_compressed));
  return body + checksum_text(body);
}

void CheckpointManifest::merge(const CheckpointManifest& other) {
  files.insert(other.files.begin(), other.files.end());
}

}  // namespace lockstep
