"""Nestopia, Gambatte and mGBA on the programs of roms.py; their source gives what to expect."""

import base64
import gzip
import hashlib
import json
import re
import struct
import time
import zlib

import pytest

from harness import ROOT, lockstep, lockstep_json, read_lines
from oracle.libretro.consoles import snes_runtime
from oracle.libretro.playing import Served, column, play_bare, press, record
from oracle.libretro.roms import advance_runtime, byte_at, game_boy_runtime, nes_runtime

# Each console's own order of the bits of its pad.
CONSOLES = [
    (nes_runtime, "a b select start up down left right"),
    (game_boy_runtime, "a b select start right left up down"),
    (advance_runtime, "a b select start right left up down r l"),
]
MAKERS = [maker for maker, _ in CONSOLES]


@pytest.mark.parametrize("maker, order", CONSOLES)
def test_each_button_arrives_and_recording_twice_gives_the_same_bytes(tmp_path, maker, order):
    buttons = order.split()
    traces = []
    for folder in (tmp_path / "one", tmp_path / "two"):
        folder.mkdir()
        runtime = maker(folder, tick=None, scenarios={"s": {"start": [{"frames": 5}]}})
        replies = record(folder, runtime, [press(name) for name in buttons])
        assert column(replies, "pad") == [0] + [1 << bit for bit in range(len(buttons))]
        traces.append((folder / "trace.jsonl").read_text())
    assert traces[0] == traces[1] and "/" not in traces[0]


@pytest.mark.parametrize("maker", MAKERS)
def test_a_saved_state_restores_in_another_process(tmp_path, maker):
    with Served(maker(tmp_path)) as game:
        game.reset()
        saved = game.step(press("right", ticks=3))
        state = game.ask("save")["state"]
        later = game.step(press("left"))
        assert (saved["values"]["x"], later["values"]["x"]) == (3, 2)
        game.reset()
        assert game.ask("restore", state=state) == saved
        for damaged in ("", state[:-8], state[:90] + "AAAB" + state[94:], "A" * len(state)):
            assert game.ask("restore", state=damaged)["error"] == "bad_request"
        assert game.step(press("left")) == later


@pytest.mark.parametrize("maker, size", zip(MAKERS, [(256, 224), (160, 144), (240, 160)]))
def test_a_screenshot_is_a_png_of_the_screen(tmp_path, maker, size):
    with Served(maker(tmp_path)) as game:
        game.reset()
        png = base64.b64decode(game.ask("screenshot")["png"])
    assert png.startswith(b"\x89PNG") and struct.unpack(">2I", png[16:24]) == size
    pixels = zlib.decompress(png[png.index(b"IDAT") + 4:])
    assert len(pixels) == size[1] * (1 + 3 * size[0])
    if maker is game_boy_runtime:
        assert min(pixels[1:4]) > 200  # A Game Boy with no tiles shows white.


WAITING_RULES = [
    {"ready": {**byte_at(6), "equals": 1}},
    {"overwrites": "0x07"},
    {"changes": {"path": "/ticks"}, "look_ahead": True},
    {"when": {**byte_at(8), "equals": 1}, "look_ahead": True},
]
LATE_RULES = [{"changes": byte_at(3)}, {"when": {**byte_at(8), "equals": 1}}]
PAUSE = {"ticks": byte_at(3), "x": byte_at(4), "pause": byte_at(5), "starts": byte_at(9)}


@pytest.mark.parametrize("rule", WAITING_RULES + LATE_RULES)
def test_a_tick_is_one_run_of_the_game_whatever_the_lag(tmp_path, rule):
    runtime = nes_runtime(tmp_path, tick=rule, values=PAUSE)
    commands = [press("a"), press("right"), press("a", "right", ticks=3), press()]
    replies = record(tmp_path, runtime, commands)
    assert [reply["tick"] for reply in replies] == column(replies, "ticks") == [0, 1, 2, 5, 6]
    assert column(replies, "x") == [0, 0, 1, 4, 4]
    assert column(replies, "pause") == ([0] * 5 if rule in WAITING_RULES else [0, 3, 0, 3, 0])


@pytest.mark.parametrize("rule", WAITING_RULES)
def test_frames_reach_the_lag_that_ticks_skip(tmp_path, rule):
    with Served(nes_runtime(tmp_path, tick=rule, values=PAUSE)) as game:
        game.reset()
        game.step(press("a"))
        state = game.ask("save")["state"]
        game.reset()
        game.ask("restore", state=state)
        # Right alone is 0x80, which is also the marker for a byte of 0.
        replies = [game.step(press("start", frames=1)) for _ in range(3)]
        replies += [game.step(press(*held, frames=1)) for held in ([], [], ["right"], ["right"])]
    assert column(replies, "pause") == [2, 1, 0, 0, 0, 0, 0]
    assert column(replies, "starts") == [1, 2, 3, 3, 3, 3, 3]
    assert [reply["tick"] for reply in replies] == column(replies, "ticks") == [1, 1, 1, 2, 3, 4, 5]


def test_a_core_that_fills_ram_by_the_clock_repeats(tmp_path):
    values = {"noise": {**byte_at(0x7E4000), "count": 64}}
    runtime = snes_runtime(tmp_path, "bsnes_mercury_balanced", values=values)
    first = record(tmp_path, runtime, [press()])
    time.sleep(1)  # It seeds its generator with the second.
    assert record(tmp_path, runtime, [press()]) == first
    assert len(set(first[0]["values"]["noise"])) > 9


def test_a_fixed_number_of_frames_a_tick(tmp_path):
    runtime = game_boy_runtime(tmp_path, tick={"frames": 2})
    replies = record(tmp_path, runtime, [press("right"), press("right", frames=3), press("right")])
    assert [reply["tick"] for reply in replies] == [0, 1, 2, 3]
    assert column(replies, "x") == [0, 2, 5, 6]


def test_two_pads_renamed_buttons_and_refusals(tmp_path):
    runtime = nes_runtime(tmp_path, pads=2, buttons={"fire": "b", "right": "right"})
    wrong = [press("b"), press(ticks=0), press(ticks=1, frames=1), press(console="reset")]
    with Served(runtime) as game:
        game.reset()
        assert len(game.ask("legal")["commands"]) == 16
        assert {game.step(command)["error"] for command in wrong} == {"bad_request"}
        assert game.step({"command": "jump", "args": {}})["error"] == "illegal_command"
        values = game.step(press("fire", "p2_right"))["values"]
    assert (values["pad"], values["pad2"], values["ticks"]) == (2, 128, 1)


def test_reset_keeps_ram_and_power_does_not(tmp_path):
    commands = [press("right"), press(frames=1, console="reset"), press(frames=5)]
    commands += [press(frames=1, console="power"), press(frames=5)]
    replies = record(tmp_path, nes_runtime(tmp_path), commands)[1::2]
    assert column(replies, "boots") == [1, 2, 1] and column(replies, "x") == [1, 1, 0]


def test_core_options_are_applied_and_recorded(tmp_path):
    options = {"nestopia_ram_power_state": "0xFF"}
    runtime = nes_runtime(tmp_path, options=options, tick=None, values={"v": byte_at(0x700)})
    assert column(record(tmp_path, runtime, [press()]), "v") == [255, 255]
    assert read_lines(tmp_path / "trace.jsonl")[1]["provenance"]["options"] == options


def test_a_scenario_plays_and_writes_its_way_to_the_start(tmp_path):
    start = [
        {"buttons": ["right"], "until": {"path": "/x", "equals": 7}},
        {"write": {"path": "/starts"}, "value": "seed"},
        {"write": {**byte_at(10), "mask": "0xF0", "shift": 4}, "value": 3},
    ]
    runtime = nes_runtime(tmp_path, scenarios={"first": {}, "later": {"start": start}})
    first = record(tmp_path, runtime, [press()], "--scenario", "later", "--seed", 42)[0]
    assert first["tick"] == 0
    assert [first["values"][name] for name in ("x", "starts", "boots")] == [7, 42, 0x31]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_start_state_from_another_front_end(tmp_path, pack):
    runtime = nes_runtime(tmp_path, scenarios={"saved": {"state": "walk.state"}})
    play_bare(tmp_path, [0] * 5 + [0x80] * 9)
    state = (tmp_path / "state").read_bytes()
    (tmp_path / "walk.state").write_bytes(pack(state))
    assert column(record(tmp_path, runtime, [press("right")]), "x") == [9, 10]
    provenance = read_lines(tmp_path / "trace.jsonl")[1]["provenance"]
    assert provenance["start_states"] == {"saved": hashlib.sha256(state).hexdigest()}


def test_the_walk_in_the_docs_ends_in_a_trace_that_replays(tmp_path):
    walk = (ROOT / "docs/oracles.md").read_text().split("## The profile")[0]
    profile, output = {}, ""
    for language, block in re.findall(r"```(\w*)\n(.*?)```", walk, re.DOTALL):
        if language == "json":
            profile |= json.loads(block)
            (tmp_path / "pong.json").write_text(json.dumps(profile))
        elif language == "sh":
            for line in block.splitlines():
                output = lockstep(*line.split()[1:], cwd=tmp_path).stdout
        else:
            assert block == output
    assert "match (300 frames" in output


CORRIDOR = {
    "buttons": ["left", "right"],
    "values": {"x": byte_at(4, "|i1")},
    "won": {"path": "/x", "min": 4},
    "lost": {"path": "/x", "max": -3},
    "content": {"west": {"path": "/x", "equals": -2}, "far": {"path": "/x", "equals": 9}},
}


def test_a_hold_ends_with_the_game(tmp_path):
    with Served(nes_runtime(tmp_path, **CORRIDOR)) as game:
        game.reset()
        assert game.ask("legal")["commands"][1] == press("left", ticks=1)
        assert game.step(press("left", ticks=2))["reached"] == ["west"]
        end = game.step(press("right", ticks=50))
        assert (end["tick"], end["status"], end["legal"]) == (8, "won", [])
        assert game.ask("legal")["commands"] == []
        assert game.step(press())["error"] == "illegal_command"


def test_an_original_is_traversed_with_no_model(tmp_path):
    runtime = nes_runtime(tmp_path, whole_state=True, **CORRIDOR)
    [report] = lockstep_json("traverse", runtime, code=1)
    # x runs from -2 to 3 with four commands each, and 4 is won.
    assert (report["states"], report["transitions"], report["shortest_win"]) == (7, 24, 4)
    assert report["complete"] and report["unreached"] == ["far"]
    [report] = lockstep_json("traverse", nes_runtime(tmp_path, **CORRIDOR), code=4)
    assert not report["complete"]


def watched(runtime, *options, key="changed"):
    rows = lockstep_json("watch", runtime, *options)
    return {row["where"]: (row[key]["count"], row[key]["min"], row[key]["max"]) for row in rows}


def test_watch_finds_the_counters_with_no_values_in_the_profile(tmp_path):
    runtime = nes_runtime(tmp_path, values=None)
    changed = watched(runtime, "--idle", 20, "--range", "0-0xFF")
    assert changed == {"0x0000": (20, 1, 1), "0x0003": (20, 1, 1), "0x0008": (1, 1, 1)}
    assert "1 of 2 values changed in 5 steps" in lockstep(
        "watch", runtime, "--idle", 5, "--range", "2-3"
    ).stdout
    assert "nothing to watch" in lockstep("watch", runtime, "--range", "0x900", code=2).stderr
    assert "jump" in lockstep("watch", runtime, "--follow", "jump", code=2).stderr


@pytest.mark.parametrize("maker, x", zip(MAKERS, ["0x0004", "0xC002", "0x2000000"]))
def test_watch_finds_what_follows_a_button(tmp_path, maker, x):
    options = ["--idle", 3, "--follow", "right", "--hold", 3]
    followed = watched(maker(tmp_path), *options, key="followed")
    assert followed[x] == (3, 3, 3) and len(followed) <= 4


def test_watch_takes_the_values_of_any_other_runtime():
    changed = watched("efp", "--idle", 4)
    assert changed["/ball/x"][0] == 4 and "/lap" not in changed


def test_the_order_of_a_profiles_keys_changes_nothing(tmp_path):
    def recorded(order, **more):
        scenarios = dict(order([("early", {}), ("late", {"start": [{"frames": 9}]})]))
        buttons = dict(order([("jump", "a"), ("walk", "right")]))
        runtime = nes_runtime(tmp_path, scenarios=scenarios, buttons=buttons, **more)
        trace = lockstep("record", runtime, "--random", 20, "-o", "-").stdout
        return trace.splitlines()[2:]

    assert recorded(list) == recorded(reversed)
    assert '"scenario":"early"' in recorded(reversed)[0]
    assert '"scenario":"late"' in recorded(list, default_scenario="late")[0]
