#include "verify/explain/suspects.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/children.h"
#include "verify/explain/call_comparison.h"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostSuspects = 8;
constexpr std::size_t kMostListedWrites = 24;  // For each side.
constexpr std::size_t kMostCallers = 2;
constexpr std::size_t kMostComparedWrites = 2000;
constexpr std::size_t kShownValueBytes = 80;

constexpr std::string_view kSomePointer = R"("pointer")";

using ValueWrite = StepLog::ValueWrite;
using Writes = std::vector<const ValueWrite*>;

// Where the writes to one value part: on each side the first that the other did not make.
struct Parting {
  std::size_t difference = 0;
  std::array<const ValueWrite*, 2> writes{};
  std::uint64_t time = UINT64_MAX;
  bool is_extra_call = false;  // The writer does the same on both sides, but once more on one.
};

void add_suspect(Suspect suspect, Explanation& explanation) {
  const auto is_same = [&](const Suspect& other) {
    return suspect.place.function.empty() ? other.place.offset == suspect.place.offset
                                          : other.place.function == suspect.place.function;
  };
  std::vector<Suspect>& all = explanation.suspects;
  if (all.size() < kMostSuspects && std::ranges::none_of(all, is_same))
    all.push_back(std::move(suspect));
}

std::vector<target::Frame> own_frames(const StepLog& log, std::span<const std::uint64_t> stack) {
  std::vector<target::Frame> frames = log.frames(stack);
  std::erase_if(frames, target::is_library_code);
  return frames;
}

std::string change_text(const ValueWrite& write) {
  const std::string after = excerpt(write.after, kShownValueBytes);
  if (write.after == kSomePointer) return "points it to another object";
  return write.before == write.after
             ? cat("leaves it at ", after)
             : cat("changes it from ", excerpt(write.before, kShownValueBytes), " to ", after);
}

class Accuser {
 public:
  Accuser(const Origin& origin, const std::array<StepLog, 2>& logs, Explanation& explanation)
      : origin_(origin), logs_(logs), explanation_(explanation), calls_(logs, origin.harmless) {}

  void run() {
    std::vector<Parting> partings;
    for (std::size_t at = 0; at < origin_.differences.size(); ++at) {
      const Parting parting = logs_[kExpected].is_recorded ? part_of_both(at) : part_alone(at);
      if (parting.writes[kExpected] != nullptr || parting.writes[kActual] != nullptr)
        partings.push_back(parting);
    }
    std::ranges::stable_sort(partings, {}, &Parting::time);
    if (!origin_.differences.empty()) {
      explanation_.origin =
          origin_.differences[partings.empty() ? 0 : partings[0].difference].field;
    }
    list_writes(partings.empty() ? Parting() : partings[0]);
    const std::vector<Suspect> of_events = compare_events();
    const bool has_calls =
        logs_[kExpected].record.calls.size() > 1 && logs_[kActual].record.calls.size() > 1;
    if (has_calls) blame_a_call(partings);
    for (const Suspect& suspect : of_events) add_suspect(suspect, explanation_);
    for (const Parting& parting : partings) blame_writers(parting);
    for (const ValueWrite& write : logs_[kActual].writes) {
      add_frames(kActual, logs_[kActual].recorded(write).stack,
                 cat("it also writes ", path_of(write)), 1);
    }
  }

 private:
  [[nodiscard]] const std::string& path_of(const ValueWrite& write) const {
    return origin_.differences[write.difference].field.path;
  }

  [[nodiscard]] Writes writes_to(std::size_t side, std::size_t difference,
                                 bool only_changes) const {
    Writes writes;
    for (const ValueWrite& write : logs_[side].writes) {
      const native::StepRecord::Write& bytes = logs_[side].recorded(write);
      const bool changes = write.before != write.after ||
                           (write.after == kSomePointer && bytes.before != bytes.after);
      if (write.difference == difference && (!only_changes || changes) &&
          writes.size() < kMostComparedWrites) {
        writes.push_back(&write);
      }
    }
    return writes;
  }

  // The functions on the stack that both sides have.
  [[nodiscard]] std::vector<std::string> shared_callers(std::size_t side,
                                                        const ValueWrite& write) const {
    std::vector<std::string> names;
    for (const target::Frame& frame : own_frames(logs_[side], logs_[side].recorded(write).stack)) {
      const bool is_shared =
          std::ranges::any_of(logs_[1 - side].code, [&](const target::CodeFile* file) {
            return file->source && file->source->functions().contains(frame.function);
          });
      if (is_shared && !frame.file.empty()) names.push_back(frame.function);
    }
    return names;
  }

  [[nodiscard]] Parting part_of_both(std::size_t difference) const {
    const std::array writes = {writes_to(kExpected, difference, true),
                               writes_to(kActual, difference, true)};
    const auto& [expected, actual] = writes;
    // An optimiser may merge writes, so the sides agree up to the last value that both have had.
    std::array<std::size_t, 2> next = {0, 0};
    for (std::size_t one = 0; one < expected.size(); ++one) {
      for (std::size_t other = next[kActual]; other < actual.size(); ++other) {
        if (expected[one]->after != actual[other]->after || actual[other]->after == kSomePointer)
          continue;
        next = {one + 1, other + 1};
        break;
      }
    }
    // A generator gives the same values whoever draws them, so an extra draw shows only in its
    // caller.
    const std::size_t longer = actual.size() > expected.size() ? kActual : kExpected;
    Parting parting{difference};
    if (expected.size() != actual.size() && next[0] == next[1] &&
        next[0] == writes[1 - longer].size() && next[0] > 0) {
      std::size_t at = 0;
      while (at < next[0] &&
             shared_callers(kExpected, *expected[at]) == shared_callers(kActual, *actual[at]))
        ++at;
      next[longer] = at;
      const auto writer = [&](const ValueWrite* write) {
        return logs_[longer].recorded(*write).stack[0];
      };
      parting.is_extra_call =
          std::ranges::count(writes[longer], writer(writes[longer][at]), writer) > 1;
    }
    for (const std::size_t side : {kExpected, kActual}) {
      if (next[side] == writes[side].size()) continue;
      parting.writes[side] = writes[side][next[side]];
      parting.time = std::min(parting.time, logs_[side].recorded(*parting.writes[side]).time);
    }
    if (const Writes idle = writes_to(kActual, difference, false);
        actual.empty() && !expected.empty() && !idle.empty()) {
      parting.writes[kActual] = idle.back();
    }
    return parting;
  }

  // With only the expected value to go by, the last write that leads away from it.
  [[nodiscard]] Parting part_alone(std::size_t difference) const {
    const FieldDifference& field = origin_.differences[difference].field;
    Writes writes = writes_to(kActual, difference, true);
    if (writes.empty()) writes = writes_to(kActual, difference, false);
    if (writes.empty()) return {};
    const auto away =
        std::ranges::find(writes.rbegin(), writes.rend(), field.expected, &ValueWrite::before);
    const ValueWrite* const write = away != writes.rend() ? *away : writes.back();
    return {difference, {nullptr, write}, logs_[kActual].recorded(*write).time};
  }

  void list_writes(const Parting& first) {
    for (const std::size_t side : {kExpected, kActual}) {
      Writes writes;
      for (const ValueWrite& write : logs_[side].writes) writes.push_back(&write);
      std::ranges::stable_sort(writes, std::greater(), [&](const ValueWrite* write) {
        return (write == first.writes[side]) + (write->difference == first.difference);
      });
      writes.resize(std::min(writes.size(), kMostListedWrites));
      std::ranges::sort(writes);
      for (const ValueWrite* write : writes) {
        explanation_.writes.push_back(
            {side == kActual, write->tick, path_of(*write), write->before, write->after,
             logs_[side].frames(logs_[side].recorded(*write).stack), write == first.writes[side]});
      }
    }
  }

  // The first `count` functions of a stack, after `skipped` of them.
  void add_frames(std::size_t side, std::span<const std::uint64_t> stack, const std::string& why,
                  std::size_t count, std::size_t skipped = 0) {
    const std::vector<target::Frame> frames = own_frames(logs_[side], stack);
    for (std::size_t at = skipped; at < std::min(frames.size(), skipped + count); ++at) {
      const std::optional<target::Frame> place =
          side == kActual ? frames[at] : actual_place_of(frames[at], logs_);
      const std::string callee =
          at == 0 || frames[at - 1].function.empty() ? "the writer" : frames[at - 1].function;
      if (place)
        add_suspect({*place, at == skipped ? why
                                           : cat(side == kActual ? "it calls "
                                                                 : "on the expected side it calls ",
                                                 callee)},
                    explanation_);
    }
  }

  [[nodiscard]] std::string why_of(const Parting& parting) const {
    const auto [expected, actual] = parting.writes;
    const std::string& path = origin_.differences[parting.difference].field.path;
    if (actual == nullptr)
      return cat("it does not write ", path, ", while the expected side ", change_text(*expected));
    const std::string other = expected != nullptr
                                  ? cat(", while the expected side ", change_text(*expected))
                              : logs_[kExpected].is_recorded ? ", which the expected side does not"
                                                             : "";
    return cat("it writes ", path, " and ", change_text(*actual), other);
  }

  void blame_a_call(const std::vector<Parting>& partings) {
    std::optional<Suspect> suspect;
    if (partings.empty()) {
      suspect = calls_.blame();
    } else {
      const auto [expected, actual] = partings[0].writes;
      const bool is_expected_first =
          actual == nullptr || (expected != nullptr && logs_[kExpected].recorded(*expected).time <
                                                           logs_[kActual].recorded(*actual).time);
      const std::size_t side = is_expected_first ? kExpected : kActual;
      const native::StepRecord::Write& write = logs_[side].recorded(*partings[0].writes[side]);
      suspect = calls_.blame(side, write.call, write.time);
      // The write itself says more than that the function's results differ.
      const std::vector<target::Frame> frames = own_frames(logs_[side], write.stack);
      if (suspect && suspect->why.starts_with("it gets") && !frames.empty() &&
          frames[0].function == suspect->place.function)
        return;
    }
    if (suspect) add_suspect(*std::move(suspect), explanation_);
  }

  void blame_writers(const Parting& parting) {
    for (const std::size_t side : {kActual, kExpected}) {
      if (parting.writes[side] == nullptr) continue;
      const std::vector<std::uint64_t>& stack = logs_[side].recorded(*parting.writes[side]).stack;
      if (parting.is_extra_call) {
        add_frames(
            side, stack,
            cat("it has ", path_of(*parting.writes[side]), " changed ",
                side == kActual ? "once more than" : "once less than", " the expected side does"),
            1, 1);
      }
      add_frames(side, stack, why_of(parting), 1 + kMostCallers);
    }
  }

  // The first hooked call that differs, such as an extra random draw.
  std::vector<Suspect> compare_events() {
    const std::vector<std::string_view> expected = elements_of(origin_.events[kExpected]);
    const std::vector<std::string_view> actual = elements_of(origin_.events[kActual]);
    if (origin_.events[kExpected].empty() || origin_.events[kActual].empty() || expected == actual)
      return {};
    const auto at =
        static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
    const bool is_missing = expected.size() > actual.size();
    const std::string what =
        is_missing ? cat("only the expected side has the event ", excerpt(expected[at], 200))
        : expected.size() < actual.size()
            ? cat("only the actual side has the event ", excerpt(actual[at], 200))
            : cat("the event is ", excerpt(actual[at], 200), ", not ", excerpt(expected[at], 200));
    explanation_.findings.push_back(cat("The events of tick ", origin_.tick,
                                        " first differ at number ", at + 1, ": ", what, "."));
    if (is_missing) {
      const std::string_view caller = field_at(expected[at], "/caller").value_or("");
      const auto place =
          caller.starts_with('"') ? actual_place_of({unquoted(caller)}, logs_) : std::nullopt;
      return place ? std::vector{Suspect{*place, what}} : std::vector<Suspect>();
    }
    std::size_t seen = 0;
    for (const native::StepRecord::Events& events : logs_[kActual].record.events) {
      seen += elements_of(events.json).size();
      if (seen <= at) continue;
      // A hook at the start of a function tells of whoever called that.
      const std::vector<target::Frame> frames = logs_[kActual].frames(events.stack);
      const target::CodeFile& file = logs_[kActual].record.files->file(frames[0].module);
      const target::Module::Symbol* const symbol = file.module.symbol_at(frames[0].offset);
      const bool is_at_entry = symbol == nullptr || symbol->address == frames[0].offset;
      const std::vector<target::Frame> own =
          own_frames(logs_[kActual], std::span(events.stack).subspan(is_at_entry ? 1 : 0));
      return own.empty() ? std::vector<Suspect>() : std::vector{Suspect{own[0], what}};
    }
    return {};
  }

  const Origin& origin_;
  const std::array<StepLog, 2>& logs_;
  Explanation& explanation_;
  CallComparison calls_;
};

}  // namespace

void accuse(const Origin& origin, const std::array<StepLog, 2>& logs, Explanation& explanation) {
  Accuser(origin, logs, explanation).run();
}

void accuse_earlier_writers(const Origin& origin, const StepLog& log, Explanation& explanation) {
  for (std::size_t depth = 0; depth <= kMostCallers; ++depth) {
    for (auto write = log.writes.rbegin(); write != log.writes.rend(); ++write) {
      const std::vector<target::Frame> frames = own_frames(log, log.recorded(*write).stack);
      if (depth >= frames.size()) continue;
      add_suspect({frames[depth], cat(depth == 0 ? "it wrote " : "a call of it wrote ",
                                      origin.differences[write->difference].field.path, " on tick ",
                                      write->tick, ", and nothing does on tick ", origin.tick)},
                  explanation);
    }
  }
}

}  // namespace lockstep::explain
