#include "verify/explain/call_comparison.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "verify/explain/c_values.h"

namespace lockstep::explain {
namespace {

constexpr std::size_t kNoCall = ElementPair::kAbsent;

std::map<std::string, std::string> scalars_of(const std::vector<native::CallValue>& values) {
  std::map<std::string, std::string> scalars;
  for (const native::CallValue& value : values)
    flatten(value.name, {value.type}, value.bytes, scalars);
  return scalars;
}

// Of several with that name, the last that begins at or before the line, or else the first.
const target::Frame* declaration_in(const StepLog& log, const target::Frame& frame) {
  const target::Frame* best = nullptr;
  for (const target::CodeFile* file : log.code) {
    if (!file->source) continue;
    for (auto [entry, end] = file->source->functions().equal_range(frame.function); entry != end;
         ++entry) {
      const target::Frame& one = entry->second.declaration;
      if (is_library_code(one)) continue;
      if (best == nullptr ||
          (one.line <= frame.line && (one.line > best->line || best->line > frame.line)))
        best = &one;
    }
  }
  return best;
}

}  // namespace

const target::Frame* own_frame(const std::vector<target::Frame>& frames) {
  const auto found = std::ranges::find_if_not(frames, target::is_library_code);
  return found == frames.end() ? nullptr : &*found;
}

std::optional<target::Frame> actual_place_of(const target::Frame& frame,
                                             const std::array<StepLog, 2>& logs) {
  const target::Frame* const theirs = declaration_in(logs[kExpected], frame);
  const target::Frame* const ours = declaration_in(logs[kActual], frame);
  if (ours == nullptr) return std::nullopt;
  target::Frame place = *ours;
  // In a file of another name, the function has most likely been written anew.
  if (theirs != nullptr && frame.line > theirs->line &&
      file_name_of(theirs->file) == file_name_of(ours->file)) {
    place.line += frame.line - theirs->line;
  }
  return place;
}

CallComparison::CallComparison(const std::array<StepLog, 2>& logs,
                               const std::vector<std::string>& harmless)
    : logs_(logs) {
  for (const std::string& path : harmless) {
    const std::string named = path.substr(0, path.find_last_not_of("/0123456789") + 1);
    harmless_.insert(named.substr(named.rfind('/') + 1));
  }
}

bool CallComparison::is_harmless(const std::string& name) const {
  const std::string named = name.substr(0, name.find_last_not_of("[]0123456789") + 1);
  const std::size_t member = named.find_last_of(".>");
  return member != std::string::npos && harmless_.contains(named.substr(member + 1));
}

std::vector<CallComparison::Pair> CallComparison::callees_of(Pair pair) const {
  std::array<std::vector<std::string>, 2> texts;
  for (const std::size_t side : {kExpected, kActual}) {
    const native::StepRecord& record = logs_[side].record;
    std::map<std::uint64_t, std::uint64_t> lines;
    for (const std::size_t callee : call_on(side, pair).callees) {
      const native::StepRecord::Call& call = record.calls[callee];
      const auto [line, is_new] = lines.try_emplace(call.site);
      if (is_new) {
        const target::Frame site = record.frames({&call.site, 1})[0];
        const target::Frame* const caller = declaration_in(logs_[side], site);
        line->second = caller != nullptr ? site.line - caller->line : 0;
      }
      std::string inputs;
      for (const auto& [name, value] : scalars_of(call.inputs))
        inputs += is_harmless(name) ? "" : value + ",";
      texts[side].push_back(cat(R"({"at":)", line->second, R"(,"given":)",
                                std::hash<std::string>()(inputs), R"(,"name":)",
                                json_string(call.function->declaration.function), "}"));
    }
  }
  const std::vector<std::string_view> expected(texts[kExpected].begin(), texts[kExpected].end());
  const std::vector<std::string_view> actual(texts[kActual].begin(), texts[kActual].end());
  std::vector<Pair> pairs;
  for (const auto [one, other] : pair_elements(expected, actual, "", {.keys = {"/*/name"}})) {
    pairs.push_back({one == kNoCall ? one : call_on(kExpected, pair).callees[one],
                     other == kNoCall ? other : call_on(kActual, pair).callees[other]});
  }
  return pairs;
}

std::string CallComparison::first_difference(Pair pair, bool of_inputs) const {
  const Scalars outputs[] = {scalars_of(call_on(kExpected, pair).outputs),
                             scalars_of(call_on(kActual, pair).outputs)};
  const Scalars inputs[] = {scalars_of(call_on(kExpected, pair).inputs),
                            scalars_of(call_on(kActual, pair).inputs)};
  const auto differs = [](const Scalars* sides, const std::string& name) {
    return sides[kExpected].contains(name) && sides[kActual].contains(name) &&
           sides[kExpected].at(name) != sides[kActual].at(name);
  };
  const Scalars* const sides = of_inputs ? inputs : outputs;
  for (const auto& [name, value] : sides[kActual]) {
    // What a pointer leads to may be room for a result, which holds anything at first.
    const bool is_overwritten =
        of_inputs && outputs[kActual].contains(name) && !differs(outputs, name);
    if (differs(sides, name) && !is_overwritten && !is_harmless(name)) {
      return cat(name, " is ", value, ", not ", sides[kExpected].at(name));
    }
  }
  return "";
}

// A difference that the call later overwrites may still have steered it.
bool CallComparison::has_same_inputs(Pair pair) const {
  const Scalars expected = scalars_of(call_on(kExpected, pair).inputs);
  return std::ranges::all_of(scalars_of(call_on(kActual, pair).inputs), [&](const auto& input) {
    const auto other = expected.find(input.first);
    return other == expected.end() || other->second == input.second || is_harmless(input.first);
  });
}

std::optional<Suspect> CallComparison::blame_caller(Pair callee, std::string why) const {
  const std::size_t side = callee[kActual] != kNoCall ? kActual : kExpected;
  const native::StepRecord::Call& call = call_on(side, callee);
  const std::vector<target::Frame> frames = logs_[side].frames({&call.site, 1});
  const target::Frame* site = own_frame(frames);
  if (site == nullptr && call.caller != 0)
    site = &logs_[side].record.calls[call.caller].function->declaration;
  if (site == nullptr) return std::nullopt;
  const std::optional<target::Frame> place =
      side == kActual ? *site : actual_place_of(*site, logs_);
  return place ? std::optional(Suspect{*place, std::move(why)}) : std::nullopt;
}

std::optional<Suspect> CallComparison::blame_within(Pair pair, std::uint64_t until) const {
  std::vector<Pair> callees = callees_of(pair);
  const auto side_of = [](Pair one) { return one[kActual] != kNoCall ? kActual : kExpected; };
  const auto time_of = [&](Pair one) { return call_on(side_of(one), one).time; };
  std::ranges::stable_sort(callees, {}, [&](Pair one) {
    return std::pair(time_of(one), one[kExpected] != kNoCall && one[kActual] != kNoCall);
  });
  for (const Pair callee : callees) {
    if (time_of(callee) > until) break;
    const target::Frame& declaration = call_on(side_of(callee), callee).function->declaration;
    const std::string& name = declaration.function;
    std::optional<Suspect> suspect;
    if (callee[kExpected] == kNoCall) {
      suspect =
          blame_caller(callee, cat("it calls ", name, " here, which the expected side does not"));
    } else if (callee[kActual] == kNoCall) {
      suspect =
          blame_caller(callee, cat("the expected side calls ", name, " here, and it does not"));
    } else if (const std::string input = first_difference(callee, true); !input.empty()) {
      suspect = blame_caller(callee, cat("it gives ", name, " another argument: ", input));
    } else if (const std::string output = first_difference(callee, false); !output.empty()) {
      suspect = blame_within(callee, until);
      if (!suspect)
        suspect = {declaration, cat("it gets the same arguments on both sides, but then ", output)};
    }
    if (suspect) return suspect;
  }
  return std::nullopt;
}

std::optional<Suspect> CallComparison::blame(std::size_t side, std::size_t call,
                                             std::uint64_t time) {
  std::vector<std::size_t> path;
  for (; call != 0; call = logs_[side].record.calls[call].caller) path.push_back(call);
  Pair pair = {0, 0};
  Pair deepest = pair;
  for (auto next = path.rbegin(); next != path.rend(); ++next) {
    const std::vector<Pair> callees = callees_of(pair);
    pair = *std::ranges::find(callees, *next, [&](Pair one) { return one[side]; });
    if (pair[1 - side] == kNoCall) break;
    if (has_same_inputs(pair)) deepest = pair;
  }
  return blame_within(deepest, time);
}

}  // namespace lockstep::explain
