#include "report/html/replay_page.h"

#include "absl/strings/escaping.h"
#include "base/cat.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/html/page.h"
#include "report/replay_report.h"

namespace lockstep {
namespace {

constexpr std::size_t kStepsBefore = 48;
constexpr std::size_t kStepsAfter = 16;
constexpr std::size_t kWindowBytes = std::size_t{2} << 20;
constexpr std::size_t kListedFields = 200;

std::string screenshot_of(Session& session) {
  return session.hello().can("screenshot") ? session.screenshot().value_or("") : "";
}

}  // namespace

ReplayPagePart::ReplayPagePart() : window_(kStepsBefore + 1, kWindowBytes) {}

ReplayOptions ReplayPagePart::watching(ReplayOptions options) {
  options.observer = [this](const ReplayedStep& step) { observe(step); };
  options.steps_after_divergence = kStepsAfter;
  return options;
}

void ReplayPagePart::observe(const ReplayedStep& step) {
  ++seen_;
  const bool is_step = step.request.op == Request::Op::step;
  if (is_step) overview_.add(step.request.command, step.expected);
  if (step.request.op == Request::Op::reset && divergence_index_ == 0) {
    picture_ = step.session.describe().value_or(ScenarioInfo{}).picture;
  }
  window_.add(step.session.sequence(), is_step ? &step.request.command : nullptr, &step.expected,
              step.actual);
  if (!step.is_first_divergence) return;
  window_.pin();
  divergence_index_ = seen_;
  screenshot_ = screenshot_of(step.session);
}

void ReplayPagePart::take_screenshot(const std::string& trace, const Runtime& oracle) {
  if (divergence_index_ == 0) return;
  ReplayOptions options{.keep_going = true, .steps_after_divergence = UINT64_MAX};
  std::uint64_t index = 0;
  options.observer = [&](const ReplayedStep& step) {
    if (++index != divergence_index_) return;
    if (std::string png = screenshot_of(step.session); !png.empty()) screenshot_ = std::move(png);
  };
  // Only the picture matters here; the verdict is the first replay's.
  static_cast<void>(replay(trace, oracle, options));
}

void ReplayPagePart::finish() {
  if (divergence_index_ != 0) return;
  window_.clear();
  picture_.clear();
}

void ReplayPagePart::write(const ReplayResult& result, const std::string& reproduce,
                           JsonWriter& json) const {
  json.begin_object().field("title", result.trace).field("verdict", name_of(result.verdict));
  json.field("headline", replay_headline(result)).field("runtime", result.runtime);
  json.field("ignored", result.ignored).field("reproduce", reproduce);
  std::vector<std::string> notes = caveat_lines(result.caveats);
  for (const std::string& warning : result.warnings) {
    if (std::ranges::count(result.caveats, warning, &Caveat::text) == 0) notes.push_back(warning);
  }
  if (!result.error.ok()) notes.push_back(message_of(result.error));
  std::vector<std::string> paths;
  if (result.divergence) {
    notes.insert(notes.end(), result.divergence->notes.begin(), result.divergence->notes.end());
    for (const FieldDifference& field : result.divergence->fields) {
      if (paths.size() < kListedFields) paths.push_back(field.path);
    }
  }
  for (const FieldDivergence& found : result.field_divergences) {
    if (notes.size() > kListedFields) break;
    notes.push_back(cat(found.field.path, " first differs on frame ", found.frame, ", at tick ",
                        found.tick, "."));
  }
  json.field("notes", notes).field("fields", paths).field("frames", result.frames);
  if (!picture_.empty()) json.key("picture").raw(picture_);
  if (!screenshot_.empty()) json.field("screenshot", absl::Base64Escape(screenshot_));
  overview_.write(json);
  window_.write(json);
  json.end_object();
}

absl::Status write_replay_page(const std::string& path, std::span<const ReplayResult> results,
                               std::span<const ReplayPagePart> parts,
                               std::span<const std::string> reproduce) {
  JsonWriter json;
  json.begin_object().field("title", "Replay").field("subtitle", replay_summary(results));
  json.field("expected_name", "Trace").field("actual_name", "Runtime").key("replays").begin_array();
  for (std::size_t at = 0; at < results.size(); ++at)
    parts[at].write(results[at], reproduce[at], json);
  return write_page(path, json.end_array().end_object().text());
}

absl::Status write_compare_page(const std::string& path, const ReplayResult& result,
                                const std::string& trace, const Runtime& model,
                                const Runtime& oracle, const FieldMask& mask,
                                const std::vector<PageSection>& sections) {
  ReplayPagePart part;
  if (!trace.empty()) {
    LOCKSTEP_TRY(replay(trace, model, part.watching({.mask = mask})).error);
    part.take_screenshot(trace, oracle);
  }
  const std::string reproduce = result.trace.empty() || !result.divergence
                                    ? ""
                                    : replay_command_line(result.trace, model.spelling(), "", mask);
  JsonWriter json;
  json.begin_object().field("title", "Comparison");
  json.field("subtitle", cat(model.spelling(), " against ", oracle.spelling()));
  json.field("expected_name", "Oracle").field("actual_name", "Model").key("replays").begin_array();
  part.write(result, reproduce, json);
  write_sections(sections, json.end_array());
  return write_page(path, json.end_object().text());
}

}  // namespace lockstep
