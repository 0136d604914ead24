#include "oracle/libretro/open.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/ipc/process.h"
#include "base/text.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/libretro/caveat_file.h"
#include "oracle/libretro/setup.h"
#include "oracle/remote/remote_adapter.h"

namespace lockstep {
namespace {

constexpr auto kLongestReply = std::chrono::hours(24 * 7);
constexpr std::size_t kLastLines = 12;

// A host's process. Each sign of life between two replies starts the time-out afresh.
class HostChannel final : public Channel {
 public:
  HostChannel(TemporaryFolder folder, std::unique_ptr<Process> process,
              std::chrono::milliseconds timeout)
      : folder_(std::move(folder)), process_(std::move(process)), timeout_(timeout) {}

  absl::Status write(std::string_view bytes, Deadline /*deadline*/) override {
    return process_->write(bytes, deadline_in(timeout_));
  }

  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline /*deadline*/) override {
    for (;;) {
      LOCKSTEP_ASSIGN(const std::size_t size, read_in_time(buffer));
      if (size == 0) return size;
      const std::string_view bytes(buffer.data(), size);
      const std::size_t start = is_between_replies_ ? bytes.find_first_not_of('\n') : 0;
      if (start == std::string_view::npos) continue;
      is_between_replies_ = bytes.ends_with('\n');
      std::memmove(buffer.data(), buffer.data() + start, size - start);
      return size - start;
    }
  }

  std::optional<int> finish(Deadline deadline) override { return process_->finish(deadline); }
  absl::Status failure(std::string_view what) override { return process_->failure(what); }

  [[nodiscard]] const std::string& folder() const { return folder_.path(); }

  /// Ends the host, and gives the last lines that its core has printed.
  std::string last_words() {
    process_->finish(deadline_in(timeout_));
    const absl::string_view all = absl::StripAsciiWhitespace(process_->error_tail());
    const std::vector<std::string> lines = absl::StrSplit(all, '\n', absl::SkipWhitespace());
    const std::span<const std::string> last =
        std::span(lines).last(std::min(lines.size(), kLastLines));
    return printable(absl::StrReplaceAll(join(last, "\n"), {{folder() + "/", ""}}), true);
  }

 private:
  absl::StatusOr<std::size_t> read_in_time(std::span<char> buffer) {
    const Deadline deadline = deadline_in(timeout_);
    absl::StatusOr<std::size_t> size = process_->read(buffer, deadline);
    if (size.ok() || poll_time_ms(deadline) > 0) return size;
    return runtime_failure(cat("the core finished no frame in ",
                               static_cast<double>(timeout_.count()) / 1000, " s (--timeout)"));
  }

  TemporaryFolder folder_;  // Outlives the process.
  std::unique_ptr<Process> process_;
  std::chrono::milliseconds timeout_;
  bool is_between_replies_ = true;
};

struct Host {
  OracleAdapter* operator->() const { return adapter.get(); }

  std::unique_ptr<OracleAdapter> adapter;
  HostChannel* channel = nullptr;  // The adapter's.
};

struct HostLaunch {
  [[nodiscard]] absl::StatusOr<Host> start() const {
    LOCKSTEP_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
    ProcessOptions options{.command = command, .private_channel = true};
    options.command.insert(options.command.end(), {"--folder", folder.path()});
    if (has_virtual_clock())
      LOCKSTEP_TRY(add_virtual_clock(command[0], sizeof(void*), 0, folder.path(), options));
    LOCKSTEP_ASSIGN(std::unique_ptr<Process> process, Process::start(options));
    auto channel = std::make_unique<HostChannel>(std::move(folder), std::move(process), timeout);
    Host host{.channel = channel.get()};
    host.adapter = make_remote_adapter(std::move(channel), kLongestReply);
    return host;
  }

  std::vector<std::string> command;
  std::chrono::milliseconds timeout;
  std::vector<Caveat> profile_caveats;
};

// Only a new process is certain to hold nothing of the last run, so each reset gets one.
class LibretroAdapter final : public OracleAdapter {
 public:
  LibretroAdapter(HostLaunch launch, Host host)
      : launch_(std::move(launch)), host_(std::move(host)) {}

  absl::StatusOr<Hello> handshake() override {
    absl::StatusOr<Hello> hello = host_->handshake();
    if (hello.ok() || is_runtime_failure(hello.status())) return hello;
    // Only a refusal by the core itself has its reason in what the core prints.
    const std::string reason = message_of(hello.status());
    if (reason.find("cannot load this game") == std::string::npos) return hello;
    const std::string words = host_.channel->last_words();
    return bad_input(words.empty() ? reason : cat(reason, "\nthe core said:\n", words));
  }

  absl::Status reset(const Start& start, Reply& reply) override {
    Host fresh;
    if (has_run_) {
      LOCKSTEP_ASSIGN(fresh, launch_.start());
      LOCKSTEP_TRY(fresh->handshake().status());
    }
    Start located = start;  // The host works in a folder of its own.
    if (is_scenario_file(start.scenario)) located.scenario = absolute_path(start.scenario);
    LOCKSTEP_TRY(follow((has_run_ ? fresh : host_)->reset(located, reply), reply));
    if (reply.error == refusal::kUnknownScenario) return absl::OkStatus();
    if (!reply.ok()) return bad_input(reply.message);
    if (has_run_) {
      CaveatFile(host_.channel->folder()).read_into(earlier_caveats_);
      host_ = std::move(fresh);
    }
    has_run_ = true;
    return absl::OkStatus();
  }

  absl::Status execute(std::uint64_t sequence, Tick tick, const Command& command,
                       Reply& reply) override {
    return follow(host_->execute(sequence, tick, command, reply), reply);
  }

  absl::Status restore(const std::string& state, Reply& reply) override {
    return follow(host_->restore(state, reply), reply);
  }

  // Every combination of buttons is legal until the game ends, so one answer is enough.
  absl::StatusOr<std::vector<Command>> legal() override {
    if (is_over_) return host_->legal();
    if (legal_.empty()) {
      LOCKSTEP_ASSIGN(legal_, host_->legal());
    }
    return legal_;
  }

  absl::Status snapshot(Reply& reply) override { return host_->snapshot(reply); }
  absl::Status close() override { return host_->close(); }
  absl::StatusOr<std::string> save() override { return host_->save(); }
  /// The string holds the whole state, so the host has nothing to free.
  absl::Status drop(const std::string& /*state*/) override { return absl::OkStatus(); }
  absl::StatusOr<ScenarioInfo> describe() override { return host_->describe(); }
  absl::StatusOr<std::string> screenshot() override { return host_->screenshot(); }

  [[nodiscard]] std::vector<Caveat> caveats() const override {
    CaveatFile::ByTopic by_topic = earlier_caveats_;
    CaveatFile(host_.channel->folder()).read_into(by_topic);
    std::vector<Caveat> all = host_->caveats();
    all.insert(all.end(), launch_.profile_caveats.begin(), launch_.profile_caveats.end());
    for (const auto& [topic, caveat] : by_topic) all.push_back(caveat);
    return all;
  }

 private:
  absl::Status follow(absl::Status status, const Reply& reply) {
    if (status.ok() && reply.ok()) is_over_ = reply.is_over();
    return status;
  }

  HostLaunch launch_;
  Host host_;
  CaveatFile::ByTopic earlier_caveats_;
  std::vector<Command> legal_;
  bool has_run_ = false;
  bool is_over_ = false;
};

}  // namespace

absl::StatusOr<AdapterFactory> open_libretro(const std::string& profile_path,
                                             const RuntimeOptions& options, RuntimeTraits& traits) {
  traits.file = profile_path;
  return open_libretro(profile_path, options, CoreExtras{});
}

absl::StatusOr<AdapterFactory> open_libretro(const std::string& profile_path,
                                             const RuntimeOptions& options,
                                             const CoreExtras& extras) {
  LOCKSTEP_ASSIGN(const LibretroSetup setup, LibretroSetup::load(profile_path, options.media));
  if (!setup.profile.map.has_values() && !extras.whole_memory) {
    return bad_input(cat(profile_path, ": the profile has no \"values\", so there is nothing to ",
                         "compare; `lockstep watch` helps to find them"));
  }
  const std::string program =
      options.host_program.empty() ? own_program_path() : options.host_program;
  HostLaunch launch{
      {program, "libretro-host", "--profile", profile_path, "--media", setup.media.path},
      options.timeout,
      setup.profile.map.caveats()};
  if (extras.whole_memory) launch.command.emplace_back("--whole-memory");
  if (!extras.frame_log.empty()) {
    launch.command.insert(launch.command.end(), {"--frame-log", extras.frame_log});
  }
  return AdapterFactory([launch]() -> absl::StatusOr<std::unique_ptr<OracleAdapter>> {
    LOCKSTEP_ASSIGN(Host host, launch.start());
    return std::make_unique<LibretroAdapter>(launch, std::move(host));
  });
}

std::optional<std::string> libretro_profile_in(const std::string& spelling) {
  constexpr std::string_view kPrefix = "libretro:";
  if (!spelling.starts_with(kPrefix)) return std::nullopt;
  return spelling.substr(kPrefix.size());
}

}  // namespace lockstep
