#include "oracle/target/rewinder.h"

#include <algorithm>
#include <unordered_map>

#include "base/cat.h"
#include "base/run_control.h"

namespace lockstep::target {
namespace {

// How many ticks may be replayed from a copy. Linux's work for a fork grows with the line of forks
// that led to it. Halving the reach with each keeps lines as short as the logarithm of the run, and
// makes the long replays rare.
std::uint64_t reach_of(unsigned generation, const Moment& goal) {
  constexpr std::uint64_t kShortestRun = 64;
  return 2 * std::max(goal.ticks, kShortestRun) >> std::min(generation, 63U);
}

}  // namespace

// In a loop, since a chain of a million destructors would overflow the stack.
Moment::~Moment() {
  while (before && before.use_count() == 1) before = std::exchange(before->before, nullptr);
}

void Rewinder::close() {
  caveats_ = caveats();
  copies_.clear();
  run_.reset();
  generation_ = 0;
}

std::vector<Caveat> Rewinder::caveats() const {
  std::vector<Caveat> all = caveats_;
  for (Caveat& caveat : run_ ? run_->caveats() : std::vector<Caveat>()) {
    if (std::ranges::count(all, caveat) == 0) all.push_back(std::move(caveat));
  }
  return all;
}

absl::Status Rewinder::perform(const Debuggee::Work& work) {
  return run_ ? run_->debuggee().perform(work) : runtime_failure("the target is not running");
}

absl::Status Rewinder::launch(const std::shared_ptr<Moment>& first) {
  close();
  Variables variables = first->start->variables;
  variables["seed"] = cat(first->start->seed);
  LOCKSTEP_ASSIGN(auto debuggee,
                  profile_.back_end->start(profile_, std::move(variables), timeout_));
  run_.emplace(profile_, std::move(debuggee), first->start->seed);
  now_ = first;
  if (on_start) LOCKSTEP_TRY(perform([&] { return on_start(*run_); }));
  return perform([&] { return run_->run_to_first_tick(); });
}

absl::Status Rewinder::start(const Start& start, Variables variables, Reply& reply) {
  LOCKSTEP_TRY(launch(std::make_shared<Moment>(start, std::move(variables))));
  // What hooks emit on the way to the first tick belongs to no step.
  static_cast<void>(run_->take_events());
  return observe(reply);
}

absl::Status Rewinder::observe(Reply& reply) {
  return perform([&] { return run_->observe(reply); });
}

absl::StatusOr<std::string> Rewinder::screenshot() {
  absl::StatusOr<std::string> png;
  LOCKSTEP_TRY(perform([&] { return (png = run_->debuggee().screenshot()).status(); }));
  return png;
}

absl::StatusOr<Tick> Rewinder::play_once(const Action& action, Reply& reply) {
  Tick ticks = 0;
  LOCKSTEP_TRY(perform([&]() -> absl::Status {
    LOCKSTEP_ASSIGN(ticks, run_->play(action));
    reply.events = run_->take_events();
    return run_->observe(reply);
  }));
  if (profile_.back_end->can_copy) now_ = std::make_shared<Moment>(std::move(now_), action);
  return ticks;
}

absl::StatusOr<Tick> Rewinder::play(const Action& action, Reply& reply) {
  absl::StatusOr<Tick> ticks = play_once(action, reply);
  if (generation_ == 0 || !is_runtime_failure(ticks.status()) || PendingRequest::should_abandon())
    return ticks;
  // A copy lacks the program's other threads and its timers, so the failure may be the copy's own.
  LOCKSTEP_TRY(go_to(std::shared_ptr(now_), false));
  LOCKSTEP_ASSIGN(const Tick played, play_once(action, reply));
  copies_work_ = false;
  caveats_.push_back(
      {Caveat::Kind::swallowed,
       "a forked copy of the program hung or crashed, so saves were restored by replay"});
  return played;
}

absl::Status Rewinder::keep_copy() {
  const auto kept = std::ranges::find(copies_, now_, &Copy::moment);
  if (kept != copies_.end()) {
    copies_.splice(copies_.begin(), copies_, kept);
    return absl::OkStatus();
  }
  if (!copies_work_ || profile_.most_copies == 0 || reach_of(generation_ + 1, *now_) == 0)
    return absl::OkStatus();
  return perform([&]() -> absl::Status {
    if (copies_.size() == profile_.most_copies) {
      // The first tick's copy stays, since it spares every replay a new start.
      auto oldest = std::prev(copies_.end());
      if (!oldest->moment->before && oldest != copies_.begin()) --oldest;
      run_->debuggee().discard(oldest->id);
      copies_.erase(oldest);
    }
    run_->debuggee().renew_deadline();
    LOCKSTEP_ASSIGN(const Debuggee::CopyId id, run_->debuggee().copy());
    copies_.push_front({now_, id, run_->state(), generation_ + 1});
    return absl::OkStatus();
  });
}

absl::StatusOr<std::shared_ptr<Moment>> Rewinder::mark() {
  LOCKSTEP_TRY(keep_copy());
  return now_;
}

absl::Status Rewinder::release(const std::shared_ptr<Moment>& moment) {
  const auto kept = std::ranges::find(copies_, moment, &Copy::moment);
  if (kept == copies_.end() || !moment->before) return absl::OkStatus();
  const Debuggee::CopyId id = kept->id;
  copies_.erase(kept);
  return perform([&] {
    run_->debuggee().discard(id);
    return absl::OkStatus();
  });
}

absl::Status Rewinder::discard_stale_copies() {
  return perform([&]() -> absl::Status {
    for (auto copy = copies_.begin(); copy != copies_.end();) {
      LOCKSTEP_ASSIGN(const bool is_current, run_->debuggee().is_current(copy->id));
      if (!is_current) run_->debuggee().discard(copy->id);
      copy = is_current ? std::next(copy) : copies_.erase(copy);
    }
    return absl::OkStatus();
  });
}

Rewinder::Departure Rewinder::choose_departure(const std::shared_ptr<Moment>& moment,
                                               bool trusts_copies) {
  std::unordered_map<const Moment*, std::list<Copy>::iterator> copy_of;
  for (auto copy = copies_.begin(); copy != copies_.end(); ++copy)
    copy_of[copy->moment.get()] = copy;
  for (const auto* from = &moment;; from = &(*from)->before) {
    const auto reaches = [&](unsigned generation) {
      return trusts_copies &&
             (generation <= 1 || moment->ticks - (*from)->ticks < reach_of(generation, *moment));
    };
    if (run_ && *from == now_ && reaches(generation_)) return {*from, copies_.end(), true};
    const auto copy = copy_of.find(from->get());
    if (copy != copy_of.end() && reaches(copy->second->generation)) return {*from, copy->second};
    if (!(*from)->before) return {*from, copies_.end()};
  }
}

absl::Status Rewinder::go_to(const std::shared_ptr<Moment>& moment, bool trusts_copies) {
  // If the program has gone, nothing shows what it last changed.
  if (trusts_copies && profile_.back_end->shares_files && !discard_stale_copies().ok()) close();
  const Departure from = choose_departure(moment, trusts_copies);
  std::vector<Action> way;
  for (const Moment* at = moment.get(); at != from.moment.get(); at = at->before.get())
    way.push_back(at->action);
  if (from.copy != copies_.end()) {
    copies_.splice(copies_.begin(), copies_, from.copy);
    generation_ = from.copy->generation + 1;
    LOCKSTEP_TRY(perform([&] { return run_->become(from.copy->id, from.copy->state); }));
  } else if (!from.is_at_hand) {
    LOCKSTEP_TRY(launch(from.moment));
    if (trusts_copies) LOCKSTEP_TRY(keep_copy());
  }
  absl::Status replayed = perform([&]() -> absl::Status {
    for (auto action = way.rbegin(); action != way.rend(); ++action) {
      LOCKSTEP_TRY(run_->play(*action).status());
      static_cast<void>(run_->take_events());
    }
    static_cast<void>(run_->take_events());
    return absl::OkStatus();
  });
  if (generation_ > 0 && is_runtime_failure(replayed) && !PendingRequest::should_abandon()) {
    copies_work_ = false;
    return go_to(moment, false);
  }
  LOCKSTEP_TRY(replayed);
  now_ = moment;
  return trusts_copies ? keep_copy() : absl::OkStatus();
}

}  // namespace lockstep::target
