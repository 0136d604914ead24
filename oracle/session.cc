#include "oracle/session.h"

#include <algorithm>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kInProcessStepsPerLook = 16;

}  // namespace

absl::StatusOr<Session> Session::open(std::unique_ptr<OracleAdapter> adapter, std::string name) {
  return open(std::move(adapter), std::move(name), std::make_shared<RunControl>(), false);
}

absl::StatusOr<Session> Session::open(std::unique_ptr<OracleAdapter> adapter, std::string name,
                                      std::shared_ptr<RunControl> control, bool in_process) {
  Session session;
  session.adapter_ = std::move(adapter);
  session.name_ = std::move(name);
  session.control_ = std::move(control);
  session.in_process_ = in_process;
  LOCKSTEP_ASSIGN(session.hello_, session.ask([&] { return session.adapter_->handshake(); }));
  return session;
}

template <class Request>
auto Session::ask(const Request& request) -> decltype(request()) {
  LOCKSTEP_TRY(control_->check());
  const PendingRequest pending(*control_);
  auto result = request();
  if (result.ok()) return result;
  was_abandoned_ = !pending.abandoned().ok();
  if (was_abandoned_) return pending.abandoned();
  if constexpr (std::is_same_v<decltype(result), absl::Status>) {
    return at_place(name_, result);
  } else {
    return at_place(name_, result.status());
  }
}

absl::Status Session::use_volatile(const std::vector<std::string>& pointers) {
  const std::vector<std::string>& own = hello_.volatile_fields;
  if (std::is_permutation(pointers.begin(), pointers.end(), own.begin(), own.end())) {
    return absl::OkStatus();
  }
  LOCKSTEP_ASSIGN(PointerSet fields, PointerSet::parse(pointers));
  if (!adapter_->replace_volatile(fields)) dropped_here_ = std::move(fields);
  hello_.volatile_fields = pointers;
  return absl::OkStatus();
}

absl::Status Session::reset(const Start& start) {
  LOCKSTEP_TRY(try_reset(start));
  if (reply_.ok()) return absl::OkStatus();
  std::string reason = reply_.message.empty() ? reply_.error : printable(reply_.message, true);
  const bool is_unlisted = reply_.error == refusal::kUnknownScenario &&
                           !is_scenario_file(hello_, start.scenario) && !start.scenario.empty() &&
                           std::ranges::count(hello_.scenarios, start.scenario) == 0;
  if (is_unlisted) {
    reason = cat("unknown scenario '", excerpt(start.scenario, 100), "'",
                 hello_.scenarios.empty() ? cat(" (", reason, ")")
                                          : suggestion(start.scenario, hello_.scenarios));
  }
  return bad_input(cat(name_, ": ", reason));
}

absl::Status Session::try_reset(const Start& start) {
  Start chosen = start;
  if (chosen.scenario.empty() && !hello_.scenarios.empty()) chosen.scenario = hello_.scenarios[0];
  LOCKSTEP_TRY(ask([&] { return adapter_->reset(chosen, reply_); }));
  LOCKSTEP_TRY(complete(true));
  if (reply_.ok()) start_ = std::move(chosen);
  return absl::OkStatus();
}

absl::Status Session::step_as(std::uint64_t sequence, Tick tick, const Command& command) {
  sequence_ = sequence;
  const auto request = [&] { return adapter_->execute(sequence, tick, command, reply_); };
  // A compiled game's step can be shorter than a look at the clock.
  const bool is_watched = !in_process_ || sequence % kInProcessStepsPerLook == 0;
  absl::Status status = is_watched ? ask(request) : request();
  if (status.ok()) [[likely]] {
    return complete(false);
  }
  if (was_abandoned_) {
    control_->add({Caveat::Kind::cut_short,
                   cat(name_, " had not answered a step when the run ended; it may have hung"),
                   true});
  }
  return is_watched ? status : at_place(name_, status);
}

absl::Status Session::restore(const std::string& state) {
  LOCKSTEP_TRY(try_restore(state));
  if (reply_.ok()) return absl::OkStatus();
  return runtime_failure(
      cat(name_, ": refused to restore a state: ", excerpt(reply_.message, 300)));
}

absl::Status Session::try_restore(const std::string& state) {
  LOCKSTEP_TRY(ask([&] { return adapter_->restore(state, reply_); }));
  return complete(true);
}

absl::Status Session::snapshot() {
  LOCKSTEP_TRY(ask([&] { return adapter_->snapshot(reply_); }));
  if (reply_.ok()) add_hash();
  return absl::OkStatus();
}

absl::Status Session::complete(bool begins_run) {
  if (!reply_.ok()) return absl::OkStatus();
  if (begins_run) sequence_ = 0;
  tick_ = reply_.tick;
  // Any key that the reply lacks may be one that only a snapshot shows.
  if (!reply_.has_state() || (!hello_.whole_steps && hello_.can("snapshot"))) {
    LOCKSTEP_TRY(add_snapshot());
  }
  add_hash();
  return absl::OkStatus();
}

void Session::add_hash() {
  if (!dropped_here_.empty()) drop_volatile(dropped_here_, reply_);
  if (!reply_.hash && !reply_.values.empty()) reply_.hash = sha256(reply_.values);
}

absl::Status Session::add_snapshot() {
  LOCKSTEP_TRY(ask([&] { return adapter_->snapshot(spare_); }));
  if (!spare_.ok()) return absl::OkStatus();
  if (spare_.tick != tick_) {
    return runtime_failure(cat(name_, ": it reported tick ", tick_, ", then a snapshot of tick ",
                               spare_.tick, "; each request must get exactly one reply"));
  }
  if (!reply_.has_state()) reply_.hash = spare_.hash;
  if (!reply_.status) reply_.status = spare_.status;
  for (const auto part :
       {&Reply::values, &Reply::scene, &Reply::legal, &Reply::reached, &Reply::broken}) {
    if ((reply_.*part).empty()) (reply_.*part).swap(spare_.*part);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Command>> Session::legal() {
  return ask([&] { return adapter_->legal(); });
}

absl::StatusOr<std::vector<Command>> Session::sample_legal(std::uint64_t seed) {
  return hello_.can("sample") ? ask([&] { return adapter_->sample_legal(seed); }) : legal();
}

absl::StatusOr<std::string> Session::save() {
  return ask([&] { return adapter_->save(); });
}

absl::Status Session::drop(const std::string& state) {
  return hello_.can("drop") ? ask([&] { return adapter_->drop(state); }) : absl::OkStatus();
}

absl::StatusOr<ScenarioInfo> Session::describe() {
  if (hello_.can("describe")) return ask([&] { return adapter_->describe(); });
  return ScenarioInfo{
      .content = hello_.content, .stages = hello_.stages, .has_goal = hello_.has_goal};
}

absl::StatusOr<std::string> Session::screenshot() {
  return ask([&] { return adapter_->screenshot(); });
}

absl::Status Session::close() {
  if (was_abandoned_) return absl::OkStatus();
  LOCKSTEP_TRY(at_place(name_, adapter_->close()));
  for (Caveat& caveat : adapter_->caveats()) {
    caveat.text = cat(name_, ": ", caveat.text);
    control_->add(std::move(caveat));
  }
  return absl::OkStatus();
}

}  // namespace lockstep
