#include "base/os/file.h"
#include "cli/command.h"
#include "games/kgr/game.h"
#include "games/kgr/installation.h"
#include "oracle/media.h"
#include "oracle/model/game_description.h"

namespace lockstep::cli {
namespace {

struct ExtractKgrArguments {
  std::string media;
  std::string output = "-";
};

absl::StatusOr<ExitCode> run_extract_kgr(const ExtractKgrArguments& arguments) {
  LOCKSTEP_ASSIGN(const auto description, GameDescription::parse(kgr::game()->description, "kgr"));
  LOCKSTEP_ASSIGN(const Media folder, find_media(*description.media, arguments.media));
  std::vector<lockstep_media_file> files;
  files.reserve(folder.files.size());
  for (const MediaFile& file : folder.files) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(file.bytes.data());
    files.push_back({file.path.c_str(), bytes, file.bytes.size()});
  }
  LOCKSTEP_ASSIGN(const std::string json, kgr::normal_form(files));
  LOCKSTEP_TRY(write_file(arguments.output, json + "\n"));
  return ExitCode::passed;
}

}  // namespace

void add_extract_kgr(Command& parent) {
  Command command =
      parent.subcommand("kgr", "Print the levels and recordings of KGoldrunner as JSON",
                        "lockstep extract kgr -o levels.json");
  ExtractKgrArguments& arguments = command.runs(run_extract_kgr);
  command.option("--media", arguments.media, "Its folder of levels; by default Debian's")
      .shown_as("FOLDER");
  command.option("-o,--output", arguments.output, "Write here, not to standard output")
      .shown_as("FILE");
}

}  // namespace lockstep::cli
