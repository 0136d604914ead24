#pragma once

#include <cstddef>
#include <memory>

namespace lockstep {

/// Room for the worst case. It is never cleared, so only what is in use costs time or memory.
class Scratch {
 public:
  char* of_size(std::size_t size) {
    if (size > size_) bytes_ = std::make_unique_for_overwrite<char[]>(size_ = size);
    return bytes_.get();
  }

 private:
  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
};

}  // namespace lockstep
