#include "replay/movie/export.h"

#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "oracle/libretro/input/frame_log.h"
#include "oracle/libretro/open.h"
#include "oracle/libretro/setup.h"
#include "oracle/remote/fresh_process.h"
#include "replay/movie/formats/fm2.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

absl::Status check_exportable(const LibretroProfile& profile, const std::string& name) {
  if (is_scenario_file(name)) {
    return bad_input(cat(name, " loads a state, which a movie from power-on cannot do"));
  }
  const LibretroScenario* scenario = profile.scenario(name);
  if (scenario == nullptr) return absl::OkStatus();  // The replay has said so.
  const auto writes = [](const StartStep& step) { return step.target.has_value(); };
  if (scenario->state_path.empty() &&
      std::none_of(scenario->start.begin(), scenario->start.end(), writes)) {
    return absl::OkStatus();
  }
  return bad_input(cat(profile.path, ": the scenario ", scenario->name, " loads a state or writes ",
                       "to memory, which a movie from power-on cannot do"));
}

// Emulators differ in their lag frames, so only FCEUX can time a movie for FCEUX.
absl::StatusOr<MovieExport> export_by_script(const std::string& trace, const std::string& runtime,
                                             const RuntimeOptions& options, const FieldMask& mask,
                                             const std::string& path) {
  LOCKSTEP_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  const std::string written = path_in(folder.path(), "movie.fm2");
  LOCKSTEP_ASSIGN(const Runtime named, Runtime::open(runtime, options));
  const Runtime script =
      runtime_of_process(runtime,
                         {.command = {"/bin/sh", "-c", named.traits().shell_line},
                          .environment = {"LOCKSTEP_SERVE=1", "LOCKSTEP_MOVIE=" + written}},
                         options.timeout);
  bool restores = false;
  ReplayOptions replay_options{.mask = mask, .allow_unhashed = true};
  replay_options.observer = [&](const ReplayedStep& step) {
    const Request::Op op = step.request.op;
    restores = op == Request::Op::restore || (restores && op != Request::Op::reset);
  };
  MovieExport result{replay(trace, script, replay_options)};
  LOCKSTEP_TRY(result.replay.error);
  if (result.replay.verdict != Verdict::match) return result;
  if (restores)
    return bad_input(cat(trace, ": a run that restores a saved state cannot be a movie"));
  if (!path_exists(written)) {
    return bad_input(cat(runtime,
                         ": it wrote no movie; that takes lockstep_fceux.lua, with no "
                         "reset of your own and with RAM that is not random"));
  }
  LOCKSTEP_ASSIGN(const std::string text, read_file(written));
  for (std::size_t at = 0; (at = text.find("\n|", at + 1)) != std::string::npos;) ++result.frames;
  if (result.frames == 0) return bad_input(trace + ": its last run has no frame");
  LOCKSTEP_TRY(write_file(path, text));
  return result;
}

absl::StatusOr<MovieFrame> fm2_frame(PadInput input) {
  if (input.uses_devices()) return bad_input("the trace uses a device that is not a NES pad");
  MovieFrame frame{.console = static_cast<MovieFrame::Console>(input.console)};
  for (std::size_t pad = 0; pad < input.pads.size(); ++pad) {
    for (std::size_t button = 0; button < kFm2Buttons.size(); ++button) {
      const unsigned bit = 1U << *joypad_id(kFm2Buttons[button]);
      if ((input.pads[pad] & bit) != 0) frame.held |= std::uint64_t{1} << (8 * pad + button);
      input.pads[pad] &= ~bit;
    }
    if (input.pads[pad] != 0) return bad_input("the trace presses a button that a NES pad lacks");
  }
  return frame;
}

absl::StatusOr<Movie> movie_of(const std::string& frame_log, const Media& rom) {
  const std::string file = file_name_of(rom.path);
  Movie movie{.rom_name = file.substr(0, file.rfind('.')), .rom_checksum = fm2_checksum(rom.bytes)};
  LOCKSTEP_ASSIGN(const std::vector<PadInput> inputs, FrameLog::read(frame_log));
  for (const PadInput& input : inputs) {
    LOCKSTEP_ASSIGN(movie.frames.emplace_back(), fm2_frame(input));
  }
  if (movie.frames.empty()) return bad_input("the trace's last run has no frame");
  return movie;
}

Fm2Console console_of(const LibretroProfile& profile) {
  const auto fills_ram = [](const auto& option) {
    const bool is_about_ram =
        option.first == "nestopia_ram_power_state" || option.first == "fceumm_ramstate";
    return is_about_ram && (option.second.value == "0xFF" || option.second.value == "fill $ff");
  };
  return {profile.pads.count() > 2, std::ranges::any_of(profile.options, fills_ram)};
}

}  // namespace

absl::StatusOr<MovieExport> export_fm2(const std::string& trace, const std::string& runtime,
                                       const RuntimeOptions& options, const FieldMask& mask,
                                       const std::string& path) {
  if (holds_shell_line(runtime)) return export_by_script(trace, runtime, options, mask, path);
  const std::optional<std::string> profile = libretro_profile_in(runtime);
  if (!profile) {
    return bad_input(cat(runtime, ": only an emulator knows the lag frames: use libretro:PROFILE"));
  }
  LOCKSTEP_ASSIGN(const LibretroSetup setup, LibretroSetup::load(*profile, options.media));
  if (setup.profile.system.name != "nes") {
    return bad_input(cat(*profile, ": FM2 is for the system nes, not ", setup.profile.system.name));
  }
  LOCKSTEP_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  const std::string frame_log = path_in(folder.path(), "frames");
  LOCKSTEP_ASSIGN(AdapterFactory factory, open_libretro(*profile, options, {frame_log}));
  absl::Status exportable;
  ReplayOptions replay_options{.mask = mask, .allow_unhashed = true};
  replay_options.observer = [&](const ReplayedStep& step) {
    if (step.request.op == Request::Op::restore) {
      exportable = bad_input(cat(trace, ": a run that restores a saved state cannot be a movie"));
    } else if (step.request.op == Request::Op::reset) {
      exportable = step.actual.ok() ? check_exportable(setup.profile, step.request.start.scenario)
                                    : bad_input(cat(trace, ": its last reset is refused"));
    }
  };
  MovieExport result{replay(trace, Runtime(runtime, std::move(factory)), replay_options)};
  LOCKSTEP_TRY(result.replay.error);
  if (result.replay.verdict != Verdict::match) return result;
  LOCKSTEP_TRY(exportable);
  const absl::StatusOr<Movie> movie = movie_of(frame_log, setup.media);
  if (!movie.ok()) return at_place(trace, movie.status());
  LOCKSTEP_TRY(write_file(path, write_fm2(*movie, console_of(setup.profile))));
  result.frames = movie->frames.size();
  return result;
}

}  // namespace lockstep
