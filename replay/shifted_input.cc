#include "replay/shifted_input.h"

#include "base/cat.h"
#include "base/text.h"
#include "replay/drive/cursor.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {
namespace {

// Past the divergence: as many as are looked at, and as few as rule out chance.
constexpr std::uint64_t kShiftedStepsTried = 32;
constexpr std::uint64_t kShiftedStepsNeeded = 2;

enum class Timing : std::uint8_t { early, late_after_idle, late_after_first };

Command with_no_input(const Command& command) {
  return {command.name, command.name == "press" ? R"({"buttons":[]})" : "{}"};
}

// The steps on which the states agree, up to `most`; 0 if they part before the trace ends.
absl::StatusOr<std::uint64_t> steps_agreeing(const std::string& trace, Cursor& cursor,
                                             const FieldMask& mask, Timing timing,
                                             std::uint64_t most) {
  LOCKSTEP_ASSIGN(TraceReader reader, TraceReader::open(trace));
  LOCKSTEP_TRY(cursor.session().use_volatile(reader.hello().volatile_fields));
  std::optional<Exchange> before;
  std::uint64_t steps = 0;
  while (steps < most) {
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader.next());
    if (exchange == nullptr) break;
    const Request::Op op = exchange->request.op;
    if (op == Request::Op::reset || op == Request::Op::restore) {
      if (before || op == Request::Op::restore) break;
      LOCKSTEP_ASSIGN(const Start start, reader.locate(exchange->request));
      LOCKSTEP_TRY(cursor.reset(start));
    }
    if (op != Request::Op::step) continue;
    const Command& own = exchange->request.command;
    if (before || timing != Timing::early) {
      const bool is_early = timing == Timing::early;
      LOCKSTEP_TRY(cursor.step(is_early                             ? own
                               : before                             ? before->request.command
                               : timing == Timing::late_after_first ? own
                                                                    : with_no_input(own)));
      const Reply& recorded = is_early ? before->reply : exchange->reply;
      const Reply state{
          .tick = cursor.reply().tick, .values = recorded.values, .hash = recorded.hash};
      const Comparison comparison = compare_replies(state, cursor.reply(), mask, {});
      if (comparison.divergence || !comparison.state_compared) return 0;
      ++steps;
    }
    before = *exchange;
  }
  return steps;
}

}  // namespace

std::optional<std::string> shifted_input_note(const std::string& trace, const Runtime& runtime,
                                              const FieldMask& mask, std::uint64_t diverged_frame) {
  absl::StatusOr<Cursor> cursor = Cursor::open(runtime, {});
  if (!cursor.ok()) return std::nullopt;
  for (const Timing timing : {Timing::early, Timing::late_after_idle, Timing::late_after_first}) {
    // The verdict stands already, so a failure here costs only the hint.
    const absl::StatusOr<std::uint64_t> steps =
        steps_agreeing(trace, *cursor, mask, timing, diverged_frame + kShiftedStepsTried);
    if (!steps.ok()) return std::nullopt;
    if (*steps < diverged_frame + kShiftedStepsNeeded) continue;
    return cat(
        "The two sides match but for a shift of one tick in the input: with each command one step ",
        timing == Timing::early ? "earlier" : "later", ", the runtime agrees on the first ",
        counted(*steps, "step"), ". Check when input takes effect.");
  }
  return std::nullopt;
}

}  // namespace lockstep
