#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "canonical/pointer_set.h"
#include "oracle/model/model.h"
#include "verify/check/context.h"

namespace lockstep::check {

using Packed = std::vector<std::uint8_t>;

/// A state out of a reference run.
struct Sample {
  [[nodiscard]] Finding finding(std::string what) const {
    return run->finding(position, std::move(what));
  }

  const ReferenceRun* run = nullptr;
  std::size_t position = 0;
  ModelState state;
};

/// The context's runs, played again on the compiled game itself. The context must outlive it.
class ModelPlay {
 public:
  static absl::StatusOr<ModelPlay> of(const Context& context);

  [[nodiscard]] const Model& model() const { return *model_; }
  /// Running states, evenly spread over the runs.
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

  /// Plays the run's command at that position, if the game takes it.
  void advance(ModelState& state, const ReferenceRun& run, std::size_t position) const;
  [[nodiscard]] Packed pack(const ModelState& state) const;
  /// Where two states differ in values (hidden ones included), status, content, invariants or
  /// legal actions.
  [[nodiscard]] absl::StatusOr<std::vector<FieldDifference>> differences(
      const ModelState& expected, const ModelState& actual, const PointerSet& ignored = {}) const;

 private:
  std::shared_ptr<const Model> model_;
  std::vector<Sample> samples_;
};

}  // namespace lockstep::check
