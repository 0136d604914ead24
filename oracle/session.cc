#include "oracle/session.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {

absl::StatusOr<Session> Session::open(std::unique_ptr<OracleAdapter> adapter, std::string name) {
  Session session;
  session.adapter_ = std::move(adapter);
  session.name_ = std::move(name);
  LOCKSTEP_ASSIGN(session.hello_, session.named(session.adapter_->handshake()));
  return session;
}

template <class T>
absl::StatusOr<T> Session::named(absl::StatusOr<T> result) const {
  LOCKSTEP_TRY(at_place(name_, result.status()));
  return result;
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
                           !is_scenario_file(start.scenario) && !start.scenario.empty();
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
  LOCKSTEP_TRY(finish(adapter_->reset(chosen, reply_), true));
  if (reply_.ok()) start_ = std::move(chosen);
  return absl::OkStatus();
}

absl::Status Session::step_as(std::uint64_t sequence, Tick tick, const Command& command) {
  sequence_ = sequence;
  return finish(adapter_->execute(sequence, tick, command, reply_), false);
}

absl::Status Session::restore(const std::string& state) {
  LOCKSTEP_TRY(try_restore(state));
  if (reply_.ok()) return absl::OkStatus();
  return runtime_failure(
      cat(name_, ": refused to restore a state: ", excerpt(reply_.message, 300)));
}

absl::Status Session::try_restore(const std::string& state) {
  return finish(adapter_->restore(state, reply_), true);
}

absl::Status Session::snapshot() { return finish(adapter_->snapshot(reply_), false); }

absl::Status Session::finish(const absl::Status& status, bool begins_run) {
  if (!status.ok()) return at_place(name_, status);
  if (!reply_.ok()) return absl::OkStatus();
  if (begins_run) sequence_ = 0;
  tick_ = reply_.tick;
  if (!reply_.has_state()) LOCKSTEP_TRY(add_snapshot());
  if (!dropped_here_.empty()) drop_volatile(dropped_here_, reply_);
  if (!reply_.hash && !reply_.values.empty()) reply_.hash = sha256(reply_.values);
  return absl::OkStatus();
}

absl::Status Session::add_snapshot() {
  LOCKSTEP_TRY(at_place(name_, adapter_->snapshot(spare_)));
  if (!spare_.ok()) return absl::OkStatus();
  if (spare_.tick != tick_) {
    return runtime_failure(
        cat(name_, ": it reported tick ", tick_, ", then a snapshot of tick ", spare_.tick));
  }
  reply_.hash = spare_.hash;
  if (!reply_.status) reply_.status = spare_.status;
  for (const auto part :
       {&Reply::values, &Reply::scene, &Reply::legal, &Reply::reached, &Reply::broken}) {
    if ((reply_.*part).empty()) (reply_.*part).swap(spare_.*part);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Command>> Session::legal() { return named(adapter_->legal()); }

absl::StatusOr<std::string> Session::save() { return named(adapter_->save()); }

absl::Status Session::drop(const std::string& state) {
  return hello_.can("drop") ? at_place(name_, adapter_->drop(state)) : absl::OkStatus();
}

absl::StatusOr<ScenarioInfo> Session::describe() {
  if (hello_.can("describe")) return named(adapter_->describe());
  return ScenarioInfo{
      .content = hello_.content, .stages = hello_.stages, .has_goal = hello_.has_goal};
}

absl::StatusOr<std::string> Session::screenshot() { return named(adapter_->screenshot()); }

absl::Status Session::close() { return at_place(name_, adapter_->close()); }

}  // namespace lockstep
