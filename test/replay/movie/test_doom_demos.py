"""Demos written here after the format's description, and those that Freedoom ships."""

import struct
from pathlib import Path

import pytest

from harness import lockstep, parse_lines, python_runtime, read_lines
from replay.movie.test_movies import imported

TICS = bytes([25, 0, 0, 0, 231, 216, 254, 1, 0, 0, 2, 12])


def lmp(tics=TICS, version=109, skill=2, episode=1, level=1, deathmatch=0, respawn=0, fast=0,
        nomonsters=0, players=(1, 0, 0, 0)):
    header = [version, skill, episode, level, deathmatch, respawn, fast, nomonsters, 0, *players]
    return bytes(header) + tics + b"\x80"


def play(forward=0, side=0, turn=0, buttons=0):
    args = {"forward": forward, "side": side, "turn": turn, "buttons": buttons}
    return {"command": "play", "args": args}


@pytest.mark.parametrize("skill", [0, 2])
def test_each_tic_is_one_command(tmp_path, skill):
    assert imported(tmp_path, lmp(skill=skill) + b"PWAD a port's footer") == [
        play(25), play(-25, -40, -512, 1), play(turn=512, buttons=12)
    ]


def test_long_tics_and_the_frame_offset(tmp_path):
    demo = lmp(struct.pack("<bbhB", 50, 0, -12345, 129), version=111)
    assert imported(tmp_path, demo, "--frame-offset", 1) == [play(), play(50, 0, -12345, 129)]


REFUSED = {
    "several players (2)": lmp(players=(1, 1, 0, 0)),
    "no first player": lmp(players=(0, 1, 0, 0)),
    "deathmatch": lmp(deathmatch=2),
    "-solo-net": lmp() + b"PWAD -iwad doom2.wad -solo-net",
    "Boom": b"\xca\x1dBoom\xe6" + bytes(200),
    "MBF21": b"\xdd\x1dMBF\xe6\0" + bytes(200),
    "dsda-doom": b"\xff\x1dDSDA\xe6" + bytes(200),
    "TASDoom": lmp(version=110),
    "ZDoom": b"FORM\0\0\0\0ZDEM",
    "offset 21: the demo is cut off": lmp()[:-3],
    "no frames": lmp(b""),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_demo_is_refused_by_name(tmp_path, words):
    assert words in imported(tmp_path, REFUSED[words], code=2)


def test_a_demo_of_doom_1_2_is_told_by_its_name(tmp_path):
    (tmp_path / "OLD.LMP").write_bytes(bytes([0, 1, 1, 1, 0, 0, 0]) + TICS + b"\x80")
    assert "Doom 1.2" in lockstep("movie", "import", tmp_path / "OLD.LMP", code=2).stderr


def recorded(folder, demo, scenarios, *options, code=0):
    (folder / "run.lmp").write_bytes(demo)
    runtime = python_runtime(Path(__file__).with_name("echo_runtime.py"), *scenarios.split())
    result = lockstep("record", runtime, "--movie", folder / "run.lmp", "-o", folder / "run.jsonl",
                      *options, code=code)
    return read_lines(folder / "run.jsonl")[-1] if code == 0 else result.stderr


@pytest.mark.parametrize("header, listed, scenario", [
    ({"level": 3}, "map01 map03", "map03"),
    ({"level": 3}, "e1m1 e1m3", "e1m3"),
    ({"level": 10, "skill": 3}, "map10", "map10+skill=3"),
    ({"episode": 2, "skill": 0, "fast": 7, "respawn": 1, "nomonsters": 1}, "map01 e2m1",
     "e2m1+skill=0+fast=1+respawn=1+nomonsters=1"),
])
def test_the_header_gives_the_scenario(tmp_path, header, listed, scenario):
    last = recorded(tmp_path, lmp(**header), listed)
    assert last["tick"] == 3
    assert last["values"] == {"scenario": scenario, "play": play(turn=512, buttons=12)["args"]}


@pytest.mark.parametrize("listed", ["e1m1 map01", "other"])
def test_the_user_names_a_scenario_that_the_header_cannot(tmp_path, listed):
    assert "e1m1 or map01" in recorded(tmp_path, lmp(), listed, code=2)
    assert recorded(tmp_path, lmp(), listed, "--scenario", "mine")["values"]["scenario"] == "mine"


def test_freedoom_s_own_demos(tmp_path):
    wad = Path("/usr/share/games/doom/freedoom2.wad").read_bytes()
    count, directory = struct.unpack_from("<ii", wad, 4)
    lumps = struct.iter_unpack("<ii8s", wad[directory:directory + 16 * count])
    demos = [wad[at:at + size] for at, size, name in lumps if name.startswith(b"DEMO")]
    for demo, scenario in zip(demos, ["map15", "map10+skill=3", "map02", "map26"], strict=True):
        (tmp_path / "demo").write_bytes(demo)
        result = lockstep("movie", "import", tmp_path / "demo")
        assert result.stderr.endswith(f" {scenario}\n")
        assert len(parse_lines(result.stdout)) == (len(demo) - 14) / 4
