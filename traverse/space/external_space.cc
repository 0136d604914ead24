#include "traverse/space/external_space.h"

#include <algorithm>
#include <random>

#include "traverse/space/transition_cache.h"

namespace lockstep {
namespace {

// The first repeated states are all expanded again to look for hidden state, and then a sample.
constexpr std::uint64_t kRepeatsAllRechecked = 256;
constexpr std::uint64_t kRepeatsPerRecheck = 32;
// That shows only the next step. Whole walks show what takes longer to come out.
constexpr std::uint64_t kAuditWalks = 24;
constexpr std::uint64_t kLongestAuditWalk = 96;

struct ChartNews {
  std::string key;
  std::vector<Move> moves;
  std::optional<HiddenState> hidden_state;

  void fields(auto& archive) { archive(key, moves, hidden_state); }
};

struct ExternalLane {
  ExternalLane(FlightPlan& plan, const Venture& venture) : pilot(plan, venture) {}

  Pilot pilot;
  std::vector<std::uint8_t> keys;
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> choices;
  std::vector<std::uint8_t> statuses;
};

class ExternalSpace final : public Space {
 public:
  ExternalSpace(FlightPlan& plan, const Venture& venture, const MemoryPlan& memory, bool keeps_news)
      : max_bytes_(memory.graph_bytes),
        keeps_news_(keeps_news),
        has_alphabet_(!plan.alphabet.empty()) {
    while (lanes_.size() < memory.workers) lanes_.emplace_back(plan, venture);
  }

  absl::Status enter() {
    LOCKSTEP_ASSIGN(const std::optional<Observation> seen, lanes_[0].pilot.follow({}));
    if (!seen) return runtime_failure("the runtime refused the way into this stage");
    entry_ = {seen->key, seen->status, lanes_[0].pilot.state_hash()};
    chart_.emplace(*seen);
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
    ExternalLane& lane = lanes_[worker];
    std::unique_lock lock(mutex_);
    const std::uint32_t id = id_of(records);
    if (!chart_->node(id).is_expanded) {
      if (bytes() > max_bytes_) return absl::CancelledError(cut::kMemory);
      lock.unlock();
      LOCKSTEP_TRY(explore(lane.pilot, id));
      lock.lock();
    }
    const std::vector<Chart::Link>& edges = chart_->node(id).edges;
    lane.keys.resize(edges.size() * kExternalKeySize + kRecordPadding);
    lane.parents.resize(edges.size());
    lane.choices.resize(edges.size());
    lane.statuses.resize(edges.size());
    for (std::uint32_t choice = 0; choice < edges.size(); ++choice) {
      const Chart::Node& to = chart_->node(edges[choice].node);
      std::ranges::copy(to.key, &lane.keys[choice * kExternalKeySize]);
      lane.choices[choice] = choice;
      lane.statuses[choice] = static_cast<std::uint8_t>(to.status);
    }
    return Successors{1,
                      edges.size(),
                      lane.keys.data(),
                      lane.parents.data(),
                      lane.choices.data(),
                      lane.statuses.data()};
  }

  Inspection inspect(unsigned /*worker*/, const std::uint8_t* record) override {
    const std::lock_guard lock(mutex_);
    const Chart::Node& node = chart_->node(id_of(record));
    return {node.status, *node.marks};
  }

  Action action_of(unsigned /*worker*/, const std::uint8_t* record, std::uint32_t choice) override {
    const std::lock_guard lock(mutex_);
    return make_action(chart_->node(id_of(record)).edges[choice].command);
  }

  Command command_for(const Action& action) override { return chart_->command(action.command); }

  [[nodiscard]] bool has_news() const override { return keeps_news_; }
  std::string take_news() override { return std::exchange(news_, {}); }

  absl::Status learn(std::string_view bytes) override {
    for (Decoder decoder(bytes); !decoder.at_end();) {
      ChartNews news;
      decoder(news);
      const auto is_key = [](const std::string& key) { return key.size() == kExternalKeySize; };
      const bool is_sound =
          decoder.ok() && is_key(news.key) && chart_->find(as_bytes(news.key)) != Chart::kNone &&
          std::ranges::all_of(news.moves, [&](const Move& move) { return is_key(move.to.key); });
      if (!is_sound) return bad_input("the record of explored states is damaged");
      chart_->expand(id_of(as_bytes(news.key)), news.moves);
      if (!chart_->hidden_state) chart_->hidden_state = news.hidden_state;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> confirm(std::span<const Command> commands,
                               std::string_view record) override {
    LOCKSTEP_ASSIGN(const std::optional<Observation> seen, lanes_[0].pilot.follow(commands));
    return arrives(commands, seen, id_of(as_bytes(record)));
  }

  absl::Status audit() override {
    std::mt19937_64 random(kAuditWalks);
    for (std::uint64_t walk = 1; walk <= kAuditWalks && !chart_->hidden_state; ++walk) {
      std::vector<Command> commands;
      std::uint32_t id = 0;
      while (commands.size() < walk * kLongestAuditWalk / kAuditWalks) {
        const std::vector<Chart::Link>& edges = chart_->node(id).edges;
        if (edges.empty()) break;
        const Chart::Link edge = edges[random() % edges.size()];
        commands.push_back(chart_->command(edge.command));
        id = edge.node;
      }
      const auto seen = lanes_[0].pilot.follow_once(commands);
      // A runtime that does not last for a whole walk has still answered the search.
      if (is_runtime_failure(seen.status())) break;
      LOCKSTEP_TRY(seen.status());
      arrives(commands, *seen, id);
    }
    return absl::OkStatus();
  }

  [[nodiscard]] std::optional<HiddenState> hidden_state() const override {
    return chart_->hidden_state;
  }

 private:
  // Notes hidden state if what was seen after the commands is not that node.
  bool arrives(std::span<const Command> commands, const std::optional<Observation>& seen,
               std::uint32_t id) {
    const Chart::Node& node = chart_->node(id);
    if (seen && seen->key == key_of(id) && seen->status == node.status &&
        seen->marks == *node.marks) {
      return true;
    }
    if (!chart_->hidden_state) {
      chart_->hidden_state = {chart_->path_through(node.parent),
                              {commands.begin(), commands.end()}};
    }
    return false;
  }

  [[nodiscard]] std::uint32_t id_of(const std::uint8_t* key) const {
    const std::uint32_t id = chart_->find(key);
    LOCKSTEP_CHECK(id != Chart::kNone);
    return id;
  }

  [[nodiscard]] std::string key_of(std::uint32_t id) const {
    return std::string(as_text(chart_->node(id).key.data(), kExternalKeySize));
  }

  [[nodiscard]] std::size_t bytes() const { return chart_->bytes() + 3 * news_.capacity(); }

  Destination destination_of(std::uint32_t id) {
    const std::lock_guard lock(mutex_);
    const auto path = [this, id] {
      const std::lock_guard later(mutex_);
      return chart_->path_through(chart_->node(id).parent);
    };
    return {key_of(id), chart_->take_saved(id), path, std::nullopt};
  }

  // Saves only spare a replay, so they are the first thing to go when memory is short.
  bool is_worth_saving(const Observation& seen) {
    const std::lock_guard lock(mutex_);
    return seen.status == GameStatus::running && chart_->saved_bytes() < max_bytes_ / 3 &&
           chart_->find(as_bytes(seen.key)) == Chart::kNone;
  }

  absl::Status explore(Pilot& pilot, std::uint32_t id) {
    const Destination here = destination_of(id);
    ChartNews news{.key = here.key};
    LOCKSTEP_ASSIGN(news.moves, pilot.fan_out(here, [this](const Observation& seen) {
      return is_worth_saving(seen);
    }));
    if (id == 0 && news.moves.empty() && has_alphabet_) {
      return bad_input("--alphabet: the runtime refuses every command of it at the start");
    }

    std::unique_lock lock(mutex_);
    const bool knew_of_hidden_state = chart_->hidden_state.has_value();
    absl::Status status;
    for (const auto& [repeated, way_in] : chart_->expand(id, news.moves)) {
      const bool is_sampled =
          ++repeats_ <= kRepeatsAllRechecked || repeats_ % kRepeatsPerRecheck == 0;
      if (!is_sampled || chart_->hidden_state || !status.ok()) continue;
      const Destination again{key_of(repeated), here.saved, here.path,
                              chart_->command(way_in.command)};
      lock.unlock();
      const absl::StatusOr<std::vector<Move>> moves = pilot.fan_out(again, {});
      lock.lock();
      status = moves.status();
      if (status.ok()) chart_->compare_future(repeated, way_in, *moves);
    }
    if (!knew_of_hidden_state) news.hidden_state = chart_->hidden_state;
    if (keeps_news_) news_ += encode(news);
    lock.unlock();

    pilot.drop(here.saved);
    for (const Move& move : news.moves) pilot.drop(move.saved);
    return status;
  }

  std::size_t max_bytes_;
  bool keeps_news_;
  bool has_alphabet_;
  std::deque<ExternalLane> lanes_;
  Entry entry_;
  std::mutex mutex_;  // For all that follows.
  std::optional<Chart> chart_;
  std::string news_;
  std::uint64_t repeats_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Space>> external_space(FlightPlan& plan, const Venture& venture,
                                                      const MemoryPlan& memory, bool keeps_news) {
  auto space = std::make_unique<ExternalSpace>(plan, venture, memory, keeps_news);
  LOCKSTEP_TRY(space->enter());
  return std::unique_ptr<Space>(std::move(space));
}

}  // namespace lockstep
