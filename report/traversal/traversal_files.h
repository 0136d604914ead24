#pragma once

#include <functional>
#include <string>

#include "traverse/findings_baseline.h"
#include "traverse/traverse.h"

namespace lockstep {

/// Each is empty if that file is not wanted.
struct TraversalPaths {
  std::string witnesses;
  std::string html;
  std::string baseline;
  bool update_baseline = false;
};

/// The baseline, the witnesses and the page of one traversal. The runtime's RunControl bounds the
/// writing, and what that cuts short becomes a caveat.
class TraversalFiles {
 public:
  using Note = std::function<void(const std::string&)>;

  TraversalFiles(Runtime runtime, TraversalPaths paths, Note note)
      : runtime_(std::move(runtime)),
        paths_(std::move(paths)),
        note_(std::move(note)),
        baseline_(paths_.baseline) {}

  /// Before the search: reads the baseline, tries each output, and sets old witnesses aside.
  absl::Status prepare(bool is_campaign);
  /// Applies the baseline to the report, and writes its witnesses.
  absl::Status add(TraversalReport& report);
  /// Writes the baseline, the campaign's trace and the page.
  absl::Status finish(Traversal& traversal);

 private:
  absl::Status write_html(Traversal& traversal) const;

  Runtime runtime_;
  TraversalPaths paths_;
  Note note_;
  FindingsBaseline baseline_;
};

}  // namespace lockstep
