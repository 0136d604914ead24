#include "replay/trace/trace_reader.h"

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/json_value.h"
#include "base/line_reader.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/text_map.h"
#include "canonical/file_hash.h"
#include "oracle/protocol/decode.h"
#include "oracle/protocol/encode.h"
#include "replay/trace/changes.h"
#include "replay/trace/step_line.h"

namespace lockstep {
namespace {

using Op = Request::Op;

constexpr std::size_t kMaxKnownCommandBytes = 512;

}  // namespace

struct TraceReader::Impl {
  explicit Impl(LineReader reader) : lines(std::move(reader)) {}

  absl::Status refuse(std::string_view problem) const {
    return bad_input(cat(lines.place(), ": ", problem));
  }

  absl::Status message_status() const { return message.failed() ? failure() : absl::OkStatus(); }

  absl::Status failure() const {
    if (line.starts_with('[')) {
      return refuse("expected one JSON object a line, found an array; `jq -c '.[]'` converts it");
    }
    const std::string_view last = line.substr(0, line.find_last_not_of(" \t") + 1);
    absl::Status status = message.status(lines.name(), lines.line_number());
    const bool ends_early = !last.ends_with('}') || message_of(status).ends_with(kJsonEndsEarly);
    if (lines.line_was_ended() || !last.starts_with('{') || !ends_early) return status;
    return bad_input(cat(lines.place(line.size() + 1),
                         ": the last line is cut off; remove it and any request that it answers, "
                         "or record again"));
  }

  void adopt_format() {
    changes.reset();
    if (!message.has("changes")) return;
    changes.emplace();
    if (message.unsigned_integer("changes") == kChangesVersion) return;
    message.fail("changes", cat("this Lockstep reads version ", kChangesVersion));
  }

  absl::Status at_line(const absl::Status& status) const {
    return status.ok() ? status : at_place(lines.place(), status);
  }

  absl::Status expand_request() {
    if (line.starts_with('[')) line_with_reply = line;
    return at_line(changes->expand_request(line));
  }

  absl::Status parse_request() {
    message.parse(line);
    if (!message.failed() && !message.has("op") && message.has("ok")) {
      return refuse("expected a request, found a reply without a request");
    }
    decode_request(message, exchange.request);
    if (exchange.request.op == Op::hello) adopt_format();
    return message_status();
  }

  absl::Status read_request() {
    current = &exchange.request;
    std::string_view rest = line;
    std::uint64_t sequence = 0;
    Tick tick = 0;
    if (!take_step_numbers(rest, sequence, tick) || rest.size() > kMaxKnownCommandBytes)
      return parse_request();
    if (const auto known = known_steps.find(rest); known != known_steps.end()) {
      current = known->second.get();
      current->sequence = sequence;
      current->tick = tick;
      return absl::OkStatus();
    }
    LOCKSTEP_TRY(parse_request());
    if (known_steps.size() < kMaxKnownCommands) {
      known_steps.emplace(rest, std::make_unique<Request>(exchange.request));
    }
    return absl::OkStatus();
  }

  // For any request but the expected step.
  absl::Status check_order() {
    const Request& request = *current;
    if (request.op == Op::hello && request.protocol != kProtocolVersion) {
      message.fail("protocol",
                   cat("expected protocol ", kProtocolVersion, ", found ", request.protocol));
    } else if (request.op == Op::unknown) {
      message.fail("op", cat("unknown op '", excerpt(message.string("op"), 60), "'"));
    } else if (request.op == Op::step && !was_reset) {
      return refuse("a step before any accepted reset");
    } else if (request.op == Op::step) {
      message.parse(line);
      message.fail("sequence",
                   cat("expected sequence ", next_sequence, ", found ", request.sequence));
    }
    return message_status();
  }

  absl::Status read_reply_line() {
    request_line = lines.line_number();
    if (!line_with_reply.empty()) [[unlikely]] {
      line = std::exchange(line_with_reply, {});
      return at_line(changes->expand_reply(line));
    }
    if (lines.next(line)) return changes ? at_line(changes->expand_reply(line)) : absl::OkStatus();
    LOCKSTEP_TRY(lines.status());
    return bad_input(cat(lines.name(), ":", request_line,
                         ": byte 1: the trace is cut off: this request has no reply"));
  }

  absl::Status parse_reply() {
    message.parse(line);
    if (!message.failed() && !message.has("ok") && message.has("op")) {
      return refuse(cat("expected the reply to line ", request_line, ", found another request"));
    }
    const Op op = exchange.request.op;
    if (op == Op::reset || op == Op::step || op == Op::snapshot || op == Op::restore) {
      decode_reply(message, volatile_fields, exchange.reply);
    } else if (decode_acceptance(message, exchange.reply)) {
      if (op == Op::legal) exchange.commands = decode_legal(message);
      if (op == Op::save) exchange.state = message.string("state");
    }
    if ((op == Op::reset || op == Op::restore) && exchange.reply.ok()) {
      was_reset = true;
      next_sequence = 1;
    }
    return message_status();
  }

  absl::Status parse_hello() {
    LOCKSTEP_TRY(parse_reply());
    if (!exchange.reply.ok()) return refuse("the runtime refused the hello");
    LOCKSTEP_ASSIGN(const JsonDocument reply,
                    JsonDocument::parse(line, lines.name(), lines.line_number()));
    hello = decode_hello(reply.root());
    message.take_whole_floats(has_whole_floats(reply.root()));
    LOCKSTEP_TRY(reply.status());
    lines.allow_lines_of(hello.max_line_bytes);
    LOCKSTEP_ASSIGN(volatile_fields, PointerSet::parse(hello.volatile_fields));
    return absl::OkStatus();
  }

  LineReader lines;
  std::optional<TraceChanges> changes;
  std::string_view line_with_reply;  // Of changes, which has so far served as the request.
  std::string_view line;
  std::size_t request_line = 0;
  JsonMessage message;
  Hello hello;
  PointerSet volatile_fields;
  Exchange exchange;
  Request* current = &exchange.request;
  TextMap<std::unique_ptr<Request>> known_steps;  // By the end of their line.
  std::uint64_t next_sequence = 1;
  bool was_reset = false;
};

TraceReader::TraceReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
TraceReader::TraceReader(TraceReader&&) noexcept = default;
TraceReader::~TraceReader() = default;

absl::StatusOr<TraceReader> TraceReader::open(const std::string& path) {
  LOCKSTEP_ASSIGN(LineReader lines, LineReader::open(path));
  return open(std::move(lines));
}

absl::StatusOr<TraceReader> TraceReader::open(LineReader lines) {
  TraceReader reader(std::make_unique<Impl>(std::move(lines)));
  LOCKSTEP_ASSIGN(const Request* request, reader.next_request());
  if (request == nullptr) return reader.impl_->refuse("the trace is empty");
  if (request->op != Op::hello) {
    return bad_input(
        cat(reader.place(), ": a trace starts with hello, not ", name_of(request->op)));
  }
  LOCKSTEP_TRY(reader.impl_->parse_hello());
  return reader;
}

const Hello& TraceReader::hello() const { return impl_->hello; }

absl::StatusOr<const Request*> TraceReader::next_request() {
  Impl& self = *impl_;
  if (!self.lines.next(self.line)) {
    LOCKSTEP_TRY(self.lines.status());
    return nullptr;
  }
  if (self.changes) LOCKSTEP_TRY(self.expand_request());
  LOCKSTEP_TRY(self.read_request());
  if (self.current->op == Op::step && self.was_reset &&
      self.current->sequence == self.next_sequence) [[likely]] {
    ++self.next_sequence;
  } else {
    LOCKSTEP_TRY(self.check_order());
  }
  LOCKSTEP_TRY(self.read_reply_line());
  return self.current;
}

bool TraceReader::keeps_command() const { return impl_->current != &impl_->exchange.request; }

std::string_view TraceReader::reply_line() const { return impl_->line; }

absl::StatusOr<const Exchange*> TraceReader::parse_reply() {
  if (keeps_command()) impl_->exchange.request = *impl_->current;
  // A later hello comes from joining traces, and says what is volatile from there on.
  LOCKSTEP_TRY(impl_->exchange.request.op == Op::hello ? impl_->parse_hello()
                                                       : impl_->parse_reply());
  return &impl_->exchange;
}

absl::StatusOr<const Exchange*> TraceReader::next() {
  LOCKSTEP_ASSIGN(const Request* request, next_request());
  if (request == nullptr) return nullptr;
  return parse_reply();
}

LineReader* TraceReader::plain_lines() { return impl_->changes ? nullptr : &impl_->lines; }

void TraceReader::count_steps(std::uint64_t steps) {
  impl_->lines.count_lines(2 * steps);
  impl_->next_sequence += steps;
}

std::string TraceReader::place() const {
  return cat(impl_->lines.name(), ":", impl_->request_line, ": byte 1");
}

absl::StatusOr<Start> TraceReader::locate(const Request& reset) const {
  const std::string& name = reset.start.scenario;
  if (!reset.scenario_hash && !is_scenario_file(hello(), name)) return reset.start;
  const std::string folder = folder_of(impl_->lines.name());
  absl::Status problem;
  for (const std::string& path :
       {path_in(folder, name), name, path_in(folder, file_name_of(name))}) {
    if (!is_regular_file(path)) continue;
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    if (reset.scenario_hash.value_or(hash) == hash) return Start{path, reset.start.seed};
    problem.Update(bad_input(cat("the scenario file ", path, " has changed: expected SHA-256 ",
                                 reset.scenario_hash->hex(), ", found ", hash.hex(),
                                 "; bring the old file back, or record again")));
  }
  // Without a hash it may be a name that only the runtime understands.
  if (!reset.scenario_hash) return reset.start;
  problem.Update(bad_input(cat("cannot find the scenario file ", path_in(folder, name))));
  return at_place(place(), problem);
}

bool is_named_as_trace(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(path);
  return name.ends_with(".jsonl") || name.ends_with(".jsonl.gz") || name.ends_with(".jsonl.zst");
}

absl::StatusOr<Playthrough> read_playthrough(const std::string& path) {
  LOCKSTEP_ASSIGN(TraceReader reader, TraceReader::open(path));
  std::optional<Playthrough> played;
  while (true) {
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader.next());
    if (exchange == nullptr) break;
    if (!exchange->reply.ok()) continue;
    const Request& request = exchange->request;
    if (request.op == Op::reset) {
      LOCKSTEP_ASSIGN(Start start, reader.locate(request));
      played = Playthrough{reader.hello(), std::move(start), {}};
    } else if (request.op == Op::step && played) {
      played->commands.push_back(request.command);
    } else if (request.op == Op::restore) {
      return bad_input(reader.place() + ": a trace that restores a save is not one playthrough");
    }
  }
  if (!played) return bad_input(reader.place() + ": the trace has no reset");
  return *std::move(played);
}

}  // namespace lockstep
