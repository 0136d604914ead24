#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "canonical/pointer_set.h"
#include "traverse/seek/gauge.h"

namespace lockstep::seek {

/// Learns from samples how the numbers of a state behave, to choose the gauges that nobody named.
class FieldSurvey {
 public:
  /// Only the numbers that the entry has are followed.
  void begin(std::string_view entry_values, const PointerSet& unkeyed);
  void add_move(std::string_view before, std::string_view after);
  /// The ends of two moves from one state that differ only in their command.
  void add_twins(std::string_view one, std::string_view other);

  /// Numbers that go both ways and answer to the commands; coordinates, if there are any.
  [[nodiscard]] std::vector<Gauge> cell_gauges() const;
  /// Numbers that change seldom, and only one way.
  [[nodiscard]] std::vector<Gauge> progress_gauges() const;

  void fields(auto& archive) { archive(numbers_, moves_); }

 private:
  struct Behaviour {
    std::uint64_t rises = 0;
    std::uint64_t falls = 0;
    std::uint64_t answers = 0;
    std::uint64_t distance = 0;
    std::uint64_t least_change = UINT64_MAX;

    void fields(auto& archive) { archive(rises, falls, answers, distance, least_change); }
  };

  void for_each_change(std::string_view before, std::string_view after, const auto& take);
  [[nodiscard]] std::vector<std::string> coordinates() const;

  std::map<std::string, Behaviour> numbers_;
  std::uint64_t moves_ = 0;
};

}  // namespace lockstep::seek
