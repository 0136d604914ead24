#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

// Open files, pipes and sockets. Every error here names `subject`, or else the path.
namespace lockstep {

inline constexpr int kStandardInput = 0;
inline constexpr int kStandardOutput = 1;
inline constexpr int kStandardError = 2;

/// Owns a file descriptor.
class Descriptor {
 public:
  enum class Access : std::uint8_t {
    read,
    create,  ///< To write a file that must not exist yet.
    append,  ///< To add to a file, which starts out empty.
    update,  ///< To read and write a file, which is created if it is missing.
  };
  static absl::StatusOr<Descriptor> open(const std::string& path, Access access = Access::read,
                                         unsigned mode = 0666);
  static absl::StatusOr<Descriptor> copy_of(int number, std::string_view subject);

  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

  /// 0 unless it is a regular file.
  [[nodiscard]] std::uint64_t size() const;
  absl::Status resize(std::uint64_t size, std::string_view subject) const;
  absl::Status seek(std::uint64_t offset, std::string_view subject) const;
  /// Takes a lock that lasts until it is closed. False if another holds it.
  [[nodiscard]] bool try_lock() const;

 private:
  int number_ = -1;
};

/// Waits for the first bytes and returns how many it took; 0 at the end.
absl::StatusOr<std::size_t> read_some(int descriptor, std::span<char> buffer,
                                      std::string_view subject);
/// Fills the buffer unless the input ends first, and returns the filled part.
absl::StatusOr<std::string_view> read_most(int descriptor, std::span<char> buffer,
                                           std::string_view subject);
absl::Status write_all(int descriptor, std::string_view bytes, std::string_view subject);

[[nodiscard]] bool is_terminal(int descriptor);
/// 0 where it is not known.
[[nodiscard]] std::size_t terminal_width(int descriptor);
/// Returns the real standard output. Whatever is printed from now on goes to standard error.
absl::StatusOr<Descriptor> take_standard_output();

}  // namespace lockstep
