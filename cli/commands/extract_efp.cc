#include "base/os/file.h"
#include "cli/command.h"
#include "games/efp/game.h"
#include "games/efp/importer.h"
#include "oracle/media.h"
#include "oracle/model/game_description.h"

namespace lockstep::cli {
namespace {

struct ExtractEfpArguments {
  std::string media;
  std::string output = "-";
};

absl::StatusOr<ExitCode> run_extract_efp(const ExtractEfpArguments& arguments) {
  LOCKSTEP_ASSIGN(const auto description, GameDescription::parse(efp::game()->description, "efp"));
  LOCKSTEP_ASSIGN(const Media rom, find_media(*description.media, arguments.media));
  LOCKSTEP_ASSIGN(const auto imported, efp::import_rom(rom.bytes, file_name_of(rom.path)));
  LOCKSTEP_TRY(write_file(arguments.output, efp::normal_form(imported) + "\n"));
  return ExitCode::passed;
}

}  // namespace

void add_extract_efp(Command& parent) {
  Command command =
      parent.subcommand("efp", "Print the levels and constants of Escape from Pong as JSON",
                        "lockstep extract efp --media /usr/share/nes/efpbw.nes");
  ExtractEfpArguments& arguments = command.runs(run_extract_efp);
  command.option("--media", arguments.media, "Your copy of the ROM; by default Debian's")
      .shown_as("FILE");
  command.option("-o,--output", arguments.output, "Write here, not to standard output")
      .shown_as("FILE");
}

}  // namespace lockstep::cli
