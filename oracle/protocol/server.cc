#include "oracle/protocol/server.h"

#include <cerrno>
#include <csignal>
#include <thread>

#include "absl/strings/escaping.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/os/file.h"
#include "base/os/ipc/socket.h"
#include "base/os/ipc/waiter.h"
#include "base/text.h"
#include "oracle/protocol/decode.h"
#include "oracle/protocol/encode.h"
#include "oracle/runtime.h"

namespace lockstep {
namespace {

class Server {
 public:
  explicit Server(OracleAdapter& adapter) : adapter_(adapter), hello_(adapter.handshake()) {}

  [[nodiscard]] const absl::Status& start_status() const { return hello_.status(); }

  // Replaces `out` with the reply. Fails only if the runtime did.
  absl::Status answer(std::string_view line, std::size_t line_number, std::string& out) {
    out.clear();
    message_.parse(line);
    decode_request(message_, request_);
    absl::Status status = message_.failed() ? refuse_malformed(line_number)
                          : hello_.ok()     ? dispatch(out)
                                            : hello_.status();
    if (status.ok() || is_runtime_failure(status)) return status;
    reply_.refuse(absl::IsUnimplemented(status) ? refusal::kUnsupported : refusal::kBadRequest,
                  message_of(status));
    append_reply(reply_, {}, out);
    return absl::OkStatus();
  }

 private:
  using Op = Request::Op;

  absl::Status refuse_malformed(std::size_t line_number) {
    if (request_.op == Op::step && hello_.ok()) {
      // It uses up its number like any refused step. No runtime has a command without a name.
      LOCKSTEP_TRY(adapter_.execute(request_.sequence, request_.tick, {}, reply_));
    }
    return message_.status("request", line_number);
  }

  absl::Status send_reply(const absl::Status& status, std::string& out) {
    LOCKSTEP_TRY(status);
    if (!reply_.hash && !reply_.values.empty()) reply_.hash = sha256(reply_.values);
    append_reply(reply_, {}, out);
    return absl::OkStatus();
  }

  static std::string accepted_with(std::string_view key, const std::string& text) {
    return JsonWriter().begin_object().field("ok", true).field(key, text).end_object().take();
  }

  absl::Status dispatch(std::string& out) {
    switch (request_.op) {
      case Op::hello:
        if (request_.protocol != kProtocolVersion) {
          return absl::UnimplementedError(
              cat("expected protocol ", kProtocolVersion, ", found ", request_.protocol));
        }
        out = encode_hello(*hello_);
        break;
      case Op::reset:
        if (request_.start.scenario.empty() && !hello_->scenarios.empty()) {
          request_.start.scenario = hello_->scenarios[0];
        }
        return send_reply(adapter_.reset(request_.start, reply_), out);
      case Op::step:
        return send_reply(
            adapter_.execute(request_.sequence, request_.tick, request_.command, reply_), out);
      case Op::snapshot:
        return send_reply(adapter_.snapshot(reply_), out);
      case Op::restore:
        return send_reply(adapter_.restore(request_.state, reply_), out);
      case Op::legal: {
        LOCKSTEP_ASSIGN(
            const std::vector<Command> commands,
            request_.sample_seed ? adapter_.sample_legal(*request_.sample_seed) : adapter_.legal());
        out = encode_legal(commands);
        break;
      }
      case Op::save: {
        LOCKSTEP_ASSIGN(const std::string state, adapter_.save());
        out = accepted_with("state", state);
        break;
      }
      case Op::drop:
        LOCKSTEP_TRY(adapter_.drop(request_.state));
        out = R"({"ok":true})";
        break;
      case Op::describe: {
        LOCKSTEP_ASSIGN(const ScenarioInfo info, adapter_.describe());
        out = encode_description(info);
        break;
      }
      case Op::screenshot: {
        LOCKSTEP_ASSIGN(const std::string png, adapter_.screenshot());
        out = accepted_with("png", absl::Base64Escape(png));
        break;
      }
      case Op::unknown:
        return absl::UnimplementedError(
            cat("unknown op '", excerpt(message_.string("op"), 60), "'"));
    }
    return absl::OkStatus();
  }

  OracleAdapter& adapter_;
  absl::StatusOr<Hello> hello_;
  JsonMessage message_;
  Request request_;
  Reply reply_;
};

}  // namespace

absl::Status serve(OracleAdapter& adapter, int input, int output) {
  Waiter waiter;
  LineReader lines("request", [&](std::span<char> buffer) -> absl::StatusOr<std::size_t> {
    waiter.wait_for_input(input);
    return read_some(input, buffer, "cannot read a request");
  });
  Server server(adapter);
  std::string reply;
  for (std::string_view line; lines.next(line);) {
    LOCKSTEP_TRY(server.answer(line, lines.line_number(), reply));
    reply += '\n';
    LOCKSTEP_TRY(write_all(output, reply, "cannot write a reply"));
    LOCKSTEP_TRY(server.start_status());
  }
  LOCKSTEP_TRY(lines.status());
  LOCKSTEP_TRY(server.start_status());
  return adapter.close();
}

absl::Status serve_connections(const Runtime& runtime, Listener& listener,
                               void (*on_error)(const absl::Status&)) {
  // A client that leaves before its reply must not end the others.
  std::signal(SIGPIPE, SIG_IGN);
  while (true) {
    LOCKSTEP_ASSIGN(Descriptor accepted, listener.accept());
    std::thread([runtime, on_error, socket = std::move(accepted)] {
      const auto adapter = runtime.start_adapter();
      const absl::Status status =
          adapter.ok() ? serve(**adapter, socket.get(), socket.get()) : adapter.status();
      if (!status.ok()) on_error(status);
    }).detach();
  }
}

}  // namespace lockstep
