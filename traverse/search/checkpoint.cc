#include "traverse/search/checkpoint.h"

#include <algorithm>
#include <cstdio>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kLevelsInAnEntry = 256;
constexpr std::uint32_t kStatesInAnEntry = 512;

// Some neighbouring levels, each with the slices of all ranks.
struct LevelRun {
  void merge(const LevelRun& other) {
    levels.resize(other.levels.size());
    for (std::size_t at = 0; at < levels.size(); ++at) {
      levels[at].insert(levels[at].end(), other.levels[at].begin(), other.levels[at].end());
    }
  }
  void fields(auto& archive) { archive(levels); }

  std::vector<std::vector<Slice>> levels;
};

std::string stamp_of(std::map<std::uint32_t, FilePrefix> files, const SearchResult& result) {
  files.erase(files.lower_bound(kShards), files.end());
  return cat(hash_bytes(encode(files)), " ", result.states_by_depth.size(), " ", result.exhausted);
}

absl::Status contradictory_checkpoint() {
  return bad_input("it contradicts itself; use another --work-dir, or empty this one");
}

bool lacks_loaded_code(const std::map<std::string, std::string>& settings) {
  const auto code = settings.find(kLoadedCodeSetting);
  return code == settings.end() || code->second.empty();
}

}  // namespace

bool is_code_unknown(const std::map<std::string, std::string>& settings,
                     const CheckpointOptions& options) {
  return options.settings.contains(kLoadedCodeSetting) &&
         (lacks_loaded_code(options.settings) || lacks_loaded_code(settings));
}

absl::Status check_settings(const std::map<std::string, std::string>& settings,
                            const CheckpointOptions& options) {
  for (const auto& [name, value] : options.settings) {
    if (name == kLoadedCodeSetting && is_code_unknown(settings, options)) continue;
    const auto saved = settings.find(name);
    if (saved != settings.end() && saved->second == value) continue;
    const std::string other = saved == settings.end() ? "none" : saved->second;
    return bad_input(cat("it was made with another ", name, " (", excerpt(other, 64), ", not ",
                         excerpt(value, 64), "); use another --work-dir, or empty this one"));
  }
  return absl::OkStatus();
}

Caveat checkpoint_on_trust() {
  return {Caveat::Kind::assumed,
          "the checkpoint was taken on trust: it cannot tell whether the runtime's libraries and "
          "scripts have changed"};
}

Checkpoints::Checkpoints(StateGraph& graph, StateFiles& files, const CheckpointOptions& options)
    : graph_(graph),
      cluster_(graph.context.cluster),
      files_(graph.context.disk, files, options.folder),
      options_(options),
      newest_path_(options.folder + "/checkpoint"),
      previous_path_(options.folder + "/checkpoint.previous") {}

absl::StatusOr<SearchResult> Checkpoints::find() {
  if (options_.folder.empty()) return SearchResult{};
  LOCKSTEP_TRY(cluster_.agree(create_folders(options_.folder)));
  files_.rewind();
  LOCKSTEP_ASSIGN(CheckpointManifest manifest, newest_sound());
  LOCKSTEP_ASSIGN(const bool is_unknown,
                  cluster_.any(absl::OkStatus(), is_code_unknown(manifest.settings, options_)));
  if (is_unknown && manifest.result.finished) {
    graph_.context.on_note(cat("searching again, since the finished search in ", options_.folder,
                               " may be that of other code"));
    manifest = {};
  }
  resumed_on_trust_ = is_unknown && !manifest.result.states_by_depth.empty();
  if (resumed_on_trust_) graph_.context.control->add(checkpoint_on_trust());
  if (manifest.result.finished) {
    graph_.context.on_note(cat("reusing the finished search in ", options_.folder));
    return std::move(manifest.result);
  }
  if (!manifest.result.states_by_depth.empty()) is_compressed_ = manifest.is_compressed;
  listed_levels_ = std::move(manifest.levels);
  stamp_ = stamp_of(manifest.files, manifest.result);
  return std::move(manifest.result);
}

absl::StatusOr<CheckpointManifest> Checkpoints::newest_sound() {
  std::string damage;
  for (const std::string& path : {newest_path_, previous_path_}) {
    LOCKSTEP_ASSIGN(const bool exists, cluster_.any(absl::OkStatus(), path_exists(path)));
    if (!exists) continue;
    absl::StatusOr<CheckpointManifest> manifest = read_sound(path);
    const absl::Status status = at_place(path, cluster_.agree(manifest.status()));
    if (absl::IsDataLoss(status)) {
      damage += cat(message_of(status), "; ");
      continue;
    }
    LOCKSTEP_TRY(status);
    if (!damage.empty()) {
      graph_.context.on_note(cat(damage, "falling back to the checkpoint before"));
      if (cluster_.leads()) std::remove(newest_path_.c_str());
    }
    return manifest;
  }
  if (damage.empty()) return CheckpointManifest{};
  return bad_input(
      cat(damage, "no sound checkpoint is left: remove ", options_.folder, " to start again"));
}

absl::StatusOr<CheckpointManifest> Checkpoints::read_sound(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(path, std::size_t{4} << 30));
  LOCKSTEP_ASSIGN(CheckpointManifest manifest, CheckpointManifest::parse(bytes));
  LOCKSTEP_TRY(check_settings(manifest.settings, options_));
  if (manifest.record_size != graph_.raw_layout.size())
    return absl::DataLossError("wrong state size");
  files_.rewind();
  for (const auto& [number, expected] : manifest.files) {
    if (number >= kShards || cluster_.owns(number)) LOCKSTEP_TRY(files_.check(number, expected));
  }
  return manifest;
}

absl::Status Checkpoints::restore(const SearchResult& result, StateFiles& working_files) {
  if (options_.folder.empty()) return absl::OkStatus();
  absl::Status status = restore_levels(result);
  if (status.ok() && graph_.codec) {
    status = graph_.context.pool.run(kShards, true, [&](unsigned worker, std::size_t shard) {
      return read_compressed(worker, shard, working_files);
    });
  }
  LOCKSTEP_TRY(cluster_.agree(at_place(newest_path_, status)));
  const auto learn = [this](std::string_view updates) { return graph_.space.learn(updates); };
  LOCKSTEP_TRY(cluster_.agree(at_place(files_.path_of(CheckpointManifest::kJournal),
                                       files_.read_entries(CheckpointManifest::kJournal, learn))));
  if (cluster_.leads()) {
    graph_.journal = [this](std::string_view updates) {
      return files_.append_entry(CheckpointManifest::kJournal, updates);
    };
  }
  if (graph_.levels.count() == 0) return absl::OkStatus();
  saved_mark_ = progress_mark(result);
  graph_.context.on_note(
      cat("resuming from depth ", graph_.levels.count() - 1, " in ", options_.folder));
  return absl::OkStatus();
}

// Each entry of a compressed file is a row of states.
absl::Status Checkpoints::read_compressed(unsigned worker, unsigned shard,
                                          StateFiles& working_files) {
  StateCodec::Coder& coder = graph_.codec->coder(worker);
  const std::size_t size = graph_.layout.size();
  std::vector<std::uint8_t> records;
  const auto read_row = [&](std::string_view row) -> absl::Status {
    Slice slice{shard, states_written_[shard], 0};
    for (coder.begin_row(); !row.empty(); ++slice.count) {
      records.resize((slice.count + 1) * size);
      if (!coder.read(row, &records[slice.count * size], size) || coder.shard() != shard) {
        LOCKSTEP_TRY(coder.take_status());
        return contradictory_checkpoint();
      }
    }
    LOCKSTEP_TRY(coder.take_status());
    states_written_[shard] += slice.count;
    return working_files.write(slice, records.data());
  };
  LOCKSTEP_TRY(files_.read_entries(shard, read_row));
  return states_written_[shard] == graph_.levels.sizes()[shard] ? absl::OkStatus()
                                                                : contradictory_checkpoint();
}

absl::Status Checkpoints::append_compressed(unsigned worker, unsigned shard) {
  StateCodec::Coder& coder = graph_.codec->coder(worker);
  const std::size_t size = graph_.layout.size();
  std::vector<std::uint8_t> room;
  for (std::uint32_t& written = states_written_[shard]; written < graph_.levels.sizes()[shard];) {
    const Slice slice{shard, written,
                      std::min(kStatesInAnEntry, graph_.levels.sizes()[shard] - written)};
    LOCKSTEP_ASSIGN(const std::uint8_t* const records, graph_.store->read(slice, room));
    std::string row;
    std::uint32_t count = 0;
    for (coder.begin_row(); count < slice.count && row.size() < (1 << 16); ++count) {
      coder.write(records + count * size, size, row);
    }
    LOCKSTEP_TRY(coder.take_status());
    LOCKSTEP_TRY(files_.append_entry(shard, row));
    written += count;
  }
  return absl::OkStatus();
}

absl::Status Checkpoints::restore_levels(const SearchResult& result) {
  const std::vector<std::uint64_t>& counts = result.states_by_depth;
  ShardSizes all{};
  ShardSizes own{};
  const auto add = [&](const LevelRun& run) -> absl::Status {
    for (const std::vector<Slice>& level : run.levels) {
      std::uint64_t states = 0;
      for (const Slice& slice : level) {
        if (slice.shard >= kShards || slice.begin != all[slice.shard] ||
            slice.count >= UINT32_MAX - slice.begin) {
          return contradictory_checkpoint();
        }
        all[slice.shard] += slice.count;
        if (cluster_.owns(slice.shard)) own[slice.shard] += slice.count;
        states += slice.count;
      }
      const std::size_t depth = graph_.levels.count();
      if (depth == counts.size() || states != counts[depth]) return contradictory_checkpoint();
      LOCKSTEP_TRY(graph_.levels.push(own));
    }
    return absl::OkStatus();
  };
  LOCKSTEP_TRY(files_.read_entries(CheckpointManifest::kLevels, [&](std::string_view bytes) {
    const std::optional<LevelRun> run = decode<LevelRun>(bytes);
    return run ? add(*run) : contradictory_checkpoint();
  }));
  levels_written_ = graph_.levels.count();
  LOCKSTEP_TRY(add({std::move(listed_levels_)}));
  for (unsigned shard = 0; shard < kShards && !graph_.codec; ++shard) {
    if (files_.checked_bytes(shard) != own[shard] * graph_.layout.size()) {
      return contradictory_checkpoint();
    }
  }
  return graph_.levels.count() == counts.size() ? absl::OkStatus() : contradictory_checkpoint();
}

absl::Status Checkpoints::append_new_levels() {
  while (levels_written_ < graph_.levels.count()) {
    const std::size_t end = std::min(graph_.levels.count(), levels_written_ + kLevelsInAnEntry);
    LevelRun run;
    absl::Status status;
    for (std::size_t depth = levels_written_; depth < end && status.ok(); ++depth) {
      status = graph_.levels.load(depth);
      if (!status.ok()) break;
      run.levels.emplace_back(graph_.levels.at(depth).begin(), graph_.levels.at(depth).end());
    }
    LOCKSTEP_TRY(cluster_.agree(status));
    run = graph_.context.merged(std::move(run));
    if (cluster_.leads()) status = files_.append_entry(CheckpointManifest::kLevels, encode(run));
    LOCKSTEP_TRY(cluster_.agree(status));
    levels_written_ = end;
  }
  return absl::OkStatus();
}

std::string Checkpoints::progress_mark(const SearchResult& result) const {
  return cat(graph_.levels.count(), result.exhausted, " ",
             files_.entry_bytes(CheckpointManifest::kJournal));
}

absl::Status Checkpoints::save_if_due(SearchResult& result) {
  if (options_.folder.empty()) return absl::OkStatus();
  const bool due_here = SearchContext::Clock::now() - last_save_ >= options_.interval;
  LOCKSTEP_ASSIGN(const bool due, cluster_.any(absl::OkStatus(), due_here));
  return due ? save(result) : absl::OkStatus();
}

absl::Status Checkpoints::save(SearchResult& result) {
  if (options_.folder.empty()) return absl::OkStatus();
  const std::string mark = progress_mark(result);
  LOCKSTEP_ASSIGN(const bool changed, cluster_.any(absl::OkStatus(), mark != saved_mark_));
  if (!changed && !result.finished) return absl::OkStatus();

  CheckpointManifest manifest;
  if (!result.finished) {
    LOCKSTEP_TRY(append_new_levels());
    LOCKSTEP_TRY(cluster_.agree(flush_own_part(manifest)));
    manifest = graph_.context.merged(std::move(manifest));
  }
  manifest.settings = options_.settings;
  if (resumed_on_trust_) manifest.settings.erase(kLoadedCodeSetting);
  manifest.record_size = graph_.raw_layout.size();
  manifest.is_compressed = graph_.codec != nullptr;
  std::swap(manifest.result, result);
  const absl::Status published = cluster_.leads() ? publish(manifest) : absl::OkStatus();
  std::swap(manifest.result, result);
  LOCKSTEP_TRY(cluster_.agree(published));
  saved_mark_ = mark;
  stamp_ = stamp_of(manifest.files, result);
  last_save_ = SearchContext::Clock::now();
  return absl::OkStatus();
}

absl::Status Checkpoints::flush_own_part(CheckpointManifest& manifest) {
  const auto append = [this](unsigned worker, std::size_t shard) {
    return append_compressed(worker, shard);
  };
  LOCKSTEP_TRY(graph_.codec ? graph_.context.pool.run(kShards, true, append)
                            : graph_.store->write_out());
  std::vector<const DataFile*> grown;
  for (std::uint32_t number = 0; number < CheckpointManifest::kFiles; ++number) {
    if (number >= kShards && !cluster_.leads()) break;
    const std::uint64_t size = number < kShards && !graph_.codec
                                   ? graph_.levels.sizes()[number] * graph_.layout.size()
                                   : files_.entry_bytes(number);
    if (size == 0) continue;
    LOCKSTEP_ASSIGN(const DataFile* const data, files_.file(number));
    grown.push_back(data);
    data->begin_sync();  // Lets the waits overlap.
    LOCKSTEP_ASSIGN(manifest.files[number], files_.check_up_to(number, size));
  }
  for (const DataFile* const data : grown) LOCKSTEP_TRY(data->sync());
  return absl::OkStatus();
}

// Whenever this is cut short, the folder still holds a sound checkpoint if it held one before.
absl::Status Checkpoints::publish(const CheckpointManifest& manifest) {
  const std::string fresh_path = newest_path_ + ".new";
  DataFile fresh;
  LOCKSTEP_TRY(fresh.open(graph_.context.disk, fresh_path));
  LOCKSTEP_TRY(fresh.truncate(0));
  LOCKSTEP_TRY(fresh.write(0, manifest.bytes()));
  LOCKSTEP_TRY(fresh.sync());
  if ((path_exists(newest_path_) &&
       std::rename(newest_path_.c_str(), previous_path_.c_str()) != 0) ||
      std::rename(fresh_path.c_str(), newest_path_.c_str()) != 0) {
    return errno_failure(newest_path_);
  }
  LOCKSTEP_TRY(sync_folder(options_.folder));
  if (manifest.result.finished) {
    std::remove(previous_path_.c_str());
    for (std::uint32_t number = 0; number < CheckpointManifest::kFiles; ++number) {
      std::remove(files_.path_of(number).c_str());
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep
