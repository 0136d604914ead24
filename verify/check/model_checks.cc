#include "verify/check/model_checks.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::check {
namespace {

constexpr std::size_t kMaxActionsTried = 200'000;
constexpr std::size_t kParentsInABatch = 3;
constexpr std::size_t kLargeState = std::size_t{1} << 20;

Finding after_action(const Model& model, const Sample& sample, const Action& action,
                     std::string what) {
  Finding found = sample.finding(std::move(what));
  found.commands.push_back(model.description().command_for(action));
  return found;
}

// Every how many samples one can have all its actions tried.
std::size_t sample_interval(const ModelPlay& play) {
  std::vector<Action> room;
  std::size_t actions = 0;
  for (const Sample& sample : play.samples()) {
    actions += play.model().legal(sample.state, room).size();
  }
  return actions / kMaxActionsTried + 1;
}

Probed follow_packed(const ModelPlay& play, const ReferenceRun& run) {
  ModelState plain = play.model().reset(run.start.seed);
  ModelState carried = plain;
  for (std::size_t position = 0;; ++position) {
    const Packed packed = play.pack(carried);
    carried = {};
    if (!play.model().unpack(packed.data(), carried)) {
      return run.finding(position, "unpack refuses what pack wrote");
    }
    LOCKSTEP_ASSIGN(auto fields, play.differences(plain, carried));
    if (!fields.empty()) {
      return run.finding(position, "state that matters is missing from the packed form",
                         std::move(fields));
    }
    if (play.pack(carried) != packed) {
      return run.finding(position, "a state packs to other bytes once it has been unpacked");
    }
    if (position == run.size()) return std::nullopt;
    play.advance(plain, run, position);
    play.advance(carried, run, position);
  }
}

std::optional<Finding> try_listed_actions(const Model& model, const Sample& sample,
                                          std::uint64_t& tried) {
  std::vector<Action> room;
  std::uint64_t commands = 0;
  for (const Action& action : model.legal(sample.state, room)) {
    Reply refused;
    if (!model.description().action_for(model.description().command_for(action), refused)) {
      return after_action(model, sample, action,
                          cat("a listed command does not fit the description (",
                              excerpt(refused.message, 200), ")"));
    }
    if (ModelState next = sample.state; model.execute(next, action) == 0) {
      return after_action(model, sample, action, "a command is listed as legal and then refused");
    }
    if (action.command < 64) commands |= std::uint64_t{1} << action.command;
    ++tried;
  }
  const std::uint64_t named = model.legal_commands(sample.state, room);
  if (commands == (model.samples_actions() ? named & commands : named)) return std::nullopt;
  return sample.finding("legal_commands disagrees with the list of legal actions");
}

// What one call of expand gives for some samples.
class Batch {
 public:
  Batch(const ModelPlay& play, std::span<const Sample> parents)
      : play_(play), model_(play.model()), parents_(parents) {}

  Probed compare(int refinement, std::uint64_t& successors) {
    Packed packed_parents;
    for (const Sample& parent : parents_) {
      std::ranges::copy(play_.pack(parent.state), std::back_inserter(packed_parents));
    }
    // Too little room for all, at times, so that stopping early is tested too.
    const std::size_t capacity =
        (model_.packed_size() > kLargeState ? 1 : 2) * model_.max_actions();
    // Not cleared, so that only the successors that there are take memory.
    packed_ = std::make_unique_for_overwrite<std::uint8_t[]>(capacity * model_.packed_size());
    indexes_.resize(capacity);
    choices_.resize(capacity);
    statuses_.resize(capacity);
    out_ = {capacity, 0, packed_.get(), indexes_.data(), choices_.data(), statuses_.data()};
    const std::size_t done =
        model_.expand(packed_parents.data(), parents_.size(), refinement, out_);
    if (done == 0 || done > parents_.size()) {
      return parents_[0].finding(cat("expand finished ", done, " of ", parents_.size(), " states"));
    }
    next_ = 0;
    for (std::size_t parent = 0; parent < done; ++parent) {
      LOCKSTEP_PROBE(compare_parent(parent, refinement));
    }
    successors += next_;
    if (next_ == out_.count) return std::nullopt;
    return parents_[done - 1].finding("expand gives more successors than there are actions");
  }

 private:
  Probed compare_parent(std::size_t parent, int refinement) {
    const Sample& sample = parents_[parent];
    std::vector<Action> room;
    const std::span<const Action> listed = model_.legal(sample.state, room, refinement);
    for (std::size_t choice = 0; choice < listed.size(); ++choice, ++next_) {
      const auto fault = [&](const char* what) {
        return after_action(model_, sample, listed[choice], what);
      };
      if (next_ >= out_.count || indexes_[next_] != parent || choices_[next_] != choice) {
        return fault("expand leaves out an action, or has them in another order");
      }
      ModelState stepped = sample.state;
      const Tick ticks = model_.execute(stepped, listed[choice]);
      const std::uint8_t* given = packed_.get() + next_ * model_.packed_size();
      if (std::ranges::equal(play_.pack(stepped), std::span(given, model_.packed_size())) &&
          statuses_[next_] == static_cast<std::uint8_t>(model_.status(stepped))) {
        continue;
      }
      Finding found = fault("expand gives another state or status than execute");
      found.divergence.tick += ticks;
      if (ModelState expanded; model_.unpack(given, expanded)) {
        LOCKSTEP_ASSIGN(found.divergence.fields, play_.differences(stepped, expanded));
      }
      return found;
    }
    return std::nullopt;
  }

  const ModelPlay& play_;
  const Model& model_;
  std::span<const Sample> parents_;
  std::unique_ptr<std::uint8_t[]> packed_;
  std::vector<std::uint32_t> indexes_;
  std::vector<std::uint32_t> choices_;
  std::vector<std::uint8_t> statuses_;
  lockstep_successors out_{};
  std::size_t next_ = 0;
};

}  // namespace

Checked check_packed_form(const Context& context, const ModelPlay& play) {
  std::optional<Finding> found;
  for (std::size_t run = 0; run < context.runs.size() && !found; ++run) {
    LOCKSTEP_ASSIGN(found, follow_packed(play, context.runs[run]));
  }
  return CheckResult::of(std::move(found), cat(counted(context.steps(), "step"),
                                               " through the packed form changed nothing"));
}

Checked check_listed_actions(const ModelPlay& play) {
  const std::size_t interval = sample_interval(play);
  std::optional<Finding> found;
  std::uint64_t tried = 0;
  for (std::size_t at = 0; at < play.samples().size() && !found; at += interval) {
    found = try_listed_actions(play.model(), play.samples()[at], tried);
  }
  return CheckResult::of(std::move(found), cat(counted(tried, "listed command"), " accepted"));
}

Checked check_refused_actions(const ModelPlay& play) {
  const Model& model = play.model();
  const std::vector<Sample>& samples = play.samples();
  const std::size_t interval = sample_interval(play);
  std::vector<Action> room;
  std::uint64_t refusals = 0;
  for (std::size_t at = 0; at < samples.size(); at += interval) {
    const Packed before = play.pack(samples[at].state);
    // What is legal in another state is often illegal in this one.
    for (const Action& action : model.legal(samples[(7 * at + 1) % samples.size()].state, room)) {
      ModelState state = samples[at].state;
      if (model.execute(state, action) != 0) continue;
      ++refusals;
      if (play.pack(state) == before) continue;
      Finding found = after_action(model, samples[at], action, "a refusal changes the state");
      LOCKSTEP_ASSIGN(found.divergence.fields, play.differences(samples[at].state, state));
      return CheckResult::of(std::move(found), "");
    }
  }
  if (refusals == 0) return CheckResult::skip("no command was refused");
  return CheckResult::of({}, cat(counted(refusals, "refusal"), " changed nothing"));
}

Checked check_expand(const ModelPlay& play) {
  const std::span<const Sample> samples = play.samples();
  const std::size_t interval = kParentsInABatch * sample_interval(play);
  const int refinements = play.model().description().refinements;
  std::optional<Finding> found;
  std::uint64_t successors = 0;
  for (std::size_t at = 0; at < samples.size() && !found; at += interval) {
    Batch batch(play, samples.subspan(at, std::min(kParentsInABatch, samples.size() - at)));
    for (int refinement = LOCKSTEP_EXACT; refinement < refinements && !found; ++refinement) {
      LOCKSTEP_ASSIGN(found, batch.compare(refinement, successors));
    }
  }
  return CheckResult::of(std::move(found),
                         cat(counted(successors, "successor"), " in batches equal single steps"));
}

}  // namespace lockstep::check
