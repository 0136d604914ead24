#include "games/starter/starter.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <string_view>

#include "base/cat.h"
#include "base/embedded.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {

std::span<const EmbeddedFile> starter_templates();

namespace starter {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemplates = "games/starter/templates/";
constexpr std::string_view kPythonHelpers = "sdk/python/";
constexpr std::size_t kMaxNameSize = 64;

bool is_valid_name(std::string_view name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= kMaxNameSize && name.front() != '-' &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

// Meson keeps some target names for itself, "test" among them.
std::string library_name(const std::string& game) {
  constexpr auto kReserved = std::to_array<std::string_view>(
      {"all", "benchmark", "clean", "clean-ctlist", "clean-gcda", "clean-gcno", "coverage",
       "coverage-html", "coverage-text", "coverage-xml", "dist", "distcheck", "install", "phony",
       "PHONY", "reconfigure", "scan-build", "test", "uninstall"});
  const bool reserved = std::ranges::count(kReserved, game) != 0 || game.starts_with("meson-");
  return reserved ? "game-" + game : game;
}

std::string runtime_for(const std::string& game, const std::string& language) {
  return language == "python" ? "'exec:python3 game.py'" : cat("build/", library_name(game), ".so");
}

void replace_all(std::string& text, std::string_view word, std::string_view replacement) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    text.replace(at, word.size(), replacement);
    at += replacement.size();
  }
}

// Where a template goes in the project; empty if it is for another language.
std::string destination_of(std::string_view source, const std::string& language) {
  const std::string shared =
      language == "python" ? std::string(kPythonHelpers) : cat(kTemplates, "compiled/");
  for (const std::string& prefix :
       {cat(kTemplates, "all/"), cat(kTemplates, language, "/"), shared}) {
    if (!source.starts_with(prefix)) continue;
    source.remove_prefix(prefix.size());
    return source == "gitignore" ? ".gitignore" : std::string(source);
  }
  return "";
}

absl::Status write_templates(const std::string& folder, const std::string& game,
                             const std::string& language) {
  for (const EmbeddedFile& file : starter_templates()) {
    const std::string destination = destination_of(file.name, language);
    if (destination.empty()) continue;
    std::string text(file.bytes);
    replace_all(text, "@NAME@", game);
    replace_all(text, "@LIBRARY@", library_name(game));
    replace_all(text, "@RUNTIME@", runtime_for(game, language));
    LOCKSTEP_TRY(write_file(path_in(folder, destination), text));
  }
  return absl::OkStatus();
}

// Points Meson at this very program's headers, whether it is installed or still where it was built.
std::string setup_command() {
  const fs::path programs = folder_of(own_program_path());
  for (const fs::path& file : {programs.parent_path() / "share/pkgconfig/lockstep-plugin.pc",
                               programs / "packaging/lockstep-plugin-uninstalled.pc"}) {
    if (!path_exists(file)) continue;
    return "meson setup build --pkg-config-path " + shell_quoted(file.parent_path().string());
  }
  return "meson setup build";
}

}  // namespace

std::vector<std::string> languages() { return {"cpp", "c", "python"}; }

absl::StatusOr<std::vector<std::string>> create_project(const std::string& folder,
                                                        const std::string& language) {
  const std::vector<std::string> known = languages();
  if (std::ranges::count(known, language) == 0) {
    return bad_input(cat("no language '", language, "'", suggestion(language, known)));
  }
  std::error_code error;
  fs::path place = fs::weakly_canonical(fs::absolute(folder, error), error);
  if (error) return bad_input(cat("'", folder, "': ", error.message()));
  if (!place.has_filename()) place = place.parent_path();
  const std::string game = place.filename();
  if (!is_valid_name(game)) {
    return bad_input(cat("'", game, "' cannot name a game: use up to ", kMaxNameSize,
                         " ASCII letters, digits, '_' and '-', with no '-' first"));
  }
  const bool existed = path_exists(place);
  if (existed && !(is_folder(place) && fs::is_empty(place, error))) {
    return bad_input(cat(folder, ": already exists and is not an empty folder"));
  }
  if (const absl::Status written = write_templates(place, game, language); !written.ok()) {
    if (!existed) fs::remove_all(place, error);
    return written;
  }
  std::vector<std::string> commands = {"cd " + shell_quoted(folder)};
  if (language == "python") {
    commands.emplace_back("python3 -m unittest");
  } else {
    commands.insert(commands.end(), {setup_command(), "meson test -C build"});
  }
  commands.push_back("lockstep traverse " + runtime_for(game, language));
  return commands;
}

}  // namespace starter
}  // namespace lockstep
