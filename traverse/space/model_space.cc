#include "traverse/space/model_space.h"

#include <algorithm>
#include <chrono>

#include "base/cat.h"
#include "base/little_endian.h"
#include "oracle/model/model_replies.h"
#include "traverse/space/model_audit.h"

namespace lockstep {
namespace {

constexpr std::size_t kCoarseKeySize = 8;
constexpr std::size_t kModelBatchBytes = std::size_t{32} << 10;
constexpr std::size_t kMostSuccessorBytes = std::size_t{2} << 20;
// A worker audits every state until it has seen this many successors, and then one in so many.
constexpr std::size_t kSuccessorsAuditedInFull = 1 << 14;
constexpr std::size_t kStatesPerAudit = 2048;
// A batch is one call into the game, so a slow game gets small ones to stay within --timeout.
constexpr std::chrono::milliseconds kSlowBatch{20};

struct alignas(64) ModelWorker {
  std::vector<std::uint8_t> packed;
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> choices;
  std::vector<std::uint8_t> statuses;
  std::vector<std::uint8_t> bare_parents;  // A coarse search's, without their keys.
  std::vector<std::uint8_t> keyed;         // Its successors, with theirs.
  ModelState state;
  std::vector<Action> actions;
  std::vector<std::uint64_t> marks;
  std::vector<std::uint64_t> broken;
  // Of the state whose successors are being given singly.
  ModelState parent;
  std::vector<Action> parent_actions;
  std::size_t next_choice = 0;
  std::size_t batch_limit = 1;
  std::size_t successors_audited = 0;
  std::size_t states_since_audit = 0;
};

class ModelSpace final : public Space {
 public:
  ModelSpace(const Model& model, const SearchQuery& query, int refinement, unsigned workers)
      : model_(model),
        goal_(query.goal),
        refinement_(refinement),
        size_(model_record_size(model, refinement)),
        packed_from_(size_ - model.packed_size()),
        capacity_(successors_at_once(model) + kModelBatchBytes / (size_ + 9)),
        workers_(workers) {
    for (ModelWorker& own : workers_) {
      own.packed.resize(capacity_ * model.packed_size() + kRecordPadding);
      own.parents.resize(capacity_);
      own.choices.resize(capacity_);
      own.statuses.resize(capacity_);
      if (is_coarse()) own.keyed.resize(capacity_ * size_ + kRecordPadding);
    }
  }

  absl::Status enter(const SearchQuery& query) {
    ModelWorker& own = workers_[0];
    LOCKSTEP_ASSIGN(own.state, entry_state(model_, query));
    entry_state_ = own.state;
    std::vector<std::uint8_t> record(size_);
    model_.pack(own.state, record.data() + packed_from_);
    entry_.status = is_coarse() ? write_coarse_key(own, record.data()) : classify(own);
    entry_.record = as_text(record.data(), size_);
    std::string values;
    LOCKSTEP_TRY(model_.values(own.state, values));
    entry_.state_hash = sha256(values);
    return absl::OkStatus();
  }

  [[nodiscard]] RecordLayout layout() const override {
    return {size_, is_coarse() ? kCoarseKeySize : model_.key_size()};
  }
  [[nodiscard]] const Entry& entry() const override { return entry_; }
  [[nodiscard]] bool has_marks() const override {
    return model_.has_reached() || model_.has_broken();
  }
  [[nodiscard]] std::size_t batch_size() const override {
    return std::clamp<std::size_t>(kModelBatchBytes / size_, 1, is_coarse() ? 256 : 1024);
  }

  absl::StatusOr<Successors> expand(unsigned worker, const std::uint8_t* records,
                                    std::size_t count) override {
    ModelWorker& own = workers_[worker];
    const bool is_timed = count > 1;
    count = std::min(count, own.batch_limit);
    lockstep_successors out{capacity_,          0,
                            own.packed.data(),  own.parents.data(),
                            own.choices.data(), own.statuses.data()};
    const std::uint8_t* const parents = is_coarse() ? without_keys(own, records, count) : records;
    LOCKSTEP_ASSIGN(const std::size_t done, capacity_ < model_.max_actions()
                                                ? expand_singly(own, parents, out)
                                                : expand_batch(own, parents, count, is_timed, out));
    if (is_coarse()) {
      add_coarse_keys(own, out.count);
    } else if (goal_) {
      judge_wins(own, out.count);
    }
    const std::uint8_t* const found = is_coarse() ? own.keyed.data() : out.packed;
    return Successors{done, out.count, found, out.parents, out.choices, out.statuses};
  }

  Inspection inspect(unsigned worker, const std::uint8_t* record) override {
    ModelWorker& own = workers_[worker];
    load(own, record + packed_from_);
    const GameStatus status = classify(own);
    return {status, own.marks};
  }

  Action action_of(unsigned worker, const std::uint8_t* record, std::uint32_t choice) override {
    ModelWorker& own = workers_[worker];
    load(own, record + packed_from_);
    const std::span<const Action> legal = model_.legal(own.state, own.actions, refinement_);
    if (choice >= legal.size())
      model_.fail(own.state, nullptr, "expanded an action that it does not list");
    // No path that is reported may rest on a step that the sample missed.
    if (ModelState next = own.state; model_.execute(next, legal[choice]) == 0) {
      model_.fail(own.state, &legal[choice], "refused a command that it listed as legal");
    }
    return legal[choice];
  }

  [[nodiscard]] std::vector<std::string> expected_commands() const override {
    return is_coarse() ? std::vector<std::string>() : command_names(model_.description());
  }

  void add_accepted(unsigned worker, const std::uint8_t* record,
                    std::span<std::uint64_t> bits) override {
    ModelWorker& own = workers_[worker];
    load(own, record + packed_from_);
    bits[0] |= model_.legal_commands(own.state, own.actions);
  }

  Command command_for(const Action& action) override {
    return model_.description().command_for(action);
  }

  absl::Status audit() override {
    if (!is_coarse()) hidden_state_ = find_unkeyed_influence(model_.whole(), entry_state_, goal_);
    return absl::OkStatus();
  }
  [[nodiscard]] std::optional<HiddenState> hidden_state() const override { return hidden_state_; }

 private:
  absl::StatusOr<std::size_t> expand_batch(ModelWorker& own, const std::uint8_t* parents,
                                           std::size_t count, bool is_timed,
                                           lockstep_successors& out) const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point began = is_timed ? Clock::now() : Clock::time_point();
    const std::size_t done = model_.expand(parents, count, refinement_, out);
    if (model_.outgrown()) return runtime_failure("a state has outgrown its record");
    if (is_timed) {
      const bool was_slow = Clock::now() - began > kSlowBatch;
      own.batch_limit = was_slow ? (count + 1) / 2 : std::min(2 * own.batch_limit, batch_size());
    }
    if (done == 0 || done > count || out.count > capacity_) {
      LOCKSTEP_TRY(audit_expansion(model_, parents, 0, refinement_, nullptr).status());
      return runtime_failure(cat("the game's expand finished ", done, " of ", count,
                                 " states, with ", out.count, " successors in room for ",
                                 capacity_));
    }
    LOCKSTEP_TRY(audit_sample(own, parents, done, out));
    return done;
  }

  // Gives the parent's next successor, and counts the parent as done with its last.
  absl::StatusOr<std::size_t> expand_singly(ModelWorker& own, const std::uint8_t* parent,
                                            lockstep_successors& out) const {
    if (own.next_choice == 0) {
      model_.unpack_own(parent, own.parent);
      const auto legal = model_.legal(own.parent, own.actions, refinement_);
      own.parent_actions.assign(legal.begin(), legal.end());
      if (legal.empty()) return 1;
    }
    const Action& action = own.parent_actions[own.next_choice];
    own.state = own.parent;
    if (model_.execute(own.state, action) == 0) {
      model_.fail(own.parent, &action, "refused a command that it listed as legal");
    }
    model_.pack(own.state, out.packed);
    if (model_.outgrown()) return runtime_failure("a state has outgrown its record");
    out.count = 1;
    out.parents[0] = 0;
    out.choices[0] = static_cast<std::uint32_t>(own.next_choice);
    out.statuses[0] = static_cast<std::uint8_t>(model_.status(own.state));
    own.next_choice = (own.next_choice + 1) % own.parent_actions.size();
    return own.next_choice == 0 ? 1 : 0;
  }

  absl::Status audit_sample(ModelWorker& own, const std::uint8_t* parents, std::size_t count,
                            const lockstep_successors& batch) const {
    std::size_t at = 0;
    for (; at < count && own.successors_audited < kSuccessorsAuditedInFull; ++at) {
      LOCKSTEP_ASSIGN(const std::size_t seen,
                      audit_expansion(model_, parents, at, refinement_, &batch));
      own.successors_audited += seen;
    }
    own.states_since_audit += count - at;
    if (own.states_since_audit < kStatesPerAudit) return absl::OkStatus();
    own.states_since_audit -= kStatesPerAudit;
    return audit_expansion(model_, parents, ++own.successors_audited % count, refinement_, &batch)
        .status();
  }

  [[nodiscard]] bool is_coarse() const { return refinement_ != LOCKSTEP_EXACT; }

  void load(ModelWorker& own, const std::uint8_t* packed) const {
    model_.unpack_own(packed, own.state);
  }

  // Fills in the marks of the worker's state.
  GameStatus classify(ModelWorker& own) const {
    return classify_state(model_, own.state, goal_, own.marks, own.broken);
  }

  void judge_wins(ModelWorker& own, std::size_t count) const {
    for (std::size_t at = 0; at < count; ++at) {
      if (own.statuses[at] != LOCKSTEP_WON) continue;
      load(own, &own.packed[at * size_]);
      own.statuses[at] = static_cast<std::uint8_t>(classify(own));
    }
  }

  const std::uint8_t* without_keys(ModelWorker& own, const std::uint8_t* records,
                                   std::size_t count) const {
    const std::size_t packed_size = model_.packed_size();
    own.bare_parents.resize(count * packed_size);
    for (std::size_t at = 0; at < count; ++at) {
      std::memcpy(&own.bare_parents[at * packed_size], records + at * size_ + packed_from_,
                  packed_size);
    }
    return own.bare_parents.data();
  }

  void add_coarse_keys(ModelWorker& own, std::size_t count) const {
    const std::size_t packed_size = model_.packed_size();
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint8_t* const packed = &own.packed[at * packed_size];
      std::uint8_t* const record = &own.keyed[at * size_];
      load(own, packed);
      own.statuses[at] = static_cast<std::uint8_t>(write_coarse_key(own, record));
      copy_padded(record + packed_from_, packed, packed_size);
    }
  }

  // The status and marks go into the key, so that merging never hides a goal or a breach.
  GameStatus write_coarse_key(ModelWorker& own, std::uint8_t* record) const {
    const GameStatus status = classify(own);
    auto salt = static_cast<std::uint64_t>(status);
    for (const std::uint64_t word : own.marks) {
      salt = (salt * 0xD6E8FEB86659FD93 + word) * 0x9E3779B97F4A7C15;
      salt ^= salt >> 29;
    }
    const std::uint64_t key = little_endian<std::uint64_t>(
        model_.coarse_key(own.state, refinement_) ^ salt * 0x9E3779B97F4A7C15);
    std::memcpy(record, &key, kCoarseKeySize);
    return status;
  }

  const Model& model_;
  std::optional<std::uint32_t> goal_;
  int refinement_;
  std::size_t size_;
  std::size_t packed_from_;
  std::size_t capacity_;
  std::vector<ModelWorker> workers_;
  Entry entry_;
  ModelState entry_state_;
  std::optional<HiddenState> hidden_state_;
};

}  // namespace

std::size_t model_record_size(const Model& model, int refinement) {
  return model.packed_size() + (refinement == LOCKSTEP_EXACT ? 0 : kCoarseKeySize);
}

absl::StatusOr<ModelState> entry_state(const Model& model, const SearchQuery& query) {
  ModelState state = model.reset(query.start.seed);
  for (const Command& command : query.prefix) {
    Reply refused;
    const std::optional<Action> action = model.description().action_for(command, refused);
    if (!action || model.execute(state, *action) == 0) {
      return runtime_failure(
          cat("the game refuses ", spelling_of(command), ", which it listed as legal"));
    }
  }
  return state;
}

std::size_t successors_at_once(const Model& model) {
  return model.max_actions() * model.packed_size() <= kMostSuccessorBytes ? model.max_actions() : 1;
}

absl::StatusOr<std::unique_ptr<Space>> model_space(const Model& model, const SearchQuery& query,
                                                   int refinement, unsigned workers) {
  if (model.key_size() == 0) return bad_input("the game's state has no keyed field to search by");
  auto space = std::make_unique<ModelSpace>(model, query, refinement, workers);
  LOCKSTEP_TRY(space->enter(query));
  return std::unique_ptr<Space>(std::move(space));
}

}  // namespace lockstep
