#include "replay/movie/start.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string either_scenario(const Movie& movie) {
  std::vector<std::string> names = movie.scenario_names;
  for (std::string& name : names) name += movie.scenario_settings;
  return join(names, " or ");
}

}  // namespace

absl::StatusOr<std::string> scenario_in_header(const Movie& movie, const Hello& hello) {
  if (movie.scenario_names.empty()) return "";
  std::vector<std::string> listed = movie.scenario_names;
  std::erase_if(listed, [&](const std::string& name) {
    return !hello.scenarios.empty() && std::ranges::count(hello.scenarios, name) == 0 &&
           std::ranges::count(hello.scenarios, name + movie.scenario_settings) == 0;
  });
  if (listed.size() == 1) return listed.front() + movie.scenario_settings;
  return bad_input(
      cat(movie.path, ": the movie starts in ", either_scenario(movie), ", and ",
          listed.empty() ? "the runtime lists no such scenario" : "the runtime does not tell which",
          "; name the scenario with --scenario"));
}

std::string describe_start(const Movie& movie) {
  if (!movie.scenario_names.empty()) return cat("starts in the scenario ", either_scenario(movie));
  if (movie.starts_from.empty()) return "";
  return cat("starts from ", movie.starts_from,
             ", not from power-on: its commands need a scenario that starts there too");
}

absl::StatusOr<std::string> write_start_scenario(const Movie& movie, const std::string& folder) {
  const std::string path =
      path_in(folder, cat("start-", sha256(movie.core_state).hex().substr(0, 16), ".json"));
  JsonWriter json;
  json.begin_object()
      .field("version", 1)
      .field("state_base64", absl::Base64Escape(movie.core_state));
  LOCKSTEP_TRY(write_file(path, json.end_object().text() + "\n"));
  return path;
}

}  // namespace lockstep
