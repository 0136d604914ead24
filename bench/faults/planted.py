"""Subtle faults, planted in copies of the real rules.

As a program, `planted.py GAME OUTPUT HEADER...` writes the source of one plug-in that holds all of
a game's faults. The environment variable LOCKSTEP_FAULT names the one that is switched on.
"""

import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    game: str
    name: str
    what: str
    right: str  # Text that occurs once in the rules.
    wrong: str  # Its replacement, which means the same unless FAULT is true.
    scenario: str = "power-on"


FAULTS = [
    Fault("efp", "speed-limit", "thrust may reach the speed limit itself",
          "pushed < kSpeedLimit", "pushed < kSpeedLimit + FAULT"),
    Fault("efp", "corner-bounce", "a corner turns the ball on one axis only",
          "from_side || corner", "from_side || (corner && !FAULT)"),
    Fault("efp", "late-gravity", "level 12 pulls a rising ball harder by one unit",
          "state.ball.vy += state.gravity",
          "state.ball.vy += state.gravity + (FAULT && state.level == 12 && state.ball.vy < 0)"),
    Fault("efp", "second-lap-paddle", "from lap 2, the paddle is too slow going up",
          "direction * state.lap", "direction * (FAULT && direction < 0 ? 1 : state.lap)"),
    Fault("efp", "opposite-directions", "opposite directions both push, which shows at the limit",
          "without_opposites(action.args[0])",
          "FAULT ? action.args[0] : without_opposites(action.args[0])"),
    Fault("efp", "short-paddle", "the paddle is one pixel too short",
          "world_.paddle_height)", "world_.paddle_height - FAULT)"),
    Fault("efp", "touch-forgotten", "a restart forgets that the paddle touched the ball",
          "state.paddle.x = level.paddle_x;",
          "state.paddle.x = level.paddle_x; if (FAULT) state.paddle.touching = false;"),
    Fault("efp", "paddle-and-wall", "the paddle does not undo a wall's bounce of the same tick",
          "true, outcome.wall_turned_y,", "true, outcome.wall_turned_y && !FAULT,"),
    Fault("efp", "harmless-wall", "one red row of level 11 does not kill",
          "walls[here] == Wall::red",
          "walls[here] == Wall::red && !(FAULT && state.level == 11 && cell.row == 7)"),
    Fault("efp", "late-exit", "the right edge is one pixel too far",
          "outcome.escaped |= is_outside(ball.x, world_.exit_x)",
          "outcome.escaped |= is_outside(ball.x, world_.exit_x + FAULT * kUnitsPerPixel)"),
    Fault("tactics", "draw-order", "a shot's two random draws are swapped",
          "const auto record = state_.projectiles.add({from, heading, 0, damage, high, hostile});",
          "const auto record = state_.projectiles.add({from, heading, 0, damage, high, hostile});"
          "if (FAULT) { state_.rng = rng_before;"
          " state_.projectiles[*record].damage = draw() == 3 ? 2 : 1;"
          " state_.projectiles[*record].high = draw() >= 2; }", "map01-north-east"),
    Fault("tactics", "hearing", "a guard misses a shot at the very edge of its hearing",
          "distance <= level_.guards[number].hearing",
          "distance <= level_.guards[number].hearing - FAULT", "campaign"),
    Fault("tactics", "diagonal-alert", "a guard alerted along a diagonal faces the other way",
          "east * east > south * south", "east * east + (FAULT && east != 0) > south * south",
          "campaign"),
    Fault("tactics", "point-blank-cover", "cover stops a low shot from the next tile",
          "projectile.flown != 1", "(projectile.flown != 1 || FAULT)", "campaign"),
    Fault("tactics", "last-round", "the last round cannot be fired",
          "state.ammo > 0 &&", "state.ammo > (FAULT ? 1 : 0) &&", "map01-north-east"),
    Fault("tactics", "healed-between-maps", "wounds do not carry over to the third map",
          "state.squad[number].hit_points = before.squad[number].hit_points;",
          "if (!FAULT || map != 2)"
          " state.squad[number].hit_points = before.squad[number].hit_points;", "campaign"),
]

# Changes that only prepare for a fault.
PREPARATIONS = {
    "tactics": [("const bool high = draw()",
                 "const auto rng_before = state_.rng; const bool high = draw()")],
}
CLASSES = {"efp": "lockstep::efp::EscapeFromPong", "tactics": "lockstep::tactics::Tactics"}

PROLOGUE = """#include <cstdlib>
#include <string_view>

#include "sim/export_game.h"

static bool is_planted(std::string_view name) {
  const char* chosen = std::getenv("LOCKSTEP_FAULT");
  return chosen != nullptr && name == chosen;
}
"""


def replace_once(text: str, right: str, wrong: str) -> str:
    if text.count(right) != 1:
        sys.exit(f"planted.py: the rules hold {right!r} {text.count(right)} times, not once")
    return text.replace(right, wrong)


def plugin_source(game: str, headers: list[Path]) -> str:
    rules = "".join(header.read_text(encoding="utf-8") for header in headers)
    for line in ["#pragma once"] + [f'#include "games/{game}/{path.name}"' for path in headers]:
        rules = rules.replace(line, "")
    for right, wrong in PREPARATIONS.get(game, []):
        rules = replace_once(rules, right, wrong)
    switches = ""
    for number, fault in enumerate(fault for fault in FAULTS if fault.game == game):
        switches += f'static const bool kFault{number} = is_planted("{fault.name}");\n'
        rules = replace_once(rules, fault.right, fault.wrong.replace("FAULT", f"kFault{number}"))
    return f"{PROLOGUE}{switches}{rules}\nLOCKSTEP_EXPORT_GAME({CLASSES[game]})\n"


if __name__ == "__main__":
    source = plugin_source(sys.argv[1], [Path(name) for name in sys.argv[3:]])
    Path(sys.argv[2]).write_text(source, encoding="utf-8")
