"""`lockstep check` passes sound runtimes, and names each planted fault under the right check."""

import shlex
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, lockstep, lockstep_json, read_lines, write_lines

PLUGIN = BUILD / "test/verify/check/faulty_plugin.so"
GAMES = sorted(header.parent.name for header in ROOT.glob("games/*/game.h"))


def ring(*faults):
    script = Path(__file__).with_name("faulty_runtime.py")
    return "exec:" + shlex.join([sys.executable, "-S", str(script), *faults])


def check(runtime, *options, code):
    [report] = lockstep_json("check", runtime, "--steps", 300, *options, code=code)
    assert report["verdict"] == {0: "passed", 1: "failed", 4: "unverified"}[code]
    return {result["name"]: result for result in report["checks"]}


def having(outcome, results):
    return {name for name, result in results.items() if result["outcome"] == outcome}


@pytest.fixture
def alphabet(tmp_path):
    commands = [("shift", {}), ("leap", {"by": 2}), ("press", {"buttons": ["right"]})]
    lines = [{"command": name, "args": args} for name, args in commands]
    return write_lines(tmp_path / "alphabet.jsonl", lines)


@pytest.mark.parametrize("game", GAMES)
def test_every_built_in_game_passes(game):
    passed = having("passed", check(game, "--seed", 5, code=0))
    assert passed >= {"repeatable", "rollback", "fresh_restore", "legal", "packed", "expand"}


def test_a_sound_plugin_passes_all_that_applies():
    assert having("skipped", check(PLUGIN, code=0)) == {"inputs", "tick"}


@pytest.mark.parametrize("fault, failed, words", [
    ("clock", ["repeatable"], "two blank runs differ"),
    ("leaky_reset", ["reset"], "second reset"),
    ("global", ["rollback", "fresh_restore", "packed"], "restore"),
    ("process_id", ["fresh_restore"], "fresh process"),
    ("unpacked", ["packed", "rollback", "fresh_restore"], "missing from the packed form"),
    ("unhashed", ["hash"], "byte 2 of the packed form"),
    ("undeclared", ["hash"], "/coil is left out of the hash"),
    ("score", ["unkeyed"], "/score is set to"),
    ("listed", ["legal"], "listed as legal and then refused"),
    ("mask", ["legal"], "legal_commands"),
    ("refusal", ["refusal"], "a refusal changes the state"),
    ("batch", ["expand"], "expand gives another state"),
])
def test_a_fault_in_a_plugin_is_named(fault, failed, words):
    results = check(PLUGIN, "--scenario", fault, code=1)
    assert having("failed", results) == set(failed)
    assert words in results[failed[0]]["detail"]


def test_a_sound_process_passes_all_that_applies():
    assert having("skipped", check(ring(), code=0)) == {"packed", "expand"}


@pytest.mark.parametrize("fault, failed, words", [
    ("clock", "repeatable", "two blank runs differ"),
    ("leaky_reset", "reset", "second reset"),
    ("process_id", "fresh_restore", "fresh process"),
    ("unhashed", "hash", "the hash leaves out"),
    ("tick", "tick", "depend on the tick"),
    ("score", "unkeyed", "another /score"),
    ("listed", "legal", "not from here"),
    ("dead_button", "inputs", "'press buttons left'"),
    ("dead_command", "inputs", "'shift in place of wait'"),
])
def test_a_fault_in_a_process_is_named(fault, failed, words):
    results = check(ring(fault), code=1)
    assert having("failed", results) == {failed}
    assert words in results[failed]["detail"]


def test_a_rollback_that_differs_names_the_field():
    finding = check(ring("global"), code=1)["rollback"]["finding"]
    assert [field["path"] for field in finding["fields"]] == ["/gear"]
    assert finding["commands"][-1]["command"] == "shift"


def test_hashes_alone_show_a_fault():
    finding = check(ring("hash_only", "unhashed"), code=1)["hash"]["finding"]
    assert [field["path"] for field in finding["fields"]] == ["/@hash"]


def test_the_commands_of_a_finding_lead_to_it(tmp_path):
    finding = check(PLUGIN, "--scenario", "listed", code=1)["legal"]["finding"]
    commands = write_lines(tmp_path / "commands.jsonl", finding["commands"])
    trace = tmp_path / "trace.jsonl"
    lockstep("record", PLUGIN, "--scenario", "listed", "--commands", commands, "-o", trace)
    *_, before, request, refusal = read_lines(trace)
    assert (before["values"]["place"], request["args"]) == (6, {"by": 2})
    assert refusal["error"] == "illegal_command"
    assert (request["sequence"], request["tick"]) == (finding["command_sequence"], finding["tick"])


def test_an_alphabet_stands_in_for_the_legal_request(alphabet):
    assert "--alphabet" in lockstep("check", ring("no_legal"), code=2).stderr
    results = check(ring("no_legal"), "--alphabet", alphabet, code=0)
    assert (results["legal"]["outcome"], results["refusal"]["outcome"]) == ("skipped", "passed")


def test_a_refusal_that_changes_the_state_is_found(alphabet):
    results = check(ring("no_legal", "refusal"), "--alphabet", alphabet, code=1)
    assert "refusal" in having("failed", results)


def test_values_declared_partial_are_not_held_to_cover_the_state():
    assert "only part of the state" in check(ring("unhashed", "partial"), code=0)["hash"]["detail"]


def test_a_runtime_without_state_does_not_pass():
    assert having("passed", check(ring("stateless"), code=4)) == set()


def test_a_crash_is_not_a_finding():
    assert "out of cheese" in lockstep("check", ring("crash"), code=3).stderr


def test_the_text_says_where():
    text = lockstep("check", PLUGIN, "--scenario", "batch", code=1).stdout
    assert "FAILED   expand" in text
    assert "at step " in text
    assert "/place: expected 7, found 0" in text
