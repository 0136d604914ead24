#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/media.h"
#include "sim/plugin_abi.h"

namespace lockstep {

class JsonService;

/// All that a game is handed while it loads or lists its scenarios.
class GameInput {
 public:
  /// The media must outlive it.
  GameInput(std::string name, const std::optional<Media>& media);
  GameInput(const GameInput&) = delete;
  ~GameInput();

  /// Reads the file that the name is the path of.
  absl::Status read_scenario_file();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const lockstep_scenario* source() const { return &source_; }
  /// What tells this scenario from another: the file's content, or else the name.
  [[nodiscard]] const std::string& identity() const;
  /// The first thing that was wrong in JSON that the game read.
  [[nodiscard]] absl::Status json_status() const;

 private:
  std::string name_;
  std::optional<std::string> text_;
  std::optional<std::string> bytes_;
  std::vector<lockstep_media_file> files_;
  std::unique_ptr<JsonService> json_;
  lockstep_scenario source_{};
};

}  // namespace lockstep
