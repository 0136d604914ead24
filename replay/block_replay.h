#pragma once

#include <cstdint>

#include "oracle/model/model_adapter.h"
#include "oracle/protocol/encode.h"
#include "replay/run_judge.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {

/// The short cut of a long replay on a compiled game. It takes the trace in blocks of lines, and
/// accepts a block only if every reply is, byte for byte, what the model's reply would be. It never
/// judges a difference: it stops before that block, and leaves the block to the plain replay.
struct BlockReplay {
  /// Starts where the reader and the session stand, after a step that agreed, and leaves both
  /// further on. Returns the steps that it played, which the judge has been told of.
  [[nodiscard]] absl::StatusOr<std::uint64_t> run() const;

  TraceReader& reader;
  Session& session;
  RunJudge& judge;
  const RunControl& control;
  /// How the trace spells a reply, and the keys that this gives.
  ReplyKeys spelling;
  KeySet recorded_keys = 0;
  unsigned threads = 1;
};

}  // namespace lockstep
