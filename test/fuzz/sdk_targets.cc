// The requests that sdk/c/lockstep_runtime.h reads inside a game.
#include "base/check.h"
#include "canonical/canonical_json.h"
#include "test/fuzz/target.h"

#define LOCKSTEP_IMPLEMENTATION
#include "sdk/c/lockstep_runtime.h"

namespace lockstep::fuzz {
namespace {

struct {
  std::uint8_t pad;
  std::int16_t turn;
  bool runs;
  int tool;
} inputs;

void start_runtime() {
  LOCKSTEP_BUTTON("left", inputs.pad, 1);
  LOCKSTEP_INTEGER("turn", inputs.turn, -1, 1);
  LOCKSTEP_BOOLEAN("run", inputs.runs);
  LOCKSTEP_CHOICE("tool", inputs.tool, "spade drill");
  LOCKSTEP_SAVE(inputs);
  const lockstep_setup setup = {.game = "g",
                                .values = [] { lockstep_int("turn", inputs.turn); },
                                .reset = [] {},
                                .scenarios = "a b"};
  lsr_take_setup(&setup);
  lsr.mode = LSR_SERVING;
}

// Every reply must be JSON, whatever it quotes of the request.
absl::Status answer_in_a_game(std::string_view input) {
  if (lsr.mode == LSR_OFF) start_runtime();
  while (lsr.save_count > 0) free(lsr.saves[--lsr.save_count]);
  lsr.has_reset = 0;
  absl::Status status;
  while (!input.empty()) {
    const std::string line(input.substr(0, input.find('\n')));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    lsr.out.size = 0;
    if (lsr_answer(line.c_str()) != LSR_REPLIED) {
      lsr.ticks_left = 1;
      lsr_arrive();
    }
    const std::string_view reply(lsr.out.data, lsr.out.size);
    LOCKSTEP_CHECK(canonical_json(reply).ok());
    if (reply.starts_with(R"({"ok":false)")) status = bad_input(reply);
  }
  return status;
}

}  // namespace

void add_sdk_targets(Targets& targets) { targets["c-requests"] = answer_in_a_game; }

}  // namespace lockstep::fuzz
