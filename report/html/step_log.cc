#include "report/html/step_log.h"

#include "base/text.h"
#include "canonical/children.h"
#include "oracle/protocol/encode.h"
#include "replay/judge/comparison.h"

namespace lockstep {
namespace {

constexpr std::size_t kOverviewBins = 256;
constexpr std::size_t kOverviewLanes = 16;
constexpr std::size_t kAlignedRows = 400;
constexpr std::size_t kDifferenceBytes = 400;

// As text, so that the page can keep 64-bit integers exact.
void write_side(std::string_view key, const Reply& reply, JsonWriter& json) {
  std::string text;
  append_reply(reply, {}, text);
  json.field(key, text);
}

// The page pairs the elements of lists by position, unless it is told what really differs.
void write_alignment(const Reply& expected, const Reply& actual, const FieldMask& mask,
                     JsonWriter& json) {
  if (expected.values.empty() || actual.values.empty()) return;
  const auto aligned = differing_values(expected.values, actual.values, {}, mask);
  if (aligned.size() <= kAlignedRows && aligned != diff_fields(expected.values, actual.values)) {
    write_differences(aligned, json);
  }
}

}  // namespace

void write_differences(std::span<const FieldDifference> fields, JsonWriter& json) {
  const auto text = [](const std::optional<std::string>& value) {
    return value ? std::optional(excerpt(*value, kDifferenceBytes)) : std::nullopt;
  };
  json.key("differences").begin_array();
  for (const FieldDifference& field : fields) {
    json.begin_object().field("path", field.path).field("expected", text(field.expected));
    json.field("actual", text(field.actual)).field("previous", text(field.previous));
    if (!field.actual_path.empty()) json.field("actual_path", field.actual_path);
    json.end_object();
  }
  json.end_array();
}

void StepWindow::add(std::uint64_t sequence, const Command* command, const Reply* expected,
                     const Reply& actual) {
  if (pinned_ && bytes_ > 2 * max_bytes_) return;
  Step& step = steps_.emplace_back(std::move(spare_));
  step.sequence = sequence;
  step.has_command = command != nullptr;
  step.has_expected = expected != nullptr;
  if (step.has_command) step.command = *command;
  if (step.has_expected) step.expected = *expected;
  step.actual = actual;
  step.bytes = (step.has_expected ? 2 : 1) * (256 + actual.values.size() + actual.events.size());
  bytes_ += step.bytes;
  while (!pinned_ && steps_.size() > 2 && (steps_.size() > max_steps_ || bytes_ > max_bytes_)) {
    bytes_ -= steps_.front().bytes;
    spare_ = std::move(steps_.front());
    steps_.pop_front();
    ++skipped_;
  }
}

void StepWindow::pin() { pinned_ = steps_.size() - 1; }

void StepWindow::clear() { *this = StepWindow(max_steps_, max_bytes_); }

void StepWindow::write(JsonWriter& json, const std::vector<std::string>& keys) const {
  json.field("skipped", skipped_).field("pinned", pinned_).key("steps").begin_array();
  for (const Step& step : steps_) {
    json.begin_object().field("sequence", step.sequence);
    if (step.has_command) json.field("command", step.command.name).field("args", step.command.args);
    if (step.has_expected) write_side("expected", step.expected, json);
    write_side("actual", step.actual, json);
    if (step.has_expected) write_alignment(step.expected, step.actual, {.keys = keys}, json);
    json.end_object();
  }
  json.end_array();
}

void RunOverview::add(const Command& command, const Reply& reply) {
  if (steps_ == steps_per_bin_ * kOverviewBins) {
    for (Lanes* lanes : {&commands_, &events_}) {
      for (auto& [name, bins] : *lanes) {
        for (std::size_t bin = 1; bin < kOverviewBins; ++bin) {
          bins[bin / 2] += std::exchange(bins[bin], 0);
        }
      }
    }
    steps_per_bin_ *= 2;
  }
  count(commands_, command.name);
  for (Children events(reply.events); events.next();) {
    const std::string_view type = field_at(events.value(), "/type").value_or("");
    count(events_, type.starts_with('"') ? unquoted(type) : "event");
  }
  ++steps_;
}

void RunOverview::count(Lanes& lanes, std::string_view name) const {
  auto lane = lanes.find(name);
  if (lane == lanes.end()) {
    const std::string kept(lanes.size() < kOverviewLanes ? name.substr(0, 100) : "(other)");
    lane = lanes.try_emplace(kept, kOverviewBins).first;
  }
  ++lane->second[steps_ / steps_per_bin_];
}

void RunOverview::write(JsonWriter& json) const {
  json.key("overview").begin_object().field("steps", steps_).field("per_bin", steps_per_bin_);
  json.key("lanes").begin_array();
  for (const Lanes* lanes : {&commands_, &events_}) {
    for (const auto& [name, bins] : *lanes) {
      json.begin_object().field("name", name).field("is_event", lanes == &events_);
      json.field("bins", std::span(bins).first((steps_ + steps_per_bin_ - 1) / steps_per_bin_));
      json.end_object();
    }
  }
  json.end_array().end_object();
}

}  // namespace lockstep
