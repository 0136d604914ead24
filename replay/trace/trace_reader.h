#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/protocol.h"
#include "oracle/request.h"

namespace lockstep {

class LineReader;

/// A request with its recorded reply.
struct Exchange {
  Request request;
  Reply reply;
  std::vector<Command> commands;  ///< The reply to legal.
  std::string state;              ///< The reply to save.
};

/// Streams a trace, checking that it is well formed. Errors name the file, line and byte.
class TraceReader {
 public:
  /// Reads the opening hello.
  static absl::StatusOr<TraceReader> open(const std::string& path);
  static absl::StatusOr<TraceReader> open(LineReader lines);
  TraceReader(TraceReader&&) noexcept;
  ~TraceReader();

  [[nodiscard]] const Hello& hello() const;

  /// The next exchange, valid until the next call; null at the end.
  absl::StatusOr<const Exchange*> next();

  // next() in two halves, for the replayer, which seldom needs to parse a reply.

  /// Null at the end. Must be followed by parse_reply unless the request is a step.
  absl::StatusOr<const Request*> next_request();
  /// Whether that request's command stays where it is for as long as the reader lasts.
  [[nodiscard]] bool keeps_command() const;
  [[nodiscard]] std::string_view reply_line() const;
  absl::StatusOr<const Exchange*> parse_reply();

  /// For a caller that reads whole steps itself, between two exchanges. Null in a trace of changes.
  [[nodiscard]] LineReader* plain_lines();
  /// Counts such steps, of two lines each.
  void count_steps(std::uint64_t steps);

  /// "FILE:LINE: byte 1" of the request read last.
  [[nodiscard]] std::string place() const;
  /// The start of a recorded reset, with a scenario file found and checked against its hash.
  [[nodiscard]] absl::StatusOr<Start> locate(const Request& reset) const;

 private:
  struct Impl;
  explicit TraceReader(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// Whether the path ends in .jsonl, .jsonl.gz or .jsonl.zst, in any letter case.
[[nodiscard]] bool is_named_as_trace(const std::string& path);

/// What was played in a trace since its last reset, less the refused commands.
struct Playthrough {
  Hello hello;
  Start start;
  std::vector<Command> commands;
};

absl::StatusOr<Playthrough> read_playthrough(const std::string& path);

}  // namespace lockstep
