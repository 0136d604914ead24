#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/os/library.h"
#include "base/status.h"
#include "oracle/model/game_description.h"
#include "oracle/model/model.h"

namespace lockstep {

class GameInput;

/// A built-in game or a plug-in, with its media found. Threads may share it.
class CompiledGame {
 public:
  static constexpr std::chrono::seconds kDefaultTimeout{30};

  /// `timeout` is for one call into the game.
  static absl::StatusOr<std::shared_ptr<const CompiledGame>> open(
      const lockstep_game* table, const std::string& media,
      std::chrono::milliseconds timeout = kDefaultTimeout);
  /// The library stays loaded for the life of the process, and shares no symbol with another.
  static absl::StatusOr<std::shared_ptr<const CompiledGame>> open_plugin(
      const std::string& path, const std::string& media,
      std::chrono::milliseconds timeout = kDefaultTimeout);

  [[nodiscard]] const GameDescription& description() const { return description_; }
  [[nodiscard]] const std::optional<Media>& media() const { return media_; }
  /// The file that holds the game's code. Its hash tells one build from another.
  [[nodiscard]] const std::string& code_path() const { return code_path_; }
  /// That file first, then the libraries that it has loaded, apart from the C and C++ runtimes.
  [[nodiscard]] std::vector<std::string> code_files() const;

  /// Whether a scenario may have content or stages of its own.
  [[nodiscard]] bool describes_scenarios() const { return table_.describe != nullptr; }
  /// Those that the description names. The rest of its scenarios are listed from the media.
  [[nodiscard]] std::span<const std::string> described_scenarios() const {
    return std::span(description_.scenarios).first(described_count_);
  }
  [[nodiscard]] bool samples_actions() const { return table_.sample_actions != nullptr; }
  [[nodiscard]] std::size_t max_values_size() const { return table_.max_values_size; }
  /// Whether `scenario` is one of the game's, or a path that this game would read.
  [[nodiscard]] bool has_scenario(const std::string& scenario) const;
  /// An empty name means the first scenario.
  [[nodiscard]] absl::StatusOr<std::shared_ptr<const Model>> load(
      const std::string& scenario) const;

 private:
  absl::StatusOr<std::shared_ptr<const Model>> load_model(GameInput& input) const;
  absl::StatusOr<std::shared_ptr<const Model>> load_listed(const std::string& scenario) const;
  absl::Status list_scenarios();
  static absl::StatusOr<std::shared_ptr<CompiledGame>> open_table(
      const lockstep_game* table, const std::string& code_path, const std::string& media,
      std::chrono::milliseconds timeout);
  static absl::Status check_values(Model& model);

  lockstep_game table_{};
  GameDescription description_;
  std::optional<Media> media_;
  std::string code_path_;
  std::optional<Library> library_;
  std::chrono::milliseconds timeout_{};
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Model>> described_models_;
  std::size_t described_count_ = 0;
  // The listed scenarios that were loaded last, the newest first.
  mutable std::deque<std::pair<std::string, std::shared_ptr<const Model>>> listed_models_;
};

}  // namespace lockstep
