#include "traverse/analysis/analysis.h"

#include <algorithm>
#include <cstdio>

#include "base/cat.h"
#include "base/os/file.h"
#include "traverse/search/sealed_format.h"

namespace lockstep {
namespace {

constexpr SealedFormat kAnalysisFormat{"lockstep analysis\n", 1};
constexpr std::size_t kAnalysisPieceBytes = std::size_t{64} << 10;
// Each save writes everything again, so saves are spaced to take a small share of the time.
constexpr int kWorkPerSave = 4;

std::string analysis_path(const std::string& folder) { return folder + "/analysis"; }

std::string analysis_path(const std::string& folder, unsigned generation, unsigned shard) {
  return cat(folder, "/analysis-", generation, "-", absl::Dec(shard, absl::kZeroPad3));
}

// The outcomes and then the edges go in pieces, which start anew with the edges.
absl::Status for_each_piece(std::uint64_t states, std::uint64_t size,
                            const std::function<absl::Status(std::uint64_t, std::size_t)>& take) {
  for (std::uint64_t at = 0; at < size;) {
    const std::size_t piece =
        std::min<std::uint64_t>(kAnalysisPieceBytes, (at < states ? states : size) - at);
    LOCKSTEP_TRY(take(at, piece));
    at += piece;
  }
  return absl::OkStatus();
}

std::uint64_t extended(std::uint64_t checksum, std::string_view piece) {
  return checksum * 0x9E3779B97F4A7C15 + hash_bytes(piece);
}

}  // namespace

struct AnalysisCheckpoints::SavedShard {
  FilePrefix file;
  std::string edge_fields;

  void fields(auto& archive) { archive(file, edge_fields); }
};

struct AnalysisCheckpoints::Head {
  void merge(const Head& other) { shards.insert(other.shards.begin(), other.shards.end()); }
  void fields(auto& archive) { archive(stamp, generation, levels_to_sweep, traps, shards); }

  std::string stamp;
  unsigned generation = 0;
  std::uint64_t levels_to_sweep = 0;
  std::optional<Traps> traps;
  std::map<std::uint32_t, SavedShard> shards;  // None once there are traps.
};

absl::Status AnalysisCheckpoints::write_shard(unsigned worker, unsigned shard, Analysis& analysis,
                                              SavedShard& saved) {
  const std::uint64_t states = graph_.levels.sizes()[shard];
  EdgeStore& edges = analysis.edges[shard];
  LOCKSTEP_TRY(edges.status());
  saved = {{states + edges.log().size(), 0}, encode(edges)};
  DataFile file;
  LOCKSTEP_TRY(file.open(graph_.context.disk, analysis_path(options_.folder, generation_, shard)));
  std::vector<std::uint8_t> room;
  const auto write = [&](std::uint64_t at, std::size_t size) -> absl::Status {
    LOCKSTEP_ASSIGN(
        const std::uint8_t* const bytes,
        at < states ? absl::StatusOr<const std::uint8_t*>(analysis.outcomes.use(worker, shard) + at)
                    : edges.log().read(at - states, size, room));
    saved.file.checksum = extended(saved.file.checksum, as_text(bytes, size));
    return file.write(at, as_text(bytes, size));
  };
  LOCKSTEP_TRY(for_each_piece(states, saved.file.size, write));
  return file.sync();
}

absl::Status AnalysisCheckpoints::read_shard(unsigned worker, unsigned shard,
                                             const SavedShard& saved, Analysis* analysis) {
  const std::uint64_t states = graph_.levels.sizes()[shard];
  const std::string path = analysis_path(options_.folder, generation_, shard);
  DataFile file;
  LOCKSTEP_TRY(file.open(graph_.context.disk, path));
  std::string piece;
  std::uint64_t checksum = 0;
  const auto read = [&](std::uint64_t at, std::size_t size) -> absl::Status {
    piece.resize(size);
    LOCKSTEP_TRY(file.read(at, piece.data(), size));
    checksum = extended(checksum, piece);
    if (analysis == nullptr) return absl::OkStatus();
    if (at >= states) return analysis->edges[shard].log().append(piece);
    std::ranges::copy(piece, analysis->outcomes.use(worker, shard) + at);
    return absl::OkStatus();
  };
  LOCKSTEP_TRY(for_each_piece(states, saved.file.size, read));
  if (analysis != nullptr) Decoder(saved.edge_fields)(analysis->edges[shard]);
  return checksum == saved.file.checksum ? absl::OkStatus() : bad_input(path + " is damaged");
}

absl::StatusOr<bool> AnalysisCheckpoints::load(Analysis& analysis) {
  if (options_.folder.empty()) return false;
  SearchContext& context = graph_.context;
  const std::string path = analysis_path(options_.folder);
  const std::string bytes = read_file(path).value_or("");
  const absl::StatusOr<SealedFormat::Content> content = kAnalysisFormat.open(bytes);
  const Head head = content.ok() ? decode<Head>(content->body).value_or(Head()) : Head();
  LOCKSTEP_ASSIGN(const bool is_another,
                  context.cluster.any(absl::OkStatus(), head.stamp != stamp_));
  if (is_another) return false;

  generation_ = head.generation;
  const auto read_all = [&](Analysis* into) {
    return context.cluster.agree(
        context.pool.run(kShards, true, [&](unsigned worker, std::size_t shard) {
          const auto saved = head.shards.find(shard);
          if (saved == head.shards.end() || !context.cluster.owns(shard)) return absl::OkStatus();
          return read_shard(worker, shard, saved->second, into);
        }));
  };
  if (const absl::Status checked = read_all(nullptr); !checked.ok()) {
    context.on_note(cat(message_of(checked), "; starting the softlock analysis again"));
    return false;
  }
  LOCKSTEP_TRY(read_all(&analysis));
  analysis.levels_to_sweep = head.levels_to_sweep;
  analysis.traps = head.traps;
  context.on_note(cat("resuming the softlock analysis in ", options_.folder));
  return true;
}

absl::Status AnalysisCheckpoints::save(Analysis& analysis) {
  if (options_.folder.empty()) return absl::OkStatus();
  SearchContext& context = graph_.context;
  const SearchContext::Clock::time_point began = SearchContext::Clock::now();
  generation_ = 1 - generation_;
  Head head;
  for (unsigned shard = 0; shard < kShards && !analysis.traps; ++shard) {
    if (graph_.levels.sizes()[shard] > 0) head.shards[shard];
  }
  const auto write = [&](unsigned worker, std::size_t shard) {
    const auto saved = head.shards.find(shard);
    return saved == head.shards.end() ? absl::OkStatus()
                                      : write_shard(worker, shard, analysis, saved->second);
  };
  LOCKSTEP_TRY(context.cluster.agree(context.pool.run(kShards, true, write)));
  head = {stamp_, generation_, analysis.levels_to_sweep, analysis.traps,
          context.merged(std::move(head)).shards};
  LOCKSTEP_TRY(context.cluster.agree(
      context.cluster.leads()
          ? write_file(analysis_path(options_.folder), kAnalysisFormat.seal(head))
          : absl::OkStatus()));
  const SearchContext::Clock::time_point now = SearchContext::Clock::now();
  next_save_ = now + std::max<SearchContext::Clock::duration>(options_.interval,
                                                              kWorkPerSave * (now - began));
  return absl::OkStatus();
}

absl::Status AnalysisCheckpoints::save_if_due(Analysis& analysis) {
  if (options_.folder.empty()) return absl::OkStatus();
  LOCKSTEP_ASSIGN(const bool due, graph_.context.cluster.any(
                                      absl::OkStatus(), SearchContext::Clock::now() >= next_save_));
  return due ? save(analysis) : absl::OkStatus();
}

void AnalysisCheckpoints::remove(const std::string& folder) {
  if (folder.empty()) return;
  std::remove(analysis_path(folder).c_str());
  for (unsigned file = 0; file < 2 * kShards; ++file) {
    std::remove(analysis_path(folder, file / kShards, file % kShards).c_str());
  }
}

}  // namespace lockstep
