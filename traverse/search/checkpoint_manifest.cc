#include "traverse/search/checkpoint_manifest.h"

#include <algorithm>

#include "traverse/search/sealed_format.h"

namespace lockstep {
namespace {

constexpr SealedFormat kManifestFormat{"lockstep checkpoint\n", CheckpointManifest::kVersion};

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
  LOCKSTEP_ASSIGN(const SealedFormat::Content content, kManifestFormat.open(bytes));
  const unsigned version = content.version;
  CheckpointManifest manifest;
  Decoder decoder(content.body);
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
  return kManifestFormat.seal(*this, result.unused_commands, result.caveats, is_compressed);
}

void CheckpointManifest::merge(const CheckpointManifest& other) {
  files.insert(other.files.begin(), other.files.end());
}

}  // namespace lockstep
