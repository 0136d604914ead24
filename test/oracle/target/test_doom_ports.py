"""Debian's four Doom ports under native:, on the demos that are in Freedoom's own WADs."""

import struct
from itertools import groupby
from pathlib import Path

import pytest

from harness import ROOT, lockstep, lockstep_json, read_lines, write_lines

WAD = Path("/usr/share/games/doom/freedoom2.wad")
HEADER_BYTES, TIC_BYTES = 13, 4
PUFF = 37


def port(name):
    return f"native:{ROOT}/profiles/doom/{name}.json"


def lumps(wad=WAD):
    data = wad.read_bytes()
    count, directory = struct.unpack_from("<ii", data, 4)
    entries = struct.iter_unpack("<ii8s", data[directory:directory + 16 * count])
    return [(name.rstrip(b"\0").decode(), data[at:at + size]) for at, size, name in entries]


def record(folder, demo, *options, runtime="dsda"):
    (folder / "demo.lmp").write_bytes(demo)
    lockstep("record", port(runtime), "--movie", folder / "demo.lmp", "-o", folder / "demo.jsonl",
             *options)
    return folder / "demo.jsonl"


def first_tics(demo, count):
    return demo[:HEADER_BYTES + TIC_BYTES * count] + b"\x80"


@pytest.fixture(scope="module")
def demo_1(tmp_path_factory):
    return record(tmp_path_factory.mktemp("doom"), first_tics(dict(lumps())["DEMO1"], 400))


def test_a_demo_recorded_on_dsda_replays_on_chocolate(demo_1):
    [report] = lockstep_json("replay", demo_1, "--runtime", port("chocolate"))
    assert (report["verdict"], report["hashed_frames"]) == ("match", 400)


def test_the_sectors_are_those_of_the_map_and_a_kill_is_counted(demo_1):
    replies = read_lines(demo_1)[3::2]
    names = [name for name, _ in lumps()]
    stored = struct.iter_unpack("<hh16xh4x", lumps()[names.index("MAP15") + 8][1])
    assert [tuple(sector[key] for key in ("floor", "ceiling", "light"))
            for sector in replies[0]["values"]["sectors"]] == [
        (floor << 16, ceiling << 16, light) for floor, ceiling, light in stored]
    monsters = {1, 2, 10, 11, 12, 13, 14}
    dead = [item for item in replies[-1]["values"]["objects"]
            if item["type"] in monsters and item["health"] <= 0]
    assert replies[-1]["values"]["player"]["kills"] == len(dead) > 0


def test_the_gdb_profile_counts_the_same_kills(demo_1, tmp_path):
    trace = tmp_path / "gdb.jsonl"
    lockstep("record", f"gdb:{ROOT}/profiles/dsda-doom.json", "--movie",
             demo_1.with_suffix(".lmp"), "-o", trace)
    kills = [read_lines(path)[-1]["values"]["player"]["kills"] for path in (trace, demo_1)]
    assert kills[0] == kills[1]


@pytest.mark.parametrize("name", ["crispy", "woof"])
def test_a_port_s_flag_in_the_health_of_a_corpse_is_found(demo_1, name):
    [report] = lockstep_json("replay", demo_1, "--runtime", port(name), code=1)
    field = report["divergence"]["fields"][0]
    assert (report["divergence"]["tick"], field["path"]) == (0, "/objects/31/health")
    assert (field["expected"], field["actual"]) == (1000, 999)


def test_crispy_s_extra_puff_is_found_and_both_differences_vanish_under_a_mask(demo_1):
    health = ["--ignore", "/objects/*/health"]
    [report] = lockstep_json("replay", demo_1, "--runtime", port("crispy"), *health, code=1)
    [field] = report["divergence"]["fields"]
    assert (report["divergence"]["tick"], field["actual"]["type"]) == (232, PUFF)
    puffs = ["--ignore", f"/objects/*/type={PUFF}"]
    [report] = lockstep_json("replay", demo_1, "--runtime", port("crispy"), *health, *puffs)
    assert puffs[1] in report["ignored"]
    lockstep("replay", demo_1, "--runtime", port("crispy"), *health, "--ignore",
             "/objects/*/type=38", code=1)
    lockstep("replay", demo_1, "--runtime", port("woof"), *health)


def test_an_episode_s_demo_gives_its_map_and_skill(tmp_path):
    wad = WAD.with_name("freedoom1.wad")
    trace = record(tmp_path, first_tics(dict(lumps(wad))["DEMO2"], 60), "--media", wad)
    assert read_lines(trace)[2]["scenario"] == "e2m3+skill=3"
    lockstep("replay", trace, "--runtime", port("chocolate"), "--media", wad)


def test_the_pause_button_stops_the_level(tmp_path):
    pause, idle = bytes([0, 0, 0, 0x81]), bytes(4)
    header = bytes([109, 2, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0])
    trace = record(tmp_path, header + idle * 2 + pause + idle * 5 + pause + idle + b"\x80")
    assert read_lines(trace)[-1]["values"]["leveltime"] == 4
    lockstep("replay", trace, "--runtime", port("chocolate"))


def test_play_goes_on_through_a_death_an_intermission_and_the_next_map(tmp_path):
    def cheat(address, value):
        return {"write": [{"address": address, "type": "<i4", "value": value}]}

    # The game's own numbers for a dead player, and for a map that has been completed.
    commands = {"die": cheat("$base+players+8", 1), "leave": cheat("gameaction", 5)}
    profile = write_lines(tmp_path / "cheats.json", [
        {"version": 1, "extends": port("dsda").removeprefix("native:"), "commands": commands}])
    use = [{"command": "play", "args": {"buttons": buttons, "ticks": 5}} for buttons in (0, 2)]
    listed = write_lines(tmp_path / "commands.jsonl", [
        *use, {"command": "die"}, *use, {"command": "leave"}, *use * 6])
    lockstep("record", f"native:{profile}", "--commands", listed, "-o", tmp_path / "on.jsonl")
    states = [reply["values"] for reply in read_lines(tmp_path / "on.jsonl")[3::2]]
    assert states[5]["leveltime"] < states[4]["leveltime"]
    places = [place for place, _ in groupby((state["map"], state["screen"]) for state in states)]
    assert places == [(1, "level"), (1, "intermission"), (2, "level")]


def test_doom_passes_check_with_rollback():
    [report] = lockstep_json("check", port("dsda"), "--steps", 60)
    assert {check["name"]: check["outcome"] for check in report["checks"]}["rollback"] == "passed"
