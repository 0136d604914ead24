#include "replay/movie/tick_plan.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "oracle/libretro/open.h"
#include "oracle/libretro/profile.h"
#include "replay/movie/console_buttons.h"

namespace lockstep {
namespace {

constexpr std::string_view kJoypadSystems[] = {"nes", "gb", "gba", "snes"};

using TickSteps = std::vector<TickPlan::Step>;

// After its end a movie holds no button.
MovieFrame frame_of(const Movie& movie, std::size_t frame) {
  return frame < movie.frames.size() ? movie.frames[frame] : MovieFrame();
}

// Under a rule that does not wait, a press ends with its tick, or with the game.
absl::StatusOr<TickSteps> find_ticks(const Movie& movie, Session& session) {
  TickSteps ticks;
  for (std::size_t frame = 0; frame < movie.frames.size() && !session.reply().is_over(); ++frame) {
    const Tick before = session.tick();
    LOCKSTEP_TRY(session.step(movie.press(movie.frames[frame])));
    const Reply& reply = session.reply();
    if (reply.tick != before || reply.is_over()) ticks.push_back({frame, reply.hash});
  }
  return ticks;
}

// Under a rule that waits, a press ends just before the next tick, which may lie past the movie.
absl::StatusOr<TickSteps> find_waiting_ticks(Movie& movie, const TickRule& rule, Session& session) {
  TickSteps ticks;
  const std::size_t end = movie.frames.size();
  for (std::size_t frame = 0; frame <= end + rule.max_lag; ++frame) {
    if (session.reply().is_over() || (frame >= end && ticks.empty())) return ticks;
    const Tick before = session.tick();
    LOCKSTEP_TRY(session.step(movie.press(frame_of(movie, frame))));
    if (session.tick() != before && frame >= end) return ticks;
    if (session.tick() != before) ticks.push_back({.frame = frame});
    if (!ticks.empty()) ticks.back().hash = session.reply().hash;
  }
  movie.notes.push_back(cat(movie.path, ": the tick in frame ", ticks.back().frame,
                            " is left out, since the game never ticks again"));
  ticks.pop_back();
  return ticks;
}

// Whether the movie's lag frames hold just what presses of one tick would put there.
bool lag_input_is_plain(const Movie& movie, const TickRule& rule, const TickSteps& ticks) {
  std::size_t frame = 0;
  for (const TickPlan::Step& tick : ticks) {
    const MovieFrame plain = rule.waits() ? MovieFrame() : movie.frames[tick.frame];
    for (; frame < tick.frame; ++frame) {
      if (!movie.frames[frame].holds_the_same(plain)) return false;
    }
    frame = tick.frame + 1;
  }
  const auto is_idle = [](const MovieFrame& other) { return other.holds_the_same({}); };
  return !rule.waits() || std::all_of(movie.frames.begin() + frame, movie.frames.end(), is_idle);
}

// The first tick that goes wrong when the lag frames' input is left out. A game that then waits for
// ever, at a menu say, fails the step.
std::optional<std::size_t> rehearse(const Movie& movie, const TickSteps& ticks, Session& session) {
  for (const TickPlan::Step& tick : ticks) {
    const absl::Status status = session.step(movie.press(movie.frames[tick.frame], "ticks"));
    if (!status.ok() || !session.reply().ok() || !tick.allows(session.reply())) return tick.frame;
  }
  return std::nullopt;
}

// Why the movie cannot be played in ticks; empty if it can.
absl::StatusOr<std::string> plan_by_trial(Movie& movie, const LibretroProfile& profile,
                                          const Start& start, const RuntimeOptions& options,
                                          TickPlan& plan) {
  LOCKSTEP_ASSIGN(AdapterFactory factory, open_libretro(profile.path, options, CoreExtras{}));
  LOCKSTEP_ASSIGN(Session session, Runtime("libretro:" + profile.path, std::move(factory)).start());
  LOCKSTEP_TRY(session.reset(start));
  LOCKSTEP_ASSIGN(plan.ticks, profile.tick.waits()
                                  ? find_waiting_ticks(movie, profile.tick, session)
                                  : find_ticks(movie, session));
  if (plan.ticks.empty()) return "it ends before the first tick";
  if (lag_input_is_plain(movie, profile.tick, plan.ticks)) return "";
  LOCKSTEP_TRY(session.reset(start));
  const std::optional<std::size_t> frame = rehearse(movie, plan.ticks, session);
  return frame ? cat("the game reacts to input in lag frames, by frame ", *frame) : "";
}

absl::Status check_axes(const Movie& movie, const LibretroProfile& profile) {
  for (std::size_t frame = 0; frame < movie.frames.size(); ++frame) {
    for (const auto& [axis, position] : movie.frames[frame].axes) {
      if (std::ranges::count(profile.pads.axis_names(), axis) > 0) continue;
      return bad_input(cat(movie.path, ": frame ", frame, ": the movie moves ", axis,
                           ", which the \"devices\" of ", profile.path, " do not offer"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TickPlan> plan_ticks(Movie& movie, const LibretroProfile& profile,
                                    const Start& start, const RuntimeOptions& options) {
  TickPlan plan;
  if (movie.counts_polls) {
    movie.add_note(
        "has a sample for each reading of the pad, so the profile's tick must be one too");
    return plan;
  }
  // The console has only just been switched on.
  MovieFrame::Console& first = movie.frames.front().console;
  if (first == MovieFrame::Console::power && movie.starts_from.empty())
    first = MovieFrame::Console::none;
  const auto resets = [](const MovieFrame& frame) {
    return frame.console != MovieFrame::Console::none;
  };
  std::string obstacle;
  if (std::any_of(movie.frames.begin(), movie.frames.end(), resets)) {
    obstacle = "it resets the console";
  } else if (profile.tick.is_every_frame()) {
    for (std::size_t frame = 0; frame < movie.frames.size(); ++frame)
      plan.ticks.push_back({.frame = frame});
  } else {
    LOCKSTEP_ASSIGN(obstacle, plan_by_trial(movie, profile, start, options, plan));
  }
  if (obstacle.empty()) return plan;
  plan.ticks.clear();
  movie.notes.push_back(
      cat(movie.path, " is recorded in frames, which only an emulator replays: ", obstacle));
  return plan;
}

absl::Status adopt_button_names(Movie& movie, const LibretroProfile& profile) {
  if (movie.has_raw_stick) to_libretro_sticks(movie);
  LOCKSTEP_TRY(check_axes(movie, profile));
  const std::vector<std::string>& offered = profile.pads.names();
  const std::string_view system =
      profile.system.name == "other" ? movie.system : profile.system.name;
  const bool has_joypad_names = std::ranges::count(kJoypadSystems, system) > 0;
  std::uint64_t lacking = 0;
  for (std::size_t bit = 0; bit < movie.buttons.size(); ++bit) {
    std::string& name = movie.buttons[bit];
    // A profile that moves one of the console's buttons knows its core better than we do.
    const bool is_placed = !has_joypad_names && std::ranges::count(offered, name) > 0 &&
                           profile.pads.name_for(name) != name;
    if (is_placed) continue;
    const std::optional<std::string> own = profile.pads.name_for(joypad_button_for(system, name));
    name = own.value_or(name);
    if (!own) lacking |= std::uint64_t{1} << bit;
  }
  for (std::size_t frame = 0; frame < movie.frames.size(); ++frame) {
    const std::uint64_t pressed = movie.frames[frame].held & lacking;
    if (pressed == 0) continue;
    return bad_input(cat(movie.path, ": frame ", frame, ": the movie presses ",
                         movie.buttons[std::countr_zero(pressed)], ", which the \"pads\" and ",
                         "\"buttons\" of ", profile.path, " do not offer"));
  }
  return absl::OkStatus();
}

}  // namespace lockstep
