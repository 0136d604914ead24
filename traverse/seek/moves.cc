#include "traverse/seek/moves.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "canonical/diff.h"

namespace lockstep::seek {

std::uint64_t steps_in(std::span<const Move> moves) {
  std::uint64_t steps = 0;
  for (const Move& move : moves) steps += move.hold;
  return steps;
}

Command CommandTable::Entry::held(std::uint32_t hold) const {
  if (hold == 1) return command;
  std::string pointer;
  append_pointer_token(pointer, hold_argument);
  const std::string_view one = field_at(command.args, pointer).value();
  Command longer = command;
  longer.args.replace(one.data() - command.args.data(), one.size(), cat(hold));
  return longer;
}

std::uint32_t CommandTable::add(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  const auto [place, is_new] =
      numbers_.try_emplace({entry.command.name, entry.command.args}, entries_.size());
  if (is_new) entries_.push_back(entry);
  return place->second;
}

const CommandTable::Entry& CommandTable::at(std::uint32_t command) const {
  const std::lock_guard lock(mutex_);
  return entries_[command];
}

std::vector<CommandTable::Entry> CommandTable::entries() const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(), entries_.end()};
}

CommandPath CommandTable::spell(std::span<const Move> moves) const {
  CommandPath path;
  for (const Move& move : moves) {
    const Entry& entry = at(move.command);
    for (std::uint32_t left = move.hold; left > 0; left -= std::min(left, entry.longest_hold)) {
      path.push_back(entry.held(std::min(left, entry.longest_hold)));
    }
  }
  return path;
}

}  // namespace lockstep::seek
