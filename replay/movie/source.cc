#include "replay/movie/source.h"

#include <memory>

#include "base/cat.h"
#include "base/config.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "canonical/file_hash.h"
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
    LOCKSTEP_TRY(played_ == 0 ? check_start(session) : check_reply(session.reply()));
    const bool in_ticks = !plan_.ticks.empty();
    if (played_ == (in_ticks ? plan_.ticks.size() : movie_.frames.size())) return std::nullopt;
    if (session.reply().is_over()) return std::nullopt;
    const std::size_t index = played_++;
    if (!in_ticks) return movie_.press(movie_.frames[index]);
    return movie_.press({movie_.frames[plan_.ticks[index].frame].held}, "ticks");
  }

 private:
  [[nodiscard]] absl::Status check_start(const Session& session) const {
    const std::vector<std::string>& fit = plan_.power_on_scenarios;
    const std::string& scenario = session.start().scenario;
    if (fit.empty() || std::find(fit.begin(), fit.end(), scenario) != fit.end()) return {};
    return bad_input(cat(movie_.path, ": a movie starts at power-on, and the scenario ", scenario,
                         " does not; use --scenario ", fit.front()));
  }

  [[nodiscard]] absl::Status check_reply(const Reply& reply) const {
    if (!reply.ok()) {
      return bad_input(cat(movie_.path, ": the runtime refused press ", played_, " (",
                           reply.message,
                           "); a movie needs an emulator, whose trace a model can then replay"));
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

absl::StatusOr<TickPlan> plan_for([[maybe_unused]] Movie& movie,
                                  [[maybe_unused]] const std::string& runtime,
                                  [[maybe_unused]] const RuntimeOptions& options) {
#if LOCKSTEP_WITH_EMULATORS
  if (const auto profile = libretro_profile_in(runtime))
    return plan_ticks(movie, *profile, options);
#endif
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
    LOCKSTEP_ASSIGN(const LibretroSetup setup, LibretroSetup::load(*profile, options.media));
    LOCKSTEP_TRY(movie.check_rom(setup.media.bytes, setup.media.path));
    LOCKSTEP_TRY(adopt_button_names(movie, setup.profile));
    return movie;
  }
#endif
  if (!options.media.empty()) {
    LOCKSTEP_ASSIGN(const std::string rom, read_file(options.media));
    LOCKSTEP_TRY(movie.check_rom(rom, options.media));
  } else if (!runtime.empty()) {
    movie.notes.push_back(cat("the ROM of ", path, " was not checked; name yours with --media"));
  }
  return movie;
}

absl::StatusOr<MovieCommands> movie_commands(const std::string& path, std::int64_t frame_offset,
                                             const Session& session,
                                             const RuntimeOptions& options) {
  LOCKSTEP_ASSIGN(Movie movie, load_movie_for(path, frame_offset, session.name(), options));
  LOCKSTEP_ASSIGN(TickPlan plan, plan_for(movie, session.name(), options));
  JsonWriter json;
  json.begin_object().field("frame_offset", frame_offset).field("frames", movie.frames.size());
  json.key("movie").begin_object().field("format", movie.format).field("name", file_name_of(path));
  if (path != "-") {
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    json.field("sha256", hash.hex());
  }
  json.end_object().field("played_in", plan.ticks.empty() ? "frames" : "ticks").end_object();
  MovieCommands commands{.source_json = json.take(), .notes = movie.notes};
  commands.next = [playback = std::make_shared<MoviePlayback>(std::move(movie), std::move(plan))](
                      const Session& playing) { return playback->next(playing); };
  return commands;
}

}  // namespace lockstep
