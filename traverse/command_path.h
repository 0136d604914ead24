#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "oracle/protocol.h"

namespace lockstep {

/// A list of commands that takes about a byte for each, since a witness may have millions.
class CommandPath {
 public:
  class Iterator {
   public:
    Iterator(const CommandPath& path, std::size_t at) : path_(&path), at_(at) {}
    /// Of the command, in distinct().
    [[nodiscard]] std::size_t index() const;
    const Command& operator*() const { return path_->distinct_[index()]; }
    Iterator& operator++();
    bool operator==(const Iterator&) const = default;

   private:
    const CommandPath* path_;
    std::size_t at_;
  };

  CommandPath() = default;
  explicit CommandPath(std::span<const Command> commands);

  void push_back(const Command& command);
  void append(const CommandPath& other);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] Iterator end() const { return {*this, indices_.size()}; }
  /// In the order of their first use.
  [[nodiscard]] const std::vector<Command>& distinct() const { return distinct_; }

  [[nodiscard]] CommandPath reversed() const;
  [[nodiscard]] std::vector<Command> expanded() const;

 private:
  std::vector<Command> distinct_;
  std::map<std::pair<std::string, std::string>, std::size_t> index_of_;
  std::vector<std::uint8_t> indices_;  // LEB128.
  std::size_t size_ = 0;
};

}  // namespace lockstep
