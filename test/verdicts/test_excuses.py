"""An alternative, a baseline, a mask or a shell line excuses only so much."""

import json
from pathlib import Path

import pytest

from harness import lockstep, lockstep_json, served
from verdicts.support import bare, c_counter, certify, command_file, differing_paths, record, said


def test_alternatives_alone_make_no_match(counter, later_counter):
    [report] = lockstep_json("compare", later_counter, served(counter), "--scenario", "race",
                             "--steps", 100, "--workers", 1, code=4)
    assert report["verdict"] == "unverified"
    assert report["alternative_steps"]["race~won"] > 0


def test_a_baseline_does_not_excuse_another_file_of_the_same_name():
    for folder in "easy", "hard":
        Path(folder).mkdir()
        Path(folder, "map.json").write_text(json.dumps({"name": folder}))
    search = "traverse", bare("no-commands"), "--baseline", "baseline.json", "--scenario"
    lockstep(*search, "easy/map.json", "--update-baseline", code=None)
    lockstep(*search, "easy/map.json")
    lockstep(*search, "hard/map.json", code=1)


def test_a_baseline_on_the_hash_does_not_excuse_every_state():
    trace = record(c_counter("oracle.so", "GOAL=-1"), "--hash-only", steps=20)
    model = c_counter("model.so", "GOAL=-1", "NEXT=n + 2")
    result = lockstep("replay", trace, "--runtime", model, "--write-baseline", "b.json", code=None)
    if Path("b.json").exists():
        worse = c_counter("worse.so", "GOAL=-1", "NEXT=n - 999")
        result = lockstep("replay", trace, "--runtime", worse, "--baseline", "b.json", code=None)
    assert result.returncode in (1, 2, 4), said(result)
    assert "hash" in said(result)


@pytest.mark.parametrize("mask", [(), ("--ignore", "/*")], ids=["only", "only and ignore"])
def test_a_mask_on_the_values_keeps_the_tick(mask):
    trace = record(c_counter("quick.so"))
    [report] = lockstep_json("replay", trace, "--runtime", c_counter("slow.so", "TICKS=2"),
                             "--only", "/@status", *mask, code=1)
    assert differing_paths(report) == ["/@tick"]


@pytest.mark.parametrize("rest", ["\necho done\n", " | tee {evidence}/log"], ids=["lines", "pipe"])
def test_a_shell_line_does_not_hide_the_failure_of_the_packaged_program(rest):
    Path("package").mkdir()
    Path("package/game").write_text("#!/bin/sh\nexit 1\n")
    Path("package/game").chmod(0o755)
    result = certify({"smoke": {"command": "{package}/game --self-test" + rest}}, code=None)
    assert result.returncode in (1, 2), said(result)


def test_a_recording_whose_commands_were_mostly_refused_is_no_success():
    commands = command_file("go", *["og"] * 9)
    result = lockstep("record", bare(), "--commands", commands, "-o", "trace.jsonl", code=None)
    assert result.returncode in (1, 2, 4)
    assert "refused" in said(result)
