#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "oracle/target/run.h"

namespace lockstep::target {

/// A moment of a run, known by the way there.
struct Moment {
  Moment(std::shared_ptr<Moment> earlier, const Action& played)
      : before(std::move(earlier)), action(played), ticks(before->ticks + played.hold) {}
  Moment(const Start& begun, Variables given)
      : start(std::make_unique<Origin>(Origin{begun.seed, std::move(given)})) {}
  ~Moment();

  struct Origin {
    std::uint64_t seed = 0;
    Variables variables;
  };

  std::shared_ptr<Moment> before;  ///< Null for the first tick, which has `start`.
  Action action{};
  std::uint64_t ticks = 0;  ///< Since the first.
  std::unique_ptr<Origin> start;
};

/// A profile's program that can go back to any moment. It keeps a bounded number of stopped copies,
/// and replays from the nearest one, or else from a new start.
class Rewinder {
 public:
  Rewinder(const Profile& profile, std::chrono::milliseconds timeout)
      : profile_(profile), timeout_(timeout) {}

  /// Each of these three gives all of a reply but its tick.
  absl::Status start(const Start& start, Variables variables, Reply& reply);
  absl::StatusOr<Tick> play(const Action& action, Reply& reply);
  absl::Status observe(Reply& reply);
  absl::StatusOr<std::string> screenshot();

  /// The moment at hand. A copy is kept for it while there is room.
  absl::StatusOr<std::shared_ptr<Moment>> mark();
  /// With `trusts_copies` false, it replays from a new start.
  absl::Status go_to(const std::shared_ptr<Moment>& moment, bool trusts_copies = true);
  /// Frees the moment's copy.
  absl::Status release(const std::shared_ptr<Moment>& moment);
  void close();
  [[nodiscard]] std::vector<Caveat> caveats() const;

  /// For Inspectable.
  [[nodiscard]] Run* run() { return run_ ? &*run_ : nullptr; }
  std::function<absl::Status(Run&)> on_start;

 private:
  struct Copy {
    std::shared_ptr<Moment> moment;
    Debuggee::CopyId id = 0;
    Run::State state;
    unsigned generation = 0;
  };
  // Where a replay begins: at a copy, at the program as it is, or else at a new start.
  struct Departure {
    std::shared_ptr<Moment> moment;
    std::list<Copy>::iterator copy;
    bool is_at_hand = false;
  };

  absl::Status launch(const std::shared_ptr<Moment>& first);
  absl::Status perform(const Debuggee::Work& work);
  absl::StatusOr<Tick> play_once(const Action& action, Reply& reply);
  absl::Status keep_copy();
  Departure choose_departure(const std::shared_ptr<Moment>& moment, bool trusts_copies);
  absl::Status discard_stale_copies();

  const Profile& profile_;
  std::chrono::milliseconds timeout_;
  std::optional<Run> run_;
  std::shared_ptr<Moment> now_;
  std::list<Copy> copies_;  // The one that was used last comes first.
  std::vector<Caveat> caveats_;
  unsigned generation_ =
      0;  // How many forks lie between the program that was started and this one.
  bool copies_work_ = true;
};

}  // namespace lockstep::target
