#pragma once

#include <string>

#include "cli/command.h"
#include "cli/output.h"
#include "extract/shared/extraction.h"
#include "extract/shared/mesh_export.h"

namespace lockstep::cli {

inline void add_normal_form_flag(Command& command, ExtractRequest& request) {
  command.flag("--json", request.json, "Print the normal form: provenance, warnings and data");
}

inline void add_mesh_arguments(Command& command, MeshExport& formats) {
  const auto take_format = [&formats](const std::string& word) {
    formats.glb = word == "glb";
    return absl::OkStatus();
  };
  command.custom("--format", take_format, "OBJ with MTL (the default), or binary glTF")
      .one_of({"obj", "glb"});
  command.flag("--html", formats.html, "Also write OUT.html, a self-contained viewer");
}

/// Runs an importer and prints each result as it comes. Any error makes the exit code 2.
template <class Request, absl::Status (*extract)(const Request&, const ExtractionSink&)>
absl::StatusOr<ExitCode> run_extraction(const Request& request) {
  ExitCode code = ExitCode::passed;
  LOCKSTEP_TRY(extract(request, [&code](const Extraction& extraction) {
    print(extraction.text);
    for (const std::string& line : extraction.notes) note(line);
    for (const absl::Status& error : extraction.errors) code = worse(code, report_error(error));
  }));
  return code;
}

}  // namespace lockstep::cli
