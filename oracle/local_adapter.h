#pragma once

#include <cstdint>
#include <string>

#include "oracle/adapter.h"

namespace lockstep {

/// The base of adapters that run the game themselves instead of passing requests on. It enforces
/// the protocol's rules about order: reset first, numbered steps, the right tick, and no command
/// after the game has ended.
///
/// Each hook gets a cleared Reply. It refuses, or gives a whole snapshot with the new tick.
class LocalAdapter : public OracleAdapter {
 public:
  absl::Status reset(const Start& start, Reply& reply) final;
  absl::Status execute(std::uint64_t sequence, Tick tick, const Command& command,
                       Reply& reply) final;
  absl::Status snapshot(Reply& reply) final;
  absl::Status restore(const std::string& state, Reply& reply) final;

 protected:
  virtual absl::Status on_reset(const Start& start, Reply& reply) = 0;
  virtual absl::Status on_step(const Command& command, Reply& reply) = 0;
  virtual absl::Status on_snapshot(Reply& reply) = 0;
  virtual absl::Status on_restore(const std::string& state, Reply& reply);

  /// The tick of the last accepted reply.
  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] bool is_over() const { return is_over_; }
  /// Takes the steps up to this one as played.
  void skip_to(std::uint64_t sequence, Tick tick) {
    next_sequence_ = sequence + 1;
    tick_ = tick;
  }
  /// Bad input before the first reset.
  [[nodiscard]] absl::Status require_reset() const;

 private:
  bool refuse_before_reset(Reply& reply) const;
  void begin_run(const Reply& reply);

  bool was_reset_ = false;
  bool is_over_ = false;
  Tick tick_ = 0;
  std::uint64_t next_sequence_ = 1;
};

}  // namespace lockstep
