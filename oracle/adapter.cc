#include "oracle/adapter.h"

#include "base/cat.h"
#include "oracle/local_adapter.h"

namespace lockstep {
namespace {

absl::Status unsupported_request(std::string_view op) {
  return absl::UnimplementedError(cat("the runtime has no '", op, "' request"));
}

constexpr std::string_view kResetFirst = "no scenario is running; send reset first";

}  // namespace

absl::StatusOr<std::vector<Command>> OracleAdapter::legal() { return unsupported_request("legal"); }

absl::StatusOr<std::string> OracleAdapter::save() { return unsupported_request("save"); }

absl::Status OracleAdapter::restore(const std::string& /*state*/, Reply& reply) {
  reply.refuse(refusal::kUnsupported, message_of(unsupported_request("restore")));
  return absl::OkStatus();
}

absl::Status OracleAdapter::drop(const std::string& /*state*/) {
  return unsupported_request("drop");
}

absl::StatusOr<ScenarioInfo> OracleAdapter::describe() { return unsupported_request("describe"); }

absl::StatusOr<std::string> OracleAdapter::screenshot() {
  return unsupported_request("screenshot");
}

absl::Status LocalAdapter::reset(const Start& start, Reply& reply) {
  reply.clear();
  LOCKSTEP_TRY(on_reset(start, reply));
  begin_run(reply);
  return absl::OkStatus();
}

absl::Status LocalAdapter::execute(std::uint64_t sequence, Tick tick, const Command& command,
                                   Reply& reply) {
  if (refuse_before_reset(reply)) return absl::OkStatus();
  if (sequence != next_sequence_) {
    reply.refuse(refusal::kBadRequest,
                 cat("expected sequence ", next_sequence_, ", found ", sequence));
    return absl::OkStatus();
  }
  ++next_sequence_;
  if (tick != tick_) {
    reply.refuse(refusal::kBadRequest, cat("expected tick ", tick_, ", found ", tick));
  } else if (is_over_) {
    reply.refuse(refusal::kIllegalCommand, "the game is over");
  } else {
    LOCKSTEP_TRY(on_step(command, reply));
  }
  if (reply.ok()) {
    tick_ = reply.tick;
    is_over_ = reply.is_over();
  }
  return absl::OkStatus();
}

absl::Status LocalAdapter::snapshot(Reply& reply) {
  return refuse_before_reset(reply) ? absl::OkStatus() : on_snapshot(reply);
}

absl::Status LocalAdapter::restore(const std::string& state, Reply& reply) {
  if (refuse_before_reset(reply)) return absl::OkStatus();
  LOCKSTEP_TRY(on_restore(state, reply));
  begin_run(reply);
  return absl::OkStatus();
}

absl::Status LocalAdapter::on_restore(const std::string& state, Reply& reply) {
  return OracleAdapter::restore(state, reply);
}

absl::Status LocalAdapter::require_reset() const {
  return was_reset_ ? absl::OkStatus() : bad_input(kResetFirst);
}

bool LocalAdapter::refuse_before_reset(Reply& reply) const {
  reply.clear();
  if (!was_reset_) reply.refuse(refusal::kBadRequest, kResetFirst);
  return !was_reset_;
}

void LocalAdapter::begin_run(const Reply& reply) {
  if (!reply.ok()) return;
  was_reset_ = true;
  is_over_ = reply.is_over();
  tick_ = reply.tick;
  next_sequence_ = 1;
}

}  // namespace lockstep
