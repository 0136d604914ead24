#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/protocol/command_file.h"
#include "replay/movie/export.h"
#include "replay/movie/source.h"
#include "replay/movie/start.h"
#include "report/replay_report.h"

namespace lockstep::cli {
namespace {

struct MovieArguments {
  std::string input;
  std::string output = "-";
  std::string runtime;
  RuntimeOptions options;
  std::int64_t frame_offset = 0;
  MaskArguments mask;
};

absl::StatusOr<ExitCode> run_movie_import(const MovieArguments& arguments) {
  LOCKSTEP_ASSIGN(Movie movie, load_movie_for(arguments.input, arguments.frame_offset,
                                              arguments.runtime, arguments.options));
  if (const std::string start = describe_start(movie); !start.empty()) movie.add_note(start);
  for (const std::string& text : movie.notes) note(text);
  LOCKSTEP_ASSIGN(AtomicFile file, AtomicFile::create(arguments.output));
  for (std::size_t frame = 0; frame < movie.size(); ++frame) {
    LOCKSTEP_TRY(file.write(command_json(movie.command(frame)) + "\n"));
  }
  LOCKSTEP_TRY(file.commit());
  return ExitCode::passed;
}

void add_movie_import(Command& movie) {
  Command command = movie.subcommand("import", "Print a movie as one command a frame",
                                     "lockstep movie import run.fm2 --media game.nes -o run.jsonl");
  MovieArguments& arguments = command.runs(run_movie_import);
  command
      .option("FILE", arguments.input,
              "An FM2, BK2, M64, LSMV, VBM, GMV or LTM movie, or a Doom demo")
      .required();
  command.option("-o,--output", arguments.output, "Where to write the commands").shown_as("FILE");
  command.option("--frame-offset", arguments.frame_offset,
                 "Play each frame this many frames later");
  command.option("--runtime", arguments.runtime,
                 "Check the ROM and buttons against libretro:PROFILE");
  add_runtime_options(command, arguments.options);
}

#if LOCKSTEP_WITH_EMULATORS
absl::StatusOr<ExitCode> run_movie_export(const MovieArguments& arguments) {
  LOCKSTEP_ASSIGN(const FieldMask mask, arguments.mask.mask());
  LOCKSTEP_ASSIGN(const MovieExport result, export_fm2(arguments.input, arguments.runtime,
                                                       arguments.options, mask, arguments.output));
  if (result.frames > 0) {
    for (const std::string& warning : result.replay.warnings) note(warning);
    note(cat("wrote ", counted(result.frames, "frame"), " to ", arguments.output));
    return ExitCode::passed;
  }
  print(replay_text(result.replay, replay_command_line(arguments.input, arguments.runtime,
                                                       arguments.options.media, mask)));
  note("no movie was written, since it would not show the trace");
  return result.replay.exit_code();
}

void add_movie_export(Command& movie) {
  Command command = movie.subcommand(
      "export", "Write a trace as an FM2 movie from power-on, lag frames included",
      "lockstep movie export run.jsonl --runtime libretro:games/efp/nestopia.json -o run.fm2");
  MovieArguments& arguments = command.runs(run_movie_export);
  command.option("TRACE", arguments.input, "A trace from the emulator or from a model").required();
  command
      .option("--runtime", arguments.runtime, "libretro:PROFILE of a NES game, or FCEUX as exec:")
      .required();
  command.option("-o,--output", arguments.output, "The movie").shown_as("FILE.fm2").required();
  add_runtime_options(command, arguments.options);
  arguments.mask.add_to(command);
}
#endif

}  // namespace

void add_movie(Command& root) {
  Command movie = root.subcommand("movie", "Convert between emulator movies and Lockstep's files",
                                  "lockstep movie import run.fm2");
  add_movie_import(movie);
#if LOCKSTEP_WITH_EMULATORS
  add_movie_export(movie);
#endif
}

}  // namespace lockstep::cli
