#include "traverse/space/external_space.h"

#include <algorithm>
#include <map>
#include <random>

#include "base/cat.h"
#include "base/text.h"
#include "traverse/space/transition_cache.h"

namespace lockstep {
namespace {

// The first repeated states are all expanded again to look for hidden state, and then a sample.
constexpr std::uint64_t kRepeatsAllRechecked = 256;
constexpr std::uint64_t kRepeatsPerRecheck = 32;
// That shows only the next step. Whole walks show what takes longer to come out.
constexpr std::uint64_t kAuditWalks = 24;
constexpr std::uint64_t kLongestAuditWalk = 96;

struct Expansion {
  std::string key;
  std::vector<Transition> moves;
  std::optional<HiddenState> hidden_state;

  void fields(auto& archive) { archive(key, moves, hidden_state); }
};

struct ExternalWorker {
  ExternalWorker(ExternalGame& game, const SearchQuery& query)
      : expander(game, query, &game.restarts) {}

  Expander expander;
  std::vector<std::uint8_t> keys;
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> choices;
  std::vector<std::uint8_t> statuses;
};

class ExternalSpace final : public Space {
 public:
  ExternalSpace(ExternalGame& game, const SearchQuery& query, const MemoryPlan& memory,
                bool keeps_updates)
      : game_(game), query_(query), max_bytes_(memory.graph_bytes), keeps_updates_(keeps_updates) {
    for (const Command& command : game.info.commands)
      expected_.emplace(command.name, expected_.size());
    for (const Command& command : game.alphabet)
      expected_.emplace(spelling_of(command), expected_.size());
    while (workers_.size() < memory.workers) workers_.emplace_back(game, query);
  }

  absl::Status enter() {
    LOCKSTEP_ASSIGN(const std::optional<Observation> seen, workers_[0].expander.follow({}));
    if (!seen) return runtime_failure("the runtime refused the way into this stage");
    entry_ = {seen->key, seen->status, workers_[0].expander.state_hash()};
    cache_.emplace(*seen);
    return absl::OkStatus();
  }

  [[nodiscard]] RecordLayout layout() const override {
    return {kExternalKeySize, kExternalKeySize};
  }
  [[nodiscard]] const Entry& entry() const override { return entry_; }
  [[nodiscard]] bool has_marks() const override { return true; }
  [[nodiscard]] std::size_t batch_size() const override { return 1; }

  absl::StatusOr<Successors> expand(unsigned worker, const std::uint8_t* records,
                                    std::size_t /*count*/) override {
    ExternalWorker& own = workers_[worker];
    std::unique_lock lock(mutex_);
    const std::uint32_t id = id_of(records);
    if (!cache_->node(id).is_expanded) {
      if (bytes() > max_bytes_) return absl::CancelledError(cut::kMemory);
      lock.unlock();
      LOCKSTEP_TRY(explore(own.expander, id));
      lock.lock();
    }
    const std::vector<TransitionCache::Link>& edges = cache_->node(id).edges;
    own.keys.resize(edges.size() * kExternalKeySize + kRecordPadding);
    own.parents.resize(edges.size());
    own.choices.resize(edges.size());
    own.statuses.resize(edges.size());
    for (std::uint32_t choice = 0; choice < edges.size(); ++choice) {
      const TransitionCache::Node& to = cache_->node(edges[choice].node);
      std::ranges::copy(to.key, &own.keys[choice * kExternalKeySize]);
      own.choices[choice] = choice;
      own.statuses[choice] = static_cast<std::uint8_t>(to.status);
    }
    return Successors{1,
                      edges.size(),
                      own.keys.data(),
                      own.parents.data(),
                      own.choices.data(),
                      own.statuses.data()};
  }

  Inspection inspect(unsigned /*worker*/, const std::uint8_t* record) override {
    const std::lock_guard lock(mutex_);
    const TransitionCache::Node& node = cache_->node(id_of(record));
    return {node.status, *node.marks};
  }

  Action action_of(unsigned /*worker*/, const std::uint8_t* record, std::uint32_t choice) override {
    const std::lock_guard lock(mutex_);
    return make_action(cache_->node(id_of(record)).edges[choice].command);
  }

  Command command_for(const Action& action) override { return cache_->command(action.command); }

  [[nodiscard]] std::vector<std::string> expected_commands() const override {
    std::vector<std::string> commands(expected_.size());
    for (const auto& [command, bit] : expected_) commands[bit] = command;
    return commands;
  }

  void add_accepted(unsigned /*worker*/, const std::uint8_t* record,
                    std::span<std::uint64_t> bits) override {
    for (const TransitionCache::Link& edge : cache_->node(id_of(record)).edges) {
      const Command& command = cache_->command(edge.command);
      for (const std::string& form : {command.name, spelling_of(command)}) {
        const auto found = expected_.find(form);
        if (found != expected_.end()) Marks(bits.data()).set(found->second);
      }
    }
  }

  [[nodiscard]] bool has_updates() const override { return keeps_updates_; }
  std::string take_updates() override { return std::exchange(updates_, {}); }

  absl::Status learn(std::string_view bytes) override {
    for (Decoder decoder(bytes); !decoder.at_end();) {
      Expansion expansion;
      decoder(expansion);
      const auto is_key = [](const std::string& key) { return key.size() == kExternalKeySize; };
      const bool is_sound = decoder.ok() && is_key(expansion.key) &&
                            cache_->find(as_bytes(expansion.key)) != TransitionCache::kNone &&
                            std::ranges::all_of(expansion.moves, [&](const Transition& move) {
                              return is_key(move.to.key);
                            });
      if (!is_sound) return bad_input("the record of explored states is damaged");
      cache_->expand(id_of(as_bytes(expansion.key)), expansion.moves);
      if (!cache_->hidden_state) cache_->hidden_state = expansion.hidden_state;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> confirm(const CommandPath& path, std::string_view record) override {
    const std::vector<Command> commands = path.expanded();
    LOCKSTEP_ASSIGN(const std::optional<Observation> seen, workers_[0].expander.follow(commands));
    return arrives(commands, seen, id_of(as_bytes(record)));
  }

  absl::Status audit() override {
    // A runtime may allow only one copy at a time.
    workers_[0].expander.close();
    Expander auditor(game_, query_, nullptr);
    std::mt19937_64 random(kAuditWalks);
    for (std::uint64_t walk = 1; walk <= kAuditWalks && !cache_->hidden_state; ++walk) {
      std::vector<Command> commands;
      std::uint32_t id = 0;
      while (commands.size() < walk * kLongestAuditWalk / kAuditWalks) {
        const std::vector<TransitionCache::Link>& edges = cache_->node(id).edges;
        if (edges.empty()) break;
        const TransitionCache::Link edge = edges[random() % edges.size()];
        commands.push_back(cache_->command(edge.command));
        id = edge.node;
      }
      const auto seen = auditor.follow(commands);
      if (is_runtime_failure(seen.status())) {
        game_.runtime->control()->add(
            {Caveat::Kind::swallowed,
             cat("the runtime failed in a random walk of ", counted(commands.size(), "command"),
                 " that looks for hidden state: ", message_of(seen.status())),
             true});
        break;
      }
      LOCKSTEP_TRY(seen.status());
      arrives(commands, *seen, id);
    }
    return absl::OkStatus();
  }

  [[nodiscard]] std::optional<HiddenState> hidden_state() const override {
    return cache_->hidden_state;
  }

 private:
  // Notes hidden state if what was seen after the commands is not that node.
  bool arrives(std::span<const Command> commands, const std::optional<Observation>& seen,
               std::uint32_t id) {
    const TransitionCache::Node& node = cache_->node(id);
    if (seen && seen->key == key_of(id) && seen->status == node.status &&
        seen->marks == *node.marks) {
      return true;
    }
    if (!cache_->hidden_state) {
      cache_->hidden_state = {cache_->path_through(node.parent),
                              {commands.begin(), commands.end()}};
    }
    return false;
  }

  [[nodiscard]] std::uint32_t id_of(const std::uint8_t* key) const {
    const std::uint32_t id = cache_->find(key);
    LOCKSTEP_CHECK(id != TransitionCache::kNone);
    return id;
  }

  [[nodiscard]] std::string key_of(std::uint32_t id) const {
    return std::string(as_text(cache_->node(id).key.data(), kExternalKeySize));
  }

  [[nodiscard]] std::size_t bytes() const { return cache_->bytes() + 3 * updates_.capacity(); }

  KnownState known_state(std::uint32_t id) {
    const std::lock_guard lock(mutex_);
    const auto path = [this, id] {
      const std::lock_guard later(mutex_);
      return cache_->path_through(cache_->node(id).parent);
    };
    return {key_of(id), cache_->take_mark(id), path, std::nullopt};
  }

  // Saves only spare a replay, so they are the first thing to go when memory is short.
  bool is_worth_saving(const Observation& seen) {
    const std::lock_guard lock(mutex_);
    return seen.status == GameStatus::running && cache_->saved_bytes() < max_bytes_ / 3 &&
           cache_->find(as_bytes(seen.key)) == TransitionCache::kNone;
  }

  absl::Status explore(Expander& expander, std::uint32_t id) {
    const KnownState here = known_state(id);
    Expansion expansion{.key = here.key};
    LOCKSTEP_ASSIGN(expansion.moves, expander.successors(here, [this](const Observation& seen) {
      return is_worth_saving(seen);
    }));
    if (id == 0 && expansion.moves.empty() && !game_.alphabet.empty()) {
      return bad_input("--alphabet: the runtime refuses every command of it at the start");
    }

    std::unique_lock lock(mutex_);
    const bool knew_of_hidden_state = cache_->hidden_state.has_value();
    absl::Status status;
    for (const auto& [repeated, way_in] : cache_->expand(id, expansion.moves)) {
      const bool is_sampled =
          ++repeats_ <= kRepeatsAllRechecked || repeats_ % kRepeatsPerRecheck == 0;
      if (!is_sampled || cache_->hidden_state || !status.ok()) continue;
      const KnownState again{key_of(repeated), here.mark, here.path,
                             cache_->command(way_in.command)};
      lock.unlock();
      const absl::StatusOr<std::vector<Transition>> moves = expander.successors(again, {});
      lock.lock();
      status = moves.status();
      if (status.ok()) cache_->compare_future(repeated, way_in, *moves);
    }
    if (!knew_of_hidden_state) expansion.hidden_state = cache_->hidden_state;
    if (keeps_updates_) updates_ += encode(expansion);
    lock.unlock();

    expander.drop(here.mark);
    for (const Transition& move : expansion.moves) expander.drop(move.mark);
    return status;
  }

  ExternalGame& game_;
  const SearchQuery& query_;
  std::size_t max_bytes_;
  bool keeps_updates_;
  std::map<std::string, std::size_t> expected_;  // Each expected command, with its bit.
  std::deque<ExternalWorker> workers_;
  Entry entry_;
  std::mutex mutex_;  // For all that follows.
  std::optional<TransitionCache> cache_;
  std::string updates_;
  std::uint64_t repeats_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Space>> external_space(ExternalGame& game, const SearchQuery& query,
                                                      const MemoryPlan& memory,
                                                      bool keeps_updates) {
  auto space = std::make_unique<ExternalSpace>(game, query, memory, keeps_updates);
  LOCKSTEP_TRY(space->enter());
  return std::unique_ptr<Space>(std::move(space));
}

}  // namespace lockstep
