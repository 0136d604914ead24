#include "oracle/runtime.h"

#include <algorithm>

#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/os/ipc/process.h"
#include "base/os/ipc/socket.h"
#include "base/run_control.h"
#include "base/text.h"
#include "oracle/model/model_adapter.h"
#include "oracle/remote/fresh_process.h"
#include "oracle/remote/remote_adapter.h"

#if LOCKSTEP_WITH_EMULATORS
#include "oracle/libretro/open.h"
#endif
#if LOCKSTEP_WITH_NATIVE && LOCKSTEP_WITH_EMULATORS
#include "oracle/target/dos/back_end.h"
#endif
#if LOCKSTEP_WITH_PROGRAMS
#include "oracle/target/gdb/back_end.h"
#endif
#if LOCKSTEP_WITH_NATIVE
#include "oracle/target/native/back_end.h"
#include "oracle/target/wine/back_end.h"
#endif

namespace lockstep {
namespace {

using AdapterResult = absl::StatusOr<std::unique_ptr<OracleAdapter>>;

absl::StatusOr<AdapterFactory> open_exec(const std::string& command, const RuntimeOptions& options,
                                         RuntimeTraits& traits) {
  traits.shell_line = command;
  const Runtime shell = runtime_of_process(
      command, {.command = {"/bin/sh", "-c", command}, .environment = {"LOCKSTEP_SERVE=1"}},
      options.timeout);
  return [shell] { return shell.start_adapter(); };
}

absl::StatusOr<AdapterFactory> open_tcp(const std::string& address, const RuntimeOptions& options,
                                        RuntimeTraits& traits) {
  // A script inside an emulator serves one connection at a time.
  traits = {.starts_process = false, .most_copies = 1};
  return [address, timeout = options.timeout]() -> AdapterResult {
    LOCKSTEP_ASSIGN(auto socket, connect_tcp(address, deadline_in(timeout)));
    return make_remote_adapter(std::move(socket), timeout);
  };
}

#if LOCKSTEP_WITH_PROGRAMS
template <auto MakeBackEnd>
absl::StatusOr<AdapterFactory> open_target(const std::string& path, const RuntimeOptions& options,
                                           RuntimeTraits& traits) {
  return target::open_profile(MakeBackEnd(), path, options, traits);
}
#endif

struct Scheme {
  std::string_view prefix;
  std::string_view argument;
  // Null if this build lacks it.
  absl::StatusOr<AdapterFactory> (*open)(const std::string&, const RuntimeOptions&, RuntimeTraits&);
  std::string_view remedy;
};

constexpr Scheme kSchemes[] = {
    {"exec:", "COMMAND", open_exec},
    {"tcp:", "HOST:PORT", open_tcp},
#if LOCKSTEP_WITH_EMULATORS
    {"libretro:", "PROFILE.json", open_libretro},
#else
    {"libretro:", "PROFILE.json", nullptr, "configure it with -Demulators=enabled"},
#endif
#if LOCKSTEP_WITH_NATIVE
    {"native:", "PROFILE.json", open_target<native::make_back_end>},
    {"wine:", "PROFILE.json", open_target<wine::make_back_end>},
#else
    {"native:", "PROFILE.json", nullptr, "configure it on x86-64 with -Dprograms=enabled"},
    {"wine:", "PROFILE.json", nullptr, "configure it on x86-64 with -Dprograms=enabled"},
#endif
#if LOCKSTEP_WITH_NATIVE && LOCKSTEP_WITH_EMULATORS
    {"dos:", "PROFILE.json", open_target<dos::make_back_end>},
#else
    {"dos:", "PROFILE.json", nullptr,
     "configure it on x86-64 with -Dprograms=enabled -Demulators=enabled"},
#endif
#if LOCKSTEP_WITH_PROGRAMS
    {"gdb:", "PROFILE.json", open_target<gdb::make_back_end>},
#else
    {"gdb:", "PROFILE.json", nullptr, "configure it with -Dprograms=enabled"},
#endif
};

absl::StatusOr<AdapterFactory> open_scheme(const Scheme& scheme, const std::string& argument,
                                           const RuntimeOptions& options, RuntimeTraits& traits) {
  if (scheme.open == nullptr) {
    return bad_input(
        cat("this Lockstep was built without ", scheme.prefix, " runtimes; ", scheme.remedy));
  }
  if (argument.empty()) return bad_input(cat("expected ", scheme.prefix, scheme.argument));
  return scheme.open(argument, options, traits);
}

absl::Status unknown_runtime(const std::string& spelling, std::vector<std::string> known) {
  const std::size_t colon = spelling.find(':');
  for (const Scheme& scheme : kSchemes) {
    known.push_back(cat(scheme.prefix,
                        colon == std::string::npos ? scheme.argument : spelling.substr(colon + 1)));
  }
  known.emplace_back("path/to/game.so");
  return bad_input(
      cat("unknown runtime '", excerpt(spelling, 100), "'", suggestion(spelling, known)));
}

}  // namespace

bool holds_shell_line(std::string_view spelling) {
  return std::ranges::any_of(kSchemes, [&](const Scheme& scheme) {
    return scheme.open == open_exec && spelling.starts_with(scheme.prefix);
  });
}

Runtime::Runtime(std::string spelling, AdapterFactory factory, RuntimeTraits traits)
    : spelling_(std::move(spelling)),
      factory_(std::move(factory)),
      traits_(std::move(traits)),
      control_(std::make_shared<RunControl>()) {}

Runtime Runtime::controlled_by(std::shared_ptr<RunControl> control) const {
  Runtime controlled = *this;
  controlled.control_ = std::move(control);
  return controlled;
}

absl::StatusOr<Runtime> Runtime::open(const std::string& spelling, const RuntimeOptions& options) {
  for (const Scheme& scheme : kSchemes) {
    if (!spelling.starts_with(scheme.prefix)) continue;
    RuntimeTraits traits;
    LOCKSTEP_ASSIGN(AdapterFactory factory,
                    open_scheme(scheme, spelling.substr(scheme.prefix.size()), options, traits));
    return Runtime(spelling, std::move(factory), std::move(traits));
  }
  std::vector<std::string> names;
  for (const lockstep_game* table : options.built_in) {
    LOCKSTEP_ASSIGN(const auto description, GameDescription::parse(table->description, spelling));
    if (description.game == spelling) return of_game(table, options);
    names.push_back(description.game);
  }
  if (spelling.ends_with(".json")) {
    return bad_input(cat(spelling, ": say what kind of profile it is, as in libretro:", spelling));
  }
  if (!spelling.ends_with(".so") && (!path_exists(spelling) || is_folder(spelling))) {
    return unknown_runtime(spelling, std::move(names));
  }
  LOCKSTEP_ASSIGN(auto game, CompiledGame::open_plugin(spelling, options.media, options.timeout));
  return of_compiled(spelling, std::move(game));
}

absl::StatusOr<Runtime> Runtime::of_game(const lockstep_game* game, const RuntimeOptions& options) {
  LOCKSTEP_ASSIGN(const auto compiled, CompiledGame::open(game, options.media, options.timeout));
  return of_compiled(compiled->description().game, compiled);
}

Runtime Runtime::of_compiled(std::string spelling, std::shared_ptr<const CompiledGame> game) {
  Runtime runtime(std::move(spelling),
                  [game]() -> AdapterResult { return make_model_adapter(game); },
                  {.in_process = true, .starts_process = false, .file = game->code_path()});
  runtime.compiled_ = std::move(game);
  return runtime;
}

AdapterResult Runtime::start_adapter() const { return factory_(); }

absl::StatusOr<Session> Runtime::start() const {
  LOCKSTEP_TRY(control_->check());
  const PendingRequest connecting(*control_);
  AdapterResult adapter = start_adapter();
  LOCKSTEP_TRY(connecting.abandoned());
  LOCKSTEP_TRY(adapter.status());
  return Session::open(*std::move(adapter), spelling_, control_, traits_.in_process);
}

}  // namespace lockstep
