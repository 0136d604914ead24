#include "oracle/remote/fresh_process.h"

#include "base/os/file.h"
#include "oracle/remote/remote_adapter.h"

namespace lockstep {

Runtime runtime_of_process(std::string name, ProcessOptions process,
                           std::chrono::milliseconds timeout) {
  const ChannelFactory start = [process = std::move(process)] { return Process::start(process); };
  return {std::move(name), [start, timeout]() -> absl::StatusOr<std::unique_ptr<OracleAdapter>> {
            LOCKSTEP_ASSIGN(std::unique_ptr<Channel> started, start());
            return make_remote_adapter(std::move(started), timeout, start);
          }};
}

Runtime in_fresh_processes(const Runtime& runtime, const RuntimeOptions& options) {
  if (!runtime.traits().in_process) return runtime;
  ProcessOptions server;
  server.command = {options.host_program.empty() ? own_program_path() : options.host_program,
                    "serve"};
  if (!options.media.empty()) server.command.push_back("--media=" + options.media);
  server.command.insert(server.command.end(), {"--", runtime.spelling()});
  return runtime_of_process(runtime.spelling(), std::move(server), options.timeout)
      .controlled_by(runtime.control());
}

}  // namespace lockstep
