#include "games/kgr/installation.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "evidence/import_result.h"
#include "games/kgr/importer.h"
#include "games/kgr/rules.h"

// Finds the scenarios in the original's folder of packs and recordings.
namespace lockstep::kgr {
namespace {

constexpr std::string_view kPackStart = "game_";
constexpr std::string_view kFileEnd = ".txt";

CheckedReader reader_of(std::string_view bytes, std::string_view name) {
  return {bytes, std::string(name), ByteOrder::little};
}

CheckedReader reader_of(const lockstep_media_file& file) {
  return reader_of({reinterpret_cast<const char*>(file.bytes), file.size}, file.path);
}

// The closing screen has a file like a pack's, but is no level.
bool is_pack(std::string_view path) {
  return path.starts_with(kPackStart) && path != "game_ende.txt";
}
bool holds_recordings(std::string_view path) { return !path.starts_with(kPackStart); }

absl::StatusOr<std::vector<std::string>> scenario_names(const Scenario& media) {
  std::vector<std::string> names;
  for (const lockstep_media_file& file : media.files) {
    const std::string_view path = file.path;
    CheckedReader reader = reader_of(file);
    if (is_pack(path)) {
      LOCKSTEP_ASSIGN(const Pack pack, read_pack(reader));
      for (const PackLevel& level : pack.levels)
        names.push_back(cat(pack.prefix, ":", level.number));
    } else if (holds_recordings(path)) {
      const std::string_view stem = path.substr(0, path.size() - kFileEnd.size());
      for (const std::string& group : group_names(reader)) names.push_back(cat(stem, ":", group));
    }
  }
  return names;
}

Level level_of(const Pack& pack, const PackLevel& level) {
  return make_level(level.layout, pack.rules, level.dig_while_falling);
}

absl::StatusOr<Level> installed_level(const Scenario& media, std::string_view prefix,
                                      std::string_view number) {
  const std::string path = cat(kPackStart, prefix, kFileEnd);
  const std::optional<std::string_view> bytes = media.file(path);
  if (!bytes) return bad_input(cat("no pack has the prefix '", excerpt(prefix, 40), "'"));
  CheckedReader reader = reader_of(*bytes, path);
  LOCKSTEP_ASSIGN(const Pack pack, read_pack(reader));
  for (const PackLevel& level : pack.levels) {
    if (cat(level.number) == number) return level_of(pack, level);
  }
  return bad_input(cat(path, " has no level ", number));
}

absl::StatusOr<Level> level_of(const Scenario& media, const RecordedLevel& recorded) {
  LOCKSTEP_ASSIGN(const Level named, installed_level(media, recorded.prefix, cat(recorded.number)));
  Level level = make_level(recorded.layout, recorded.rules, named.dig_while_falling);
  level.recording = recorded.recording;
  return level;
}

absl::StatusOr<Level> level_in_file(const Scenario& scenario) {
  if (!scenario.text) return bad_input("it is not text");
  CheckedReader reader = reader_of(*scenario.text, scenario.name);
  const auto too_many = [](std::size_t count) {
    return bad_input(cat("a scenario file holds one level or recording, and this has ", count));
  };
  if (group_names(reader).empty()) {
    LOCKSTEP_ASSIGN(const Pack pack, read_pack(reader));
    if (pack.levels.size() > 1) return too_many(pack.levels.size());
    return level_of(pack, pack.levels.front());
  }
  LOCKSTEP_ASSIGN(const auto recordings, read_recordings(reader));
  if (recordings.size() > 1) return too_many(recordings.size());
  return level_of(scenario, recordings.front());
}

absl::StatusOr<Level> find_level(const Scenario& scenario) {
  if (scenario.text || !scenario.bytes.empty()) return level_in_file(scenario);
  const std::string_view file = scenario.name.substr(0, scenario.name.find(':'));
  const std::string_view part = scenario.name.substr(scenario.name.find(':') + 1);
  const std::string path = cat(file, kFileEnd);
  const std::optional<std::string_view> bytes = scenario.file(path);
  if (!bytes) return installed_level(scenario, file, part);
  CheckedReader reader = reader_of(*bytes, path);
  LOCKSTEP_ASSIGN(const auto recordings, read_recordings(reader, part));
  return level_of(scenario, recordings.front());
}

void write_layout(std::string_view layout, JsonWriter& json) {
  json.key("layout").begin_array();
  for (std::size_t at = 0; at < layout.size(); at += kColumns)
    json.value(layout.substr(at, kColumns));
  json.end_array();
}

std::string_view name_of(RuleSet rules) {
  return rules == RuleSet::traditional ? "traditional" : "kgoldrunner";
}

void write_pack(const Pack& pack, JsonWriter& json) {
  json.begin_object().field("prefix", pack.prefix).field("rules", name_of(pack.rules));
  json.key("levels").begin_array();
  for (const PackLevel& level : pack.levels) {
    json.begin_object().field("number", level.number);
    write_layout(level.layout, json.field("dig_while_falling", level.dig_while_falling));
    json.end_object();
  }
  json.end_array().end_object();
}

void write_recording(std::string_view file, const RecordedLevel& level, JsonWriter& json) {
  const Recording& recording = level.recording;
  json.begin_object().field("file", file).field("group", level.group);
  json.field("prefix", level.prefix).field("number", level.number);
  write_layout(level.layout, json.field("rules", name_of(level.rules)));
  json.field("keyboard", recording.keyboard).field("hold_keys", recording.hold_keys);
  json.field("speed", recording.speed).field("score", recording.score);
  json.field("input", recording.input).field("draws", recording.draws).end_object();
}

}  // namespace

std::vector<std::string> KGoldrunner::list_scenarios(const Scenario& media, std::string& error) {
  absl::StatusOr<std::vector<std::string>> names = scenario_names(media);
  if (names.ok()) return *std::move(names);
  error = message_of(names.status());
  return {};
}

std::optional<KGoldrunner> KGoldrunner::load(const Scenario& scenario, std::string& error) {
  absl::StatusOr<Level> level = find_level(scenario);
  if (level.ok()) return KGoldrunner(*std::move(level));
  error = message_of(level.status());
  return std::nullopt;
}

absl::StatusOr<std::string> normal_form(std::span<const lockstep_media_file> files) {
  ImportResult result;
  result.parser = "kgr";
  JsonWriter packs;
  JsonWriter recordings;
  for (const lockstep_media_file& file : files) {
    CheckedReader reader = reader_of(file);
    if (is_pack(file.path)) {
      LOCKSTEP_ASSIGN(const Pack pack, read_pack(reader));
      write_pack(pack, packs);
    } else if (holds_recordings(file.path)) {
      LOCKSTEP_ASSIGN(const auto levels, read_recordings(reader));
      for (const RecordedLevel& level : levels) write_recording(file.path, level, recordings);
    }
    LOCKSTEP_TRY(result.add_source(reader));
  }
  JsonWriter json;
  result.write_fields(json.begin_object());
  json.key("data").begin_object().key("packs").begin_array().raw(packs.text()).end_array();
  json.key("recordings").begin_array().raw(recordings.text()).end_array();
  return json.end_object().end_object().take();
}

}  // namespace lockstep::kgr
