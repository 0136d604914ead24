#pragma once

#include <cstddef>
#include <cstdint>

#include "base/os/storage/data_file.h"
#include "base/status.h"

namespace lockstep {

/// Zeroed memory straight from the system: resident only once touched, and really given back.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const Mapping&) = delete;
  ~Mapping() { clear(); }

  /// Huge pages are quicker, but the last that is touched is resident as a whole.
  enum class Pages : std::uint8_t { small, huge };
  /// Keeps the content, which may move.
  absl::Status grow(std::size_t size, Pages pages = Pages::huge);
  /// Shows the whole file instead.
  absl::Status map(const DataFile& file);
  /// Takes part of a mapped file out of resident memory. The content stays.
  void evict(std::size_t offset, std::size_t size) const;
  void clear();

  [[nodiscard]] std::uint8_t* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  absl::Status adopt(void* address, std::size_t size);

  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace lockstep
