#include "cli/extract_arguments.h"
#include "extract/lhx/commands.h"

namespace lockstep::cli {
namespace {

void add_lhx_style(Command& command, lhx::StyleWords& style) {
  command.flag("-y,--y-up", style.y_up, "Make Y the up axis instead of Z");
  command.option("--preset", style.preset, "Starting values for the five options below")
      .one_of({"original", "viewer", "compromise"});
  command.option("-r,--inverted", style.inverted, "Inverted polygons (default: keep)")
      .shown_as("keep|skip");
  command.option("-d,--two-sided", style.two_sided, "Two-sided polygons (default: double:0.1)")
      .shown_as("double[:GAP]|single");
  command.option("-l,--lines", style.lines, "Lines (default: line; a bar's width is 1)")
      .shown_as("line|bar[:WIDTH]");
  command.option("-s,--spheres", style.spheres, "Spheres (default: icosahedron)")
      .shown_as("icosahedron|comment");
  command.option("-p,--points", style.points, "Points (default: point; a radius is 1)")
      .shown_as("point|icosahedron[:RADIUS]");
  command.option("--opacity", style.opacity, "The byte over 255 (the default), or its set bits")
      .one_of({"linear", "dither"});
}

}  // namespace

void add_extract_lhx(Command& parent) {
  Command command =
      parent.subcommand("lhx", "LHX Attack Chopper: models and .LIB archives",
                        "lockstep extract lhx APACHE -o apache --preset viewer --html\n"
                        "lockstep extract lhx LHX0.LIB --list\n"
                        "lockstep extract lhx LHX0.LIB -o members");
  auto& request = command.runs(run_extraction<lhx::Request, lhx::extract>);
  command
      .option("NAME,--infile", request.files.input,
              "NAME of NAME.pnt and NAME.bin, a .LIB, or a folder")
      .required()
      .shown_as("PATH");
  command
      .option("-o,--output,--outfile", request.files.output,
              "OUT of OUT.obj (default: NAME); for a .LIB or a folder, the folder to fill")
      .shown_as("OUT");
  command.flag("--list", request.list, "List an archive's members and write nothing");
  add_lhx_style(command, request.style);
  add_mesh_arguments(command, request.formats);
  add_normal_form_flag(command, request.files);
}

}  // namespace lockstep::cli
