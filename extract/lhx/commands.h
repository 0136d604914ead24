#pragma once

#include <string>

#include "extract/shared/extraction.h"
#include "extract/shared/mesh_export.h"

namespace lockstep::lhx {

/// The style options as typed; docs/lhx.md lists the words. An empty one follows the preset.
struct StyleWords {
  std::string preset;
  std::string inverted;
  std::string two_sided;
  std::string lines;
  std::string spheres;
  std::string points;
  std::string opacity;
  bool y_up = false;
};

struct Request {
  ExtractRequest files;
  MeshExport formats;
  StyleWords style;
  bool list = false;
};

/// Converts a model, lists or unpacks an archive, or does so for all that a folder holds.
absl::Status extract(const Request& request, const ExtractionSink& sink);

}  // namespace lockstep::lhx
