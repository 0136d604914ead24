#include "oracle/model/model_failure.h"

#include <atomic>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kMostStateShown = 4000;

// What the attempts work on. It is never freed, since one that was given up may still run.
struct FailureSite {
  std::atomic<const std::uint8_t*> packed = nullptr;
  std::atomic<const Action*> action = nullptr;
  ModelState state;
  std::vector<Action> room;
  std::string values;
};

// A batch does not say where it failed, so its steps are taken again one at a time.
void repeat_batch(const Model& model, const GameCall& call, FailureSite& site) {
  for (std::size_t index = 0; index < call.count; ++index) {
    site.action = nullptr;
    site.packed = call.packed + index * model.packed_size();
    ModelState parent;
    if (!model.unpack(site.packed, parent)) continue;
    for (const Action& action : model.legal(parent, site.room, call.refinement)) {
      site.action = &action;
      ModelState next = parent;
      model.execute(next, action);
      std::vector<std::uint8_t> packed(model.packed_size());
      model.pack(next, packed.data());
      static_cast<void>(model.status(next));
    }
  }
}

std::string state_text(const Model& model, const void* state, const std::uint8_t* packed) {
  static FailureSite& site = *new FailureSite;
  const bool finished = attempt([&model, state, packed] {
    site.state.clear(model.state_size());
    if (state != nullptr) std::memcpy(site.state.data(), state, model.state_size());
    if (state == nullptr && !model.unpack(packed, site.state)) return;
    if (!model.values(site.state, site.values, true).ok()) site.values.clear();
  });
  if (finished && !site.values.empty()) return excerpt(site.values, kMostStateShown);
  const std::string_view bytes(static_cast<const char*>(state != nullptr ? state : packed),
                               state != nullptr ? model.state_size() : model.packed_size());
  return cat(state != nullptr ? "bytes " : "packed as ", excerpt(to_hex(bytes), kMostStateShown));
}

}  // namespace

std::string explain_failure(const Model& model, const GameCall& call, const std::string& fault) {
  const GameDescription& game = model.description();
  std::string text = cat(game.game, ": the game ", fault, " in ", call.function);
  const Action* action = call.action;
  const std::uint8_t* packed = call.packed;
  if (std::string_view(call.function) == "expand") {
    static FailureSite& site = *new FailureSite;
    if (!attempt([&] { repeat_batch(model, call, site); })) {
      action = site.action;
      packed = site.packed;
    } else if (call.count > 1) {
      text += cat("\n  on one of ", call.count, " states, none of which fails alone; the first:");
    }
  }
  if (action != nullptr && action->command < game.commands.size()) {
    const Command command = game.command_for(*action);
    text += cat("\n  command: ", command.name, " ", command.args);
  }
  if (call.state != nullptr || packed != nullptr) {
    text += cat("\n  state: ", state_text(model, call.state, packed));
  }
  return text;
}

}  // namespace lockstep
