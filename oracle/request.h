#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oracle/protocol.h"

namespace lockstep {

/// Any request of the protocol. Only the members that its `op` uses have a meaning.
struct Request {
  enum class Op : std::uint8_t {
    hello,
    reset,
    step,
    snapshot,
    legal,
    save,
    restore,
    drop,
    describe,
    screenshot,
    unknown,
  };

  Op op = Op::unknown;
  std::uint64_t protocol = 0;
  Start start;
  std::optional<Digest> scenario_hash;  ///< Of a scenario file.
  std::uint64_t sequence = 0;
  Tick tick = 0;
  Command command;
  std::string state;
  std::optional<std::uint64_t> sample_seed{};  ///< Makes `legal` ask for a sample.
};

}  // namespace lockstep
