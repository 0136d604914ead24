"""sdk/c and sdk/lua: one game in each, under every compiler and Lua, against a Python model."""

import json
import os
import re
import shlex
import subprocess

import pytest

from harness import ROOT, lockstep, lockstep_json, parse_lines, python_runtime, read_lines
from wine_prefix import MINGW, wine_command

HERE = ROOT / "test/sdk"
MODEL = python_runtime(HERE / "miner.py")
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror", f"-I{ROOT}/sdk/c"]
COMPILERS = {
    "gcc": ["gcc", "-std=c99", "-fsanitize=undefined", "-fno-sanitize-recover=all"],
    "clang": ["clang-16", "-std=c99"],
    "c++": ["g++", "-std=c++11", "-x", "c++"],
    "mingw": [MINGW + "gcc", "-std=c99"],
}
LUAS = ["lua5.1", "lua5.2", "lua5.3", "lua5.4"]
LUA_PATH = f"LUA_PATH={ROOT}/sdk/lua/?.lua"
every_build = pytest.mark.parametrize("game", [*COMPILERS, *LUAS], indirect=True)
each_language = pytest.mark.parametrize("game", ["gcc", "lua5.1", "lua5.4"], indirect=True)


@pytest.fixture(scope="module")
def built():
    return {}


@pytest.fixture
def game(request, built, tmp_path_factory):
    """The command that starts it."""
    if request.param in LUAS:
        return ["env", LUA_PATH, request.param, str(HERE / "miner.lua")]
    if request.param not in built:
        program = built[request.param] = tmp_path_factory.mktemp("miner") / "miner.exe"
        subprocess.run([*COMPILERS[request.param], *STRICT, HERE / "miner.c", "-o", program],
                       check=True)
    start = wine_command() if request.param == "mingw" else []
    return [*start, str(built[request.param])]


def runtime(game, *options):
    return "exec:exec " + shlex.join([*game, *options])


def run(game, *options, stdin="", **environment):
    return subprocess.run([*game, *options], input=stdin, env={**os.environ, **environment},
                          capture_output=True, text=True, timeout=200)


def replies_to(game, *requests):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\r\n"
                   for line in requests)
    result = run(game, stdin=text, LOCKSTEP_SERVE="1")
    assert result.returncode == 0, result.stderr
    return parse_lines(result.stdout)


def step(sequence, tick, command="press", **args):
    return {"op": "step", "sequence": sequence, "tick": tick, "command": command, "args": args}


@every_build
def test_served_play_and_recorded_play_replay_on_the_model(game, tmp_path):
    served, played = tmp_path / "served.jsonl", tmp_path / "played.jsonl"
    lockstep("record", runtime(game), "--scenario", "deep", "--seed", 2 ** 52 + 5, "--random", 300,
             "--timeout", 200, "-o", served)
    assert run(game, LOCKSTEP_TRACE=str(played)).returncode == 0
    for trace in (served, played):
        [report] = lockstep_json("replay", trace, "--runtime", MODEL)
        assert report["verdict"] == "match" and report["hashed_frames"] > 100
        assert not [caveat for caveat in report["caveats"] if '"legal"' not in caveat["text"]]
    lines = read_lines(played)
    assert [line for line in lines if line.get("op") == "reset"] == 2 * [
        {"op": "reset", "scenario": "deep", "seed": 4000000007}]
    assert [line["status"] for line in lines[-3::2]] == ["running", "won"]


@each_language
def test_without_lockstep_the_game_plays_as_it_does_while_it_is_recorded(game, tmp_path):
    alone = run(game)
    assert re.search(r"gold [1-9]", alone.stdout) and not alone.stderr
    assert alone.stdout == run(game, LOCKSTEP_TRACE=str(tmp_path / "t.jsonl")).stdout


@each_language
def test_a_fault_diverges(game, tmp_path):
    run(game, "faulty", LOCKSTEP_TRACE=str(tmp_path / "t.jsonl"))
    [report] = lockstep_json("replay", tmp_path / "t.jsonl", "--runtime", MODEL, code=1)
    assert "/purse/gold" in [field["path"] for field in report["divergence"]["fields"]]


@each_language
@pytest.mark.parametrize("option", ["resets", "restarts"])
def test_check_passes(game, option):
    [report] = lockstep_json("check", runtime(game, option), "--scenario", "deep", "--steps", 150)
    passed = {check["name"] for check in report["checks"] if check["outcome"] == "passed"}
    assert passed >= {"repeatable", "reset", "legal", "inputs"}
    assert ("rollback" in passed) == (option == "resets")


@each_language
def test_a_hold_equals_single_presses_and_stops_at_the_end(game):
    reset = {"op": "reset", "seed": 3}
    singles = replies_to(game, reset, *(step(n + 1, n, "dig", tool="spade") for n in range(40)))
    singles = [reply for reply in singles if reply["ok"]]
    _, held, refused = replies_to(game, reset, step(1, 0, "dig", tool="spade", ticks=1000),
                                  step(2, singles[-1]["tick"]))
    assert held == {**singles[-1], "events": sum((one.get("events", []) for one in singles), [])}
    assert (held["status"], refused["error"]) == ("won", "illegal_command")


@each_language
def test_a_bad_request_is_refused_and_changes_nothing(game):
    bad_arguments = [{"dy": 2}, {"dy": 0.5}, {"dy": "1"}, {"dy": 2 ** 64}, {"hurry": 1}, {"dx": 0},
                     {"buttons": ["up"]}, {"buttons": "left"}, {"buttons": [1]}, {"ticks": 0},
                     {"buttons": {"left": True}}, {"tool": "spade"}]
    count = len(bad_arguments)
    refusals = [
        *((step(n + 1, 0, **args), "bad_request") for n, args in enumerate(bad_arguments)),
        (step(count + 1, 0, "dig", tool="spoon"), "bad_request"),
        (step(count + 2, 0, "fly"), "illegal_command"),
        (step(count + 3, 1), "bad_request"),
        (step(1, 0), "bad_request"),
        ({"op": "reset", "scenario": "wide"}, "unknown_scenario"),
        ({"op": "reset", "seed": -1}, "bad_request"),
        ({"op": "restore", "state": "7"}, "bad_request"),
        ({"op": "hello", "protocol": 2}, "unsupported"),
        ({"op": "é💎"}, "unsupported"),
        *((text, "bad_request") for text in ['{"op":"reset"', '{"op":"reset"}}', "[]", "[" * 999]),
    ]
    early, start, *replies, same, moved = replies_to(
        game, step(1, 0), ' { "x" : [{"op":"\\""}] , "op" : "res\\u0065t", "seed": null } ', "",
        *(request for request, _ in refusals), {"op": "snapshot"},
        step(count + 5, 0, buttons=["right"], dy=-1, hurry=True))
    assert early["error"] == "bad_request"
    assert [reply.get("error") for reply in replies] == [code for _, code in refusals]
    assert replies[-5]["message"].endswith(" é💎")
    assert same == start and moved["values"]["at"] == [2, -1]


@pytest.mark.parametrize("game, seed, is_held", [
    ("gcc", 2 ** 64 - 1, True), ("gcc", 2 ** 64, False), ("lua5.1", 2 ** 53 + 1, False),
    ("lua5.4", 2 ** 63 - 1, True), ("lua5.4", 2 ** 63, False),
], indirect=["game"])
def test_a_seed_is_exact_or_refused(game, seed, is_held):
    [reply] = replies_to(game, {"op": "reset", "seed": seed})
    assert reply["values"]["seed"] == seed if is_held else reply["error"] == "bad_request"


@pytest.mark.parametrize("game, mistake, message", [
    ("gcc", "unended", "lacks its lockstep_end"),
    ("gcc", "wide", "does not fit the variable of dy"),
    ("lua5.1", "fraction", "/purse/gems/1 is 0.5"),
    ("lua5.4", "huge", "/purse/gems/1 is 1.15"),
    ("lua5.2", "gap", "/purse/gems has a gap at 2"),
    ("lua5.3", "mixed", "/purse/gems has keys that are not strings"),
], indirect=["game"])
def test_a_mistake_is_named(game, mistake, message):
    result = lockstep("record", runtime(game, mistake), "--random", 1, "-o", "-", code=3)
    assert message in result.stderr


@each_language
@pytest.mark.parametrize("path", ["/dev/full", "/no/such/folder/t.jsonl"])
def test_a_trace_that_cannot_be_written_is_reported(game, path):
    assert re.search("cannot write|ends here", run(game, LOCKSTEP_TRACE=path).stderr)


def test_the_examples_in_the_manual(tmp_path):
    for page, language in (("c.md", "c"), ("lua.md", "lua")):
        example = re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
        (tmp_path / f"walk.{language}").write_text(example)
    subprocess.run(["gcc", "-std=c99", *STRICT, "walk.c", "-o", "walk"], cwd=tmp_path, check=True)
    lockstep("record", "exec:./walk", "--seed", 3, "--random", 50, "-o", "t.jsonl", cwd=tmp_path)
    lockstep("replay", "t.jsonl", "--runtime", runtime(["env", LUA_PATH, "lua5.4", "walk.lua"]),
             cwd=tmp_path)
