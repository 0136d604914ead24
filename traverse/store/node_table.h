#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <vector>

#include "base/os/storage/mapping.h"
#include "traverse/store/disk_index.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// Gives each pair of 32-bit words a number, for all threads of a process. The pair of zeros is
/// number 0. When its memory is full, all pairs so far go to disk and keep their numbers.
class NodeTable {
 public:
  /// One thread's way in. It is a lockable, and must be locked while it is used.
  class User {
   public:
    explicit User(NodeTable& table);
    void lock() { table_.mutex_.lock_shared(); }
    void unlock() { table_.mutex_.unlock_shared(); }

    /// `newest_part` is a number that was given out before this pair could have one, or 0.
    std::uint32_t number_of(std::uint64_t pair, std::uint32_t newest_part) {
      const std::uint64_t hash = hash_of(pair);
      const Known& known = by_pair_[hash >> 32 & (by_pair_.size() - 1)];
      return known.pair == pair ? known.number : look_up(pair, hash, newest_part);
    }
    std::uint64_t pair_of(std::uint32_t number) {
      return number >= table_.first_ ? table_.pairs()[number - table_.first_] : old_pair_of(number);
    }
    void prefetch(std::uint32_t number) const {
      if (number >= table_.first_) __builtin_prefetch(&table_.pairs()[number - table_.first_]);
    }
    /// After a failure, results are meaningless until this has been called.
    absl::Status take_status() { return std::exchange(status_, absl::OkStatus()); }

   private:
    struct Known {
      std::uint64_t pair = 0;
      std::uint32_t number = 0;
    };

    std::uint32_t look_up(std::uint64_t pair, std::uint64_t hash, std::uint32_t newest_part);
    std::uint32_t find_or_add(std::uint64_t pair, std::uint64_t hash, std::uint32_t newest_part);
    std::uint32_t old_number_of(std::uint64_t pair, std::uint64_t hash);
    std::uint64_t old_pair_of(std::uint32_t number);
    bool claim_numbers();

    NodeTable& table_;
    std::uint32_t next_ = 0;  // Of the numbers that it has claimed.
    std::uint32_t end_ = 0;
    std::vector<Known> by_pair_;
    std::vector<Known> by_number_;  // Of those on disk.
    absl::Status status_;
  };

  NodeTable(Disk& disk, std::size_t memory_bytes, unsigned users);
  absl::Status open();

 private:
  static std::uint64_t hash_of(std::uint64_t pair) {
    pair = scrambled(pair ^ pair >> 29);
    return pair ^ pair >> 32;
  }

  [[nodiscard]] std::uint64_t* pairs() const {
    return reinterpret_cast<std::uint64_t*>(pairs_.data());
  }
  [[nodiscard]] std::uint32_t* slots() const {
    return reinterpret_cast<std::uint32_t*>(slots_.data());
  }
  [[nodiscard]] std::size_t home_of(std::uint64_t hash) const {
    return (hash & UINT32_MAX) * slot_count_ >> 32;
  }
  [[nodiscard]] std::uint32_t tag_of(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash >> 32) & ~place_mask_;
  }
  absl::Status make_room();
  absl::Status index(std::size_t capacity);
  absl::Status move_to_disk();

  Disk& disk_;
  std::size_t max_capacity_;
  std::size_t known_on_disk_;  // How many pairs each user remembers once there are any there.

  // Changed only by a thread that holds the mutex alone.
  std::uint32_t first_ = 0;  // The number of pairs_[0], which is never given out.
  std::size_t capacity_ = 0;
  std::size_t slot_count_ = 0;
  std::uint32_t place_mask_ = 0;  // A slot is a place in pairs_, under some bits of its hash.
  Mapping pairs_;                 // A zero is a number that was claimed and not used.
  Mapping slots_;
  DataFile old_pairs_;
  DiskIndex old_index_;

  alignas(64) std::atomic<std::size_t> claimed_ = 0;
  alignas(64) std::shared_mutex mutex_;
};

}  // namespace lockstep
