#include "cli/command.h"
#include "oracle/libretro/host.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<ExitCode> run_host(const HostOptions& options) {
  LOCKSTEP_TRY(run_libretro_host(options));
  return ExitCode::passed;
}

}  // namespace

void add_libretro_host(Command& root) {
  Command command = root.subcommand("libretro-host", "The child process of a libretro: runtime",
                                    "lockstep serve libretro:PROFILE.json");
  command.hide();
  HostOptions& options = command.runs(run_host);
  command.option("--profile", options.profile, "The profile").required();
  command.option("--media", options.media, "The game").required();
  command.option("--folder", options.folder, "An empty folder for the core").required();
  command.option("--frame-log", options.frame_log, "Where to keep each frame's input");
  command.flag("--whole-memory", options.whole_memory, "Give all RAM as the values");
}

}  // namespace lockstep::cli
