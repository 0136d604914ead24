#pragma once

#include <span>
#include <string>
#include <string_view>

#include "games/tactics/level.h"

namespace lockstep::tactics {

inline constexpr std::string_view kGameDescription = R"({
  "game": "tactics",
  "build": "1",
  "scenarios": ["map01-north-east", "map02-motor-pool", "map03-barracks", "map04-pump-house",
                "map05-citadel", "campaign"],
  "scenario_files": true,
  "commands": [
    {"name": "move", "args": [{"name": "x"}, {"name": "y"}]},
    {"name": "turn", "args": [{"name": "facing", "type": "choice",
                               "of": ["north", "east", "south", "west"]}]},
    {"name": "wait"},
    {"name": "fire"},
    {"name": "use"},
    {"name": "select", "args": [{"name": "soldier"}]}],
  "events": [
    {"name": "projectile_spawn", "fields": [{"name": "record"}]},
    {"name": "projectile_end", "fields": [{"name": "record"}]},
    {"name": "soldier_hit", "fields": [{"name": "soldier"}, {"name": "damage"}]},
    {"name": "guard_hit", "fields": [{"name": "guard"}, {"name": "damage"}]},
    {"name": "guard_alert", "fields": [{"name": "guard"}]},
    {"name": "guard_calm", "fields": [{"name": "guard"}]},
    {"name": "guard_down", "fields": [{"name": "guard"}]},
    {"name": "door_open", "fields": [{"name": "door"}]},
    {"name": "door_shut", "fields": [{"name": "door"}]},
    {"name": "pickup", "fields": [{"name": "item"}]},
    {"name": "trigger", "fields": [{"name": "trigger"}]},
    {"name": "target_destroyed", "fields": [{"name": "target"}]},
    {"name": "objective_complete", "fields": [{"name": "objective"}]},
    {"name": "map_start", "fields": [{"name": "map"}]},
    {"name": "map_cleared", "fields": [{"name": "map"}]},
    {"name": "squad_lost", "fields": [{"name": "map"}]}],
  "invariants": ["squad-on-posts", "guards-on-floor", "no-shared-tile",
                 "down-means-no-hit-points", "locks-hold"],
  "refinements": 3,
  "constants": {"ticks_per_beat": 4, "max_hit_points": 3, "max_ammo": 7, "projectile_range": 6,
                "projectile_records": 3, "generator": [5, 3, 16]}
})";
static_assert(kTicksPerBeat == 4 && kMaxHitPoints == 3 && kMaxAmmo == 7 && kProjectileRange == 6 &&
                  kProjectileRecords == 3 && kGeneratorMultiplier == 5 &&
                  kGeneratorIncrement == 3 && kGeneratorModulus == 16,
              "the description must declare the constants that the rules use");

/// What a scenario adds to the description: content, objectives, stages and a picture.
[[nodiscard]] std::string describe_levels(std::span<const Level> levels);

}  // namespace lockstep::tactics
