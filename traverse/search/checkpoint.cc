#include "traverse/search/checkpoint.h"

#include <fcntl.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

absl::Status sync_folder(const std::string& path) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder.is_open() && fsync(folder.get()) == 0 ? absl::OkStatus() : errno_failure(path);
}

bool lacks_loaded_code(const std::map<std::string, std::string>& settings) {
  const auto code = settings.find(kLoadedCodeSetting);
  return code == settings.end() || code->second.empty();
}

bool is_code_unknown(const CheckpointManifest& manifest, const CheckpointOptions& options) {
  return options.settings.contains(kLoadedCodeSetting) &&
         (lacks_loaded_code(options.settings) || lacks_loaded_code(manifest.settings));
}

absl::Status check_settings(const CheckpointManifest& manifest, const CheckpointOptions& options) {
  for (const auto& [name, value] : options.settings) {
    if (name == kLoadedCodeSetting && is_code_unknown(manifest, options)) continue;
    const auto saved = manifest.settings.find(name);
    if (saved != manifest.settings.end() && saved->second == value) continue;
    const std::string other = saved == manifest.settings.end() ? "none" : saved->second;
    return bad_input(cat("it was made with another ", name, " (", excerpt(other, 64), ", not ",
                         excerpt(value, 64), "); use another --work-dir, or empty this one"));
  }
  return absl::OkStatus();
}

}  // namespace

// Of the start of a file, as read back from it.
class Checkpoints::RunningChecksum {
 public:
  RunningChecksum() { XXH3_64bits_reset(state_.get()); }

  absl::StatusOr<FilePrefix> extend(const DataFile& file, std::uint64_t size) {
    std::string buffer;
    for (; size_ < size; size_ += buffer.size()) {
      buffer.resize(std::min<std::uint64_t>(size - size_, 1 << 17));
      LOCKSTEP_TRY(file.read(size_, buffer.data(), buffer.size()));
      XXH3_64bits_update(state_.get(), buffer.data(), buffer.size());
    }
    return FilePrefix{size_, XXH3_64bits_digest(state_.get())};
  }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(),
                                                                  XXH3_freeState};
  std::uint64_t size_ = 0;
};

Checkpoints::Checkpoints(StateGraph& graph, StateFiles& files, const CheckpointOptions& options)
    : graph_(graph),
      cluster_(graph.context.cluster),
      files_(files),
      options_(options),
      newest_path_(options.folder + "/checkpoint"),
      previous_path_(options.folder + "/checkpoint.previous"),
      journal_path_(options.folder + "/journal") {}

Checkpoints::~Checkpoints() = default;

absl::StatusOr<SearchResult> Checkpoints::resume() {
  if (options_.folder.empty()) return SearchResult{};
  LOCKSTEP_TRY(cluster_.agree(create_folders(options_.folder)));
  checksums_.resize(kShards + 1);
  LOCKSTEP_ASSIGN(CheckpointManifest manifest, newest_sound());
  LOCKSTEP_ASSIGN(const bool is_unknown,
                  cluster_.any(absl::OkStatus(), is_code_unknown(manifest, options_)));
  if (is_unknown && manifest.result.finished) {
    graph_.context.on_note(cat("searching again, since the finished search in ", options_.folder,
                               " may be that of other code"));
    manifest = {};
  }
  resumed_on_trust_ = is_unknown && !manifest.levels.empty();
  if (resumed_on_trust_) {
    graph_.context.control->add({Caveat::Kind::assumed,
                                 "the checkpoint was taken on trust: it cannot tell whether the "
                                 "runtime's libraries and scripts have changed"});
  }
  if (manifest.result.finished) {
    graph_.context.on_note(cat("reusing the finished search in ", options_.folder));
    return std::move(manifest.result);
  }
  LOCKSTEP_TRY(cluster_.agree(restore(manifest)));
  if (cluster_.leads()) {
    graph_.journal = [this](std::string_view updates) { return append_to_journal(updates); };
  }
  if (!manifest.levels.empty()) {
    saved_mark_ = cat(manifest.levels.size(), manifest.result.exhausted, " ", journal_size_);
    graph_.context.on_note(
        cat("resuming from depth ", manifest.levels.size() - 1, " in ", options_.folder));
  }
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
  LOCKSTEP_TRY(check_settings(manifest, options_));
  if (manifest.record_size != graph_.layout.size()) return absl::DataLossError("wrong state size");
  checksums_.clear();
  checksums_.resize(kShards + 1);
  for (const auto& [number, expected] : manifest.files) {
    const bool is_journal = number == CheckpointManifest::kJournal;
    if (!is_journal && !cluster_.owns(number)) continue;
    LOCKSTEP_ASSIGN(const DataFile* const data, file(number));
    LOCKSTEP_ASSIGN(const FilePrefix found,
                    checksums_[number].extend(*data, std::min(expected.size, data->size())));
    if (found == expected) continue;
    return absl::DataLossError(cat(is_journal ? journal_path_ : files_.path_of(number),
                                   found.size < expected.size ? " is cut off" : " is damaged"));
  }
  return manifest;
}

absl::Status Checkpoints::restore(const CheckpointManifest& manifest) {
  ShardSizes sizes{};
  for (const std::vector<Slice>& level : manifest.levels) {
    for (const Slice& slice : level)
      sizes[slice.shard] += cluster_.owns(slice.shard) ? slice.count : 0;
    graph_.levels.push(sizes);
  }
  journal_size_ = checksums_[CheckpointManifest::kJournal].size();
  return at_place(journal_path_, replay_journal());
}

// Each entry of the journal is an 8-byte size and that many bytes of updates.
absl::Status Checkpoints::replay_journal() {
  std::string updates;
  for (std::uint64_t at = 0, size = 0; at < journal_size_; at += sizeof size + updates.size()) {
    LOCKSTEP_TRY(journal_.read(at, &size, sizeof size));
    updates.resize(std::min(le64toh(size), journal_size_ - at));
    LOCKSTEP_TRY(journal_.read(at + sizeof size, updates.data(), updates.size()));
    LOCKSTEP_TRY(graph_.space.learn(updates));
  }
  return absl::OkStatus();
}

absl::Status Checkpoints::append_to_journal(std::string_view updates) {
  if (updates.empty()) return absl::OkStatus();
  const std::uint64_t size = htole64(updates.size());
  absl::Status status = file(CheckpointManifest::kJournal).status();
  if (status.ok()) {
    status = journal_.write(journal_size_, {reinterpret_cast<const char*>(&size), sizeof size});
  }
  if (status.ok()) status = journal_.write(journal_size_ + sizeof size, updates);
  if (status.ok()) journal_size_ += sizeof size + updates.size();
  return status;
}

absl::StatusOr<DataFile*> Checkpoints::file(std::uint32_t number) {
  if (number != CheckpointManifest::kJournal) return files_.file(number);
  if (!journal_.is_open()) LOCKSTEP_TRY(journal_.open(graph_.context.disk, journal_path_));
  return &journal_;
}

absl::Status Checkpoints::save_if_due(const SearchResult& result) {
  if (options_.folder.empty()) return absl::OkStatus();
  const bool due_here = SearchContext::Clock::now() - last_save_ >= options_.interval;
  LOCKSTEP_ASSIGN(const bool due, cluster_.any(absl::OkStatus(), due_here));
  return due ? save(result) : absl::OkStatus();
}

absl::Status Checkpoints::save(const SearchResult& result) {
  if (options_.folder.empty()) return absl::OkStatus();
  const std::string mark = cat(graph_.levels.count(), result.exhausted, " ", journal_size_);
  LOCKSTEP_ASSIGN(const bool changed, cluster_.any(absl::OkStatus(), mark != saved_mark_));
  if (!changed && !result.finished) return absl::OkStatus();

  CheckpointManifest manifest;
  if (!result.finished) {
    LOCKSTEP_TRY(cluster_.agree(flush_own_part(manifest)));
    manifest = graph_.context.merged(std::move(manifest));
  }
  manifest.settings = options_.settings;
  if (resumed_on_trust_) manifest.settings.erase(kLoadedCodeSetting);
  manifest.record_size = graph_.layout.size();
  manifest.result = result;
  LOCKSTEP_TRY(cluster_.agree(cluster_.leads() ? publish(manifest) : absl::OkStatus()));
  saved_mark_ = mark;
  last_save_ = SearchContext::Clock::now();
  return absl::OkStatus();
}

absl::Status Checkpoints::flush_own_part(CheckpointManifest& manifest) {
  LOCKSTEP_TRY(graph_.store->write_out());
  for (std::size_t depth = 0; depth < graph_.levels.count(); ++depth) {
    manifest.levels.emplace_back(graph_.levels.at(depth).begin(), graph_.levels.at(depth).end());
  }
  std::vector<const DataFile*> grown;
  for (std::uint32_t number = 0; number <= kShards; ++number) {
    const std::uint64_t size = number < kShards
                                   ? graph_.levels.sizes()[number] * graph_.layout.size()
                               : cluster_.leads() ? journal_size_
                                                  : 0;
    if (size == 0) continue;
    LOCKSTEP_ASSIGN(const DataFile* const data, file(number));
    grown.push_back(data);
    sync_file_range(data->descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);  // Lets the waits overlap.
    LOCKSTEP_ASSIGN(manifest.files[number], checksums_[number].extend(*data, size));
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
    std::remove(journal_path_.c_str());
    for (unsigned shard = 0; shard < kShards; ++shard) std::remove(files_.path_of(shard).c_str());
  }
  return absl::OkStatus();
}

}  // namespace lockstep
