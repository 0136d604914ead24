#include "replay/judge/reply_keys.h"

#include <algorithm>

namespace lockstep {

bool is_reply_part(std::string_view pointer) {
  if (!pointer.starts_with("/@")) return false;
  return pointer == "/@tick" || pointer == "/@hash" || pointer == "/@error" ||
         std::ranges::count(kOptionalKeys, pointer, &OptionalKey::pointer) > 0;
}

std::string_view json_of(const Reply& reply, KeySet key) {
  constexpr std::string_view kStatuses[] = {R"("running")", R"("won")", R"("lost")"};
  switch (key) {
    case key::kStatus:
      return reply.status ? kStatuses[static_cast<std::size_t>(*reply.status)] : "";
    case key::kEvents:
      return reply.events;
    case key::kScene:
      return reply.scene;
    case key::kLegal:
      return reply.legal;
    case key::kReached:
      return reply.reached;
    default:
      return reply.broken;
  }
}

KeySet keys_with_content(const Reply& reply) {
  KeySet keys = 0;
  for (const OptionalKey& key : kOptionalKeys) {
    const std::string_view json = json_of(reply, key.bit);
    if (!json.empty() && json != key.empty) keys |= key.bit;
  }
  return keys;
}

}  // namespace lockstep
