#include "verify/explain/side.h"

#include <bit>

#include "oracle/model/compiled_game.h"

namespace lockstep::explain {

absl::StatusOr<Side> Side::open(const Runtime& runtime, const RuntimeOptions& options,
                                const Script& script) {
  const auto program = std::make_shared<target::Inspectable*>();
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(target::inspected(runtime, program),
                                              {.start = script.start,
                                               .restores = true,
                                               .volatile_fields = script.volatile_fields}));
  Side side(runtime, options, std::move(cursor));
  side.script_ = &script;
  side.program_ = program;
  if (runtime.compiled() != nullptr) {
    LOCKSTEP_ASSIGN(side.model_, runtime.compiled()->load(script.start.scenario));
  }
  return side;
}

absl::Status Side::restart() {
  marks_.clear();
  position_ = 0;
  is_spoiled_ = false;
  return cursor_.reset();
}

absl::Status Side::step() { return cursor_.step(script_->steps[position_++]); }

absl::Status Side::go_back(std::size_t position) {
  const auto after = marks_.upper_bound(position);
  if (after == marks_.begin()) return restart();
  const auto& [marked, mark] = *std::prev(after);
  const absl::StatusOr<bool> is_there = cursor_.go_to(mark, {});
  if (absl::IsCancelled(is_there.status())) return is_there.status();
  // A program that was changed may have died of it, and its copies with it.
  if (!is_there.value_or(false)) return restart();
  position_ = marked;
  is_spoiled_ = false;
  return absl::OkStatus();
}

absl::Status Side::go_to(std::size_t position) {
  const auto after = marks_.upper_bound(position);
  const bool has_nearer_mark = after != marks_.begin() && std::prev(after)->first > position_;
  if (is_spoiled_ || position < position_ || has_nearer_mark) LOCKSTEP_TRY(go_back(position));
  while (true) {
    const bool is_marked = position_ == 0 || std::has_single_bit(position + 1 - position_);
    if (is_marked && program() != nullptr && cursor_.restores() && !marks_.contains(position_)) {
      LOCKSTEP_ASSIGN(marks_[position_], cursor_.mark());
    }
    if (position_ == position) return absl::OkStatus();
    LOCKSTEP_TRY(step());
  }
}

absl::StatusOr<ValuePlaces> Side::places() const {
  ValuePlaces places;
  target::Run& run = *program()->run();
  LOCKSTEP_TRY(
      run.debuggee().perform([&] { return program()->profile().values.list_places(run, places); }));
  return places;
}

}  // namespace lockstep::explain
