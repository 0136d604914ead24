#include "oracle/target/run.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_writer.h"
#include "canonical/canonical_json.h"
#include "oracle/clock/virtual_clock.h"

namespace lockstep::target {
namespace {

constexpr std::size_t kMaxEventBytes = std::size_t{16} << 20;

bool is_among(const std::vector<std::optional<std::uint64_t>>& places, std::uint64_t address) {
  return std::ranges::find(places, address) != places.end();
}

}  // namespace

// The same memory in batches.
class Run::Snapshots final : public BatchedMemory {
 public:
  explicit Snapshots(Run& run) : BatchedMemory(run.profile_.block_size), run_(run) {}

  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override {
    forget();
    return run_.write(address, bytes);
  }
  absl::StatusOr<std::optional<std::uint64_t>> module_base(std::uint32_t module) override {
    return run_.module_base(module);
  }
  absl::StatusOr<std::optional<std::uint64_t>> variable(const std::string& name) override {
    return run_.variable(name);
  }
  absl::StatusOr<std::string> name_of(std::uint64_t address, std::uint64_t size) override {
    return run_.name_of(address, size);
  }

 private:
  absl::Status fetch(std::span<Block> blocks) override { return run_.debuggee_->fetch(blocks); }

  Run& run_;
};

Run::Run(const Profile& profile, std::unique_ptr<Debuggee> debuggee, std::uint64_t seed)
    : profile_(profile),
      debuggee_(std::move(debuggee)),
      snapshots_(std::make_unique<Snapshots>(*this)),
      seed_(seed),
      state_{LoadedModules(profile)} {
  for (const std::string& name : profile.own_names) state_.names[name];
  state_.names["seed"] = seed;
}

Run::~Run() = default;

absl::Status Run::run_to_first_tick() {
  debuggee_->renew_deadline();
  LOCKSTEP_TRY(state_.modules.begin(*debuggee_));
  forget_places();
  for (std::size_t at = 0; at < profile_.setup.size() && !state_.outcome; ++at) {
    LOCKSTEP_TRY(at_place(cat("/setup/", at), set_up(profile_.setup[at])));
  }
  if (!state_.outcome)
    LOCKSTEP_TRY(at_place("on the way to the first tick", aim_at(profile_.tick)));
  if (state_.outcome) {
    return runtime_failure(cat("the game was ", *state_.outcome == GameStatus::won ? "won" : "lost",
                               ", or the program ended, before its first tick"));
  }
  if (profile_.launch.has_virtual_clock &&
      !state_.modules.has_library(std::string(kClockLibraryName))) {
    return bad_input(
        "the virtual clock was not loaded: whatever starts the program must pass LD_PRELOAD on, "
        "and the temporary folder (TMPDIR) must allow programs");
  }
  return absl::OkStatus();
}

absl::Status Run::set_up(const SetupStep& step) {
  if (!step.monitor.empty()) LOCKSTEP_TRY(debuggee_->monitor(step.monitor));
  if (step.run_to) LOCKSTEP_TRY(aim_at({&*step.run_to, 1}));
  LOCKSTEP_TRY(Write::apply_all(step.writes, *this));
  // Any read reports a write that has failed.
  return debuggee_->fetch({});
}

absl::Status Run::aim_at(std::span<const Address> goals) {
  goals_ = goals;
  state_.goal_places.assign(goals.size(), std::nullopt);
  absl::Status status = run_to_goal();
  if (!is_runtime_failure(status) || std::ranges::any_of(state_.goal_places, [](const auto& place) {
        return place.has_value();
      })) {
    return status;
  }
  return at_place(
      "the address to stop at is behind a null pointer, or in a library that was never loaded",
      status);
}

absl::StatusOr<Tick> Run::play(const Action& action) {
  for (Tick ticks = 1;; ++ticks) {
    debuggee_->renew_deadline();
    const bool is_input = action.command == InputCommand::kNumber;
    if (!is_input) LOCKSTEP_TRY(profile_.commands.write(action, *this));
    if (profile_.back_end->takes_input) {
      LOCKSTEP_TRY(debuggee_->hold_input(is_input ? InputCommand::input_of(action) : Input()));
    }
    LOCKSTEP_TRY(run_to_goal());
    if (ticks == action.hold || state_.outcome) return ticks;
    LOCKSTEP_ASSIGN(const GameStatus status, profile_.values.status(*this));
    if (status != GameStatus::running) return ticks;
  }
}

absl::Status Run::observe(Reply& reply) {
  debuggee_->renew_deadline();
  snapshots_->forget();
  LOCKSTEP_TRY(profile_.values.observe(*snapshots_, reply));
  if (state_.outcome) reply.status = state_.outcome;
  reply.legal = reply.is_over() ? "[]" : profile_.commands.names();
  return absl::OkStatus();
}

std::string Run::take_events() {
  return profile_.emits_events ? cat("[", std::exchange(events_, {}), "]") : "";
}

absl::Status Run::become(Debuggee::CopyId copy, const State& state) {
  debuggee_->renew_deadline();
  LOCKSTEP_TRY(debuggee_->become(copy));
  state_ = state;
  breakpoints_.clear();
  events_.clear();
  return absl::OkStatus();
}

std::vector<Caveat> Run::caveats() const {
  std::vector<Caveat> caveats = debuggee_->caveats();
  if (has_guessed_a_stop_) {
    caveats.push_back(
        {Caveat::Kind::assumed,
         "the stub does not show where the target stops, so each stop was taken for a tick"});
  }
  return caveats;
}

void Run::forget_places() {
  state_.goal_places.assign(goals_.size(), std::nullopt);
  state_.hook_places.assign(profile_.hooks.size(), std::nullopt);
  state_.exit_places.assign(profile_.exit.functions.size(), std::nullopt);
}

// An address is worked out once, as soon as its module is loaded and its pointers are set.
absl::Status Run::place_breakpoints() {
  std::vector<std::uint64_t> wanted;
  const auto place = [&](const Address& address,
                         std::optional<std::uint64_t>& known) -> absl::Status {
    if (!known) {
      LOCKSTEP_ASSIGN(known, address.resolve(*this));
    }
    if (known) wanted.push_back(*known);
    return absl::OkStatus();
  };
  for (std::size_t at = 0; at < goals_.size(); ++at)
    LOCKSTEP_TRY(place(goals_[at], state_.goal_places[at]));
  for (std::size_t at = 0; at < profile_.hooks.size(); ++at) {
    LOCKSTEP_TRY(
        at_place(profile_.hooks[at].place, place(profile_.hooks[at].at, state_.hook_places[at])));
  }
  for (std::size_t at = 0; at < profile_.exit.functions.size(); ++at) {
    LOCKSTEP_TRY(place(profile_.exit.functions[at], state_.exit_places[at]));
  }
  for (const OpenCall& call : state_.open_calls) wanted.push_back(call.return_address);
  if (const auto notification = state_.modules.notification()) wanted.push_back(*notification);
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  if (wanted == breakpoints_) return absl::OkStatus();
  breakpoints_ = std::move(wanted);
  return debuggee_->set_breakpoints(breakpoints_);
}

absl::Status Run::run_to_goal() {
  while (true) {
    LOCKSTEP_TRY(place_breakpoints());
    LOCKSTEP_ASSIGN(const Stop stop, debuggee_->resume());
    if (stop.kind == Stop::Kind::new_image) {
      breakpoints_.clear();
      state_.open_calls.clear();
      known_names_.clear();
      forget_places();
      LOCKSTEP_TRY(state_.modules.begin(*debuggee_));
    } else if (stop.kind == Stop::Kind::watchpoint) {
      LOCKSTEP_ASSIGN(const bool is_tick, on_watchpoint ? on_watchpoint(stop) : false);
      if (is_tick) return absl::OkStatus();
    } else if (stop.kind == Stop::Kind::unplaced) {
      has_guessed_a_stop_ = true;
      if (std::ranges::all_of(breakpoints_,
                              [&](std::uint64_t at) { return is_among(state_.goal_places, at); })) {
        return absl::OkStatus();
      }
      return runtime_failure(
          "hooks need a stub whose program counter is the address of the breakpoint");
    } else {
      LOCKSTEP_ASSIGN(const bool is_still_there, run_hooks(stop.address));
      if (state_.outcome || (is_still_there && is_among(state_.goal_places, stop.address)))
        return absl::OkStatus();
    }
  }
}

absl::StatusOr<bool> Run::run_hooks(std::uint64_t address) {
  if (address == state_.modules.notification()) {
    snapshots_->forget();
    LOCKSTEP_TRY(state_.modules.update(*snapshots_));
    known_names_.clear();
    forget_places();
  }
  LOCKSTEP_TRY(close_calls(address));
  for (std::size_t at = 0; at < profile_.hooks.size() && !state_.outcome; ++at) {
    const Hook& hook = profile_.hooks[at];
    if (state_.hook_places[at] != address || !hook.on_return) continue;
    LOCKSTEP_ASSIGN(const std::uint64_t return_address, value_of(profile_.calls->return_address()));
    LOCKSTEP_ASSIGN(const std::uint64_t stack,
                    value_of(Address::of_variable(profile_.calls->stack)));
    // A call at the same depth was left without returning, as by longjmp.
    std::erase_if(state_.open_calls,
                  [&](const OpenCall& call) { return call.hook == at && call.stack == stack; });
    state_.open_calls.push_back({at, return_address, stack});
  }
  for (std::size_t at = 0; at < profile_.hooks.size() && !state_.outcome; ++at) {
    const Hook& hook = profile_.hooks[at];
    if (state_.hook_places[at] != address || hook.on_return) continue;
    LOCKSTEP_ASSIGN(const bool is_still_there, act(hook, std::nullopt));
    if (!is_still_there) return false;
  }
  if (is_among(state_.exit_places, address) && !state_.outcome) {
    LOCKSTEP_ASSIGN(const std::uint64_t code, value_of(profile_.exit.status));
    const auto listed = profile_.exit.statuses.find(static_cast<std::uint8_t>(code));
    if (listed != profile_.exit.statuses.end()) state_.outcome = listed->second;
  }
  return true;
}

absl::Status Run::close_calls(std::uint64_t address) {
  if (std::ranges::count(state_.open_calls, address, &OpenCall::return_address) == 0)
    return absl::OkStatus();
  LOCKSTEP_ASSIGN(const std::uint64_t stack, value_of(Address::of_variable(profile_.calls->stack)));
  // A return leaves the stack just above where the call began; deeper calls are closed by now.
  constexpr std::uint64_t kMostPoppedBytes = 256;
  const auto has_returned = [&](const OpenCall& call) {
    return call.return_address == address && stack > call.stack &&
           stack - call.stack <= kMostPoppedBytes;
  };
  std::vector<OpenCall> returned;
  std::ranges::copy_if(state_.open_calls, std::back_inserter(returned), has_returned);
  std::erase_if(state_.open_calls, has_returned);
  for (const OpenCall& call : returned)
    LOCKSTEP_TRY(act(profile_.hooks[call.hook], address).status());
  return absl::OkStatus();
}

absl::StatusOr<bool> Run::act(const Hook& hook, std::optional<std::uint64_t> return_address) {
  LOCKSTEP_ASSIGN(const bool applies, hook.condition ? hook.condition->holds(*this) : true);
  if (!applies) return true;
  if (hook.draw) {
    remember("draw",
             hook.draw->next(state_.generators.try_emplace(hook.draw->name, seed_).first->second));
  }
  for (const auto& [name, address] : hook.remembered) {
    const absl::StatusOr<std::optional<std::uint64_t>> value = address.resolve(*this);
    LOCKSTEP_TRY(at_place(hook.place, value.status()));
    remember(name, *value);
  }
  LOCKSTEP_TRY(Write::apply_all(hook.writes, *this));
  if (hook.emission) LOCKSTEP_TRY(at_place(hook.place, emit(*hook.emission, return_address)));
  if (hook.returned) LOCKSTEP_TRY(return_from_call(hook));
  if (hook.status) state_.outcome = hook.status;
  return !hook.returned;
}

absl::Status Run::emit(const Hook::Emission& emission,
                       std::optional<std::uint64_t> return_address) {
  JsonWriter own;
  own.begin_object().field("type", emission.type);
  if (emission.names_caller) {
    LOCKSTEP_ASSIGN(const std::uint64_t from,
                    return_address ? *return_address : value_of(profile_.calls->return_address()));
    // A call may be a function's last instruction.
    own.field("caller", function_at(from - 1));
  }
  std::string values;
  LOCKSTEP_TRY(emission.values.write(*this, {}, values));
  LOCKSTEP_ASSIGN(
      const std::string event,
      canonical_json(cat(own.text(), emission.values.empty() ? "" : ",", values.substr(1)),
                     "event"));
  events_ += cat(events_.empty() ? "" : ",", event);
  if (events_.size() <= kMaxEventBytes) return absl::OkStatus();
  return runtime_failure(
      "one step has emitted more than 16 MiB of events; narrow the hook with \"if\"");
}

absl::Status Run::return_from_call(const Hook& hook) {
  const CallingConvention& calls = *profile_.calls;
  LOCKSTEP_ASSIGN(const WideInteger result, hook.returned->evaluate(*this));
  LOCKSTEP_TRY(write_register(calls.result, calls.word, result));
  if (hook.on_return) return absl::OkStatus();
  LOCKSTEP_ASSIGN(const std::uint64_t return_address, value_of(calls.return_address()));
  LOCKSTEP_ASSIGN(const std::uint64_t stack, value_of(Address::of_variable(calls.stack)));
  LOCKSTEP_TRY(
      write_register(calls.stack, calls.word, stack + calls.word.width + hook.popped_bytes));
  return write_register(calls.counter, calls.word, return_address);
}

absl::StatusOr<std::uint64_t> Run::value_of(const Address& address) {
  LOCKSTEP_ASSIGN(const std::optional<std::uint64_t> value, address.resolve(*this));
  return value.value_or(0);
}

std::string Run::function_at(std::uint64_t address) const {
  const std::optional<std::uint32_t> number = state_.modules.module_at(address);
  if (!number) return "library";
  const Module& module = profile_.symbols.module(*number);
  const std::uint64_t within = address - *state_.modules.base(*number);
  const Module::Symbol* const symbol = module.symbol_at(within);
  return symbol != nullptr ? std::string(source_name(symbol->name))
                           : cat(module.name(), "+", address_text(within - module.low));
}

absl::Status Run::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  return debuggee_->read(address, bytes);
}

absl::Status Run::write(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  return debuggee_->write(address, bytes);
}

absl::StatusOr<std::optional<std::uint64_t>> Run::module_base(std::uint32_t module) {
  return state_.modules.base(module);
}

absl::StatusOr<std::optional<std::uint64_t>> Run::variable(const std::string& name) {
  if (const auto own = state_.names.find(name); own != state_.names.end()) return own->second;
  return debuggee_->read_register(name);
}

absl::StatusOr<std::string> Run::name_of(std::uint64_t address, std::uint64_t size) {
  const std::optional<std::uint32_t> number = state_.modules.module_at(address);
  if (!number) return Memory::name_of(address, size);
  std::string& json = known_names_[{address, size}];
  if (json.empty()) {
    const std::string name =
        profile_.symbols.name_at(*number, address - *state_.modules.base(*number), size);
    json = json_string(name.empty() ? "static" : "&" + name);
  }
  return json;
}

absl::Status Run::write_register(const std::string& name, const NumberType& type,
                                 WideInteger number) {
  return debuggee_->write_register(name, type, number);
}

}  // namespace lockstep::target
