"""DOS programs under DOSBox: profiles/dos/catch.s, whose source gives what to expect, some smaller
ones, and loadlin.exe."""

import base64
import gzip
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from harness import ROOT, lockstep, lockstep_json, python_runtime, read_lines
from oracle.libretro.playing import Served, column, record
from oracle.libretro.roms import assemble

SHIPPED = ROOT / "profiles/dos"
MODEL = Path(__file__).with_name("catch_model.py")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catch")
    subprocess.run([SHIPPED / "build.sh", folder], check=True)
    return folder


def write_profile(home, profile, **changes):
    whole = {key: value for key, value in {**profile, **changes}.items() if value is not None}
    (home / "game.json").write_text(json.dumps(whole))
    return f"dos:{home / 'game.json'}"


@pytest.fixture
def catch(built, tmp_path):
    def make(mode="real", **changes):
        text = (SHIPPED / ("catch.json" if mode == "real" else "catch32.json")).read_text()
        if mode == "flat":
            text = text.replace("0x10000", "0x200").replace("CATCH32", "FLAT32")
        shutil.copytree(built, tmp_path, dirs_exist_ok=True)
        return write_profile(tmp_path, json.loads(text), **changes)

    return make


def small(home, source, name="SMALL.COM", **changes):
    """A .COM file from hex bytes; see roms.assemble."""
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_bytes(assemble(0x100, source)[0])
    profile = {"version": 1, "program": {"places": [name], "any_build": True}}
    return write_profile(home, {**profile, "values": {"byte": at("$psp:1000")}}, **changes)


def at(address, kind="|u1", **more):
    return {"address": address, "type": kind, **more}


def hold(*keys, **more):
    return {"command": "input", "args": {"keys": list(keys), **more}}


@pytest.mark.parametrize("mode, seed", [("real", 0), ("paged", 86399), ("flat", 5)])
def test_a_trace_replays_on_the_model_and_not_on_a_faulty_one(tmp_path, catch, mode, seed):
    trace = tmp_path / "trace.jsonl"
    lockstep("record", catch(mode), "--random", 150, "--seed", seed, "-o", trace)
    assert max(column(read_lines(trace)[3::2], "score")) > 0
    lockstep("replay", trace, "--runtime", python_runtime(MODEL))
    lockstep("replay", trace, "--runtime", python_runtime(MODEL, 0), code=1)


@pytest.mark.parametrize("mode", ["real", "paged"])
def test_it_passes_check_with_saves_by_fork(catch, mode):
    [report] = lockstep_json("check", catch(mode), "--steps", 12)
    passed = {check["name"] for check in report["checks"] if check["outcome"] == "passed"}
    assert passed >= {"repeatable", "reset", "rollback", "inputs"}
    assert not [caveat for caveat in report["caveats"] if caveat["kind"] == "swallowed"]


def test_compare_finds_a_faulty_rule(catch):
    options = ["--steps", 60, "--workers", 1, "--unguided", "--shrink-time", "1s"]
    [report] = lockstep_json("compare", python_runtime(MODEL, 0), catch(), *options, code=1)
    assert "/score" in [field["path"] for field in report["divergence"]["fields"]]


def test_the_mouse_reaches_every_row_and_column(tmp_path, catch):
    places = [(x, x % 200) for x in range(320)]
    commands = [hold("space", x=x, y=y, buttons=["left"]) for x, y in places]
    replies = record(tmp_path, catch(), commands)[1:]
    assert list(zip(column(replies, "x"), column(replies, "y"))) == places


def test_a_screenshot_shows_the_player_and_the_coin(catch):
    with Served(catch("paged")) as game:
        game.reset()
        game.step(hold(x=10, y=10, buttons=["left"]))
        values = game.step(hold(ticks=3))["values"]
        picture = Image.open(io.BytesIO(base64.b64decode(game.ask("screenshot")["png"])))
    assert picture.size == (320, 200)
    assert picture.getpixel((10, 10)) == (255, 255, 255)
    assert picture.getpixel((values["coin_x"], values["coin_y"])) == (255, 255, 85)


def test_the_end_of_the_program(tmp_path, catch):
    error = record(tmp_path, catch(), [hold("escape"), hold()], code=3)
    assert "exit status 1" in error and "Thank you for playing Catch." in error
    replies = record(tmp_path, catch(exit={"lost": [1]}), [hold("escape", ticks=9)])
    assert (replies[-1]["tick"], replies[-1]["status"]) == (2, "lost")


def test_hooks_and_commands_act_on_the_guest(tmp_path, catch):
    hooks = [{"at": "$int33", "emit": {"type": "mouse", "values": {"row": at("$ds:0644")}}}]
    commands = {"warp": {"args": {"x": at("0x10000600", "<i4", min=0, max=319)}}}
    runtime = catch("paged", hooks=hooks, commands=commands)
    replies = record(tmp_path, runtime, [hold(y=9, ticks=2), {"command": "warp", "args": {"x": 3}}])
    assert [event["row"] for event in replies[1]["events"]] == [0, 9]
    assert column(replies, "x") == [160, 160, 3]


# It reads the byte at its own tick, which must not count as one.
COUNTER = """
again:  A0 07 01                ; mov al, [0x107]
        FE 06 00 10             ; inc byte [0x1000]
        90                      ; 0x107: nop
        88 1E 01 10             ; mov [0x1001], bl
        EB >again
"""


def test_a_tick_is_counted_only_when_its_instruction_runs(tmp_path):
    values = {"count": at("$psp+0x1000"), "bl": at("$cs:1001"), "prefix": at("$base", "<u2")}
    write = [{"register": "bl", "type": "|u1", "value": 77}]
    runtime = small(tmp_path, COUNTER, tick="$psp:0107", values=values,
                    commands={"set": {"write": write}})
    replies = record(tmp_path, runtime, [hold(ticks=2), {"command": "set", "args": {}}])
    assert column(replies, "count") == [1, 3, 4] and column(replies, "bl")[-1] == 77
    assert replies[0]["values"]["prefix"] == 0x20CD  # Each prefix begins with INT 20h.


def test_without_a_tick_the_clock_makes_one(tmp_path):
    timer = {"timer": at("40:6C", "<u4")}
    runtime = small(tmp_path, "idle: F4 EB >idle", values=timer, tick_rate=10)
    first, last = column(record(tmp_path, runtime, [hold(ticks=100)], "--seed", 60), "timer")
    assert abs(last - first - 182) <= 1  # The timer of a PC runs at 18.2 Hz.
    assert abs(first / 18.2065 - (1 * 3600 + 47 * 60 + 40)) < 1


# The interrupt handler keeps each byte from the keyboard.
SCAN_CODES = """
        BA @key B8 09 25 CD 21
idle:   F4 EB >idle
key:    50 E4 60 2E A2 00 10 B0 20 E6 20 58 CF
"""


def test_keys_have_the_scan_codes_of_a_pc(tmp_path):
    rows = {
        1: "escape 1 2 3 4 5 6 7 8 9 0 minus equals backspace tab q w e r t y u i o p left_bracket "
           "right_bracket enter ctrl a s d f g h j k l semicolon quote backquote shift backslash "
           "z x c v b n m comma period slash right_shift keypad_multiply alt space caps_lock "
           "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 num_lock scroll_lock keypad_7 keypad_8 keypad_9 "
           "keypad_minus keypad_4 keypad_5 keypad_6 keypad_plus keypad_1 keypad_2 keypad_3 "
           "keypad_0 keypad_period",
        0x57: "f11 f12",
        0x47: "home up page_up", 0x4B: "left", 0x4D: "right",
        0x4F: "end down page_down insert delete",
        0x1C: "keypad_enter right_ctrl", 0x35: "keypad_divide", 0x38: "right_alt",
    }
    codes = {name: first + n for first, row in rows.items() for n, name in enumerate(row.split())}
    commands = [hold(name) for name in codes] + [hold("ctrl"), hold("ctrl", "f9")]
    replies = record(tmp_path, small(tmp_path, SCAN_CODES), commands)
    assert dict(zip(codes, column(replies, "byte")[1:])) == codes
    assert replies[-1]["values"]["byte"] == codes["f9"]  # DOSBox itself would quit at that.


# Each round adds one to the first byte of a file, and keeps what it read.
FILE_COUNTER = """
again:  B8 02 3D BA @name CD 21 93          ; open
        B4 3F B9 01 00 BA 00 10 CD 21       ; read one byte
        B8 00 42 31 C9 31 D2 CD 21          ; back to the start
        FE 06 00 10
        B4 40 41 BA 00 10 CD 21             ; write
        B4 3E CD 21
        90 EB >again                        ; 0x12C
name:   44 41 54 41 5C 4E 2E 44 41 54 00    ; DATA\\N.DAT
"""


def test_no_change_to_a_file_outlives_a_reset_or_a_restore(tmp_path):
    runtime = small(tmp_path, FILE_COUNTER, "game/count.com", tick="$psp:012C")
    (tmp_path / "game/data").mkdir()
    (tmp_path / "game/data/n.dat").write_bytes(b"\x10")
    with Served(runtime) as game:
        assert game.reset()["values"] == {"byte": 0x11}
        state = game.ask("save")["state"]
        assert game.step(hold(ticks=3))["values"] == {"byte": 0x14}
        game.ask("restore", state=state)
        assert game.step(hold())["values"] == {"byte": 0x12}
        assert game.reset()["values"] == {"byte": 0x11}
    assert (tmp_path / "game/data/n.dat").read_bytes() == b"\x10"


def test_arguments_environment_files_and_a_program_in_a_subfolder(tmp_path):
    values = {"tail": at("$psp:0081", "|u1", count=6), "byte": at("$psp:1000"),
              "environment": at("[$psp:002C]:0", "|u1", count=120)}
    runtime = small(tmp_path, FILE_COUNTER, "bin/count.com", tick="$psp:012C", values=values,
                    folder=".", start=["${program}", "-a", "5%"], environment={"LEVEL": "two"},
                    files={"bin/data/n.dat": [{"hex": "40"}]}, autoexec=["set more=1"])
    values = record(tmp_path, runtime, [hold()])[0]["values"]
    assert bytes(values["tail"]) == b" -a 5%" and values["byte"] == 0x41
    assert b"LEVEL=two\0MORE=1\0" in bytes(values["environment"])
    assert b"C:\\BIN\\COUNT.COM" in bytes(values["environment"])


def test_loadlin_repeats(tmp_path):
    (tmp_path / "loadlin.exe").write_bytes(
        gzip.decompress(Path("/usr/lib/loadlin/loadlin.exe.gz").read_bytes()))
    profile = {
        "version": 1,
        "program": {"places": ["loadlin.exe"], "any_build": True},
        "tick": "$int21",
        "exit": {"won": list(range(256))},
        "values": {"stack": at("$ss:$sp", "<u2", count=8), "data": at("$ds:0", "<u4", count=1024),
                   "timer": at("40:6C", "<u4")},
    }
    runtime = write_profile(tmp_path, profile)
    replies = record(tmp_path, runtime, [hold("space")] * 12)
    assert len({json.dumps(reply["values"]) for reply in replies}) > 1
    assert "match" in lockstep("replay", tmp_path / "trace.jsonl", "--runtime", runtime).stdout


@pytest.mark.parametrize(
    "changes, code, words",
    [
        ({"start": ["dosbox"]}, 2, "and its arguments"),
        ({"clock": "real"}, 2, "always virtual"),
        ({"machine": {"cycles": "max"}}, 2, "/machine/cycles"),
        ({"tick": "($psp+0x10):0"}, 2, "linear addresses"),
        ({"tick": "B800:0000"}, 2, "no memory at 0xB8000"),
        ({"tick": [1, 2, 3, 4, 5]}, 2, "at 4 addresses at once"),
        ({"values": {"pixel": at("A000:0000")}}, 3, "no memory at 0xA0000"),
        ({"files": {"a long name.text": []}}, 2, "cannot spell"),
        ({"autoexec": ["del small.com"]}, 2, "DOS could not start it"),
        ({"folder": "absent"}, 2, "absent"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, code, words):
    assert words in record(tmp_path, small(tmp_path, COUNTER, **changes), [hold()], code=code)


def test_a_program_of_another_kind_is_refused(tmp_path):
    runtime = small(tmp_path, COUNTER, "too long a name.com")
    assert "up to eight" in record(tmp_path, runtime, [hold()], code=2)
    runtime = small(tmp_path, COUNTER, "GAME.EXE")
    [windows] = json.loads((ROOT / "profiles/winemine.json").read_text())["program"]["places"]
    shutil.copy(windows, tmp_path / "GAME.EXE")
    assert "wine:" in record(tmp_path, runtime, [hold()], code=2)


def test_the_walk_in_the_docs_ends_in_a_trace_that_replays(tmp_path, built):
    shutil.copytree(built, tmp_path / "game")
    walk = (ROOT / "docs/dos.md").read_text().split("## The profile")[0]
    profile, output = {}, ""
    for language, block in re.findall(r"```(\w*)\n(.*?)```", walk, re.DOTALL):
        if language == "json":
            profile |= json.loads(block)
            (tmp_path / "catch.json").write_text(json.dumps(profile))
        elif language == "sh":
            for line in block.splitlines():
                output = lockstep(*line.split()[1:], cwd=tmp_path).stdout
        else:
            assert block == output
    assert ": match (" in output
