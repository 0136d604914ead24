#include "traverse/analysis/unused_commands.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

struct AcceptedCommands {
  std::vector<std::uint64_t> words;

  void merge(const AcceptedCommands& other) {
    words.resize(std::max(words.size(), other.words.size()));
    for (std::size_t at = 0; at < other.words.size(); ++at) words[at] |= other.words[at];
  }
  void fields(auto& archive) { archive(words); }
};

// What a typing mistake would change: the name with the number of arguments, and each argument.
std::vector<std::string> traits_of(const Command& command) {
  std::vector<std::string> traits =
      absl::StrSplit(command.args, absl::ByAnyChar("{},"), absl::SkipEmpty());
  traits.push_back(cat(traits.size()));
  for (std::string& trait : traits) trait = cat(command.name, " ", trait);
  return traits;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> find_unused_commands(StateGraph& graph) {
  const std::vector<std::string> expected = graph.space.expected_commands();
  std::vector<std::string> unused = expected;
  const AcceptedCommands none{std::vector<std::uint64_t>(expected.size() / 64 + 1)};
  std::vector<AcceptedCommands> by_worker(graph.context.pool.workers(), none);
  for (std::size_t depth = 0; depth < graph.levels.count() && !unused.empty(); ++depth) {
    LOCKSTEP_TRY(graph.walk(depth, [&](const StateGraph::Batch& batch) {
      AcceptedCommands seen = none;
      for (std::size_t at = 0; at < batch.slice.count; ++at) {
        graph.space.add_accepted(batch.worker, graph.raw(batch.worker, graph.record_in(batch, at)),
                                 seen.words);
      }
      by_worker[batch.worker].merge(seen);
      return absl::OkStatus();
    }));
    for (const AcceptedCommands& seen : by_worker) by_worker[0].merge(seen);
    const AcceptedCommands all = graph.context.merged(by_worker[0]);
    unused.clear();
    for (std::size_t index = 0; index < expected.size(); ++index) {
      if (!has_mark(all.words, index)) unused.push_back(expected[index]);
    }
  }
  std::ranges::sort(unused);
  return unused;
}

std::vector<Caveat> unused_command_caveats(std::span<const std::string> unused,
                                           std::span<const Command> alphabet) {
  std::set<std::string> accepted_traits;
  for (const Command& command : alphabet) {
    if (std::ranges::binary_search(unused, spelling_of(command))) continue;
    for (std::string& trait : traits_of(command)) accepted_traits.insert(std::move(trait));
  }
  std::set<std::string> harmless;
  for (const Command& command : alphabet) {
    const auto was_accepted = [&](const std::string& trait) {
      return accepted_traits.contains(trait);
    };
    if (std::ranges::all_of(traits_of(command), was_accepted)) {
      harmless.insert(spelling_of(command));
    }
  }
  std::vector<std::string> plain;
  std::vector<std::string> suspect;
  for (const std::string& command : unused) {
    (alphabet.empty() || harmless.contains(command) ? plain : suspect).push_back(command);
  }
  std::vector<Caveat> caveats;
  if (!suspect.empty()) {
    caveats.push_back({Caveat::Kind::skipped,
                       cat("--alphabet may misspell or lack these commands, which were never "
                           "accepted: ",
                           excerpt(join(suspect, ", "), 600)),
                       true});
  }
  if (!plain.empty()) {
    caveats.push_back({Caveat::Kind::skipped,
                       cat("no state accepts these commands: ", excerpt(join(plain, ", "), 600))});
  }
  return caveats;
}

}  // namespace lockstep
