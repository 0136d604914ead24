#include "report/html/replay_page.h"

#include <algorithm>
#include <numeric>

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
constexpr std::size_t kListedDifferences = 40;
constexpr std::size_t kBriefDifferences = 5;
// Up to the first size a trace is shown with its steps, and up to the second in brief.
constexpr std::size_t kPageBytesWithSteps = std::size_t{4} << 20;
constexpr std::size_t kPageBytesInBrief = std::size_t{512} << 10;

std::string screenshot_of(Session& session) {
  return session.hello().can("screenshot") ? session.screenshot().value_or("") : "";
}

}  // namespace

ReplayPagePart::ReplayPagePart() : window_(kStepsBefore + 1, kWindowBytes) {}

ReplayOptions ReplayPagePart::watching(ReplayOptions options) {
  options.observer = [this](const ReplayedStep& step) { observe(step); };
  options.steps_after_divergence = kStepsAfter;
  keys_ = options.mask.keys;
  return options;
}

void ReplayPagePart::observe(const ReplayedStep& step) {
  if (step.request.op == Request::Op::reset && divergence_index_ == 0) {
    picture_ = step.session.describe().value_or(ScenarioInfo{}).picture;
  }
  const bool is_step = step.request.op == Request::Op::step;
  add_step(step.session.sequence(), is_step ? &step.request.command : nullptr, step.expected,
           step.actual, step.is_first_divergence);
  if (step.is_first_divergence) screenshot_ = screenshot_of(step.session);
}

void ReplayPagePart::add_step(std::uint64_t sequence, const Command* command, const Reply& expected,
                              const Reply& actual, bool is_first_divergence) {
  ++seen_;
  if (command != nullptr) overview_.add(*command, expected);
  window_.add(sequence, command, &expected, actual);
  if (!is_first_divergence) return;
  window_.pin();
  divergence_index_ = seen_;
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
  if (divergence_index_ == 0) drop_steps();
}

void ReplayPagePart::drop_steps() {
  window_.clear();
  picture_ = screenshot_ = std::string();
  if (divergence_index_ != 0) overview_ = {};
}

void ReplayPagePart::write(const ReplayResult& result, const std::string& reproduce,
                           JsonWriter& json, bool is_brief) const {
  json.begin_object().field("title", result.trace).field("verdict", name_of(result.verdict));
  json.field("headline", replay_headline(result)).field("runtime", result.runtime);
  json.field("ignored", result.ignored).field("reproduce", reproduce);
  if (result.divergence) json.field("explain", explain_command_line(reproduce));
  std::vector<std::string> notes = caveat_lines(result.caveats);
  for (const std::string& warning : result.warnings) {
    if (std::ranges::count(result.caveats, warning, &Caveat::text) == 0) notes.push_back(warning);
  }
  if (!result.error.ok()) notes.push_back(message_of(result.error));
  const std::vector<FieldDifference> none;
  const std::vector<FieldDifference>& fields = result.divergence ? result.divergence->fields : none;
  if (result.divergence) {
    notes.insert(notes.end(), result.divergence->notes.begin(), result.divergence->notes.end());
  }
  for (const FieldDivergence& found : result.field_divergences) {
    if (notes.size() > (is_brief ? kBriefDifferences : kListedFields)) break;
    notes.push_back(cat(found.field.path, " first differs on frame ", found.frame, ", at tick ",
                        found.tick, "."));
  }
  json.field("notes", notes).field("frames", result.frames).field("field_count", fields.size());
  const std::size_t listed = is_brief ? kBriefDifferences : kListedDifferences;
  write_differences(std::span(fields).first(std::min(fields.size(), listed)), json);
  if (!is_brief) {
    if (!picture_.empty()) json.key("picture").raw(picture_);
    if (!screenshot_.empty()) json.field("screenshot", absl::Base64Escape(screenshot_));
    overview_.write(json);
    // A window holds two steps whatever their size, and those of a huge state would bury the page.
    if (window_.bytes() <= 3 * kWindowBytes) window_.write(json, keys_);
  }
  json.end_object();
}

absl::Status write_replay_page(const std::string& path, std::span<const ReplayResult> results,
                               std::span<const ReplayPagePart> parts,
                               std::span<const std::string> reproduce, const PageNames& names,
                               const std::string& more) {
  JsonWriter json;
  json.begin_object().field("title", names.title).field("subtitle", replay_summary(results));
  json.field("expected_name", names.expected).field("actual_name", names.actual);
  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(
      order, [&](std::size_t at) { return results[at].verdict != Verdict::match; });
  json.key("replays").begin_array();
  std::size_t listed = 0;
  for (std::size_t brief_bytes = 0; listed < order.size() && brief_bytes < kPageBytesInBrief;
       ++listed) {
    const std::size_t at = order[listed];
    const std::size_t start = json.text().size();
    const bool is_brief = start > kPageBytesWithSteps || listed >= kListedDifferences;
    parts[at].write(results[at], reproduce[at], json, is_brief);
    if (is_brief) brief_bytes += json.text().size() - start;
  }
  json.end_array().field("not_listed", order.size() - listed);
  if (results.size() > 1) json.field("groups", divergence_groups(results));
  return write_page(path, cat(json.text(), more, "}"));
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
