#include "oracle/remote/remote_adapter.h"

#include <algorithm>
#include <csignal>

#include "absl/strings/escaping.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "oracle/protocol/decode.h"
#include "oracle/protocol/encode.h"

namespace lockstep {
namespace {

class RemoteAdapter final : public OracleAdapter {
 public:
  RemoteAdapter(std::unique_ptr<Channel> channel, std::chrono::milliseconds timeout,
                ChannelFactory start_again)
      : channel_(std::move(channel)),
        start_again_(std::move(start_again)),
        timeout_(timeout),
        lines_("reply", [this](std::span<char> buffer) { return receive(buffer); }) {}

  absl::StatusOr<Hello> handshake() override {
    LOCKSTEP_ASSIGN(const JsonDocument reply, ask_for_document(Op::hello));
    Hello hello = decode_hello(reply.root());
    const JsonNode one_run = reply.root()["one_run"];
    plays_one_run_ = one_run.exists() && one_run.json() != "null" && one_run.boolean();
    whole_floats_ = has_whole_floats(reply.root());
    message_.take_whole_floats(whole_floats_);
    LOCKSTEP_TRY(conforms(reply.status()));
    LOCKSTEP_ASSIGN(volatile_, PointerSet::parse(hello.volatile_fields));
    lines_.allow_lines_of(hello.max_line_bytes);
    return hello_ = std::move(hello);
  }

  absl::Status reset(const Start& start, Reply& reply) override {
    if (plays_one_run_ && has_run_ && start_again_) LOCKSTEP_TRY(restart());
    request_ = encode_reset(start);
    scenario_ = start.scenario;
    LOCKSTEP_TRY(ask_for_reply(Op::reset, reply));
    has_run_ = has_run_ || reply.ok();
    return absl::OkStatus();
  }

  absl::Status execute(std::uint64_t sequence, Tick tick, const Command& command,
                       Reply& reply) override {
    request_.clear();
    append_step(sequence, tick, command, request_);
    return ask_for_reply(Op::step, reply);
  }

  absl::Status snapshot(Reply& reply) override {
    request_ = encode_request(Op::snapshot);
    return ask_for_reply(Op::snapshot, reply);
  }

  absl::Status restore(const std::string& state, Reply& reply) override {
    request_ = encode_request(Op::restore, state);
    return ask_for_reply(Op::restore, reply);
  }

  absl::StatusOr<std::vector<Command>> legal() override {
    request_ = encode_request(Op::legal);
    return ask_for_commands();
  }

  absl::StatusOr<std::vector<Command>> sample_legal(std::uint64_t seed) override {
    request_ =
        JsonWriter().begin_object().field("op", "legal").field("seed", seed).end_object().take();
    return ask_for_commands();
  }

  absl::StatusOr<std::string> save() override {
    LOCKSTEP_TRY(ask_for_acceptance(Op::save));
    std::string state(message_.string("state"));
    LOCKSTEP_TRY(message_conforms());
    return state;
  }

  absl::Status drop(const std::string& state) override {
    return ask_for_acceptance(Op::drop, state);
  }

  absl::StatusOr<ScenarioInfo> describe() override {
    LOCKSTEP_ASSIGN(const JsonDocument reply, ask_for_document(Op::describe));
    ScenarioInfo info{.content = hello_.content, .has_goal = hello_.has_goal};
    decode_scenario_info(reply.root(), info);
    info.commands = decode_commands(reply.root()["sample_commands"], whole_floats_);
    add_from_hello(info);
    LOCKSTEP_TRY(conforms(reply.status()));
    return info;
  }

  absl::StatusOr<std::string> screenshot() override {
    LOCKSTEP_TRY(ask_for_acceptance(Op::screenshot));
    std::string png;
    if (!absl::Base64Unescape(std::string(message_.string("png")), &png)) {
      message_.fail("png", "expected base64");
    }
    LOCKSTEP_TRY(message_conforms());
    return png;
  }

  bool replace_volatile(const PointerSet& fields) override {
    volatile_ = fields;
    hashes_other_fields_ = true;
    return true;
  }

  absl::Status close() override {
    if (!is_running_) return out_of_step_;
    LOCKSTEP_TRY(require_silence());
    const std::optional<int> exit_status =
        channel_->finish(deadline_in(std::min<std::chrono::milliseconds>(timeout_, kGracePeriod)));
    is_running_ = false;
    if (!exit_status) return absl::OkStatus();
    if (is_crash(*exit_status)) return channel_->failure("it crashed after its last reply");
    if (*exit_status != 0) {
      caveats_.push_back({Caveat::Kind::swallowed,
                          cat("it exited with status ", *exit_status, " after its last reply")});
    }
    return require_no_late_reply();
  }

  [[nodiscard]] std::vector<Caveat> caveats() const override { return caveats_; }

 private:
  using Op = Request::Op;
  static constexpr std::chrono::seconds kGracePeriod{2};

  // A shell reports its child's signal the same way. The others are how programs are asked to end.
  static bool is_crash(int exit_status) {
    const int signal = exit_status - 128;
    return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE ||
           signal == SIGILL || signal == SIGTRAP || signal == SIGSYS;
  }

  // A hello speaks for all scenarios at once, so only among several may `describe` narrow it.
  void add_from_hello(ScenarioInfo& info) const {
    const auto has = [&](const std::string& id) {
      return std::ranges::count(info.content, id) > 0;
    };
    if (hello_.scenarios.size() <= 1 && !is_scenario_file(hello_, scenario_)) {
      for (const std::string& id : hello_.content) {
        if (!has(id)) info.content.push_back(id);
      }
    }
    if (info.stages.empty() && std::ranges::all_of(hello_.stages, has, &Stage::goal)) {
      info.stages = hello_.stages;
    }
  }

  // The old process ends first, since many games refuse to run twice at once.
  absl::Status restart() {
    LOCKSTEP_TRY(close());
    LOCKSTEP_ASSIGN(channel_, start_again_());
    lines_ = LineReader("reply", [this](std::span<char> buffer) { return receive(buffer); });
    is_running_ = true;
    has_run_ = false;
    return ask_for_acceptance(Op::hello);
  }

  absl::Status stop(std::string_view what) {
    is_running_ = false;
    return channel_->failure(what);
  }

  // From a second reply on, each one would be taken for the answer to the next request.
  absl::Status refuse_second_reply(std::string_view text) {
    return out_of_step_ = stop(cat("it answered '", name_of(op_), "' twice, which breaks the ",
                                   "protocol\nit wrote: ", excerpt(text, 200)));
  }

  absl::Status require_silence() {
    const std::string_view unread = lines_.unread();
    const std::size_t start = unread.find_first_not_of(" \t\r\n");
    if (start == std::string_view::npos || unread[start] != '{') return absl::OkStatus();
    return refuse_second_reply(unread.substr(start, unread.find('\n', start) - start));
  }

  // Farewells in plain text are harmless.
  absl::Status require_no_late_reply() {
    deadline_ = deadline_in({});
    reads_ = 0;
    if (!lines_.next(line_)) return absl::OkStatus();
    message_.parse(line_);
    return message_.has("tick") && message_.has("ok") ? refuse_second_reply(line_)
                                                      : absl::OkStatus();
  }

  absl::StatusOr<std::size_t> receive(std::span<char> buffer) {
    // A peer that prints blank lines without end never makes a read wait.
    if (reads_++ > 0 && poll_time_ms(deadline_) == 0) return runtime_failure("timed out");
    return channel_->read(buffer, deadline_);
  }

  // Sends request_, and parses the answer into message_.
  absl::Status ask(Op op) {
    LOCKSTEP_TRY(require_silence());
    op_ = op;
    request_ += '\n';
    deadline_ = deadline_in(timeout_);
    reads_ = 0;
    // If the peer has gone, what it wrote first says more than the failed write does.
    const absl::Status sent = channel_->write(request_, deadline_);
    if (!lines_.next(line_)) {
      const absl::Status& cause = sent.ok() || poll_time_ms(deadline_) > 0 ? lines_.status() : sent;
      std::string reason = cause.ok() ? "it closed its output" : message_of(cause);
      if (poll_time_ms(deadline_) == 0) {
        reason += cat(" after ", static_cast<double>(timeout_.count()) / 1000, " s (--timeout)");
      }
      return stop(cat("no reply to '", name_of(op), "': ", reason));
    }
    message_.parse(line_);
    return absl::OkStatus();
  }

  absl::Status conforms(const absl::Status& decoding) {
    if (decoding.ok()) return decoding;
    return stop(cat("its reply to '", name_of(op_), "' breaks the protocol: ", message_of(decoding),
                    "\nit wrote: ", excerpt(line_, 200), "\nthe runtime was stopped"));
  }

  absl::Status message_conforms() {
    return conforms(message_.status(lines_.name(), lines_.line_number()));
  }

  absl::Status ask_for_reply(Op op, Reply& reply) {
    LOCKSTEP_TRY(ask(op));
    decode_reply(message_, volatile_, reply);
    if (hashes_other_fields_ && !reply.values.empty()) reply.hash.reset();
    return message_conforms();
  }

  absl::Status ask_for_acceptance(Op op, std::string_view state = {}) {
    request_ = encode_request(op, state);
    return send_for_acceptance(op);
  }

  absl::StatusOr<std::vector<Command>> ask_for_commands() {
    LOCKSTEP_TRY(send_for_acceptance(Op::legal));
    std::vector<Command> commands = decode_legal(message_);
    LOCKSTEP_TRY(message_conforms());
    return commands;
  }

  absl::Status send_for_acceptance(Op op) {
    LOCKSTEP_TRY(ask(op));
    Reply refused;
    const bool accepted = decode_acceptance(message_, refused);
    LOCKSTEP_TRY(message_conforms());
    if (accepted) return absl::OkStatus();
    const std::string reason =
        cat("it refused '", name_of(op),
            "': ", printable(refused.message.empty() ? refused.error : refused.message, true));
    if (refused.error == refusal::kUnsupported) return absl::UnimplementedError(reason);
    return bad_input(reason);
  }

  absl::StatusOr<JsonDocument> ask_for_document(Op op) {
    LOCKSTEP_TRY(ask_for_acceptance(op));
    auto document = JsonDocument::parse(line_, lines_.name(), lines_.line_number());
    LOCKSTEP_TRY(conforms(document.status()));
    return document;
  }

  std::unique_ptr<Channel> channel_;
  ChannelFactory start_again_;
  bool plays_one_run_ = false;
  bool has_run_ = false;
  std::chrono::milliseconds timeout_;
  LineReader lines_;
  Deadline deadline_;
  unsigned reads_ = 0;
  Op op_ = Op::hello;
  std::string request_;
  std::string_view line_;
  JsonMessage message_;
  PointerSet volatile_;
  bool hashes_other_fields_ = false;
  bool whole_floats_ = false;
  Hello hello_;
  std::string scenario_;
  bool is_running_ = true;
  absl::Status out_of_step_;
  std::vector<Caveat> caveats_;
};

}  // namespace

std::unique_ptr<OracleAdapter> make_remote_adapter(std::unique_ptr<Channel> channel,
                                                   std::chrono::milliseconds timeout,
                                                   ChannelFactory start_again) {
  return std::make_unique<RemoteAdapter>(std::move(channel), timeout, std::move(start_again));
}

}  // namespace lockstep
