// Each target feeds bytes to one of our parsers, and to the code that trusts its result.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/channel.h"
#include "base/status.h"

namespace lockstep::fuzz {

/// Gives whether the input was accepted. It may refuse anything, but must not crash or hang.
using Target = std::function<absl::Status(std::string_view)>;
using Targets = std::map<std::string, Target>;

void add_protocol_targets(Targets& targets);
void add_oracle_targets(Targets& targets);
void add_record_targets(Targets& targets);
void add_sdk_targets(Targets& targets);

/// Aborts if there is none of that name.
[[nodiscard]] Target find_target(const std::string& name);

/// A path that reads as these bytes, until the next call for the same one of two files.
[[nodiscard]] std::string as_file(std::string_view bytes, bool is_second = false);

/// The bytes before the first NUL, which are taken off `input` with it.
[[nodiscard]] std::string_view take_first_part(std::string_view& input);

/// A peer that says the given bytes, whatever it is asked.
class ScriptedPeer final : public Channel {
 public:
  explicit ScriptedPeer(std::string_view script) : rest_(script) {}

  absl::Status write(std::string_view /*bytes*/, Deadline /*deadline*/) override { return {}; }
  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline /*deadline*/) override {
    // In small pieces, so that messages also arrive torn, and no line before it is asked for.
    const std::size_t piece = std::min<std::size_t>(rest_.find('\n'), 60) + 1;
    const std::size_t size = rest_.copy(buffer.data(), std::min(buffer.size(), piece));
    rest_.remove_prefix(size);
    return size;
  }
  std::optional<int> finish(Deadline /*deadline*/) override { return std::nullopt; }
  absl::Status failure(std::string_view what) override { return runtime_failure(what); }

 private:
  std::string_view rest_;
};

}  // namespace lockstep::fuzz
