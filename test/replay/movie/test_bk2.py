"""BK2 movies as BizHawk's cores and stable-retro lay them out."""

import json

import pytest

from harness import lockstep, read_lines
from oracle.libretro.consoles import nes_ports_runtime, snes_runtime
from oracle.libretro.playing import column, play_bare, press
from oracle.libretro.roms import byte_at, nes_runtime
from replay.movie.test_movies import NES_KEY, bk2, fm2, imported, noted, recorded
from replay.movie.test_other_formats import lsmv

TWO_PADS = f"LogKey:#Power|Reset|#{NES_KEY}#{NES_KEY.replace('P1', 'P2')}\n"


def key(console, pad):
    return f"LogKey:#{console}|#" + "".join(f"P1 {name}|" for name in pad.split("|")) + "\n"


def held(*buttons, **more):
    return press(*buttons, frames=1, **more)


@pytest.mark.parametrize("platform, row, expected", [
    ("NES", "|..|...R...A|", held("a", "right")),
    ("NES", "|r.|....s...|.....S..|", held("select", "p2_start", console="reset")),
    ("SNES", "|..|......Y...l.|", held("l", "y")),
    ("GEN", "|..|......C.|........X...|", held("c", "p2_x")),
    ("GBC", "|U......A.|", held("a", "up")),
    ("GBA", "|    0,    0,    0,    0,.........r.|", held("r")),
    ("A26", "|r....|....B|.....|", held("button", "reset")),
])
def test_an_empty_key_means_the_platform_s_usual_columns(tmp_path, platform, row, expected):
    movie = bk2(f"[Input]\nLogKey:\n{row}\n[/Input]\n", f"Platform {platform}\n")
    assert imported(tmp_path, movie) == [expected]
    assert "empty LogKey" in noted(tmp_path, movie)


@pytest.mark.parametrize("log", [
    f"LogKey:#Power|Reset|#{NES_KEY}\n|..|........|\n|..|.......A|........|\n",
    f"{TWO_PADS}|..|........|\n|..|.......A||\n",
    "P1 B|P1 A|P2 B|P2 A|\n|..|..|\n|..|.A|..|\n",
])
def test_a_row_may_have_an_idle_pad_more_or_fewer(tmp_path, log):
    assert imported(tmp_path, bk2(log)) == [held(), held("a")]
    assert "has rows with" in noted(tmp_path, bk2(log))


def test_a_missing_pad_does_not_move_the_next_one(tmp_path):
    assert imported(tmp_path, bk2(f"{TWO_PADS}|..||.......A|\n")) == [held("p2_a")]


def test_a_device_counts_only_once_it_is_used(tmp_path):
    log = "LogKey:#FDS Eject|#P1 A|#P2 Paddle|P2 Knob|\n|.|A|  128,.|\n"
    assert imported(tmp_path, bk2(log)) == [held("a")]
    assert "never uses it" in noted(tmp_path, bk2(log))
    for row, words in [("|.|.|  128,F|", "P2 Knob"), ("|.|.|    3,.|", "P2 Paddle")]:
        assert f'uses "{words}"' in imported(tmp_path, bk2(log + row), code=2)


def test_many_idle_pads_and_buttons_that_we_have_no_name_for(tmp_path):
    names = [f"Key {number}" for number in range(12)]
    groups = "".join("#" + "".join(f"P{pad} {name}|" for name in names) for pad in range(1, 9))
    row = "|............" * 7 + "|...........*|"
    assert imported(tmp_path, bk2(f"LogKey:{groups}\n{row}")) == [held("p8_key_11")]


def test_the_atari_s_switches(tmp_path):
    log = key("Reset|Select|Power|Toggle Left Difficulty", "Button")
    log += "|r...|.|\n|.s.l|B|\n|...l|.|\n|..P.|.|\n|...l|.|\n"
    assert imported(tmp_path, bk2(log, "Platform A26\n")) == [
        held("reset"), held("select", "button", "left_difficulty_a"), held(),
        held(console="power"), held("left_difficulty_b"),
    ]


# Nestopia stands in for the system's core: an import reads the profile and starts nothing.
@pytest.mark.parametrize("system, platform, columns, joypad", [
    ("genesis", "GEN", "A|B|C|X|Y|Z|Mode|Start", "y b a l x r select start"),
    ("sms", "SMS", "B1|B2|Pause", "b a start"),
    ("gamegear", "GG", "B1|B2|Start", "b a start"),
    ("atari2600", "A26", "Button|Reset|Select", "b start select"),
    ("pce", "PCE", "I|B2|Run", "a b start"),
])
def test_a_console_s_buttons_land_where_its_cores_read_them(tmp_path, system, platform, columns,
                                                            joypad):
    count = len(joypad.split())
    rows = "".join(f"|.|{'.' * at}{'X':.<{count - at}}|\n" for at in range(count))
    buttons = {f"joypad_{name}": name for name in joypad.split()}
    runtime = nes_runtime(tmp_path, system=system, buttons=buttons)
    movie = bk2(key("Power", columns) + rows, f"Platform {platform}\n")
    assert imported(tmp_path, movie, "--runtime", runtime) == [held(name) for name in buttons]


def test_sticks(tmp_path):
    n64 = key("Reset", "X Axis|Y Axis|A Up|A Left|DPad U|C Up|Z")
    n64 += "|.|  -80,   12,..U..|\n|.|    5,    0,U..uZ|\n|.|    0,    0,.....|\n"
    assert imported(tmp_path, bk2(n64, "Platform N64\n")) == [
        held("up", stick={"left_x": -80, "left_y": 12}),
        held("z", "c_up", stick={"left_x": 5, "left_y": 127}), held(),
    ]
    psx = key("Disk Index|Reset", "Right Stick Up / Down|Right Stick Left / Right|X|△")
    psx += "|    1,.|  128,  128,X.|\n|    1,.|    0,  255,.T|\n"
    assert imported(tmp_path, bk2(psx, "Platform PSX\n")) == [
        held("cross"), held("triangle", axes={"right_x": 32512, "right_y": -32768})
    ]
    runtime = nes_runtime(tmp_path, system="n64")
    assert imported(tmp_path, bk2(n64, "Platform N64\n"), "--runtime", runtime)[:2] == [
        held("up", axes={"left_x": -32767, "left_y": -4915}),
        held("z", axes={"left_x": 2047, "left_y": -32767, "right_y": -32767}),
    ]


def test_a_stylus_counts_while_it_touches(tmp_path):
    log = "LogKey:#Touch X|Touch Y|Mic Volume|A|Touch|\n"
    log += "|  128,   96,    0,A.|\n|   10,   20,    0,.T|\n"
    assert imported(tmp_path, bk2(log, "Platform NDS\n")) == [
        held("a"), held("touch", axes={"touch_x": 10, "touch_y": 212})
    ]


IDLE = 8  # Frames in which the console starts.
ZAPPER = "LogKey:#Reset|#P1 A|#P2 Zapper X|P2 Zapper Y|P2 Fire|\n" + "|.|.|  128,  100,.|\n" * IDLE


@pytest.mark.parametrize("movie", [
    bk2(ZAPPER + "|.|.|  128,  100,F|\n", "Platform NES\n"),
    fm2("|0|........|128 100 0 0 0||\n" * IDLE + "|0|........|128 100 1 0 0||\n", port1=2,
        romChecksum=None),
], ids=["bk2", "fm2"])
def test_a_light_gun_is_fired(tmp_path, movie):
    aim = {"p2_gun_x": 128, "p2_gun_y": 100}
    assert imported(tmp_path, movie)[-1] == held("p2_trigger", axes=aim)
    runtime = nes_ports_runtime(tmp_path, devices=["pad", "lightgun"], scenarios=None)
    replies = recorded(tmp_path, runtime, movie)[-3::2]
    assert [gun & 0x10 for gun in column(replies, "gun")] == [0, 0x10]
    plain = nes_ports_runtime(tmp_path, scenarios=None)
    assert 'p2_gun_x, which the "devices"' in recorded(tmp_path, plain, movie, code=2)


@pytest.mark.parametrize("movie", [
    bk2(key("Reset", "Mouse X|Mouse Y|Mouse Left|Mouse Right") + "|.|    0,    0,..|\n" * IDLE
        + "|.|    5,   -3,l.|\n", "Platform SNES\n"),
    lsmv("F. 0 0|.. 0 0\n" * IDLE + "F. 0 0|L. 5 -3\n", port1="mouse"),
], ids=["bk2", "lsmv"])
def test_a_mouse_is_moved(tmp_path, movie):
    # Its report: a byte of zeros, the buttons and a signature, then y and x as sign and size.
    runtime = snes_runtime(tmp_path, devices=["mouse"], values={"report": byte_at(4, "<u4")},
                           scenarios=None)
    assert recorded(tmp_path, runtime, movie)[-1]["values"] == {"report": 0x418305}


def movie_from_state(folder):
    """The state has x at 4, and the movie walks two more."""
    play_bare(folder, [0] * 6 + [1 << 7] * 4)
    log = "[Input]\nP1 A|P1 Right|\n|..|..|\n|..|.R|\n|..|.R|\n[/Input]\n"
    return bk2(log, "MovieVersion Retro\n", **{"Core.bin": (folder / "state").read_bytes()})


def test_a_movie_is_recorded_from_the_state_that_it_holds(tmp_path):
    runtime = nes_runtime(tmp_path)
    movie = movie_from_state(tmp_path)
    assert len(imported(tmp_path, movie)) == 3 and "save state" in noted(tmp_path, movie)
    lines = recorded(tmp_path, runtime, movie)
    assert (lines[3]["values"]["x"], lines[-1]["values"]["x"]) == (4, 6)
    lockstep("replay", "run.jsonl", "--runtime", runtime, cwd=tmp_path)
    (tmp_path / lines[2]["scenario"]).write_text(json.dumps({"version": 1, "state_base64": "AA"}))
    changed = lockstep("replay", tmp_path / "run.jsonl", "--runtime", runtime, code=2)
    assert "has changed" in changed.stderr


def test_a_scenario_with_the_movie_s_state_is_found(tmp_path):
    runtime = nes_runtime(tmp_path, scenarios={"on": {}, "saved": {"state": "state"}})
    lines = recorded(tmp_path, runtime, movie_from_state(tmp_path))
    assert (lines[2]["scenario"], lines[-1]["values"]["x"]) == ("saved", 6)


def test_a_state_that_no_core_loads_needs_the_user_s_scenario(tmp_path):
    runtime = nes_runtime(tmp_path, scenarios={"late": {"start": [{"frames": 9}]}})
    movie = bk2("LogKey:#Reset|#P1 Right|\n|.|R|\n", "StartsFromSavestate True\n")
    assert "--scenario" in recorded(tmp_path, runtime, movie, code=2)
    recorded(tmp_path, runtime, movie, "--scenario", "late")
    assert read_lines(tmp_path / "run.jsonl")[-1]["values"]["x"] == 1
    damaged = bk2("P1 A|\n|..|A|\n", "MovieVersion Retro\n", **{"Core.bin": "no state"})
    assert "state" in recorded(tmp_path, runtime, damaged, code=2)
