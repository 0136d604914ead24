#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/target/calling_convention.h"
#include "oracle/target/writes.h"

namespace lockstep::target {

/// A random generator that a hook draws from. Its state starts as the seed.
struct Generator {
  std::string name;
  std::uint64_t (*next)(std::uint64_t& state) = nullptr;
};

/// What happens whenever the program passes an address. Its parts apply in the order of the
/// members.
struct Hook {
  struct Emission {
    std::string type;
    ValueTree values;
    bool names_caller = false;
  };

  /// A mistake is recorded in the node's document. `is_x86` allows what needs to know about calls.
  [[nodiscard]] static Hook read(const JsonNode& node, const ValueMap& map, bool is_x86);

  Address at;
  bool on_return = false;  ///< It acts once the function at that address returns.
  std::optional<Condition> condition;
  std::optional<Generator> draw;
  std::vector<std::pair<std::string, Address>> remembered;
  std::vector<Write> writes;
  std::optional<Emission> emission;
  std::optional<Expression> returned;
  std::uint64_t popped_bytes = 0;  ///< Of arguments, where the function takes them off the stack.
  std::optional<GameStatus> status;
  std::string place;
};

/// A hook's items: a list, or an object, whose names let a profile that extends this one change
/// them.
[[nodiscard]] std::vector<JsonNode> hook_nodes(const JsonNode& hooks);

}  // namespace lockstep::target
