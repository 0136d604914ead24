"""Debian's unmodified dsda-doom with Freedoom. Map facts are read from the WAD itself."""

import struct
from pathlib import Path

from harness import ROOT, lockstep, lockstep_json

LEVEL_2 = ROOT / "profiles/dsda-doom.json"
LEVEL_9 = ROOT / "profiles/dsda-doom-complevel-9.json"
WAD = Path("/usr/share/games/doom/freedoom2.wad")


def things_of(level):
    """Each is x, y, angle in degrees, kind and flags."""
    wad = WAD.read_bytes()
    count, directory = struct.unpack_from("<ii", wad, 4)
    lumps = list(struct.iter_unpack("<ii8s", wad[directory:directory + 16 * count]))
    names = [name.rstrip(b"\0") for _, _, name in lumps]
    offset, size, _ = lumps[names.index(level) + 1]
    return list(struct.iter_unpack("<5h", wad[offset:offset + size]))


def test_the_objects_are_the_things_of_the_map(play):
    first = play(LEVEL_2, [("play", {})], "--scenario", "map11")[0]["values"]
    things = things_of(b"MAP11")
    [start] = [thing for thing in things if thing[3] == 1]
    assert (first["player"]["x"], first["player"]["y"]) == (start[0] << 16, start[1] << 16)
    # Flag 2 is the third skill level, and 16 means multiplayer only. Kinds 1-4 and 11 are starts.
    spawned = [
        thing for thing in things if thing[4] & 18 == 2 and thing[3] not in (1, 2, 3, 4, 11)
    ]
    places = sorted((item["x"] >> 16, item["y"] >> 16) for item in first["objects"])
    assert places == sorted(thing[:2] for thing in [start, *spawned])


def test_input_turns_moves_and_fires(play):
    commands = [{"turn": 0x4000}, {"forward": 50}, {"buttons": ["attack"], "ticks": 25}]
    replies = play(LEVEL_2, [("play", args) for args in commands])
    start, turned, moved, fired = (reply["values"]["player"] for reply in replies)
    assert turned["angle"] - start["angle"] == 1 << 30
    assert moved["y"] - start["y"] > 100 * abs(moved["x"] - start["x"])
    assert (start["ammo"][0], fired["ammo"][0]) == (50, 49)
    assert replies[-1]["values"]["leveltime"] == replies[-1]["tick"] == 27


def test_level_9_repeats_itself_and_differs_from_level_2(tmp_path):
    trace = tmp_path / "level-9.jsonl"
    lockstep("record", f"gdb:{LEVEL_9}", "--random", 150, "-o", trace)
    [same] = lockstep_json("replay", trace, "--runtime", f"gdb:{LEVEL_9}")
    assert (same["verdict"], same["hashed_frames"]) == ("match", 150)
    [other] = lockstep_json("replay", trace, "--runtime", f"gdb:{LEVEL_2}", code=1)
    assert other["divergence"]["tick"] > 0
    assert other["divergence"]["fields"][0]["path"].startswith("/objects/")


def test_watch_idles_with_the_profile_s_own_command():
    assert "/leveltime" in lockstep("watch", f"gdb:{LEVEL_2}", "--idle", 3).stdout
