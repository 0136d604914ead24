#include "base/os/call_guard.h"
#include "base/os/fatal.h"
#include "cli/command.h"
#include "cli/command_lists.h"

namespace lockstep::cli {

#define LOCKSTEP_DECLARE_SUBCOMMAND(add) void add(Command& parent);
LOCKSTEP_SUBCOMMANDS(LOCKSTEP_DECLARE_SUBCOMMAND)

namespace {

void add_subcommands(Command& root) {
#define LOCKSTEP_ADD_SUBCOMMAND(add, job) root.begin_job(job), add(root);
  LOCKSTEP_JOBS(LOCKSTEP_ADD_SUBCOMMAND)
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
  using namespace lockstep::cli;
  lockstep::exit_when_out_of_memory();
  lockstep::install_call_guard();
  return static_cast<int>(run_command_line(argc, argv, add_subcommands));
}
