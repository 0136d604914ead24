#pragma once

#include "replay/replayer.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {

/// Plays the rest of an open trace on a fresh copy of the runtime, and judges each reply.
/// `first` is an exchange that was already read, or null.
absl::Status replay_rest(TraceReader& reader, const Exchange* first, const Runtime& runtime,
                         const ReplayOptions& options, ReplayResult& result);

}  // namespace lockstep
