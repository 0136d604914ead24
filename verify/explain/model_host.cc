#include "verify/explain/model_host.h"

#include "base/os/library.h"
#include "oracle/model/compiled_game.h"
#include "oracle/model/model_replies.h"
#include "oracle/protocol/command_file.h"

namespace lockstep::explain {
namespace {

const void* volatile marked_state = nullptr;

void mark_state(const void* state) { marked_state = state; }

// Through this, the call is neither inlined nor given its argument in another way.
void (*volatile const marker)(const void*) = mark_state;

}  // namespace

std::uint64_t marker_from_entry_point() {
  return reinterpret_cast<std::uintptr_t>(marker) - own_entry_point();
}

absl::Status run_model_host(const ModelHostOptions& options) {
  LOCKSTEP_ASSIGN(const Runtime runtime, Runtime::open(options.runtime, options.runtime_options));
  if (runtime.compiled() == nullptr) return bad_input(options.runtime + ": not a compiled model");
  LOCKSTEP_ASSIGN(const std::shared_ptr<const Model> model,
                  runtime.compiled()->load(options.start.scenario));
  std::vector<Command> commands;
  if (!options.commands.empty()) {
    LOCKSTEP_ASSIGN(commands, read_commands(options.commands));
  }
  if (options.first_marked == 0) marker(nullptr);
  ModelState state = model->reset(options.start.seed);
  Reply reply;
  for (std::uint64_t position = 1;; ++position) {
    // The status and the legal commands are worked out only on request, and may be what differs.
    if (position > options.first_marked) LOCKSTEP_TRY(describe_state(*model, state, reply));
    if (position >= options.first_marked) marker(state.data());
    if (position > commands.size()) return absl::OkStatus();
    play_command(*model, state, commands[position - 1], &reply.events);
  }
}

}  // namespace lockstep::explain
