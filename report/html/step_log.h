#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "canonical/diff.h"
#include "oracle/protocol.h"

namespace lockstep {

/// The member "differences", with each value as a short text.
void write_differences(std::span<const FieldDifference> fields, JsonWriter& json);

/// The latest steps of a run, as many as fit a page.
class StepWindow {
 public:
  StepWindow(std::size_t max_steps, std::size_t max_bytes)
      : max_steps_(max_steps), max_bytes_(max_bytes) {}

  /// `command` is null at a reset. `expected` is null if the run has one side only.
  void add(std::uint64_t sequence, const Command* command, const Reply* expected,
           const Reply& actual);
  /// Marks the last step. From here on no step is dropped; what does not fit is not added.
  void pin();
  void clear();
  /// The members "steps", "skipped" and "pinned". `keys` are those of a FieldMask.
  void write(JsonWriter& json, const std::vector<std::string>& keys = {}) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Step {
    std::uint64_t sequence = 0;
    bool has_command = false;
    bool has_expected = false;
    Command command;
    Reply expected;
    Reply actual;
    std::size_t bytes = 0;
  };

  std::size_t max_steps_;
  std::size_t max_bytes_;
  std::deque<Step> steps_;
  Step spare_;  // The last one dropped, whose memory the next one reuses.
  std::size_t bytes_ = 0;
  std::uint64_t skipped_ = 0;
  std::optional<std::size_t> pinned_;
};

/// How often each command and event occurs along a run of any length, in a bounded number of bins.
class RunOverview {
 public:
  void add(const Command& command, const Reply& reply);
  /// The member "overview".
  void write(JsonWriter& json) const;

 private:
  using Lanes = std::map<std::string, std::vector<std::uint64_t>, std::less<>>;
  void count(Lanes& lanes, std::string_view name) const;

  std::uint64_t steps_ = 0;
  std::uint64_t steps_per_bin_ = 1;
  Lanes commands_;
  Lanes events_;
};

}  // namespace lockstep
