#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/input/pads.h"
#include "oracle/media.h"
#include "oracle/memory/value_map.h"

namespace lockstep {

/// An entry of "memory": a part of the core's save state, or else one of its named address spaces.
struct MappedMemory {
  std::uint64_t address = 0;
  std::string space;
  std::string tag;
  std::size_t skip = 0;
  std::size_t size = 0;
  std::string place;
};

/// How to tell a game tick from a lag frame.
struct TickRule {
  enum class Kind : std::uint8_t { frames, changes, when, ready, overwrites, pad_read };

  /// Whether a snapshot is taken only once the next frame is known to be a tick.
  [[nodiscard]] bool waits() const { return kind == Kind::ready || looks_ahead; }
  [[nodiscard]] bool is_every_frame() const { return kind == Kind::frames && frames == 1; }

  Kind kind = Kind::frames;
  std::uint32_t frames = 1;
  Scalar value;
  Condition condition;
  bool looks_ahead = false;
  std::uint32_t max_lag = 3600;
};

/// One step on the way to a scenario's beginning: a write, or else held buttons.
struct StartStep {
  std::optional<Scalar> target;
  std::optional<WideInteger> value;  ///< Nothing stands for the seed.
  PadInput input;
  std::uint32_t frames = 1;  ///< The most, with `until`.
  std::optional<Condition> until;
  std::string place;
};

struct LibretroScenario {
  std::string name;
  std::string state_path;  ///< Empty for power-on.
  std::vector<StartStep> start;
  bool waits = true;
};

/// A libretro profile; docs/oracles.md lists the keys.
struct LibretroProfile {
  static absl::StatusOr<LibretroProfile> load(const std::string& path);
  /// Null if there is none. An empty name means the first.
  [[nodiscard]] const LibretroScenario* scenario(const std::string& name) const;

  struct Option {
    std::string value;
    std::string place;
  };

  std::string path;
  std::int64_t version = 1;
  std::string game;
  std::string build;
  std::string core;
  std::string core_place;
  ConsoleSystem system;
  MediaRule media;
  std::map<std::string, MediaRule> media_files;
  std::map<std::string, MediaRule> system_files;
  std::vector<MappedMemory> memory;
  std::map<std::string, Option> options;
  Pads pads;
  TickRule tick;
  std::vector<LibretroScenario> scenarios;
  ValueMap map;
};

}  // namespace lockstep
