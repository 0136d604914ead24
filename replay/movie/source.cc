#include "replay/movie/source.h"

#include <memory>

#include "base/cat.h"
#include "base/config.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "canonical/file_hash.h"
#include "replay/movie/start.h"
#include "replay/movie/tick_plan.h"
#if LOCKSTEP_WITH_EMULATORS
#include "oracle/libretro/open.h"
#include "oracle/libretro/setup.h"
#endif

namespace lockstep {
namespace {

class MoviePlayback {
 public:
  MoviePlayback(Movie movie, TickPlan plan) : movie_(std::move(movie)), plan_(std::move(plan)) {}

  absl::StatusOr<std::optional<Command>> next(const Session& session) {
    if (played_ > 0) LOCKSTEP_TRY(check_reply(session.reply()));
    const bool in_ticks = !plan_.ticks.empty();
    if (played_ == (in_ticks ? plan_.ticks.size() : movie_.size())) return std::nullopt;
    if (session.reply().is_over()) return std::nullopt;
    const std::size_t index = played_++;
    if (!in_ticks) return movie_.command(index);
    return movie_.press(movie_.frames[plan_.ticks[index].frame], "ticks");
  }

 private:
  [[nodiscard]] absl::Status check_reply(const Reply& reply) const {
    if (!reply.ok()) {
      return bad_input(cat(
          movie_.path, ": the runtime refused ", movie_.command(0).name, " ", played_, " (",
          reply.message, ")",
          movie_.idle ? "" : "; a movie needs an emulator, whose trace a model can then replay"));
    }
    if (plan_.ticks.empty() || plan_.ticks[played_ - 1].allows(reply)) return absl::OkStatus();
    return bad_input(
        cat(movie_.path, ": frame ", plan_.ticks[played_ - 1].frame,
            ": played in ticks, the movie gives another state than in frames; check ",
            "the profile's tick rule, or record the output of `lockstep movie import`"));
  }

  Movie movie_;
  TickPlan plan_;
  std::size_t played_ = 0;
};

#if LOCKSTEP_WITH_EMULATORS
absl::StatusOr<std::string> power_on_scenario(const Movie& movie, const LibretroProfile& profile,
                                              const std::string& asked) {
  std::vector<std::string> fit;
  for (const LibretroScenario& scenario : profile.scenarios) {
    if (scenario.state_path.empty() && scenario.start.empty()) fit.push_back(scenario.name);
  }
  if (fit.empty()) {
    return bad_input(cat(profile.path, ": a movie needs a scenario with no \"state\" and no ",
                         "\"start\"; add \"power-on\": {}"));
  }
  if (asked.empty()) return fit.front();
  if (std::ranges::count(fit, asked) > 0) return asked;
  return bad_input(cat(movie.path, ": a movie starts at power-on, and the scenario ", asked,
                       " does not; use --scenario ", fit.front()));
}

// The scenario that holds the state in which the movie starts.
absl::StatusOr<std::string> state_scenario(Movie& movie, const LibretroSetup& setup,
                                           const std::string& trace_folder) {
  for (const auto& [name, state] : setup.start_states) {
    const LibretroScenario& scenario = *setup.profile.scenario(name);
    if (state.bytes == movie.core_state && scenario.start.empty()) return name;
  }
  LOCKSTEP_ASSIGN(std::string path, write_start_scenario(movie, trace_folder));
  movie.add_note(cat("starts from the state that it holds; keep ", path, " with the trace"));
  return path;
}
#endif

absl::Status take_users_start(Movie& movie, const std::string& scenario) {
  if (movie.starts_from.empty()) return absl::OkStatus();
  if (scenario.empty()) {
    return bad_input(cat(movie.path, ": the movie starts from ", movie.starts_from,
                         ", which the runtime cannot load; give it a scenario that starts at the ",
                         "same point, and name that with --scenario"));
  }
  movie.add_note(cat("starts from ", movie.starts_from, "; whether the scenario ", scenario,
                     " starts there too was not checked"));
  return absl::OkStatus();
}

// Also chooses the scenario.
absl::StatusOr<TickPlan> plan_for(Movie& movie, const Session& session,
                                  [[maybe_unused]] const RuntimeOptions& options,
                                  [[maybe_unused]] const std::string& trace_folder, Start& start) {
#if LOCKSTEP_WITH_EMULATORS
  if (const auto profile = libretro_profile_in(session.name())) {
    LOCKSTEP_ASSIGN(const LibretroSetup setup, LibretroSetup::load(*profile, options.media));
    if (movie.starts_from.empty()) {
      LOCKSTEP_ASSIGN(start.scenario, power_on_scenario(movie, setup.profile, start.scenario));
    } else if (start.scenario.empty() && !movie.core_state.empty()) {
      LOCKSTEP_ASSIGN(start.scenario, state_scenario(movie, setup, trace_folder));
    } else {
      LOCKSTEP_TRY(take_users_start(movie, start.scenario));
    }
    return plan_ticks(movie, setup.profile, start, options);
  }
#endif
  LOCKSTEP_TRY(take_users_start(movie, start.scenario));
  if (start.scenario.empty()) {
    LOCKSTEP_ASSIGN(start.scenario, scenario_in_header(movie, session.hello()));
  }
  return TickPlan();
}

}  // namespace

absl::StatusOr<Movie> load_movie_for(const std::string& path, std::int64_t frame_offset,
                                     [[maybe_unused]] const std::string& runtime,
                                     const RuntimeOptions& options) {
  LOCKSTEP_ASSIGN(Movie movie, Movie::load(path));
  LOCKSTEP_TRY(movie.shift(frame_offset));
#if LOCKSTEP_WITH_EMULATORS
  if (const auto profile = libretro_profile_in(runtime)) {
    if (movie.idle) {
      return bad_input(cat(path, ": the movie is for a program of a PC, and not for a console"));
    }
    LOCKSTEP_ASSIGN(const LibretroSetup setup, LibretroSetup::load(*profile, options.media));
    LOCKSTEP_TRY(movie.check_rom(setup.media.bytes, setup.media.path));
    LOCKSTEP_TRY(adopt_button_names(movie, setup.profile));
    return movie;
  }
#endif
  if (movie.format == "lmp") return movie;  // A demo does not name its game.
  if (!options.media.empty()) {
    LOCKSTEP_ASSIGN(const std::string rom, read_file(options.media));
    LOCKSTEP_TRY(movie.check_rom(rom, options.media));
  } else if (!runtime.empty()) {
    movie.notes.push_back(cat("the ROM of ", path, " was not checked; name yours with --media"));
  }
  return movie;
}

absl::StatusOr<MovieCommands> movie_commands(const MovieRequest& request, const Session& session,
                                             const RuntimeOptions& options) {
  const std::string& path = request.path;
  const std::int64_t frame_offset = request.frame_offset;
  Start start = request.start;
  LOCKSTEP_ASSIGN(Movie movie, load_movie_for(path, frame_offset, session.name(), options));
  LOCKSTEP_ASSIGN(TickPlan plan, plan_for(movie, session, options, request.trace_folder, start));
  JsonWriter json;
  json.begin_object().field("frame_offset", frame_offset).field("frames", movie.size());
  json.key("movie").begin_object().field("format", movie.format).field("name", file_name_of(path));
  if (path != "-") {
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    json.field("sha256", hash.hex());
  }
  const bool in_ticks = !plan.ticks.empty() || movie.idle || movie.counts_polls;
  json.end_object().field("played_in", in_ticks ? "ticks" : "frames").end_object();
  MovieCommands commands{.start = start, .source_json = json.take(), .notes = movie.notes};
  commands.next = [playback = std::make_shared<MoviePlayback>(std::move(movie), std::move(plan))](
                      const Session& playing) { return playback->next(playing); };
  return commands;
}

}  // namespace lockstep
