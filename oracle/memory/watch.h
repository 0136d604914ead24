#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/session.h"

namespace lockstep {

/// Both ends are included.
struct AddressRange {
  /// "0x10-0x1F", or one address.
  static absl::StatusOr<AddressRange> parse(const std::string& text);

  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

struct WatchOptions {
  /// The values are all RAM, as {ADDRESS: HEX}. Otherwise each integer among them is watched.
  bool values_are_ram = false;
  /// The part of the RAM to watch; all of it if empty.
  std::vector<AddressRange> ranges;
  /// A button to try before each command: from a saved state, it is held and then not held.
  std::string follow;
  std::uint64_t follow_ticks = 2;
};

/// How often a number differed, and by how much. A byte's difference is from -128 to 127.
struct Differences {
  void add(std::int64_t difference);

  std::uint64_t count = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

struct WatchedValue {
  std::string name;  ///< An address, or a JSON Pointer.
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
  Differences changes;             ///< From one step to the next.
  Differences effects;             ///< With the button against without it.
  std::string symbol;              ///< What a program calls the address, if that is known.
  std::vector<std::string> paths;  ///< Of pointers that lead there from static data.
};

struct WatchResult {
  std::uint64_t steps = 0;
  std::uint64_t trials = 0;
  std::uint64_t watched = 0;
  std::string followed;
  /// Those that changed, in order; or those that followed the button, the most faithful first.
  std::vector<WatchedValue> values;
  bool is_filtered = false;      ///< They are those that passed filters.
  std::uint64_t not_listed = 0;  ///< Further ones.
};

/// Plays the commands that `next` gives on a session that has been reset. A refusal is bad input.
absl::StatusOr<WatchResult> watch(
    Session& session, const std::function<absl::StatusOr<std::optional<Command>>(Session&)>& next,
    const WatchOptions& options);

}  // namespace lockstep
