#include <algorithm>
#include <array>

#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "replay/drive/cursor.h"
#include "replay/judge/comparison.h"
#include "replay/trace/trace_reader.h"
#include "verify/claims/citations.h"

namespace lockstep {
namespace {

// What the built-in games and plug-ins answer to hello.
constexpr std::string_view kModelEngine = "lockstep";

absl::StatusOr<std::string> field_in(const Reply& reply, const std::string& field) {
  if (reply.values.empty()) return bad_input("the trace has no values there");
  if (!hash_fits_values(reply)) {
    return bad_input("the recorded hash is not that of the recorded values");
  }
  LOCKSTEP_ASSIGN(const JsonDocument values, JsonDocument::parse(reply.values, "values"));
  std::string found = json_at(values.root(), field);
  if (found.empty()) return bad_input(cat("the values have no field ", field));
  return found;
}

// The claimed value and the recorded one are held against each other as two replies would be.
bool is_claimed_value(const std::string& claimed, const std::string& recorded) {
  std::array<Reply, 2> replies;
  for (std::size_t side = 0; side < replies.size(); ++side) {
    absl::StatusOr<std::string> values =
        canonical_json(cat(R"({"value":)", side == 0 ? claimed : recorded, "}"));
    if (!values.ok()) return false;
    replies[side].hash = sha256(*values);
    replies[side].values = *std::move(values);
  }
  return !difference_of_repeat(replies[0], replies[1]);
}

// Looks through the runs of one scenario. A trace may hold several, so any of them may show it.
class TraceSearch {
 public:
  TraceSearch(const Citation& citation, const std::string& value)
      : citation_(citation), value_(value) {}

  void begin_run() { last_.reset(); }

  /// Nothing if this reply has no bearing on the citation; ok if it settles it.
  std::optional<absl::Status> look_at(const Reply& reply) {
    if (citation_.kind == Citation::Kind::rate) return follow_rate(reply);
    if (reply.tick != citation_.tick) return std::nullopt;
    return citation_.kind == Citation::Kind::event ? find_event(reply) : find_state(reply);
  }

 private:
  struct Sample {
    Tick tick;
    std::int64_t value;
  };

  [[nodiscard]] absl::Status mismatch(const std::string& found) const {
    return bad_input(
        cat(citation_.field, ": expected ", excerpt(value_, 80), ", found ", excerpt(found, 80)));
  }

  [[nodiscard]] absl::Status find_state(const Reply& reply) const {
    LOCKSTEP_ASSIGN(const std::string found, field_in(reply, citation_.field));
    return is_claimed_value(value_, found) ? absl::OkStatus() : mismatch(found);
  }

  [[nodiscard]] std::optional<absl::Status> find_event(const Reply& reply) const {
    const absl::StatusOr<JsonDocument> events = JsonDocument::parse(reply.events, "events");
    if (!events.ok()) return std::nullopt;
    absl::Status status = bad_input(cat("no event of type ", citation_.event));
    for (const JsonNode& event : events->root().items()) {
      if (event["type"].string() != citation_.event) continue;
      const std::string found = json_at(event, citation_.field);
      if (is_claimed_value(value_, found)) return absl::OkStatus();
      status = mismatch(found.empty() ? "nothing" : found);
    }
    return status;
  }

  // Every recorded state in the span must lie on the line, not only its two ends.
  std::optional<absl::Status> follow_rate(const Reply& reply) {
    if ((reply.tick != citation_.tick && !last_) || !reply.has_state()) return std::nullopt;
    const std::optional<Sample> before = std::exchange(last_, std::nullopt);
    if (reply.tick > citation_.last_tick) return std::nullopt;
    const absl::StatusOr<std::string> found = field_in(reply, citation_.field);
    if (!found.ok()) return found.status();
    std::int64_t now = 0, rate = 0;
    if (!absl::SimpleAtoi(*found, &now) || !absl::SimpleAtoi(value_, &rate)) {
      return bad_input(cat(citation_.field, " is not an integer"));
    }
    if (before &&
        absl::int128(now) - before->value != absl::int128(rate) * (reply.tick - before->tick)) {
      return bad_input(cat(citation_.field, ": expected a change of ", rate, " a tick, found ",
                           before->value, " at tick ", before->tick, " and then ", now));
    }
    if (reply.tick == citation_.last_tick) return absl::OkStatus();
    last_ = {reply.tick, now};
    return std::nullopt;
  }

  const Citation& citation_;
  const std::string& value_;
  std::optional<Sample> last_;
};

}  // namespace

absl::Status check_trace_citation(const std::string& path, const Citation& citation,
                                  const std::string& value) {
  using enum Request::Op;
  LOCKSTEP_ASSIGN(TraceReader trace, TraceReader::open(path));
  if (trace.hello().engine == kModelEngine) {
    return bad_input(cat(path, ": recorded from a model, so it shows nothing about the original"));
  }
  absl::Status verdict = bad_input(cat(path, ": no run of the scenario '", citation.scenario, "'"));
  TraceSearch search(citation, value);
  bool is_in_scenario = false, has_scenario = false;
  while (true) {
    LOCKSTEP_ASSIGN(const Exchange* exchange, trace.next());
    if (exchange == nullptr) return verdict;
    const Request::Op op = exchange->request.op;
    if (!exchange->reply.ok()) continue;
    if (op == reset || op == restore) search.begin_run();
    if (op == reset) is_in_scenario = exchange->request.start.scenario == citation.scenario;
    if (!is_in_scenario || (op != reset && op != step && op != snapshot)) continue;
    if (!std::exchange(has_scenario, true)) {
      verdict =
          bad_input(cat(path, ": no reply at tick ", citation.tick,
                        citation.last_tick == 0 ? "" : cat(" or at tick ", citation.last_tick),
                        " holds what is cited"));
    }
    if (const std::optional<absl::Status> found = search.look_at(exchange->reply)) {
      if (found->ok()) return *found;
      verdict = at_place(cat(trace.place(), ": tick ", exchange->reply.tick), *found);
    }
  }
}

}  // namespace lockstep
