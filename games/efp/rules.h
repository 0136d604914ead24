#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "games/efp/coarse.h"
#include "games/efp/state.h"
#include "games/efp/world.h"
#include "sim/game.h"

namespace lockstep::efp {

/// Thrust cannot take a velocity out of [-kSpeedLimit, kSpeedLimit). Gravity can.
inline constexpr int kSpeedLimit = 1024;
/// From the ball's corner to the point that meets walls, and to the one that meets the paddle.
inline constexpr int kWallProbePixels = 4;
inline constexpr int kPaddleProbePixels = 5;
/// The paddle rests while the ball is from kPaddleRestFrom to before kPaddleRestTo below its top.
inline constexpr int kPaddleRestFrom = 7;
inline constexpr int kPaddleRestTo = 16;
/// The game never ends; this many laps have content ids and stages.
inline constexpr int kCampaignLaps = 3;

/// When the ball dies and escapes on one tick, the original's outcome depends on the processor
/// cycle at which the frame began. Scenario power-on has it die; in this one it escapes.
inline constexpr std::string_view kEscapeWinsScenario = "power-on~escape-wins";

/// Escape from Pong (NES, 2003). One tick is one run of the original's play routine.
/// Sums wrap at the width of their field, as they do there.
class EscapeFromPong {
 public:
  using State = efp::State;
  enum class Invariant { ball_on_screen, sideways_speed_limit };

  static const std::string kDescription;

  EscapeFromPong(const World& world, bool escape_wins) : world_(world), escape_wins_(escape_wins) {}
  static std::optional<EscapeFromPong> load(const Scenario& scenario, std::string& error);
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] State reset(std::uint64_t /*seed*/) const {
    State state{};
    state.lap = 1;
    state.level = 1;
    start_level(state);
    return state;
  }

  void legal(const State& /*state*/, ActionList& actions) const {
    for (int buttons = 0; buttons <= kAllButtons; ++buttons) actions.add(Command::press, buttons);
  }
  [[nodiscard]] std::uint64_t legal_commands(const State& /*state*/) const { return 1; }
  [[nodiscard]] bool accepts(const State& /*state*/, const Action& action) const {
    return action.command == 0 && (action.args[0] & ~kAllButtons) == 0;
  }

  /// Thrust. It does not affect this tick's flight, so the ball is set back by what it will add.
  [[gnu::always_inline]] void apply_action(State& state, const Action& action,
                                           Events& /*events*/) const {
    const int buttons = without_opposites(action.args[0]);
    Ball& ball = state.ball;
    const Ball before = ball;
    thrust(ball.vy, buttons & kA, buttons & kB);
    thrust(ball.vx, buttons & kSelect, buttons & kStart);
    thrust(ball.vy, buttons & kUp, buttons & kDown);
    thrust(ball.vx, buttons & kLeft, buttons & kRight);
    ball.x -= ball.vx - before.vx;
    ball.y -= ball.vy - before.vy;
  }

  /// All that happens without the player.
  [[gnu::always_inline]] void advance_ai(State& state, Events& /*events*/) const {
    Outcome outcome;
    fly_x(state.ball, outcome);
    fly_y(state.ball, outcome);
    // The paddle sees the ball where it was before any bounce.
    const std::uint8_t seen_x = pixel_of(state.ball.x);
    const std::uint8_t seen_y = pixel_of(state.ball.y);
    meet_walls(state, outcome);
    state.ball.vy += state.gravity;
    chase(state, seen_y);
    meet_paddle(state, seen_x, seen_y, outcome);
    if (outcome.died || outcome.escaped) [[unlikely]] {
      if (outcome.escaped && (escape_wins_ || !outcome.died)) next_level(state);
      start_level(state);
    }
  }

  /// A level's content id holds while the level after it is being played.
  void reached(const State& state, Marks& content) const {
    const int beaten = (state.lap - 1) * kLevels + state.level - 1;
    if (beaten >= 1 && beaten <= kCampaignLaps * kLevels) content.set(beaten - 1);
  }

  void broken(const State& state, Marks& invariants) const {
    const Ball& ball = state.ball;
    invariants.set(Invariant::ball_on_screen,
                   is_outside(ball.x, world_.exit_x) || is_outside(ball.y, world_.exit_y));
    invariants.set(Invariant::sideways_speed_limit,
                   ball.vx < -kSpeedLimit || ball.vx > kSpeedLimit);
  }

  [[nodiscard]] std::uint64_t coarse_key(const State& state, int refinement) const {
    return coarse_key_of(state, kRefinements[static_cast<std::size_t>(refinement)]);
  }
  void coarse_actions(const State& /*state*/, int refinement, ActionList& actions) const {
    add_coarse_actions(kRefinements[static_cast<std::size_t>(refinement)], actions);
  }

 private:
  // What has happened so far in one tick.
  struct Outcome {
    bool escaped = false;
    bool died = false;
    bool wall_turned_y = false;
  };

  // The pad cannot report both ends of an axis: it reports neither.
  static int without_opposites(int buttons) {
    const int both = buttons & buttons >> 1 & (kUp | kLeft);
    return buttons & ~(both | both << 1);
  }

  static std::uint8_t pixel_of(int units) { return static_cast<std::uint8_t>(units >> 7); }
  static bool is_outside(int units, int exit) { return units < 0 || units >= exit; }

  // A push that would end beyond the limit is lost whole.
  static void push(std::int16_t& velocity, int amount) {
    const auto pushed = static_cast<std::int16_t>(velocity + amount);
    velocity = pushed >= -kSpeedLimit && pushed < kSpeedLimit ? pushed : velocity;
  }

  void thrust(std::int16_t& velocity, bool first, bool second) const {
    push(velocity, first * world_.thrust[0]);
    push(velocity, second * world_.thrust[1]);
  }

  void fly_x(Ball& ball, Outcome& outcome) const {
    ball.x += ball.vx;
    outcome.escaped |= is_outside(ball.x, world_.exit_x);
  }

  void fly_y(Ball& ball, Outcome& outcome) const {
    ball.y += ball.vy;
    outcome.escaped |= is_outside(ball.y, world_.exit_y);
  }

  // Turns the ball round and flies it back out.
  void bounce(Ball& ball, bool turn_x, bool turn_y, Outcome& outcome) const {
    if (turn_x) {
      ball.vx = static_cast<std::int16_t>(-ball.vx);
      fly_x(ball, outcome);
    }
    if (turn_y) {
      ball.vy = static_cast<std::int16_t>(-ball.vy);
      fly_y(ball, outcome);
    }
  }

  // Rows wrap at the screen's edge. Columns run on to 31, and those past 15 select an odd row.
  static Cell cell_of(const Ball& ball) {
    constexpr int kProbe = kWallProbePixels * kUnitsPerPixel;
    constexpr int kCellUnits = kCellPixels * kUnitsPerPixel;
    const int column = static_cast<std::uint16_t>(ball.x + kProbe) / kCellUnits;
    const int row = static_cast<std::uint16_t>(ball.y + kProbe) / kCellUnits % kGridSide;
    return {static_cast<std::uint8_t>(column), static_cast<std::uint8_t>(row)};
  }

  // The ball turns on each axis along which it came from a free cell, or else on both.
  void meet_walls(State& state, Outcome& outcome) const {
    const WallGrid& walls = level_of(state).walls;
    const Cell last = state.last_cell;
    const Cell cell = cell_of(state.ball);
    state.last_cell = cell;
    const std::uint8_t here = cell.row * kGridSide | cell.column;
    if (walls[here] == Wall::none) return;
    outcome.died = walls[here] == Wall::red;
    const std::uint8_t beside = here / kGridSide * kGridSide | last.column;
    const std::uint8_t over_or_under = last.row * kGridSide | here % kGridSide;
    const bool from_side = cell.column != last.column && walls[beside] == Wall::none;
    const bool from_end = cell.row != last.row && walls[over_or_under] == Wall::none;
    const bool corner = !from_side && !from_end;
    outcome.wall_turned_y = from_end || corner;
    bounce(state.ball, from_side || corner, outcome.wall_turned_y, outcome);
  }

  // The paddle moves by one pixel for each lap.
  static void chase(State& state, int ball_y) {
    const int below = ball_y - state.paddle.y;
    const int direction = (below >= kPaddleRestTo) - (below < kPaddleRestFrom);
    state.paddle.y += direction * state.lap;
  }

  static bool is_within(int ball, int paddle, int size) {
    const int inside = static_cast<std::uint8_t>(ball + kPaddleProbePixels) - paddle;
    return inside >= 0 && inside < size;
  }

  // A second touch in a row is fatal. A first one even saves the ball from a red wall, and takes
  // back a vertical bounce of the same tick.
  void meet_paddle(State& state, int ball_x, int ball_y, Outcome& outcome) const {
    const bool touching = is_within(ball_x, state.paddle.x, world_.paddle_width) &&
                          is_within(ball_y, state.paddle.y, world_.paddle_height);
    if (touching) {
      outcome.died = state.paddle.touching;
      bounce(state.ball, true, outcome.wall_turned_y, outcome);
    }
    state.paddle.touching = touching;
  }

  static void next_level(State& state) {
    if (state.level == kLevels) ++state.lap;
    state.level = static_cast<std::uint8_t>(state.level % kLevels + 1);
  }

  // The last cell and the paddle's touch carry over.
  void start_level(State& state) const {
    const Level& level = level_of(state);
    state.ball = level.ball;
    state.gravity = level.gravity;
    state.paddle.x = level.paddle_x;
    state.paddle.y = level.paddle_y;
  }

  [[nodiscard]] const Level& level_of(const State& state) const {
    const std::size_t index = state.level - 1U;
    LOCKSTEP_CHECK(index < world_.levels.size());
    return world_.levels[index];
  }

  World world_;
  bool escape_wins_;
};

}  // namespace lockstep::efp
