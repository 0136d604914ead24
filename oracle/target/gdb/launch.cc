#include "oracle/target/gdb/launch.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/socket.h"
#include "base/text.h"

namespace lockstep::gdb {
namespace {

using FilePart = LaunchPlan::FilePart;

constexpr std::string_view kStdio = "stdio";
constexpr std::string_view kUnixPrefix = "unix:";
constexpr std::string_view kTcpPrefix = "tcp:";
constexpr std::chrono::milliseconds kConnectPause{5};
constexpr std::chrono::milliseconds kDrainInterval{20};

// The socket of a target that we started. While a reply is awaited it also drains what the target
// prints, since a full pipe would stop it for good.
class WatchedSocket final : public Channel {
 public:
  WatchedSocket(std::unique_ptr<Channel> socket, Process& process)
      : socket_(std::move(socket)), process_(process) {}

  absl::Status write(std::string_view bytes, Deadline deadline) override {
    return socket_->write(bytes, deadline);
  }
  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline deadline) override {
    while (true) {
      const Deadline pause = std::min(deadline, deadline_in(kDrainInterval));
      absl::StatusOr<std::size_t> count = socket_->read(buffer, pause);
      const bool only_paused = pause < deadline && std::chrono::steady_clock::now() >= pause;
      if (count.ok() || !only_paused) return count;
      process_.wait(deadline_in(std::chrono::milliseconds(1)));
    }
  }
  std::optional<int> finish(Deadline deadline) override { return process_.finish(deadline); }
  absl::Status failure(std::string_view what) override { return process_.failure(what); }

 private:
  std::unique_ptr<Channel> socket_;
  Process& process_;
};

FilePart read_file_part(const JsonNode& node) {
  node.allow_only({"text", "hex", "copy", "repeat"});
  if (node["text"].exists() + node["hex"].exists() + node["copy"].exists() != 1) {
    node.fail(R"(expected one of "text", "hex" and "copy")");
  }
  const auto repeat = static_cast<std::size_t>(node["repeat"].integer_or(1, 1, kMaxWholeFileBytes));
  if (node["hex"].exists()) return {FilePart::Kind::hex, Template::read(node["hex"]), repeat};
  if (node["copy"].exists()) return {FilePart::Kind::copy, Template::read(node["copy"]), repeat};
  return {FilePart::Kind::text, Template::read(node["text"]), repeat};
}

LaunchPlan::File read_home_file(const JsonNode& node) {
  LaunchPlan::File file{.name = node.key()};
  const std::string path = cat("/", file.name, "/");
  if (path.find("//") != std::string::npos || path.find("/../") != std::string::npos) {
    node.fail("expected a name within the home folder");
  }
  for (const JsonNode& part : node.items()) file.parts.push_back(read_file_part(part));
  return file;
}

absl::StatusOr<std::string> part_bytes(const FilePart& part, const Variables& variables) {
  LOCKSTEP_ASSIGN(std::string && text, part.source.expand(variables));
  if (part.kind == FilePart::Kind::text) return text;
  if (part.kind == FilePart::Kind::copy) {
    absl::StatusOr<std::string> bytes = read_file(path_in(variables.at("folder"), text));
    LOCKSTEP_TRY(at_place(part.source.place, bytes.status()));
    return bytes;
  }
  std::erase(text, ' ');
  if (std::optional<std::string> bytes = from_hex(text)) return *std::move(bytes);
  return bad_input(
      cat(part.source.place, ": expected pairs of hex digits, found '", excerpt(text, 60), "'"));
}

absl::StatusOr<std::string> file_bytes(const LaunchPlan::File& file, const Variables& variables) {
  std::string content;
  for (const FilePart& part : file.parts) {
    LOCKSTEP_ASSIGN(const std::string& bytes, part_bytes(part, variables));
    if (content.size() + bytes.size() * part.repeat > kMaxWholeFileBytes) {
      return bad_input(cat(part.source.place, ": the file would be larger than 256 MiB"));
    }
    for (std::size_t time = 0; time < part.repeat; ++time) content += bytes;
  }
  return content;
}

absl::StatusOr<ProcessOptions> process_options(const LaunchPlan& plan, const Variables& variables) {
  const std::string& home = variables.at("home");
  ProcessOptions options{.environment = {"HOME=" + home, "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                         "XDG_DATA_HOME", "XDG_STATE_HOME"},
                         .folder = home};
  for (const Template& word : plan.command) {
    LOCKSTEP_ASSIGN(options.command.emplace_back(), word.expand(variables));
  }
  for (const auto& [name, setting] : plan.environment) {
    LOCKSTEP_ASSIGN(const std::string& value, setting.value_or(Template()).expand(variables));
    options.environment.push_back(setting ? cat(name, "=", value) : name);
  }
  return options;
}

}  // namespace

Template Template::read(const JsonNode& node) { return {node.string(), node.place()}; }

absl::StatusOr<std::string> Template::expand(const Variables& variables) const {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "${") != 0) {
      result += text[text.compare(at, 2, "$$") == 0 ? ++at : at];
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) return bad_input(cat(place, ": '${' has no '}'"));
    const std::string name = text.substr(at + 2, end - at - 2);
    const auto found = variables.find(name);
    if (found == variables.end()) {
      std::vector<std::string> names;
      for (const auto& variable : variables) names.push_back(variable.first);
      return bad_input(cat(place, ": no variable '", name, "'", suggestion(name, names)));
    }
    result += found->second;
    at = end;
  }
  return result;
}

LaunchPlan LaunchPlan::read(const JsonNode& profile) {
  LaunchPlan plan;
  for (const JsonNode& word : profile["start"].items()) {
    plan.command.push_back(Template::read(word));
  }
  for (const JsonNode& variable : profile["environment"].members()) {
    const bool removed = variable.is(JsonNode::Kind::null);
    plan.environment.emplace_back(variable.key(),
                                  removed ? std::nullopt : std::optional(Template::read(variable)));
  }
  for (const JsonNode& file : profile["files"].members()) {
    plan.files.push_back(read_home_file(file));
  }
  plan.connect = {profile["connect"].string_or(kStdio), profile["connect"].place()};
  if (!plan.command.empty()) return plan;
  if (plan.connect.text == kStdio) profile.fail(R"(expected "start", or a socket in "connect")");
  for (const char* key : {"environment", "files"}) {
    if (profile[key].exists()) profile[key].fail(R"(this needs "start")");
  }
  return plan;
}

absl::Status LaunchPlan::validate(Variables variables) const {
  variables.emplace("home", "/");
  LOCKSTEP_TRY(process_options(*this, variables).status());
  for (const File& file : files) {
    for (const FilePart& part : file.parts) {
      LOCKSTEP_TRY(part.kind == FilePart::Kind::copy ? part.source.expand(variables).status()
                                                     : part_bytes(part, variables).status());
    }
  }
  LOCKSTEP_ASSIGN(const std::string& address, connect.expand(variables));
  if (address == kStdio ? !command.empty()
                        : address.starts_with(kUnixPrefix) || address.starts_with(kTcpPrefix)) {
    return absl::OkStatus();
  }
  return bad_input(cat(connect.place, ": expected stdio, unix:PATH or tcp:HOST:PORT, found '",
                       excerpt(address, 60), "'"));
}

absl::Status Launched::start_process(const LaunchPlan& plan, const Variables& variables) {
  for (const LaunchPlan::File& file : plan.files) {
    LOCKSTEP_ASSIGN(const std::string& content, file_bytes(file, variables));
    LOCKSTEP_TRY(write_file(path_in(home_->path(), file.name), content));
  }
  LOCKSTEP_ASSIGN(ProcessOptions options, process_options(plan, variables));
  // With a socket nobody reads its output, which must neither block it nor be lost for errors.
  options.private_channel = plan.connect.expand(variables).value_or("") != kStdio;
  LOCKSTEP_ASSIGN(process_, Process::start(options));
  return absl::OkStatus();
}

absl::Status Launched::connect(const std::string& address, Deadline deadline) {
  while (true) {
    auto socket = address.starts_with(kUnixPrefix)
                      ? connect_unix(address.substr(kUnixPrefix.size()), deadline)
                      : connect_tcp(address.substr(kTcpPrefix.size()), deadline);
    if (socket.ok()) {
      socket_ = *std::move(socket);
      if (process_) socket_ = std::make_unique<WatchedSocket>(std::move(socket_), *process_);
      return absl::OkStatus();
    }
    // A target that was just started needs a moment to listen.
    const bool may_yet_listen = process_ && is_runtime_failure(socket.status()) &&
                                !process_->wait(deadline_in(kConnectPause)) &&
                                std::chrono::steady_clock::now() < deadline;
    if (!may_yet_listen) return socket.status();
  }
}

absl::StatusOr<std::unique_ptr<Launched>> Launched::start(const LaunchPlan& plan,
                                                          Variables variables, Deadline deadline) {
  auto launched = std::make_unique<Launched>();
  LOCKSTEP_ASSIGN(launched->home_, TemporaryFolder::create());
  variables["home"] = absolute_path(launched->home_->path());
  if (!plan.command.empty()) LOCKSTEP_TRY(launched->start_process(plan, variables));
  LOCKSTEP_ASSIGN(const std::string& address, plan.connect.expand(variables));
  if (address != kStdio) LOCKSTEP_TRY(launched->explain(launched->connect(address, deadline)));
  return launched;
}

absl::Status Launched::explain(const absl::Status& error) {
  return process_ && is_runtime_failure(error) ? process_->failure(message_of(error)) : error;
}

}  // namespace lockstep::gdb
