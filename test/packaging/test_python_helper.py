"""The Python helper, spoken to as protocol 1 specifies."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from harness import ROOT, lockstep_json, parse_lines

GAME = """
from lockstep_runtime import Game, LOST, RUNNING, serve

class Rules(Game):
    name = "bag"
    scenarios = ["small", "large"]
    commands = {"put": {"weight": range(10), "ticks": 1}}
    hidden = ["/items/*/secret"]
    content = ["one"]
    stages = [("first", "one")]
    invariants = ["light"]

    def reset(self, seed):
        return {"items": [], "seed": seed}

    def legal(self, state):
        return [("put", {"weight": 1}), ("put", {"weight": 9, "ticks": 5})]

    def step(self, state, command, args, events):
        print("chatter")
        state["items"].append({"weight": args["weight"], "secret": 7})
        events.append({"type": "thud"})
        return args["ticks"]

    def status(self, state):
        return LOST if len(state["items"]) == 2 else RUNNING

    def reached(self, state):
        return ["one"] if state["items"] else []

    def broken(self, state):
        return ["light" for item in state["items"] if item["weight"] > 1]

class Portable(Rules):
    def pack(self, state):
        return state

    def unpack(self, packed):
        return {"items": packed["items"], "seed": packed["seed"]}
"""
RESET = {"op": "reset", "scenario": "small", "seed": 2**64 - 1}


def talk(*requests, rules="Rules"):
    lines = (r if isinstance(r, bytes) else json.dumps(r).encode() for r in requests)
    result = subprocess.run(
        [sys.executable, "-B", "-c", f"{GAME}\nserve({rules})"],
        input=b"\r\n".join(lines), cwd=ROOT / "sdk/python", capture_output=True, check=True,
    )
    replies = parse_lines(result.stdout.decode())
    assert len(replies) == len(requests)
    return replies


def put(sequence, tick, **args):
    return {"op": "step", "sequence": sequence, "tick": tick, "command": "put", "args": args}


def test_a_step_reports_everything_but_hidden_fields():
    assert talk(RESET, put(1, 0, weight=9, ticks=5))[1] == {
        "ok": True, "tick": 5, "values": {"items": [{"weight": 9}], "seed": 2**64 - 1},
        "status": "running", "legal": ["put"], "reached": ["one"], "broken": ["light"],
        "events": [{"type": "thud"}],
    }


def test_hidden_fields_are_admitted():
    assert talk({"op": "hello", "protocol": 1})[0]["whole_state"] is False


def test_describe():
    described = talk(RESET, {"op": "describe"})[1]
    assert {"command": "put", "args": {"ticks": 1, "weight": 4}} in described.pop("sample_commands")
    assert described == {
        "ok": True, "content": ["one"], "objectives": [], "invariants": ["light"],
        "stages": [{"name": "first", "goal": "one"}], "has_goal": True,
    }


@pytest.mark.parametrize("refused, code", [
    (b"{", "bad_request"),
    (b"\xff", "bad_request"),
    (b"[]", "bad_request"),
    ({"op": "fly"}, "unsupported"),
    ({"op": "hello", "protocol": 2}, "unsupported"),
    ({"op": "reset", "scenario": "huge"}, "unknown_scenario"),
    ({"op": "reset", "seed": -1}, "bad_request"),
    ({"op": "restore", "state": "1"}, "bad_request"),
    (put(2, 0, weight=1), "bad_request"),
    (put(1, 1, weight=1), "bad_request"),
    (put(1, 0), "bad_request"),
    (put(1, 0, weight=True), "bad_request"),
    (put(1, 0, weight=10), "bad_request"),
    (put(1, 0, weight=1, colour=2), "bad_request"),
    (put(1, 0, weight=2), "illegal_command"),
    ({**put(1, 0), "command": "take"}, "illegal_command"),
])
def test_a_refusal_changes_nothing(refused, code):
    before, refusal, after = talk(RESET, refused, {"op": "snapshot"})
    assert (refusal["ok"], refusal["error"], after) == (False, code, before)


def test_a_refused_step_uses_its_number_and_a_lost_game_is_final():
    steps = [put(1, 0, weight=2), put(2, 0, weight=1), put(3, 1, weight=1), put(4, 2, weight=1)]
    early, _, *replies, legal = talk({"op": "legal"}, RESET, *steps, {"op": "legal"})
    assert early["error"] == "bad_request"
    assert [reply["ok"] for reply in replies] == [False, True, True, False]
    assert (replies[2]["status"], replies[2]["legal"], legal["commands"]) == ("lost", [], [])


def test_a_save_restores_many_times_until_it_is_dropped():
    opening = [RESET, put(1, 0, weight=1), {"op": "save"}]
    save = talk(*opening)[2]["state"]
    restore, step = {"op": "restore", "state": save}, put(1, 1, weight=1)
    replies = talk(*opening, restore, step, restore, step, {"op": "drop", "state": save}, restore)
    assert replies[3:5] == replies[5:7]
    assert [reply.get("tick") for reply in replies[3:]] == [1, 2, 1, 2, None, None]
    assert replies[-1]["error"] == "bad_request"


def test_only_a_packed_save_is_portable():
    hello = {"op": "hello", "protocol": 1}
    assert "portable_save" not in talk(hello)[0]["capabilities"]
    greeting, _, step, save = talk(hello, RESET, put(1, 0, weight=1), {"op": "save"},
                                   rules="Portable")
    assert "portable_save" in greeting["capabilities"]
    restore = {"op": "restore", "state": save["state"]}
    _, restored, _, elsewhere = talk(RESET, restore, {**RESET, "scenario": "large"}, restore,
                                     rules="Portable")
    assert {**restored, "events": step["events"]} == step
    assert elsewhere["error"] == "bad_request"


def test_the_example_in_the_docs(tmp_path, monkeypatch):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    (tmp_path / "counter.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "sdk/python"))
    [report] = lockstep_json("traverse", f"exec:{shlex.quote(sys.executable)} counter.py",
                             cwd=tmp_path)
    assert (report["states"], report["wins"], report["shortest_win"]) == (12, 2, 5)
