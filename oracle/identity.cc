#include "oracle/identity.h"

#include <algorithm>
#include <array>
#include <random>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/file_watch.h"
#include "base/run_control.h"
#include "canonical/file_hash.h"
#include "oracle/model/compiled_game.h"
#include "oracle/runtime.h"

namespace lockstep {
namespace {

constexpr int kWatchedSteps = 100;

// The profile, or the programs and scripts that a command names. Other files, such as a log, may
// change during a search.
std::vector<std::string> files_behind(const RuntimeTraits& traits) {
  if (traits.shell_line.empty()) return {traits.file};
  std::vector<std::string> words = absl::StrSplit(traits.shell_line, absl::ByAnyChar(" \t\"';|&"));
  std::erase_if(words, [](const std::string& word) {
    const auto ends_word = [&](const char* ending) { return word.ends_with(ending); };
    return !may_run(word) && std::ranges::none_of(std::array{".py", ".lua", ".js", ".rb", ".pl",
                                                             ".sh", ".jar", ".so", ".exe"},
                                                  ends_word);
  });
  return words;
}

absl::Status play_briefly(const Runtime& runtime, const Start& start,
                          std::span<const Command> alphabet) {
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  LOCKSTEP_TRY(session.reset(start));
  std::vector<Command> choices(alphabet.begin(), alphabet.end());
  std::minstd_rand random(start.seed);
  for (int step = 0; step < kWatchedSteps && !session.reply().is_over(); ++step) {
    if (alphabet.empty() && session.hello().can("legal")) {
      LOCKSTEP_ASSIGN(choices, session.legal());
    }
    if (choices.empty()) break;
    LOCKSTEP_TRY(session.step(choices[random() % choices.size()]));
  }
  return session.close();
}

// Folders are left out, so that a runtime may be moved.
std::string digest_of_files(const UsedFiles& used) {
  std::vector<std::string> lines;
  for (const auto& [path, use] : used.files) {
    // The system's caches and tables change with every package that is installed.
    const bool is_table = use == UsedFiles::Use::data && is_system_file(path) &&
                          (!path.starts_with("/usr/") || path.ends_with(".cache"));
    if (is_table) continue;
    // A file that has gone was the runtime's own, for that one start.
    const absl::StatusOr<Digest> hash = sha256_of_file(path);
    if (hash.ok()) lines.push_back(cat(hash->hex(), file_name_of(path), "/"));
  }
  std::ranges::sort(lines);
  Sha256 all;
  for (const std::string& line : lines) all.update(line);
  return all.finish().hex();
}

// A game should do no I/O, but nothing stops a plug-in from loading its rules when it first plays.
absl::StatusOr<CodeIdentity> identity_of_compiled(const Runtime& runtime, const Start& start) {
  const CompiledGame& game = *runtime.compiled();
  UsedFiles used;
  if (game.code_path() != own_program_path()) {
    used = watch_files([&] { play_briefly(runtime, start, {}).IgnoreError(); });
    LOCKSTEP_TRY(runtime.control()->check());
    used.files.erase(real_path(start.scenario));
  }
  Sha256 all;
  for (const std::string& path : game.code_files()) {
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    all.update(hash.hex());
    used.files.erase(real_path(path));
  }
  all.update(digest_of_files(used));
  return CodeIdentity{all.finish().hex()};
}

}  // namespace

absl::StatusOr<CodeIdentity> code_identity(const Runtime& runtime, const Start& start,
                                           std::span<const Command> alphabet) {
  if (runtime.compiled() != nullptr) return identity_of_compiled(runtime, start);
  if (!runtime.traits().starts_process) {
    return CodeIdentity{.unknown_because = "Lockstep does not start it"};
  }
  absl::Status played;
  const UsedFiles used = watch_files([&] {
    // A profile is read when a runtime is opened, and with it those that it extends.
    if (!runtime.traits().file.empty()) Runtime::open(runtime.spelling(), {}).IgnoreError();
    played = play_briefly(runtime, start, alphabet);
  });
  if (absl::IsCancelled(played)) return played;
  if (!used.gap.empty()) return CodeIdentity{.unknown_because = used.gap};
  if (!played.ok()) return CodeIdentity{.unknown_because = "it failed while it was being watched"};
  return CodeIdentity{digest_of_files(used)};
}

absl::StatusOr<std::string> hashes_of_named_files(const Runtime& runtime) {
  std::string hashes;
  for (const std::string& path : files_behind(runtime.traits())) {
    if (!is_regular_file(path)) continue;
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    hashes += hash.hex();
  }
  return hashes;
}

}  // namespace lockstep
