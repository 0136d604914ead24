#include "base/text.h"
#include "cli/extract_arguments.h"
#include "extract/mi/commands.h"

namespace lockstep::cli {
namespace {

void add_mi_files(Command& command, ExtractRequest& files, const std::string& input_help,
                  const std::string& output_help) {
  if (!input_help.empty())
    command.option("FILE", files.input, input_help).required().shown_as("PATH");
  command.option("-o,--output", files.output, output_help).shown_as("OUT");
  add_normal_form_flag(command, files);
}

void add_mi_rom(Command& parent) {
  Command command = parent.subcommand("rom", "Identify a ROM, and unpack and index its assets",
                                      "lockstep extract mi rom game.z64 -o assets");
  auto& request = command.runs(run_extraction<mi::RomRequest, mi::extract_rom>);
  add_mi_files(command, request.files, "The ROM, in z64, v64 or n64 order",
               "The folder to fill; without it, nothing is written");
  const auto take_size = [&request](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(request.max_asset_bytes, parse_size(text));
    return request.max_asset_bytes <= mi::kLargestAssetCap ? absl::OkStatus()
                                                           : bad_input("at most 1G");
  };
  command.custom("--max-size", take_size, "Refuse an asset that unpacks to more (default: 16M)")
      .shown_as("SIZE");
}

void add_mi_sool(Command& parent) {
  Command command = parent.subcommand("sool", "Disassemble or decompile SOOL scripts",
                                      "lockstep extract mi sool level.sool --decompile\n"
                                      "lockstep extract mi sool assets/scripts -o listings");
  auto& request = command.runs(run_extraction<mi::ScriptRequest, mi::extract_scripts>);
  add_mi_files(command, request.files, "A script, or a folder of assets",
               "The file or folder to write (default: standard output)");
  command.flag("--decompile", request.decompile, "Write pseudocode");
}

void add_mi_model(Command& parent) {
  Command command =
      parent.subcommand("model", "Convert static, animated and level models",
                        "lockstep extract mi model 00312470.bin -o crate --html\n"
                        "lockstep extract mi model assets/models -o meshes --format glb");
  auto& request = command.runs(run_extraction<mi::ModelRequest, mi::extract_models>);
  add_mi_files(command, request.files, "A model, or a folder of assets",
               "OUT of OUT.obj, or the folder to fill (default: beside the input)");
  add_mesh_arguments(command, request.formats);
  command.option("--frame", request.frame, "Which frame a changing texture shows (default: 0)");
  command.flag("--bake-mirrors", request.bake_mirrors,
               "Double each mirrored texture, so that it looks right in OBJ");
}

void add_mi_font(Command& parent) {
  Command command =
      parent.subcommand("font", "Write the 800x8 font sheet as a PNG",
                        "lockstep extract mi font asset.bin --offset 0x40 -o font.png");
  auto& request = command.runs(run_extraction<mi::FontRequest, mi::extract_font>);
  add_mi_files(command, request.files, "An asset, a ROM or a memory dump",
               "The PNG to write (default: FILE-font.png)");
  command.option("--offset", request.offset, "Where the sheet starts").required();
}

void add_mi_symbols(Command& parent) {
  Command command = parent.subcommand("symbols", "Write the known text functions as a symbol file",
                                      "lockstep extract mi symbols -o game.sym");
  auto& request = command.runs(run_extraction<mi::SymbolsRequest, mi::extract_symbols>);
  add_mi_files(command, request.files, "", "The file to write (default: standard output)");
  command.option("--format", request.format, "ADDRESS NAME lines (the default), or a tool's form")
      .one_of({"plain", "ld", "project64"});
}

}  // namespace

void add_extract_mi(Command& parent) {
  Command command =
      parent.subcommand("mi", "Mission: Impossible (Nintendo 64): ROM, scripts, models",
                        "lockstep extract mi rom game.z64 -o assets\n"
                        "lockstep extract mi model assets/models -o meshes");
  add_mi_rom(command);
  add_mi_sool(command);
  add_mi_model(command);
  add_mi_font(command);
  add_mi_symbols(command);
}

}  // namespace lockstep::cli
