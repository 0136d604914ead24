#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/os/descriptor.h"
#include "base/status.h"

namespace lockstep {

/// The folder that takes what does not fit in memory, and the bytes that this process has there.
struct Disk {
  std::string folder;
  std::atomic<std::uint64_t> bytes = 0;
};

/// A binary file that is read and written at offsets. Reading is safe from many threads.
class DataFile {
 public:
  DataFile() = default;
  DataFile(const DataFile&) = delete;
  ~DataFile();

  /// Creates the file if it is missing. With no path it is a scratch file in the disk's folder,
  /// which has no name and so goes away however the process ends.
  absl::Status open(Disk& disk, const std::string& path = "");
  [[nodiscard]] bool is_open() const { return descriptor_.is_open(); }
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  absl::Status write(std::uint64_t offset, std::string_view bytes);
  /// Reads exactly `size` bytes.
  absl::Status read(std::uint64_t offset, void* bytes, std::size_t size) const;
  absl::Status truncate(std::uint64_t size);
  /// Grows the file and claims its blocks now, so that writing through a mapping cannot fail.
  absl::Status allocate(std::uint64_t size);
  /// Has the disk start on what was written, which leaves `sync` less to wait for.
  void begin_sync() const;
  /// Returns once the content would survive a power cut.
  absl::Status sync() const;

 private:
  void set_size(std::uint64_t size);
  [[nodiscard]] absl::Status write_failure() const;

  Disk* disk_ = nullptr;
  std::string name_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace lockstep
