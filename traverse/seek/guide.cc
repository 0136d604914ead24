#include "traverse/seek/guide.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text.h"
#include "traverse/seek/random.h"

namespace lockstep::seek {
namespace {

constexpr std::uint64_t kMiddleScore = std::uint64_t{1} << 63;
// A byte that changes less often than once in so many moves is slow.
constexpr std::uint64_t kMovesPerSlowChange = 16;
constexpr std::size_t kMostBytesSurveyed = 1 << 14;
// After the steps have been halved, and the model's refinements are used up.
constexpr std::uint32_t kFinenessOfWholeStates = 2;

std::int64_t in_steps(std::int64_t value, std::uint64_t step) {
  if (step <= 1) return value;
  const auto width = static_cast<std::int64_t>(step);
  return value / width - (value % width < 0 ? 1 : 0);
}

}  // namespace

absl::Status Guide::begin(const Game& game, const Hints& hints, Player& player) {
  refinements_ = game.refinements;
  has_cell_hints_ = !hints.cell.empty();
  has_progress_hints_ = !hints.fewer.empty() || !hints.more.empty();
  entry_bytes_ = player.bytes();
  slow_bytes_.assign(entry_bytes_.size(), 1);
  LOCKSTEP_ASSIGN(const std::string_view values, player.values());
  using enum Gauge::Role;
  gauges_.clear();
  for (const auto& [role, texts] : {std::pair(cell, &hints.cell), std::pair(fewer, &hints.fewer),
                                    std::pair(more, &hints.more)}) {
    for (const std::string& text : *texts) {
      LOCKSTEP_ASSIGN(gauges_.emplace_back(), Gauge::parse(role, text, values));
    }
  }
  LOCKSTEP_ASSIGN(const PointerSet unkeyed, PointerSet::parse(game.unkeyed));
  if (!has_cell_hints_ || !has_progress_hints_) survey_.begin(values, unkeyed);
  return absl::OkStatus();
}

int Guide::refinement() const { return std::min(static_cast<int>(fineness_), refinements_ - 1); }

bool Guide::tells_all_states_apart() const {
  if (uses_coarse_key()) return static_cast<int>(fineness_) >= refinements_;
  return fineness_ >= kFinenessOfWholeStates ||
         std::ranges::count(gauges_, Gauge::Role::cell, &Gauge::role) == 0;
}

absl::StatusOr<Reading> Guide::read(Player& player, std::span<const std::uint64_t> marks) const {
  Reading reading{.score = kMiddleScore};
  const std::string_view memory = player.memory();
  std::string_view values;
  for (const Gauge& gauge : gauges_) {
    const bool is_located = gauge.is_located();
    if (!is_located && values.empty()) {
      LOCKSTEP_ASSIGN(values, player.values());
    }
    const std::int64_t value = is_located ? gauge.in_memory(memory) : gauge.in_values(values);
    if (gauge.role == Gauge::Role::cell) {
      const std::uint64_t step = gauge.step >> std::min(fineness_, kFinenessOfWholeStates);
      reading.place = mixed(reading.place, static_cast<std::uint64_t>(in_steps(value, step)));
      continue;
    }
    auto amount = static_cast<std::uint64_t>(in_steps(value, gauge.step));
    if (gauge.role == Gauge::Role::fewer) amount = 0 - amount;
    reading.score += amount;
    reading.progress = mixed(reading.progress, amount);
    if (gauge.only_improves) reading.gains += amount;
  }
  for (const std::uint64_t word : marks) {
    reading.score += static_cast<std::uint64_t>(std::popcount(word));
    reading.progress = mixed(reading.progress, word);
  }
  if (reads_quickly()) return reading;
  if (tells_all_states_apart()) {
    reading.place = hash_bytes(player.bytes());
    reading.gains = 0;  // Such a place knows what has been gained.
  } else if (uses_coarse_key()) {
    reading.place = player.coarse_key(refinement());
  }
  return reading;
}

std::size_t Guide::disturbance(std::string_view bytes) const {
  constexpr std::size_t kBlock = 32;
  const auto differs = [&](std::size_t at) {
    return static_cast<std::uint8_t>(static_cast<int>(bytes[at] != entry_bytes_[at]) &
                                     slow_bytes_[at]);
  };
  std::size_t count = 0;
  std::size_t at = 0;
  for (; at + kBlock <= bytes.size(); at += kBlock) {
    std::uint8_t in_block = 0;
    for (std::size_t byte = 0; byte < kBlock; ++byte) in_block += differs(at + byte);
    count += in_block;
  }
  for (; at < bytes.size(); ++at) count += differs(at);
  return count;
}

void Guide::learn(const Sample& sample) {
  if (sample.twins.size() == 2) survey_.add_twins(sample.twins[0], sample.twins[1]);
  for (Gauge& gauge : gauges_) {
    std::optional<std::int64_t> before;
    for (const Sample::State& state : sample.states) {
      const std::int64_t value = gauge.in_values(state.values);
      gauge.locate(value, state.memory);
      if (before && (gauge.role == Gauge::Role::fewer ? value > before : value < before)) {
        gauge.only_improves = false;
      }
      before = value;
    }
  }
  for (std::size_t next = 1; next < sample.states.size(); ++next) {
    const Sample::State& before = sample.states[next - 1];
    const Sample::State& after = sample.states[next];
    survey_.add_move(before.values, after.values);
    ++moves_;
    for (std::uint32_t at = 0; at < after.bytes.size(); ++at) {
      if (before.bytes[at] == after.bytes[at]) continue;
      if (byte_changes_.size() < kMostBytesSurveyed || byte_changes_.contains(at))
        ++byte_changes_[at];
    }
  }
  for (const auto& [at, changes] : byte_changes_) {
    slow_bytes_[at] = static_cast<char>(changes * kMovesPerSlowChange <= moves_);
  }
  update();
}

bool Guide::choose_gauges() {
  std::vector<Gauge> chosen;
  for (const Gauge& gauge : gauges_) {
    if (gauge.role == Gauge::Role::cell ? has_cell_hints_ : has_progress_hints_)
      chosen.push_back(gauge);
  }
  const auto add = [&](const std::vector<Gauge>& suggested) {
    for (const Gauge& gauge : suggested) {
      const auto known = std::ranges::find_if(gauges_, [&](const Gauge& other) {
        return other.role == gauge.role && other.pointer == gauge.pointer &&
               other.step <= 2 * gauge.step && gauge.step <= 2 * other.step;
      });
      chosen.push_back(known == gauges_.end() ? gauge : *known);
    }
  };
  if (!has_cell_hints_ && !uses_coarse_key()) add(survey_.cell_gauges());
  // A coarse key holds all that its game thinks of as progress.
  if (!has_progress_hints_ && !uses_coarse_key()) add(survey_.progress_gauges());
  const std::string before = spelling();
  std::ranges::stable_sort(chosen, {}, &Gauge::role);
  gauges_ = std::move(chosen);
  update();
  return spelling() != before;
}

void Guide::refine() {
  ++fineness_;
  update();
}

void Guide::coarsen() {
  fineness_ = 0;
  update();
}

void Guide::update() {
  watched_.clear();
  if (uses_coarse_key() || tells_all_states_apart() ||
      !std::ranges::all_of(gauges_, &Gauge::is_located)) {
    return;
  }
  for (const Gauge& gauge : gauges_) {
    const auto [offset, width] = gauge.location();
    watched_.push_back({offset, width});
  }
}

std::string Guide::spelling() const {
  std::vector<std::string> options;
  options.reserve(gauges_.size());
  for (const Gauge& gauge : gauges_) options.push_back(gauge.spelling());
  return join(options, " ");
}

}  // namespace lockstep::seek
