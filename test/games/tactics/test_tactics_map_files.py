"""A wrong map file is refused with its place."""

import re

import pytest
from games.tactics.support import write_map

from harness import ROOT, lockstep

BASE = {"name": "base", "tiles": ["o...E#."], "squad": [{"at": [0, 0]}]}
KEY = {"id": "key", "at": [1, 0], "kind": "key"}
DOOR = {"id": "door", "at": [2, 0]}

REFUSED = [
    ({"version": 2}, "/version", "needs a newer Lockstep"),
    ({"gaurds": []}, "/gaurds", "did you mean 'guards'"),
    ({"name": "a/b"}, "/name", "lower-case letters"),
    ({"tiles": []}, "/tiles", "a list of 1 to 64, found 0"),
    ({"tiles": ["o.é.E"]}, "/tiles/0", "the tile at [2, 0]"),
    ({"tiles": ["o...."]}, "/tiles", "no exit"),
    ({"origin": [60, 0]}, "/tiles/0", "past x = 63"),
    ({"origin": [0, 63], "tiles": ["oE", ".."]}, "/tiles", "found 2"),
    ({"tiles": ["oE" + "." * 62] * 17}, "/tiles", "at most 1024 walkable tiles, found 1088"),
    ({"tiles": ["E" * 61] * 4}, "/tiles", "at most 240 posts, found 244"),
    ({"stride": 16}, "/stride", "from 1 to 15"),
    ({"squad": [{"at": [0, 0]}] * 4}, "/squad", "1 to 3, found 4"),
    ({"squad": [{"at": [1, 0]}]}, "/squad/0/at", "expected a post, found '.' at [1, 0]"),
    ({"squad": [{"at": [0]}]}, "/squad/0/at", "a list of 2, found 1"),
    ({"squad": [{"at": [0, 64]}]}, "/squad/0/at/1", "from 0 to 63"),
    ({"items": [KEY] * 9}, "/items", "0 to 8, found 9"),
    ({"items": [KEY, {**KEY, "id": "other"}]}, "/items/1/at", "found '.' with an item"),
    ({"items": [{**KEY, "amount": 2}]}, "/items/0/amount", "only ammo"),
    ({"items": [KEY], "doors": [{**DOOR, "id": "key"}]}, "/doors/0/id", "used twice"),
    ({"items": [KEY], "doors": [{**DOOR, "key": "kay"}]}, "/doors/0/key", "did you mean 'key'"),
    ({"items": [KEY], "doors": [{**DOOR, "key": "key", "open": True}]}, "/doors/0/open", "shut"),
    ({"targets": [{"id": "drum", "at": [2, 0]}], "doors": [DOOR]}, "/doors/0/at", "a target"),
    ({"doors": [DOOR], "switches": [{"at": [1, 0], "doors": ["door"]}]}, "/switches/0/at", "wall"),
    ({"items": [KEY], "doors": [{**DOOR, "key": "key"}],
      "triggers": [{"id": "plate", "at": [1, 0], "doors": ["door"]}]},
     "/triggers/0/doors/0", "a door with no key"),
    ({"guards": [{"id": "g", "route": [[0, 0]]}]}, "/guards/0/route", "on a soldier's tile"),
    ({"guards": [{"id": "g", "route": [[3, 0], [6, 0]]}]}, "/guards/0/route/1", "cannot walk"),
    ({"objectives": [{"id": "o", "needs": ["o"]}]}, "/objectives/0/needs/0", "the id of a door"),
    ({"objectives": [{"id": "o"}]}, "/objectives/0/needs", "found nothing"),
    ({"maps": [BASE]}, "/maps", "2 to 64, found 1"),
    ({"maps": [BASE, BASE]}, "/maps/1", "two maps are named base"),
    ({"maps": [BASE, "campaign"]}, "/maps/1", "a built-in map's name"),
    ({"maps": ["map03-barracks", BASE]}, "/maps/1", "fewer soldiers than map03-barracks"),
    ({"maps": [BASE, {**BASE, "ammo": 8}]}, "/maps/1/ammo", "from 0 to 7"),
]


def record(path, code=0):
    return lockstep("record", "tactics", "--scenario", path, "--random", 5,
                    "-o", path.parent / "trace.jsonl", code=code)


@pytest.mark.parametrize("change, pointer, reason", REFUSED, ids=[case[1] for case in REFUSED])
def test_a_wrong_map_is_refused(change, pointer, reason, tmp_path):
    path = write_map(tmp_path, change if "maps" in change else {**BASE, **change})
    message = record(path, code=2).stderr
    assert re.search(rf"map\.json:\d+: byte \d+: {pointer}: .*{re.escape(reason)}", message)


def test_the_largest_map_allowed_loads(tmp_path):
    tiles = ["#" * 64] * 48 + ["o" * 60 + "...."] * 3 + ["." * 64] * 12 + ["...." + "E" * 60]
    path = write_map(tmp_path, {**BASE, "tiles": tiles, "stride": 15, "squad": [{"at": [30, 48]}]})
    record(path)


def test_the_manuals_map_is_sound(tmp_path):
    page = (ROOT / "docs/tactics-maps.md").read_text()
    path = tmp_path / "depot.json"
    path.write_text(page.split("```json\n")[1].split("```")[0])
    lockstep("traverse", "tactics", "--scenario", path)
