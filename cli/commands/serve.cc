
#include "base/os/ipc/socket.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/protocol/server.h"

namespace lockstep::cli {
namespace {

struct ServeArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  std::string listen;
};

absl::StatusOr<ExitCode> run_serve(const ServeArguments& arguments) {
  // Replies keep the real standard output to themselves, whatever a plug-in prints.
  LOCKSTEP_ASSIGN(const Descriptor replies, take_standard_output());
  LOCKSTEP_ASSIGN(const Runtime runtime,
                  Runtime::open(arguments.runtime, arguments.runtime_options));
  if (arguments.listen.empty()) {
    LOCKSTEP_ASSIGN(const auto adapter, runtime.start_adapter());
    LOCKSTEP_TRY(serve(*adapter, kStandardInput, replies.get()));
    return ExitCode::passed;
  }
  LOCKSTEP_ASSIGN(Listener listener, Listener::open(arguments.listen));
  note("listening on " + listener.address());
  return serve_connections(runtime, listener,
                           [](const absl::Status& error) { report_error(error); });
}

}  // namespace

void add_serve(Command& root) {
  Command command = root.subcommand("serve", "Answer the protocol on stdin and stdout, or a socket",
                                    "lockstep serve tactics\nlockstep serve efp --listen 7000");
  ServeArguments& arguments = command.runs(run_serve);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  command
      .option("--listen", arguments.listen,
              "Serve TCP connections, on loopback unless HOST is given; port 0 takes a free one")
      .shown_as("[HOST:]PORT");
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
