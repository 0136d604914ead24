#include "verify/check/model_splices.h"

#include <algorithm>
#include <random>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::check {
namespace {

constexpr std::size_t kSplicesOfAByte = 32;
constexpr std::size_t kSplicesOfAShownByte = 8;
constexpr std::size_t kStepsAfterASplice = 64;
// Of packed states that are handled in one check: what keeps it short on a large state.
constexpr std::uint64_t kSpliceBudgetBytes = std::uint64_t{256} << 20;

class Splicer {
 public:
  Splicer(const ModelPlay& play, PointerSet ignored)
      : play_(play), model_(play.model()), ignored_(std::move(ignored)) {
    for (const Sample& sample : play.samples()) donors_.push_back(play.pack(sample.state));
    donors_.push_back(play.pack(model_.reset(play.samples().front().run->start.seed + 1)));
  }

  [[nodiscard]] bool has_budget() const { return spent_ < kSpliceBudgetBytes; }
  [[nodiscard]] std::size_t pick(std::size_t count) { return random_() % count; }

  /// The offsets within the key at which the states differ, shuffled so that a budget cuts evenly.
  [[nodiscard]] std::vector<std::size_t> varying_key_offsets() {
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < model_.key_size(); ++offset) {
      const auto differs = [&](const Packed& donor) { return donor[offset] != donors_[0][offset]; };
      if (!std::ranges::any_of(donors_, differs)) continue;
      offsets.push_back(offset);
      std::swap(offsets.back(), offsets[pick(offsets.size())]);
    }
    return offsets;
  }

  /// What another state has at that offset; the sample's own byte if all have the same.
  [[nodiscard]] std::uint8_t other_byte(std::size_t sample, std::size_t offset) {
    const std::size_t first = pick(donors_.size());
    for (std::size_t at = 0; at < donors_.size(); ++at) {
      const std::uint8_t byte = donors_[(first + at) % donors_.size()][offset];
      if (byte != donors_[sample][offset]) return byte;
    }
    return donors_[sample][offset];
  }

  /// Nothing if that is no change, or no state packs to the result.
  [[nodiscard]] std::optional<ModelState> splice(std::size_t sample, std::size_t offset,
                                                 std::uint8_t byte) {
    Packed packed = donors_[sample];
    spent_ += packed.size();
    ModelState state;
    const bool changed = std::exchange(packed[offset], byte) != byte;
    if (changed && model_.unpack(packed.data(), state) && play_.pack(state) == packed) return state;
    return std::nullopt;
  }

  /// Plays the same random actions on the sample and on its changed version.
  Probed compare_futures(const Sample& sample, ModelState changed, std::string what) {
    Finding found = sample.finding(std::move(what));
    ModelState state = sample.state;
    std::vector<Action> room;
    for (std::size_t step = 0;; ++step) {
      spent_ += model_.packed_size();
      LOCKSTEP_ASSIGN(found.divergence.fields, play_.differences(state, changed, ignored_));
      if (!found.divergence.fields.empty()) return found;
      const std::span<const Action> listed = model_.legal(state, room);
      if (listed.empty() || step == kStepsAfterASplice) return std::nullopt;
      const Action& action = listed[pick(listed.size())];
      found.commands.push_back(model_.description().command_for(action));
      const Tick expected = found.divergence.tick + model_.execute(state, action);
      found.divergence.tick += model_.execute(changed, action);
      if (found.divergence.tick == expected) continue;
      found.divergence.fields = {{"/@tick", cat(expected), cat(found.divergence.tick), {}}};
      return found;
    }
  }

 private:
  const ModelPlay& play_;
  const Model& model_;
  PointerSet ignored_;
  std::vector<Packed> donors_;  // The samples in their order, then a start with another seed.
  std::mt19937_64 random_;
  std::uint64_t spent_ = 0;
};

absl::StatusOr<std::vector<FieldDifference>> values_between(const Model& model,
                                                            const ModelState& first,
                                                            const ModelState& second,
                                                            bool first_with_hidden = true) {
  std::string first_values;
  std::string second_values;
  LOCKSTEP_TRY(model.values(first, first_values, first_with_hidden));
  LOCKSTEP_TRY(model.values(second, second_values, true));
  return diff_fields(first_values, second_values);
}

// The declaration may name a field within what is left out, or something that holds it.
Probed find_undeclared_hidden(const ModelPlay& play) {
  LOCKSTEP_ASSIGN(const PointerSet hidden, PointerSet::parse(play.model().description().hidden));
  for (const Sample& sample : play.samples()) {
    LOCKSTEP_ASSIGN(const auto fields,
                    values_between(play.model(), sample.state, sample.state, false));
    for (const FieldDifference& field : fields) {
      if (hidden.covers(field.path) || hidden.continues_below(field.path)) continue;
      return sample.finding(
          cat(printable(field.path), " is left out of the hash without being declared hidden"));
    }
  }
  return std::nullopt;
}

// Splices each offset once. Unless `keep_shown`, only those that no value showed stay listed.
Probed splice_key_bytes(const ModelPlay& play, Splicer& splicer, std::vector<std::size_t>& offsets,
                        bool keep_shown, std::uint64_t& splices) {
  std::vector<std::size_t> kept;
  for (std::size_t at = 0; at < offsets.size() && splicer.has_budget(); ++at) {
    const std::size_t index = splicer.pick(play.samples().size());
    const Sample& sample = play.samples()[index];
    if (auto changed = splicer.splice(index, offsets[at], splicer.other_byte(index, offsets[at]))) {
      ++splices;
      LOCKSTEP_ASSIGN(const auto shown, values_between(play.model(), sample.state, *changed));
      if (!shown.empty()) {
        if (keep_shown) kept.push_back(offsets[at]);
        continue;
      }
      LOCKSTEP_PROBE(splicer.compare_futures(
          sample, *std::move(changed),
          cat("byte ", offsets[at], " of the packed form, changed after step ", sample.position,
              ", affects the future but is in neither the hash nor a hidden field")));
    }
    kept.push_back(offsets[at]);
  }
  offsets = std::move(kept);
  return std::nullopt;
}

Probed splice_unkeyed_byte(const ModelPlay& play, Splicer& splicer, std::size_t offset,
                           std::uint64_t& splices) {
  const std::size_t index = splicer.pick(play.samples().size());
  const Sample& sample = play.samples()[index];
  // No value should matter, so those that play has not reached are tried too.
  auto changed =
      splicer.splice(index, offset,
                     splicer.pick(2) == 0 ? splicer.other_byte(index, offset)
                                          : static_cast<std::uint8_t>(splicer.pick(256)));
  if (!changed) return std::nullopt;
  ++splices;
  LOCKSTEP_ASSIGN(const auto shown, values_between(play.model(), sample.state, *changed));
  const std::string change = shown.empty() ? cat("byte ", offset, " of the packed form is changed")
                                           : cat(printable(shown[0].path), " is set to ",
                                                 excerpt(shown[0].actual.value_or("nothing"), 40));
  return splicer.compare_futures(
      sample, *std::move(changed),
      cat("the rules depend on what is outside the key: play differs if ", change, " after step ",
          sample.position));
}

}  // namespace

Checked check_hash_coverage(const ModelPlay& play) {
  LOCKSTEP_ASSIGN(auto found, find_undeclared_hidden(play));
  Splicer splicer(play, {});
  std::vector<std::size_t> offsets = splicer.varying_key_offsets();
  const std::size_t varying = offsets.size();
  std::uint64_t splices = 0;
  for (std::size_t round = 0; round < kSplicesOfAByte && !found; ++round) {
    LOCKSTEP_ASSIGN(
        found, splice_key_bytes(play, splicer, offsets, round + 1 < kSplicesOfAShownByte, splices));
  }
  if (!found && splices == 0) return CheckResult::skip("no byte of the key could be changed alone");
  return CheckResult::of(std::move(found), cat(counted(splices, "change"), " to the key's ",
                                               counted(varying, "varying byte"),
                                               " showed in the values or had no effect"));
}

Checked check_unkeyed_bytes(const ModelPlay& play) {
  const Model& model = play.model();
  const std::size_t bytes = model.packed_size() - model.key_size();
  if (bytes == 0) return CheckResult::skip("no field is unkeyed");
  LOCKSTEP_ASSIGN(PointerSet unkeyed, PointerSet::parse(model.description().unkeyed));
  Splicer splicer(play, std::move(unkeyed));
  std::optional<Finding> found;
  std::uint64_t splices = 0;
  for (std::size_t at = 0; at < kSplicesOfAByte * bytes && splicer.has_budget() && !found; ++at) {
    LOCKSTEP_ASSIGN(found,
                    splice_unkeyed_byte(play, splicer, model.key_size() + at % bytes, splices));
  }
  if (splices == 0) return CheckResult::skip("no unkeyed byte could be changed alone");
  return CheckResult::of(std::move(found),
                         cat(counted(splices, "change"), " to unkeyed fields had no effect"));
}

}  // namespace lockstep::check
