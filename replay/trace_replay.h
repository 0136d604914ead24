#pragma once

#include <map>
#include <mutex>

#include "replay/replayer.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {

/// Plays the rest of an open trace on a fresh copy of the runtime, and judges each reply.
/// `first` is an exchange that was already read, or null.
absl::Status replay_rest(TraceReader& reader, const Exchange* first, const Runtime& runtime,
                         const ReplayOptions& options, ReplayResult& result);

/// Opens each built-in game once, since that may read and list a whole folder of media. Threads may
/// share it.
class BuiltInGames {
 public:
  /// The options must outlive it.
  explicit BuiltInGames(const RuntimeOptions& options) : options_(options) {}

  /// As replay_on_built_in.
  [[nodiscard]] ReplayResult replay(const std::string& trace, const ReplayOptions& options);
  [[nodiscard]] const RuntimeOptions& options() const { return options_; }
  absl::StatusOr<Runtime> open(const std::string& game);

 private:
  const RuntimeOptions& options_;
  std::mutex mutex_;
  std::map<std::string, Runtime> opened_;
};

}  // namespace lockstep
