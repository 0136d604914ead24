#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "traverse/seek/field_survey.h"
#include "traverse/seek/player.h"

namespace lockstep::seek {

/// What the user has named, each as "POINTER" or "POINTER:STEP".
struct Hints {
  std::vector<std::string> cell;
  std::vector<std::string> fewer;
  std::vector<std::string> more;
};

/// Where a state is, and how far it has got.
struct Reading {
  std::uint64_t place = 0;
  std::uint64_t score = 0;     ///< Higher is better.
  std::uint64_t progress = 0;  ///< A hash of all that makes the score.
  std::uint64_t gains = 0;     ///< The part of the score that has never been seen to fall.
};

/// A playout that was looked at in full, which is slow.
struct Sample {
  struct State {
    std::string values;
    std::string bytes;
    std::string memory;
  };
  std::vector<State> states;       ///< One move apart.
  std::vector<std::string> twins;  ///< The values after two commands from the first.
};

/// Tells states apart for a seek. Threads may read through it while nothing is being learned.
class Guide {
 public:
  /// The player is at the entry.
  absl::Status begin(const Game& game, const Hints& hints, Player& player);

  /// Whether a reading needs no JSON, so that every step can have one.
  [[nodiscard]] bool reads_quickly() const { return !watched_.empty(); }
  /// Where the gauges lie if it does; else nothing.
  [[nodiscard]] std::span<const Player::Spot> watched() const { return watched_; }
  absl::StatusOr<Reading> read(Player& player, std::span<const std::uint64_t> marks) const;
  /// How many bytes that seldom change differ from the entry's: open doors or dug holes, say.
  [[nodiscard]] std::size_t disturbance(std::string_view bytes) const;
  /// Of the model's coarse search, or LOCKSTEP_EXACT if it has none.
  [[nodiscard]] int refinement() const;
  [[nodiscard]] bool uses_coarse_key() const { return refinements_ > 0 && !has_cell_hints_; }
  [[nodiscard]] std::size_t state_bytes() const { return entry_bytes_.size(); }

  void learn(const Sample& sample);
  // Readings from before any of the next three are of no use after it.
  /// Takes the gauges that the samples suggest by now. False if those are the same.
  bool choose_gauges();
  /// Tells more places apart, up to every state.
  void refine();
  /// Undoes all of that.
  void coarsen();
  [[nodiscard]] bool tells_all_states_apart() const;

  /// The gauges, as options that would give them.
  [[nodiscard]] std::string spelling() const;

  void fields(auto& archive) {
    archive(gauges_, survey_, fineness_, moves_, byte_changes_, slow_bytes_);
  }
  /// After decoding.
  void update();

 private:
  int refinements_ = 0;
  bool has_cell_hints_ = false;
  bool has_progress_hints_ = false;
  std::string entry_bytes_;

  std::vector<Gauge> gauges_;
  FieldSurvey survey_;
  std::uint32_t fineness_ = 0;
  std::uint64_t moves_ = 0;
  std::map<std::uint32_t, std::uint64_t> byte_changes_;  // By offset.
  std::string slow_bytes_;                               // 1 for each, else 0.
  std::vector<Player::Spot> watched_;
};

}  // namespace lockstep::seek
