#include "verify/explain/explain.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "canonical/children.h"
#include "verify/explain/program_comparison.h"
#include "verify/explain/suspects.h"

namespace lockstep::explain {
namespace {

constexpr std::uint64_t kMostSplitSteps = 2'000'000;
constexpr std::size_t kEarlierSteps = 128;

// The way to the divergence, as a replay shows it.
struct Way {
  void observe(const ReplayedStep& step) {
    if (is_complete) return;
    const Request::Op op = step.request.op;
    if (op == Request::Op::reset && step.actual.ok()) {
      script = {step.session.start(), step.session.hello().volatile_fields};
      is_playable = true;
    }
    is_playable &= op != Request::Op::restore;
    if (op == Request::Op::step && (step.expected.ok() || step.is_first_divergence))
      script.steps.push_back(step.request.command);
    if (!step.is_first_divergence) return;
    is_complete = true;
    sequence = step.session.sequence();
    replies = {step.expected, step.actual};
  }

  Script script;
  std::array<Reply, 2> replies;
  std::uint64_t sequence = 0;
  bool is_playable = false;
  bool is_complete = false;
};

// A hold equals that many single presses.
void append_presses(const Command& command, std::vector<Command>& steps) {
  JsonWriter single;
  std::uint64_t count = 1;
  single.begin_object();
  for (Children args(command.args); args.next();) {
    std::uint64_t hold = 0;
    const bool is_hold =
        (args.name() == "ticks" || args.name() == "frames") && count == 1 &&
        absl::SimpleAtoi(std::string(args.value()), &hold) && hold > 1 &&
        hold <= kMostSplitSteps - std::min<std::uint64_t>(steps.size(), kMostSplitSteps);
    single.key(args.name()).raw(is_hold ? "1" : args.value());
    if (is_hold) count = hold;
  }
  steps.insert(steps.end(), count, {command.name, single.end_object().take()});
}

class Explainer {
 public:
  Explainer(const Runtime& runtime, const Runtime* oracle, const Options& options, const Way& way,
            Explanation& explanation)
      : runtime_(runtime),
        oracle_(oracle),
        options_(options),
        way_(way),
        explanation_(explanation),
        mask_(options.replay.mask) {
    mask_.by_values = true;
    for (const FieldDifference& field : explanation.replay.divergence->fields) {
      for (const OptionalKey& key : kOptionalKeys) keys_ |= field.path == key.pointer ? key.bit : 0;
    }
  }

  absl::Status run() {
    LOCKSTEP_TRY(find_step());
    LOCKSTEP_TRY(go_back());
    return watch();
  }

 private:
  void could_not_see(std::string text) {
    Caveat caveat{Caveat::Kind::skipped, std::move(text)};
    if (std::ranges::count(explanation_.replay.caveats, caveat) == 0)
      explanation_.replay.caveats.push_back(std::move(caveat));
  }

  // Whether a side ends the last command as it did in the replay.
  [[nodiscard]] bool ends_as(const Reply& recorded, const Side& side) const {
    if (!recorded.ok()) return !side.reply().ok();
    const Reply state{.tick = recorded.tick, .values = recorded.values, .hash = recorded.hash};
    return !compare_replies(state, side.state(), mask_, {}, 0).divergence;
  }

  void set_origin(std::size_t position, const Divergence& divergence, const Reply& expected,
                  const Reply& actual) {
    origin_ = {.position = position,
               .tick = actual.ok() ? actual.tick : divergence.tick,
               .events = {expected.events, actual.events}};
    for (FieldDifference& field : fields_and_hash(divergence))
      origin_.differences.push_back({std::move(field)});
  }

  // Plays both sides through the last command. False if one of them does not play as it should.
  absl::StatusOr<bool> play(bool splits, bool has_oracle) {
    script_ = {way_.script.start, way_.script.volatile_fields};
    for (const Command& command : way_.script.steps) {
      first_step_ = script_.steps.size() + 1;
      splits ? append_presses(command, script_.steps) : script_.steps.push_back(command);
    }
    expected_.reset();
    actual_.reset();
    LOCKSTEP_ASSIGN(actual_, Side::open(runtime_, options_.runtime, script_));
    if (has_oracle) {
      LOCKSTEP_ASSIGN(expected_, Side::open(*oracle_, options_.oracle, script_));
    }
    set_origin(script_.steps.size(), *explanation_.replay.divergence, way_.replies[kExpected],
               way_.replies[kActual]);
    bool is_narrowed = !has_oracle;
    std::string previous;
    for (std::size_t position = first_step_ - std::min<std::size_t>(first_step_, 1);
         position <= script_.steps.size(); ++position) {
      for (Side* side : {&*actual_, has_oracle ? &*expected_ : nullptr}) {
        if (side != nullptr)
          LOCKSTEP_TRY(position < first_step_ || position == 0 ? side->go_to(position)
                                                               : side->step());
      }
      if (is_narrowed) continue;
      auto found =
          compare_replies(expected_->reply(), actual_->reply(), mask_, previous, keys_).divergence;
      previous = expected_->state().values;
      is_narrowed = found && position >= first_step_;
      if (!is_narrowed) continue;
      found->tick = actual_->state().tick;
      set_origin(position, *found, expected_->reply(), actual_->reply());
    }
    return is_narrowed && ends_as(way_.replies[kActual], *actual_) &&
           (!has_oracle || ends_as(way_.replies[kExpected], *expected_));
  }

  absl::Status find_step() {
    bool is_played = false;
    for (const bool has_oracle : {true, false}) {
      if (is_played || (has_oracle && oracle_ == nullptr)) continue;
      LOCKSTEP_ASSIGN(is_played, play(true, has_oracle));
      if (!is_played && script_.steps.size() != way_.script.steps.size()) {
        LOCKSTEP_ASSIGN(is_played, play(false, has_oracle));
      }
      if (!is_played && has_oracle)
        could_not_see("the oracle does not play as the trace says, so it was not used");
    }
    if (!is_played)
      return runtime_failure(
          cat(runtime_.spelling(), " does not repeat itself; `lockstep check` says more"));
    const Tick diverged = explanation_.replay.divergence->tick;
    if (origin_.tick < diverged) {
      origin_.findings.push_back(cat("The command lasts until tick ", diverged,
                                     ". Played tick by tick, the sides first differ on tick ",
                                     origin_.tick, "."));
    }
    if (oracle_ == nullptr) {
      could_not_see(
          "a trace has only the values after each command; with --oracle, holds are split and "
          "hidden state and writes are compared");
    }
    return absl::OkStatus();
  }

  absl::Status go_back() {
    if (!expected_) return absl::OkStatus();
    const std::size_t position = origin_.position;
    if (expected_->program() != nullptr && actual_->program() != nullptr) {
      if (auto opened = ProgramComparison::open(*expected_, *actual_, mask_))
        comparison_.emplace(*std::move(opened));
    }
    if (comparison_) {
      LOCKSTEP_TRY(trace_programs_back(*expected_, *actual_, *comparison_, mask_, keys_, origin_));
    } else if (expected_->model() != nullptr && actual_->model() != nullptr) {
      LOCKSTEP_TRY(trace_models_back(*expected_, *actual_, mask_, origin_));
    } else {
      could_not_see(
          "hidden state was not compared: that takes two compiled models, or two programs with "
          "debug information");
    }
    if (origin_.position == position) return absl::OkStatus();
    origin_.events = {};
    for (const std::size_t side : {kExpected, kActual}) {
      Side& one = side == kActual ? *actual_ : *expected_;
      if (origin_.position == 0) break;
      LOCKSTEP_TRY(one.go_to(origin_.position - 1));
      LOCKSTEP_TRY(one.step());
      origin_.events[side] = one.reply().events;
    }
    return absl::OkStatus();
  }

  // Those that both sides have, and that each always really calls.
  std::set<std::string> shared_functions() {
    std::array<std::set<std::string>, 2> names;
    for (const std::size_t side : {kExpected, kActual}) {
      const Side& one = side == kActual ? *actual_ : *expected_;
      for (const target::CodeFile* file : code_of(one, files_)) {
        if (!file->source) continue;
        const bool is_built_in = file == &files_.file(own_program_path());
        for (const auto& [name, function] : file->source->functions()) {
          const bool is_game =
              !is_built_in || function.declaration.file.find("/games/") != std::string::npos;
          if (function.entry && !function.is_inlined && is_game && !name.empty())
            names[side].insert(name);
        }
      }
    }
    std::erase_if(names[kActual],
                  [&](const std::string& name) { return !names[kExpected].contains(name); });
    return std::move(names[kActual]);
  }

  void note_limits(const Side& side, const StepLog& log) {
    const std::string& name = side.runtime().spelling();
    if (!log.is_recorded) {
      return could_not_see(
          cat("the writes of ", name,
              " cannot be seen: that takes a native: program or a compiled model"));
    }
    if (!log.code[0]->source) {
      could_not_see(cat(name,
                        " has no debug information, so its code is named by symbol or by offset; "
                        "build it with -g"));
    }
    for (const std::string& limit : log.record.limits) could_not_see(cat(name, ": ", limit));
  }

  absl::Status watch() {
    explanation_.tick = origin_.tick;
    explanation_.findings = origin_.findings;
    if (!origin_.differences.empty()) explanation_.origin = origin_.differences[0].field;
    WatchRequest request{.first = expected_ ? origin_.position : first_step_,
                         .last = origin_.position,
                         .differences = origin_.differences,
                         .protects_pages = options_.protects_pages};
    if (expected_) request.traced_functions = shared_functions();
    std::array<StepLog, 2> logs;
    for (const std::size_t side : {kActual, kExpected}) {
      std::optional<Side>& one = side == kActual ? actual_ : expected_;
      if (!one) continue;
      request.side = side;
      LOCKSTEP_ASSIGN(logs[side], watch_steps(*one, request, files_));
      note_limits(*one, logs[side]);
    }
    accuse(origin_, logs, explanation_);
    if (!explanation_.suspects.empty() || !logs[kActual].is_recorded) return absl::OkStatus();
    if (request.first > 1) {
      const std::size_t last = request.first - 1;
      request = {kActual, last - std::min(last - 1, kEarlierSteps),
                 last,    origin_.differences,
                 {},      options_.protects_pages};
      LOCKSTEP_ASSIGN(const StepLog earlier, watch_steps(*actual_, request, files_));
      accuse_earlier_writers(origin_, earlier, explanation_);
    } else if (origin_.position == 0 && !logs[kActual].is_of_model && explanation_.origin) {
      explanation_.findings.push_back(cat("No code was seen to write ", explanation_.origin->path,
                                          ", so look at its initial value."));
    }
    return absl::OkStatus();
  }

  const Runtime& runtime_;
  const Runtime* oracle_;
  const Options& options_;
  const Way& way_;
  Explanation& explanation_;
  FieldMask mask_;
  KeySet keys_ = key::kBroken;
  Script script_;
  std::size_t first_step_ = 0;  // Of the command that diverges.
  target::CodeFiles files_;
  std::optional<Side> expected_;
  std::optional<Side> actual_;
  std::optional<ProgramComparison> comparison_;
  Origin origin_;
};

}  // namespace

Explanation explain(const std::string& trace, const Runtime* runtime, const Runtime* oracle,
                    const Options& options) {
  Way way;
  ReplayOptions observed = options.replay;
  observed.observer = [&](const ReplayedStep& step) {
    way.observe(step);
    if (options.replay.observer) options.replay.observer(step);
  };
  Explanation explanation{runtime != nullptr
                              ? replay(trace, *runtime, observed)
                              : replay_on_built_in(trace, options.runtime, observed)};
  ReplayResult& result = explanation.replay;
  if (result.verdict != Verdict::diverged) return explanation;
  explanation.tick = result.divergence->tick;
  if (const auto fields = fields_and_hash(*result.divergence); !fields.empty())
    explanation.origin = fields[0];
  if (!way.is_complete || !way.is_playable || way.sequence != result.divergence->command_sequence) {
    result.caveats.push_back({Caveat::Kind::skipped,
                              "only the values are known: the trace does not lead to the "
                              "divergence by one run of steps"});
    return explanation;
  }
  const absl::StatusOr<Runtime> played =
      runtime != nullptr ? *runtime : Runtime::open(result.runtime, options.runtime);
  const absl::Status status =
      played.ok() ? Explainer(*played, oracle, options, way, explanation).run() : played.status();
  // The divergence stands, whatever becomes of the search for its cause.
  if (!status.ok()) {
    result.add_caveat(
        {absl::IsCancelled(status) ? Caveat::Kind::cut_short : Caveat::Kind::swallowed,
         "the search for the cause ended early: " + message_of(status)});
  }
  return explanation;
}

}  // namespace lockstep::explain
