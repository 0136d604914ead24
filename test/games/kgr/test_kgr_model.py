"""The model and its importer alone. The counts are the running original's."""

import json
from collections import Counter

import pytest
from games.kgr.levels import ARENA, level_file, recording_file

from harness import lockstep, read_lines


def play_to_the_end(scenario):
    wait = json.dumps({"command": "wait", "args": {"ticks": 50_000}})
    lockstep("record", "kgr", "--scenario", scenario, "--commands", "-", "-o", "t.jsonl",
             stdin=wait)
    return read_lines("t.jsonl")[-1]


def test_the_import_has_every_level_and_recording():
    data = json.loads(lockstep("extract", "kgr").stdout)["data"]
    levels = Counter(pack["rules"] for pack in data["packs"] for _ in pack["levels"])
    assert levels == {"traditional": 443, "kgoldrunner": 49}
    assert Counter(one["keyboard"] for one in data["recordings"]) == {False: 183, True: 147}
    [vengeance] = [pack for pack in data["packs"] if pack["prefix"] == "plwv"]
    assert [one["number"] for one in vengeance["levels"] if one["dig_while_falling"]] == [1]


@pytest.mark.parametrize("scenario, ticks", [
    ("sol_plws:plws001", 463), ("sol_GotD:GotD030", 43_053), ("sol_blb:blb013", 5_804)])
def test_a_recording_wins_on_the_originals_tick(scenario, ticks):
    last = play_to_the_end(scenario)
    assert (last["status"], last["tick"]) == ("won", ticks)


def test_a_level_passes_the_check():
    lockstep("check", "kgr", "--scenario", level_file(ARENA))


@pytest.mark.parametrize("change, message", [
    ({"Content": "135,5,170,255"}, "r.txt:2: number 3 of Content, 170, starts no known entry"),
    ({"Content": "3,4"}, "r.txt:2: number 1 of Content, 3, starts an entry that is cut short"),
    ({"Draws": "1,x"}, "r.txt:3: expected a byte from 0 to 255, found 'x'"),
    ({"Layout": "RM"}, "r.txt:4: expected a layout of 560 cells, found 2"),
    ({"Layout": "R?" + "M" * 558}, "r.txt:4: '?' in column 2 of row 1 is no kind of cell"),
    ({"Layout": "M" * 560}, "r.txt:4: expected one hero (R), found 0"),
    ({"Layout": "R" + "E" * 559}, "r.txt:4: expected at most 127 enemies, found 559"),
    ({"Rules": 83}, "r.txt:5: expected the rules T (84) or K (75), found 'S'"),
    ({"Speed": 0}, "expected Speed from 1 to 20, found '0'"),
    ({"Prefix": "none"}, "no pack has the prefix 'none'"),
    ({"Level": 101}, "game_plws.txt has no level 101"),
])
def test_a_bad_recording_is_refused_with_its_place(change, message):
    result = lockstep("record", "kgr", "--scenario", recording_file(ARENA, **change), "--random", 1,
                      "-o", "t.jsonl", code=2)
    assert message in result.stderr
