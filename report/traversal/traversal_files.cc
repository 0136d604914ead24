#include "report/traversal/traversal_files.h"

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/traversal/traversal_text.h"
#include "traverse/witness_files.h"

namespace lockstep {

absl::Status TraversalFiles::prepare(bool is_campaign) {
  if (!paths_.baseline.empty() && (!paths_.update_baseline || path_exists(paths_.baseline))) {
    LOCKSTEP_ASSIGN(baseline_, FindingsBaseline::load(paths_.baseline));
  }
  if (paths_.update_baseline) LOCKSTEP_TRY(AtomicFile::create(paths_.baseline).status());
  if (!paths_.html.empty()) LOCKSTEP_TRY(AtomicFile::create(paths_.html).status());
  return paths_.witnesses.empty() ? absl::OkStatus()
                                  : prepare_witness_folder(paths_.witnesses, is_campaign);
}

absl::Status TraversalFiles::add(TraversalReport& report) {
  if (paths_.update_baseline) baseline_.update(report);
  baseline_.apply(report);
  for (const std::string& name : baseline_.gone_from(report)) {
    note_(cat("the baseline lists a finding that is gone: ", name));
  }
  return paths_.witnesses.empty() ? absl::OkStatus()
                                  : write_witnesses(runtime_, paths_.witnesses, report);
}

absl::Status TraversalFiles::finish(Traversal& traversal) {
  if (paths_.update_baseline) LOCKSTEP_TRY(write_file(paths_.baseline, baseline_.text()));
  if (!paths_.witnesses.empty()) {
    LOCKSTEP_TRY(write_campaign(runtime_, paths_.witnesses, traversal));
    const std::vector<std::string> others = other_traces_in(paths_.witnesses, traversal);
    if (!others.empty()) note_("not from this run: " + excerpt(join(others, ", "), 500));
  }
  return paths_.html.empty() ? absl::OkStatus() : write_html(traversal);
}

absl::Status TraversalFiles::write_html(Traversal& traversal) const {
  const auto write = [&](bool with_witnesses) {
    std::vector<TraversalPagePart> parts;
    parts.reserve(traversal.reports.size());
    for (TraversalReport report : traversal.reports) {
      report.caveats.insert(report.caveats.end(), traversal.caveats.begin(),
                            traversal.caveats.end());
      parts.push_back(traversal_page_part(report));
      if (!with_witnesses) parts.back().witnesses.clear();
    }
    return write_traversal_page(paths_.html, runtime_, parts);
  };
  absl::Status written = write(true);
  if (!absl::IsCancelled(written)) return written;
  traversal.caveats.push_back(cut_short(message_of(written), "playing witnesses for the page"));
  return write(false);
}

}  // namespace lockstep
