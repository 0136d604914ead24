#pragma once

#include <cstddef>
#include <cstdint>

namespace lockstep::seek {

/// Folds a number into a hash, the same on every machine.
[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t number) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  hash = hash * kGoldenRatio + number + 1;
  // Fewer rounds leave the low bits of successive numbers related.
  for (int round = 0; round < 3; ++round) hash = (hash ^ hash >> 31) * kGoldenRatio;
  return hash ^ hash >> 32;
}

/// Random choices that depend on the seed alone.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next() { return mixed(seed_, ++draws_); }
  std::size_t below(std::size_t count) { return next() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class List>
  const auto& pick(const List& list) {
    return list[below(list.size())];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace lockstep::seek
