#include "base/line_reader.h"
#include "base/os/file.h"
#include "canonical/canonical_json.h"
#include "canonical/sha256.h"
#include "cli/command.h"
#include "cli/output.h"

namespace lockstep::cli {
namespace {

struct HashArguments {
  std::string file = "-";
  std::vector<std::string> volatile_fields;
  bool canonical = false;
};

absl::StatusOr<ExitCode> run_hash(const HashArguments& arguments) {
  LOCKSTEP_ASSIGN(const PointerSet dropped, PointerSet::parse(arguments.volatile_fields));
  LOCKSTEP_ASSIGN(const std::string text, read_text(arguments.file, kLongestDeclaredLine));
  LOCKSTEP_ASSIGN(const std::string bytes, canonical_state(text, dropped, arguments.file));
  // No line ending after the bytes, so that they can be piped into sha256sum.
  print(arguments.canonical ? bytes : sha256(bytes).hex() + "\n");
  return ExitCode::passed;
}

}  // namespace

void add_hash(Command& root) {
  Command command = root.subcommand("hash", "Print the state hash of a JSON object",
                                    R"(echo '{"x":7,"open":true}' | lockstep hash)");
  HashArguments& arguments = command.runs(run_hash);
  command.option("FILE", arguments.file, "The object (default: standard input)");
  command.flag("--canonical", arguments.canonical, "Print the bytes that are hashed instead");
  command.option("--volatile", arguments.volatile_fields, "Drop this field too; may be repeated")
      .shown_as("POINTER");
}

}  // namespace lockstep::cli
