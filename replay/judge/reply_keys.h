#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "oracle/protocol.h"

namespace lockstep {

/// A set of the optional keys of a reply, apart from its state: one bit for each of kOptionalKeys.
using KeySet = std::uint8_t;

struct OptionalKey {
  KeySet bit;
  std::string_view pointer;  ///< As masks and divergences name it.
  std::string_view empty;    ///< The JSON that its absence stands for.

  [[nodiscard]] constexpr std::string_view name() const { return pointer.substr(2); }
};

namespace key {
inline constexpr KeySet kStatus = 1;
inline constexpr KeySet kEvents = 2;
inline constexpr KeySet kScene = 4;
inline constexpr KeySet kLegal = 8;
inline constexpr KeySet kReached = 16;
inline constexpr KeySet kBroken = 32;
inline constexpr KeySet kAll = 63;
}  // namespace key

inline constexpr std::array<OptionalKey, 6> kOptionalKeys = {{
    {key::kStatus, "/@status", R"("running")"},
    {key::kEvents, "/@events", "[]"},
    {key::kScene, "/@scene", "null"},
    {key::kLegal, "/@legal", "[]"},
    {key::kReached, "/@reached", "[]"},
    {key::kBroken, "/@broken", "[]"},
}};

/// Whether a pointer names a part of a reply, such as "/@tick", as opposed to a value.
[[nodiscard]] bool is_reply_part(std::string_view pointer);

/// The key's JSON; empty if the reply lacks it.
[[nodiscard]] std::string_view json_of(const Reply& reply, KeySet key);

[[nodiscard]] inline KeySet keys_given(const Reply& reply) {
  return static_cast<KeySet>(
      (reply.status ? key::kStatus : 0) | (reply.events.empty() ? 0 : key::kEvents) |
      (reply.scene.empty() ? 0 : key::kScene) | (reply.legal.empty() ? 0 : key::kLegal) |
      (reply.reached.empty() ? 0 : key::kReached) | (reply.broken.empty() ? 0 : key::kBroken));
}

/// Those whose value says more than their absence would.
[[nodiscard]] KeySet keys_with_content(const Reply& reply);

/// The keys whose absence from this reply has a meaning. A step with no state says nothing about
/// the state's status or content. `broken` is left out whenever nothing is broken.
[[nodiscard]] inline KeySet keys_answered_for(const Reply& reply, bool is_step) {
  if (!is_step) return keys_given(reply) | key::kBroken;
  return reply.has_state() ? key::kAll : keys_given(reply) | key::kEvents | key::kBroken;
}

}  // namespace lockstep
