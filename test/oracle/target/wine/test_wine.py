"""The wine: runtime, on a Win32 game of our own."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, lockstep, lockstep_json, parse_lines, python_runtime
from wine_prefix import BITS, MINGW

MODEL = python_runtime(Path(__file__).with_name("catcher.py"))
PATIENT = ("--timeout", 200)


def in_c(*names):
    return {name.split(".")[-1]: {"c": name} for name in names}


def play(runtime, *inputs, seed=0, code=0):
    """The replies to a reset and to each input, or command. With another `code`, the errors."""
    commands = (one if "command" in one else {"command": "input", "args": one} for one in inputs)
    result = lockstep("record", runtime, "--seed", seed, "--commands", "-", "-o", "-", *PATIENT,
                      stdin="".join(json.dumps(one) + "\n" for one in commands), code=code)
    return result.stderr if code else parse_lines(result.stdout)[3::2]


def column(replies, name):
    return [reply["values"][name] for reply in replies]


@pytest.mark.parametrize("loop, keys", [
    ("sleep", {}), ("spin", {}), ("timer", {}), ("event", {}), ("wait", {}),
    ("sleep", {"tick": None}), ("timer", {"tick": None, "tick_rate": 50}),
    ("sleep", {"breakpoints": {"hardware": True}}),
])
def test_each_kind_of_main_loop_replays_on_the_model(catcher, tmp_path, loop, keys):
    lockstep("record", catcher(loop, **keys), "--seed", 41, "--random", 300, *PATIENT,
             "-o", tmp_path / "t.jsonl")
    [report] = lockstep_json("replay", tmp_path / "t.jsonl", "--runtime", MODEL)
    assert (report["verdict"], report["hashed_frames"]) == ("match", 300)


def test_check_passes(catcher):
    values = in_c("game", "clocks", "earlier_runs")
    [report] = lockstep_json("check", catcher(values=values), "--steps", 100, *PATIENT)
    passed = {check["name"] for check in report["checks"] if check["outcome"] == "passed"}
    assert passed >= {"repeatable", "reset", "inputs"}


def test_check_fails_on_the_real_clock(catcher):
    [report] = lockstep_json("check", catcher(clock="real", values=in_c("clocks")), "--steps", 5,
                             *PATIENT, code=1)
    assert report["checks"][0]["name"] == "repeatable" and report["checks"][0]["finding"]


def test_compare_finds_a_fault_and_watch_finds_a_value(catcher):
    luckier = catcher(hooks=[{"at": "rand", "return": 2}])
    [report] = lockstep_json("compare", MODEL, luckier, "--steps", 50, "--workers", 1, *PATIENT,
                             code=1)
    assert "/prize" in [field["path"] for field in report["divergence"]["fields"]]
    watched = catcher(values=in_c("frames", "level"))
    [frames] = lockstep_json("watch", watched, "--idle", 9, *PATIENT)
    assert (frames["where"], frames["changed"]) == ("/frames", {"count": 9, "min": 1, "max": 1})


@pytest.mark.parametrize("loop", ["sleep", "timer", "event", "wait"])
def test_every_clock_follows_the_seed_and_the_waits(catcher, loop):
    replies = play(catcher(loop, values=in_c("clocks")), {}, {"ticks": 3000}, seed=86_400_005)
    start, first, later = column(replies, "clocks")
    assert (start["date"], start["uptime"]) == (1_086_400_005, 87_400_005)
    assert start["local_year"] == 2004  # date -u -d @1086400005
    for name in ("uptime", "milliseconds", "counter"):
        assert [first[name] - start["uptime"], later[name] - first[name]] == [20, 60_000], name
    assert later["date"] - start["date"] == 60


def test_system_randomness_follows_the_seed(catcher):
    runtime = catcher(values=in_c("clocks.random"))
    first, again, other = (column(play(runtime, {}, seed=seed), "random") for seed in (1, 1, 2))
    assert first == again != other


def test_nothing_passes_from_one_reset_to_the_next(catcher, game_folder):
    before = sorted(game_folder.rglob("*"))
    requests = 3 * '{"op":"reset"}\n'
    result = lockstep("serve", catcher(values=in_c("earlier_runs", "level")), *PATIENT,
                      stdin=requests)
    assert [reply["values"] for reply in parse_lines(result.stdout)] == 3 * [
        {"earlier_runs": 0, "level": 12}]
    assert sorted(game_folder.rglob("*")) == before


@pytest.mark.parametrize("keys, level, setting", [
    ({"folder": False, "registry": {"HKLM\\Software\\Catchér": {'a "b"': -2}}}, 0, -2),
    ({"files": {"data/level.txt": [{"text": "${seed}"}]},
      "registry": {"HKEY_LOCAL_MACHINE\\Software\\Catchér": {'a "b"': {"hex": "01 02"}}}}, 7, 513),
    ({"registry": {"HKLM\\Software\\Catchér": {'a "b"': "${seed}"}}}, 12, ord("7")),
])
def test_files_and_the_registry(catcher, keys, level, setting):
    [start, _] = play(catcher(values=in_c("level", "setting"), **keys), {}, seed=7)
    assert start["values"] == {"level": level, "setting": setting}


def test_input_is_held_and_the_mouse_stays(catcher):
    down, up = {"buttons": ["left"]}, {}
    replies = play(catcher(values=in_c("game")), {"keys": ["ctrl"]}, {"keys": ["slash", "shift"]},
                   {"keys": ["7", "keypad_7"], "ticks": 50}, {"x": 9, "y": 8}, down, up, down,
                   {"ticks": 50}, {**down, "x": 10}, {"keys": ["menu"]})
    games = column(replies[:-1], "game")
    assert [game["typed"] for game in games[1:4]] == [0, 63, (63 * 31 + 55) % 1000]  # "?", "7"
    assert games[-1]["key_presses"] == 5
    assert [games[5]["click"], games[-1]["aim"]] == [{"x": 9, "y": 8}, {"x": 10, "y": 8}]
    # A double click is two within half a second of the game's time.
    assert [game["double_clicks"] for game in games[5:]] == [0, 0, 1, 1, 1]
    assert replies[-1]["error"] == "bad_request" and "/keys/0" in replies[-1]["message"]


def test_a_command_of_your_own_chooses_from_a_menu(catcher):
    choose = {"write": [{"register": "menu", "type": "<u4", "value": 1001}]}
    replies = play(catcher(commands={"new": choose}, values=in_c("game.menu")), {"command": "new"})
    assert column(replies, "menu") == [0, 1001]


def test_a_stripped_program_by_offset_import_and_map(catcher, game_folder):
    listing = subprocess.check_output([MINGW + "nm", game_folder / "catcher.exe"], text=True)
    places = {name.lstrip("_"): int(address, 16)
              for address, name in re.findall(r"(?m)^(\w+) \w (\S+)$", listing)}
    base = {32: 0x400000, 64: 0x140000000}[BITS]
    offset = places["frames"] - base
    spellings = [hex(places["frames"]), f"$base+{offset}", "frames"]
    runtime = catcher(
        program="Stripped Game.exe", tick=f"$base+{places['update'] - base}",
        symbols=str(game_folder / "game.map"),
        hooks=[{"at": "[__imp_GetLocalTime]", "emit": "slot"},
               {"at": "KERNEL32.dll!GetLocalTime", "emit": "export"}],
        values={str(n): {"address": text, "type": "<i4"} for n, text in enumerate(spellings)})
    last = play(runtime, {"ticks": 4}, {})[-1]
    assert list(last["values"].values()) == [5, 5, 5]
    assert last["events"] == [{"type": "slot"}, {"type": "export"}]


def test_hooks_replace_an_import_and_see_into_a_library_that_loads_late(catcher, game_folder):
    arguments = {f"a{n}": {"expression": f"$arg{n}&0xFFFF"} for n in (1, 4, 5)}
    runtime = catcher(
        libraries=[str(game_folder / "BONUS.DLL")],
        hooks=[{"at": "GetAsyncKeyState", "if": {"expression": "$arg1&0xFF", "equals": 0x27},
                "return": 0x8000, "pops": 4 * (BITS == 32)},
               {"at": "bonus!worth", "emit": {"type": "w", "values": arguments, "caller": True}}],
        values={**in_c("game.lane", "bonus"), "mark": {"address": "bonus.dll!0", "type": "<u2"}})
    replies = play(runtime, {}, {"keys": ["l"]})
    assert [reply["values"] for reply in replies[1:]] == [
        {"lane": 1, "bonus": None, "mark": None}, {"lane": 2, "bonus": 60, "mark": 0x5A4D}]
    assert replies[2]["events"] == [{"type": "w", "caller": "DllMain", "a1": 1, "a4": 4, "a5": 50}]


def test_how_a_program_ends(catcher):
    escape = {"keys": ["escape"]}
    assert play(catcher(exit={"lost": [3]}), escape)[-1]["status"] == "lost"
    assert "exited with status 3" in play(catcher(), escape, code=3)
    assert "page fault" in play(catcher(), {"keys": ["f9"]}, code=3)
    assert "blocked" in play(catcher("shy"), {}, code=3)


def test_a_missing_library_is_named(catcher, game_folder, tmp_path):
    program = tmp_path / "lacks.exe"
    original = (game_folder / "catcher.exe").read_bytes()
    # MinGW's 32-bit and 64-bit import libraries spell it in different cases.
    program.write_bytes(re.sub(rb"(?i)winmm\.dll", b"WINXX.dll", original))
    assert "WINXX.dll" in play(catcher(program=program, folder=False), {}, code=3)


@pytest.mark.parametrize("keys, message", [
    ({"program": "BONUS.DLL"}, "is a DLL"),
    ({"program": "/bin/sh"}, "run it under native:"),
    ({"program": "game.map"}, "is no 32-bit or 64-bit Windows program"),
    ({"program": "Stripped Game.exe", "tick": None}, "has no debug information"),
    ({"folder": "/usr/share/nes"}, "does not hold the program"),
    ({"tick": "user32!GetMesageA"}, "user32.dll has no symbol 'GetMesageA'"),
    ({"registry": {"Software\\Game": {"a": 1}}}, "below HKCU or HKLM"),
    ({"registry": {"HKCU\\Game": {"a": {"dword": "${loop}"}}}}, "expected a 32-bit number"),
    ({"input": {"keys": ["lfet"]}}, "/input/keys/0"),
    ({"input": {"x": {"min": 0, "max": 639}, "y": {"min": 0, "max": 479}}}, "fewer places"),
    ({"commands": {"input": {}}}, "built in"),
])
def test_a_mistake_in_a_profile_is_named(catcher, keys, message):
    assert message in play(catcher(**keys), {}, code=2)


def test_a_damaged_program_is_refused(catcher, game_folder, tmp_path):
    (tmp_path / "cut.exe").write_bytes((game_folder / "catcher.exe").read_bytes()[:500])
    assert "cut off or damaged" in play(catcher(program=tmp_path / "cut.exe"), {}, code=2)


def test_the_walk_in_the_manual(game_folder, tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    shutil.copy(game_folder / "Stripped Game.exe", tmp_path / "game/catcher.exe")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/wine.md").read_text()
    new, watch, *rest = (line.split()[1:] for block in re.findall(r"```sh\n(.*?)```", page, re.S)
                         for line in block.splitlines())
    lockstep(*new)
    counters = [row["where"] for row in lockstep_json(*watch, *PATIENT)
                if row["changed"] == {"count": 100, "min": 1, "max": 1}]
    [(start, offset)] = [where.split("/")[1:] for where in counters]
    profile = json.loads(Path("catcher.json").read_text())
    profile["values"] = {"frames": {"address": f"{start}+{offset}", "type": "<i4"}}
    profile["input"] = {}
    Path("catcher.json").write_text(json.dumps(profile))
    for command in rest:
        lockstep(*command, *PATIENT)
    assert parse_lines(Path("first.jsonl").read_text())[-1]["values"] == {"frames": 300}
