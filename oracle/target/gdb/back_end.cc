#include "oracle/target/gdb/back_end.h"

#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/target/gdb/stub_debuggee.h"
#include "oracle/target/profile.h"

namespace lockstep::gdb {
namespace {

using target::Profile;
using target::Variables;

class GdbBackEnd final : public target::BackEnd {
 public:
  GdbBackEnd() {
    engine = "gdb";
    own_keys = {"connect"};
  }

  void read(const JsonNode& root, Profile& profile) override {
    connect_ = {root["connect"].string_or(kStdio), root["connect"].place(),
                absolute_path(folder_of(root["connect"].file()))};
    kind_ = static_cast<std::uint64_t>(root["breakpoints"]["kind"].integer_or(1, 0, 255));
    is_started_ = !profile.launch.command.empty();
    if (is_started_) return;
    if (connect_.text == kStdio) root.fail(R"(expected "start", or a socket in "connect")");
    for (const char* key : {"environment", "files", "clock"}) {
      if (root[key].exists()) root[key].fail(R"(this needs "start")");
    }
  }

  [[nodiscard]] absl::Status validate(const Variables& variables) const override {
    LOCKSTEP_ASSIGN(const std::string& address, connect_.expand(variables));
    if (address == kStdio ? is_started_ : is_socket_address(address)) return absl::OkStatus();
    return bad_input(cat(connect_.place, ": expected stdio, unix:PATH or tcp:HOST:PORT, found '",
                         excerpt(address, 60), "'"));
  }

  [[nodiscard]] absl::StatusOr<std::unique_ptr<target::Debuggee>> start(
      const Profile& profile, Variables variables,
      std::chrono::milliseconds timeout) const override {
    LOCKSTEP_ASSIGN(auto prepared, profile.launch.prepare(variables, profile.program().word_size));
    LOCKSTEP_ASSIGN(const std::string address, connect_.expand(variables));
    LOCKSTEP_ASSIGN(auto connection,
                    Connection::open(std::move(prepared), address, deadline_in(timeout)));
    Channel& channel = connection->channel();
    const StubDebuggee::Settings settings{&profile.program(),
                                          profile.values.context().pointer.order,
                                          {profile.has_hardware_breakpoints, kind_},
                                          timeout};
    auto debuggee = std::make_unique<StubDebuggee>(channel, settings, std::move(connection));
    LOCKSTEP_TRY(debuggee->perform([&] { return debuggee->begin(); }));
    return debuggee;
  }

 private:
  target::Template connect_;
  std::uint64_t kind_ = 1;
  bool is_started_ = false;
};

}  // namespace

std::unique_ptr<target::BackEnd> make_back_end() { return std::make_unique<GdbBackEnd>(); }

}  // namespace lockstep::gdb
