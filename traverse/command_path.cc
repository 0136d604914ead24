#include "traverse/command_path.h"

namespace lockstep {

std::size_t CommandPath::Iterator::index() const {
  std::size_t index = 0;
  for (std::size_t at = at_;; ++at) {
    index |= std::size_t{path_->indices_[at] & 127U} << (7 * (at - at_));
    if (path_->indices_[at] < 128) return index;
  }
}

CommandPath::Iterator& CommandPath::Iterator::operator++() {
  while (path_->indices_[at_++] >= 128) {
  }
  return *this;
}

CommandPath::CommandPath(std::span<const Command> commands) {
  for (const Command& command : commands) push_back(command);
}

void CommandPath::push_back(const Command& command) {
  const auto [entry, is_new] =
      index_of_.try_emplace({command.name, command.args}, distinct_.size());
  if (is_new) distinct_.push_back(command);
  std::size_t rest = entry->second;
  for (; rest >= 128; rest >>= 7) indices_.push_back(static_cast<std::uint8_t>(rest | 128));
  indices_.push_back(static_cast<std::uint8_t>(rest));
  ++size_;
}

void CommandPath::append(const CommandPath& other) {
  for (const Command& command : other) push_back(command);
}

CommandPath CommandPath::reversed() const {
  CommandPath path;
  for (std::size_t at = indices_.size(); at-- > 0;) {
    if (at == 0 || indices_[at - 1] < 128) path.push_back(*Iterator(*this, at));
  }
  return path;
}

std::vector<Command> CommandPath::expanded() const {
  std::vector<Command> commands;
  commands.reserve(size_);
  for (const Command& command : *this) commands.push_back(command);
  return commands;
}

}  // namespace lockstep
