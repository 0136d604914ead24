#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/cat.h"
#include "base/text.h"
#include "replay/probes/probes.h"

namespace lockstep {
namespace {

constexpr std::size_t kTriesInAState = 8;
constexpr std::size_t kMostCandidates = 4096;
// For finding out whether a listed command leads where an unlisted one did.
constexpr std::uint64_t kStepsForSuccessors = 20'000;

std::string refused_though_listed(const Reply& reply) {
  return cat("a command is listed as legal and then refused (", printable(reply.error), ": ",
             excerpt(reply.message, 200), ")");
}

class LegalProbe {
 public:
  LegalProbe(ReferenceRuns runs, std::span<const Command> alphabet, LegalTally& tally)
      : runs_(runs), tally_(tally) {
    add_candidates(alphabet);
  }

  Probed along(Cursor& cursor, const ReferenceRun& run) {
    LOCKSTEP_TRY(cursor.reset(run.start));
    if (seen_.empty()) {
      LOCKSTEP_ASSIGN(const ScenarioInfo info, cursor.session().describe());
      add_candidates(info.commands);
      // The first states too must be tried with what only later ones list.
      for (const ReferenceRun& other : runs_) add_candidates(other.commands);
    }
    for (std::size_t position = 0;; ++position) {
      const Reply& state = run.state_at(position);
      if (!state.is_over() && seen_.insert(state.hash.value_or(Digest()).hex()).second) {
        LOCKSTEP_PROBE(probe_state({cursor, run, position}));
      }
      if (position == run.size()) return std::nullopt;
      LOCKSTEP_TRY(cursor.step(run.commands[position]));
    }
  }

 private:
  struct Place {
    [[nodiscard]] Finding finding(const Command& command, std::string what) const {
      Finding found = run.finding(position, std::move(what));
      found.commands.push_back(command);
      return found;
    }

    Cursor& cursor;
    const ReferenceRun& run;
    std::size_t position;
    Mark mark;
    std::vector<Command> listed;
  };
  using Spelling = std::pair<std::string, std::string>;

  void add_candidates(std::span<const Command> commands) {
    for (const Command& command : commands) {
      if (candidates_.size() == kMostCandidates) return;
      if (known_.emplace(command.name, command.args).second) candidates_.push_back(command);
    }
  }

  // Where the command leads, with the cursor back in its place; nothing if it is refused.
  absl::StatusOr<std::optional<Reply>> try_command(Place& place, const Command& command) {
    LOCKSTEP_TRY(place.cursor.step(command));
    if (!place.cursor.reply().ok()) return std::nullopt;
    Reply reply = place.cursor.reply();
    const auto path = [&] { return place.run.path_to(place.position); };
    LOCKSTEP_ASSIGN(const bool is_back, place.cursor.go_to(place.mark, path));
    if (!is_back) return place.cursor.contradiction("it refuses the way back to a state");
    return reply;
  }

  [[nodiscard]] static std::uint64_t cost_of_a_try(const Place& place) {
    return place.cursor.restores() ? 1 : 100 + place.position;
  }

  Probed probe_state(Place place) {
    LOCKSTEP_ASSIGN(place.listed, place.cursor.legal());
    // A runtime that samples its commands does not claim to list them all.
    const bool lists_all = !place.cursor.hello().can("sample");
    if (lists_all) LOCKSTEP_PROBE(compare_names(place));
    add_candidates(place.listed);
    LOCKSTEP_ASSIGN(place.mark, place.cursor.mark());
    LOCKSTEP_PROBE(try_listed(place));
    if (lists_all) LOCKSTEP_PROBE(try_unlisted(place));
    LOCKSTEP_TRY(place.cursor.drop(place.mark));
    return std::nullopt;
  }

  static std::optional<Finding> compare_names(const Place& place) {
    const std::string& said = place.run.state_at(place.position).legal;
    std::vector<std::string> names;
    names.reserve(place.listed.size());
    for (const Command& command : place.listed) names.push_back(command.name);
    const std::string listed = name_set_json(std::move(names));
    if (said.empty() || said == listed) return std::nullopt;
    return place.run.finding(place.position,
                             "the state names other legal commands than the list has",
                             {{"/@legal", listed, said, {}}});
  }

  Probed try_listed(Place& place) {
    const std::size_t tries = std::min(place.listed.size(), kTriesInAState);
    for (std::size_t turn = 0; turn < tries && spend(place); ++turn) {
      const Command& command = place.listed[next_listed_++ % place.listed.size()];
      LOCKSTEP_ASSIGN(const std::optional<Reply> reply, try_command(place, command));
      if (!reply) return place.finding(command, refused_though_listed(place.cursor.reply()));
      ++tally_.listed;
    }
    return std::nullopt;
  }

  // Without a restore every accepted try costs a replay, so there is a budget for them.
  bool spend(const Place& place) {
    if (place.cursor.restores()) return true;
    spent_on_listed_ += cost_of_a_try(place);
    return spent_on_listed_ < kStepsForSuccessors / 8;
  }

  // A game may accept more spellings than it lists, such as buttons that do nothing. Only a command
  // that leads where no listed one does is lost to a search.
  Probed try_unlisted(Place& place) {
    std::set<Spelling> listed;
    for (const Command& command : place.listed) listed.emplace(command.name, command.args);
    std::vector<std::optional<Digest>> successors = {place.run.state_at(place.position).hash};
    std::size_t tries = 0;
    for (std::size_t turn = 0; turn < candidates_.size() && tries < kTriesInAState; ++turn) {
      const Command& command = candidates_[next_candidate_++ % candidates_.size()];
      if (listed.contains({command.name, command.args})) continue;
      if (spent_on_unlisted_ > kStepsForSuccessors) break;
      ++tries;
      LOCKSTEP_ASSIGN(const std::optional<Reply> reply, try_command(place, command));
      if (reply) spent_on_unlisted_ += cost_of_a_try(place);
      while (reply && std::ranges::count(successors, reply->hash) == 0) {
        if (successors.size() > place.listed.size()) {
          return place.finding(command,
                               "the list and the rules disagree: a command that is not listed as "
                               "legal is accepted, and no listed one leads to the same state");
        }
        const Command& other = place.listed[successors.size() - 1];
        LOCKSTEP_ASSIGN(const std::optional<Reply> successor, try_command(place, other));
        if (!successor) return place.finding(other, refused_though_listed(place.cursor.reply()));
        successors.push_back(successor->hash);
        spent_on_unlisted_ += cost_of_a_try(place);
      }
      ++tally_.unlisted;
    }
    return std::nullopt;
  }

  ReferenceRuns runs_;
  LegalTally& tally_;
  std::vector<Command> candidates_;
  std::set<Spelling> known_;
  std::unordered_set<std::string> seen_;
  std::size_t next_listed_ = 0;
  std::size_t next_candidate_ = 0;
  std::uint64_t spent_on_listed_ = 0;
  std::uint64_t spent_on_unlisted_ = 0;
};

}  // namespace

Probed probe_legal(const Runtime& runtime, ReferenceRuns runs, std::span<const Command> alphabet,
                   bool restores, LegalTally& tally) {
  for (const ReferenceRun& run : alphabet.empty() ? runs : ReferenceRuns()) {
    const auto refusal = std::ranges::find(run.replies, false, &Reply::ok);
    if (refusal != run.replies.end()) {
      return run.finding(refusal - run.replies.begin(), refused_though_listed(*refusal));
    }
    tally.listed += run.size();
  }
  LegalProbe probe(runs, alphabet, tally);
  return probe_each_run(runtime, runs, restores, [&](Cursor& cursor, const ReferenceRun& run) {
    return probe.along(cursor, run);
  });
}

}  // namespace lockstep
