"""Each gate passes a sound package and refuses one with the fault that it is there to find."""

import json
import os
import platform
import subprocess
from pathlib import Path

import pytest
from harness import LOCKSTEP, lockstep
from verify.certify.candidate import GAME, SUCCEEDS, runtime, sha256

TRUE = Path("/bin/true").read_bytes()


def test_own_commands(candidate):
    candidate.gate("smoke", {"command": "cp {package}/*.py {evidence}"}, "pass")
    assert candidate.read()["evidence"]["smoke"][GAME.name] == sha256(GAME.read_bytes())
    failing = {"command": "echo broken >&2; cd {package}; exit 4"}
    assert "found 4: broken" in candidate.gate("smoke", failing, "fail")
    candidate.gate("smoke", {**failing, "partial_exit": 4}, "partial")
    slow = {"command": "cd {package}; sleep 60", "timeout": "100ms"}
    assert "timed out" in candidate.gate("smoke", slow, "fail")
    blocked = {"blocked": "The dongle is lost."}
    assert "The dongle is lost." in candidate.gate("smoke", blocked, "blocked")
    candidate.gate("smoke", [SUCCEEDS, blocked], "partial")


@pytest.mark.parametrize("repair, check", [
    ("touch {package}/fix", "test -e {package}/fix"),
    ("chmod -x {package}/counter_game.py", "test ! -x {package}/counter_game.py"),
])
def test_a_gate_cannot_repair_the_package_for_a_later_one(candidate, repair, check):
    gates = {"repair": {"command": repair}, "later": {"command": check}}
    assert candidate.certify(gates, code=1)["gates"] == {"repair": "fail", "later": "fail"}


def test_parser_fixtures(candidate):
    candidate.pack({"parse": b'#!/bin/sh\n. "$1"\n'})
    for name, text in {"good/a": "exit 0", "bad/a": "exit 2", "crash": "kill -9 $$"}.items():
        (candidate.folder / name).parent.mkdir(exist_ok=True)
        (candidate.folder / name).write_text(text)
    settings = {"command": ["{package}/parse", "{file}"], "valid": "good"}
    candidate.gate("parser_fixtures", settings, "partial")
    for malformed, status in ("bad", "pass"), ("good", "fail"), ("crash", "fail"), ("no", "fail"):
        candidate.gate("parser_fixtures", {**settings, "malformed": malformed}, status)


def test_clean_build(candidate):
    source = candidate.folder / "source"
    source.mkdir()
    (source / "rules").write_text("committed")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "Add rules"]:
        subprocess.run(git + words, check=True)
    commit = subprocess.check_output(git + ["rev-parse", "HEAD"], text=True).strip()
    (source / "rules").write_text("not committed")
    recipe = {"source": "source", "command": "tar --mtime=@0 -cf {output}/game.tar rules"}
    assert "not this package" in candidate.gate("clean_build", recipe, "fail", commit=commit)

    candidate.package = candidate.manifest.with_name("game.tar")
    unnamed = {"commit": commit, "package": None}
    assert "built from the commit" not in candidate.gate("clean_build", recipe, "pass", **unnamed)
    assert b"committed" in candidate.package.read_bytes()
    assert b"not committed" not in candidate.package.read_bytes()
    (source / "part").mkdir()
    (source / "part/rules").write_text("committed")
    subprocess.run(git + ["add", "part"], check=True)
    subprocess.run(git + ["commit", "-qm", "Add a part"], check=True)
    (source / "part/rules").write_text("stale")
    head = subprocess.check_output(git + ["rev-parse", "HEAD"], text=True).strip()
    candidate.gate("clean_build", {**recipe, "source": "source/part"}, "pass", commit=head,
                   package=None)
    assert b"stale" not in candidate.package.read_bytes()
    leaking = {**recipe, "command": "pwd >rules; " + recipe["command"]}
    assert "two builds differ" in candidate.gate("clean_build", leaking, "fail", **unnamed)
    candidate.write_plan({"clean_build": {**recipe, "command": "false {output}"}}, **unnamed)
    assert "made no package" in candidate.run(code=2).stderr


def test_a_plain_source_may_hold_the_manifest(candidate):
    candidate.package = candidate.manifest.with_name("game.tar")
    (candidate.folder / "rules").write_text("plain")
    recipe = {"source": ".", "command": "tar --mtime=@0 -cf {output}/game.tar rules"}
    assert "plain folder" in candidate.gate("clean_build", recipe, "pass", package=None)


def test_blank_profile_boot(candidate, monkeypatch):
    name = "blank_profile_boot"
    monkeypatch.setenv("COUNTER_SETTINGS", os.devnull)
    candidate.gate(name, {"runtime": runtime()}, "pass")
    assert "COUNTER_SETTINGS" in candidate.gate(name, {"runtime": runtime("settings")}, "fail")
    assert "starts differ" in candidate.gate(name, {"runtime": runtime("random")}, "fail")
    assert "give a trace" in candidate.gate(name, {"runtime": runtime("unlisted")}, "partial")
    blank = 'cd {package}; test -z "$(ls -A "$HOME")$COUNTER_SETTINGS"'
    candidate.gate(name, {"command": blank}, "pass")


@pytest.mark.parametrize(
    "fault, status", [("", "pass"), ("forgetful", "fail"), ("local", "blocked")]
)
def test_save_load_roundtrip(candidate, fault, status):
    candidate.gate("save_load_roundtrip", {"runtime": runtime(fault)}, status)


@pytest.mark.parametrize("name", ["blank_profile_boot", "save_load_roundtrip"])
def test_every_key_of_a_reply_is_compared(candidate, name):
    assert "/@scene" in candidate.gate(name, {"runtime": runtime("scenery")}, "fail")


def test_check(candidate):
    assert "random step" in candidate.gate("check", {"runtime": runtime(), "steps": 20}, "pass")
    candidate.gate("check", {"runtime": runtime("forgetful"), "steps": 20}, "fail")
    candidate.gate("check", SUCCEEDS, "pass")


@pytest.mark.parametrize("caveats, status", [
    (None, "pass"),
    ([{"kind": "assumed", "text": "a guess", "prevents_pass": False}], "pass"),
    ([{"kind": "skipped", "text": "a guess", "prevents_pass": True}], "partial"),
])
def test_the_caveats_of_a_packaged_lockstep_are_carried(candidate, caveats, status):
    report = {"scenario": "s", "steps": 1, "verdict": "passed", "checks": []}
    report.update({"caveats": caveats} if caveats else {})
    candidate.pack({"lockstep": f"#!/bin/sh\necho '{json.dumps(report)}'".encode()})
    limits = candidate.gate("check", {"runtime": "hanoi"}, status, lockstep="lockstep")
    assert ("a guess" in limits) == bool(caveats)


def test_a_models_traces_are_no_original(candidate):
    lockstep("record", "hanoi", "--random", 5, "-o", candidate.folder / "t.jsonl")
    settings = {"runtime": f"exec:cd {{package}} && exec {LOCKSTEP} serve hanoi"}
    limits = candidate.gate("replay_state_hash", {**settings, "traces": "t.jsonl"}, "partial")
    assert "no original was compared" in limits


def test_replay_state_hash(candidate):
    trace = candidate.folder / "traces" / "count.jsonl"
    lockstep("record", runtime(folder=GAME.parent), "--random", 5, "-o", trace)
    name, settings = "replay_state_hash", {"runtime": runtime(), "traces": "traces"}
    limits = candidate.gate(name, settings, "pass")
    assert "compared on 5 of 5 steps" in limits and "not compared: /clock" in limits
    assert "its own traces may be all" in limits
    assert sha256(trace.read_bytes()) in (candidate.evidence / name / "record.json").read_text()
    settings["runtime"] = runtime("generous")
    assert "count.jsonl diverges at tick 1" in candidate.gate(name, settings, "fail")
    assert "/bonus" in candidate.gate(name, {**settings, "ignore": ["/bonus"]}, "pass")
    trace.unlink()
    candidate.gate(name, settings, "fail")


def test_campaign_traversal(candidate):
    name, settings = "campaign_traversal", {"runtime": runtime(), "threads": 1}
    assert "map01 certified; later maps are not implied" in candidate.gate(name, settings, "pass")
    limits = candidate.gate(name, {**settings, "max_depth": 3}, "partial")
    assert "incomplete (max_depth)" in limits and "certified" not in limits
    candidate.forge_record(name, '"exit_status":4', '"exit_status":0')
    candidate.write({**candidate.read(), "gates": {name: "pass"}})
    assert "evidence supports partial" in candidate.verify(code=1)


def test_a_softlock_fails_unless_it_was_reviewed(candidate):
    name, settings = "campaign_traversal", {"runtime": runtime("stuck")}
    limits = candidate.gate(name, settings, "fail")
    assert "map01: " in limits and "certified" not in limits
    baseline = "--baseline", candidate.folder / "known.json", "--update-baseline"
    lockstep("traverse", runtime("stuck", GAME.parent), *baseline, code=None)
    limits = candidate.gate(name, {**settings, "baseline": "known.json"}, "pass")
    assert "map01 has known findings: " in limits


def test_built_in_games_come_from_the_package(candidate):
    settings = {"runtime": "hanoi", "scenario": "4x3", "steps": 8}
    candidate.pack({"bin/lockstep": f'#!/bin/sh\nexec "{LOCKSTEP}" "$@"\n'.encode()})
    candidate.gate("save_load_roundtrip", settings, "fail", lockstep="bin/lockstep")
    candidate.gate("save_load_roundtrip", settings, "pass", lockstep="bin/lockstep",
                   tools=[str(LOCKSTEP)])
    candidate.pack({"bin/lockstep": TRUE})
    candidate.gate("save_load_roundtrip", settings, "fail", lockstep="bin/lockstep")


@pytest.mark.parametrize(
    "program, status",
    [
        (TRUE, "pass"),
        (Path("/bin/false").read_bytes(), "fail"),
        (b"MZ" + bytes(100), "fail"),
        (b"#!/bin/sh\n", "blocked"),
    ],
    ids=["linux", "failing", "windows", "script"],
)
def test_linux_native(candidate, program, status):
    candidate.pack({"game": program})
    candidate.gate("linux_native", {"command": ["{package}/game"]}, status)


@pytest.mark.parametrize(
    "old, new",
    [(platform.release(), "4.4.0-19041-Microsoft"), (f'"{platform.machine()}"', '"mips"')],
    ids=["wsl1", "emulated"],
)
def test_a_compatibility_layer_is_not_linux(candidate, old, new):
    candidate.pack({"game": TRUE})
    candidate.gate("linux_native", {"command": ["{package}/game"]}, "pass")
    candidate.forge_record("linux_native", old, new)
    assert "says pass, but the evidence supports pending" in candidate.verify(code=1)


def test_windows_native_stays_pending_here(candidate):
    assert "needs Windows itself" in candidate.gate("windows_native", None, "pending")
