#include "cli/runtime_arguments.h"

#include "games/registry.h"

namespace lockstep::cli {

void add_runtime_options(Command& command, RuntimeOptions& options) {
  options.built_in = built_in_games();
  command.option("--media", options.media, "Your copy of the original").shown_as("PATH");
  command.option("--timeout", options.timeout, "Seconds to wait for each reply (default 30)")
      .shown_as("SECONDS");
}

void add_runtime_argument(Command& command, const std::string& name, std::string& spelling,
                          bool is_required) {
  Argument argument = command.option(
      name, spelling,
      "A built-in game (tactics, efp, kgr, hanoi, pegs), game.so, exec:COMMAND, tcp:HOST:PORT, "
      "or native:, wine:, dos:, gdb: or libretro: with a PROFILE.json");
  if (is_required) argument.required();
}

void add_start_options(Command& command, Start& start) {
  command.option("--scenario", start.scenario, "A name or a file (default: the runtime's first)");
  command.option("--seed", start.seed, "The seed of the game and of random choices (default 0)");
}

void MaskArguments::add_to(Command& command) {
  command.option("--only", only, "Compare just this field; may be repeated").shown_as("POINTER");
  command.option("--ignore", ignore, "Leave this field out; may be repeated").shown_as("POINTER");
  command.option("--key", keys, "Pair a list's elements by this field, such as /objects/*/id")
      .shown_as("POINTER");
  command.option("--tolerance", tolerances, "Let a number differ by this much, such as /x=2")
      .shown_as("POINTER=AMOUNT");
  command.flag("--by-values", by_values, "Ignore hashes where both sides have values");
}

absl::StatusOr<FieldMask> MaskArguments::mask() const {
  LOCKSTEP_ASSIGN(FieldMask parsed, FieldMask::parse(only, ignore));
  parsed.by_values = by_values;
  for (const std::string& key : keys) LOCKSTEP_TRY(parsed.add_key(key));
  for (const std::string& text : tolerances) LOCKSTEP_TRY(parsed.add_tolerance(text));
  return parsed;
}

}  // namespace lockstep::cli
