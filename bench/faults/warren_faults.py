"""One-line faults in the C test game, with a profile that maps only what a player would see."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

WARREN = Path(__file__).resolve().parents[2] / "test/oracle/target/warren"


@dataclass(frozen=True)
class WarrenFault:
    name: str
    function: str
    right: str  # Text that occurs once in the game.
    wrong: str


WARREN_FAULTS = [
    # The faulty function writes the value that is seen to differ.
    WarrenFault("short-hop", "hop", "animal->at.y = y;", "animal->at.y = y - (y == 2);"),
    WarrenFault("double-meal", "eat", "++animal->eaten;", "animal->eaten += 1 + animal->eaten;"),
    WarrenFault("long-stride", "prowl", "animal->at.x += animal->heading;",
                "animal->at.x += animal->heading * (animal->at.x == 2 ? 2 : 1);"),
    WarrenFault("slow-door", "work_door", "door->timer = 3;", "door->timer = 4;"),
    # That value's writer is innocent.
    WarrenFault("narrow-warren", "is_free", "x < WIDTH &&", "x < WIDTH - 1 &&"),
    WarrenFault("fox-sets-out-east", "main", "animals[1].heading = -1;", "animals[1].heading = 1;"),
    WarrenFault("bump-delays-fox", "hop", "if (!is_free(x, y)) return;",
                "if (!is_free(x, y)) { fox_waits = 1; return; }"),
    WarrenFault("meal-turns-fox", "eat", "free(carrot);",
                "free(carrot); animals[1].heading = -animals[1].heading;"),
]

PLACE = {"x": {"c": "at.x"}, "y": {"c": "at.y"}}
VALUES = {
    "animals": {"c": "animals", "fields": {**PLACE, "eaten": {"c": "eaten"}}},
    "carrots": {"c": "world->carrots", "next": "next", "fields": PLACE},
    "door": {"c": "world->door.state"},
}
# It bumps into a wall, gathers the carrots, and leaves by the door.
ROUTE = ("UP UP STAY DOWN DOWN RIGHT RIGHT "
         "UP DOWN RIGHT RIGHT STAY UP UP")


def build_warren(folder: Path, fault: WarrenFault | None, *flags: str, **keys: object) -> str:
    """Gives the spelling of its runtime. `keys` replace those of the profile."""
    source = (WARREN / "warren.c").read_text()
    if fault:
        assert source.count(fault.right) == 1, fault
        source = source.replace(fault.right, fault.wrong)
    folder.mkdir(exist_ok=True)
    (folder / "warren.c").write_text(source)
    subprocess.run(["cc", "-g", *flags, "-pthread", "-o", "warren", "warren.c"], check=True,
                   cwd=folder)
    profile = {**json.loads((WARREN / "warren.json").read_text()), "values": VALUES,
               "whole_state": False, **keys}
    (folder / "warren.json").write_text(json.dumps(profile))
    return f"native:{folder / 'warren.json'}"


def warren_commands(folder: Path) -> Path:
    lines = (json.dumps({"command": "hop", "args": {"direction": way}}) for way in ROUTE.split())
    (folder / "route").write_text("\n".join(lines))
    return folder / "route"
