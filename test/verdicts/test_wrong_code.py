"""A verdict is about the code that was named, and no other."""

import json
import re
from pathlib import Path

import pytest

from harness import lockstep, parse_lines, served
from verdicts.support import c_counter, certify, differing_paths, record, said

UNWINNABLE = "NEXT=n < 2 ? n + 1 : n"


@pytest.mark.parametrize("form", [str, served], ids=["in one process", "served"])
def test_two_builds_of_one_game_keep_their_own_rules_and_tables(counter, later_counter, form):
    result = lockstep("compare", later_counter, form(counter), "--scenario", "table", "--json",
                      "--workers", 1, code=1)
    report = json.loads(result.stdout)
    assert report["divergence"]["tick"] == 1
    assert "/n" in differing_paths(report)


@pytest.mark.parametrize("way", ["LINKED", "LOADS_RULES", "READS_RULES"])
def test_a_stored_verdict_does_not_outlive_rules_that_the_game_keeps_elsewhere(tmp_path, way):
    c_counter("librules.so", "RULES")
    Path("last.txt").write_text("3")
    link = ["-L.", "-lrules", f"-Wl,-rpath,{tmp_path}"] * (way == "LINKED")
    game = c_counter("game.so", way, link=link)
    lockstep("traverse", game, "--work-dir", "work")
    assert "reusing" in lockstep("traverse", game, "--work-dir", "work").stderr
    c_counter("librules.so", "RULES", UNWINNABLE)
    Path("last.txt").write_text("2")
    lockstep("traverse", game, code=1)
    assert lockstep("traverse", game, "--work-dir", "work", code=None).returncode in (1, 2)


def test_a_gate_does_not_pass_on_a_library_from_outside_the_package(tmp_path):
    gates = {"campaign_traversal": {"runtime": "{package}/game.so"}}
    c_counter("build/librules.so", "RULES")
    c_counter("package/librules.so", "RULES")
    c_counter("package/game.so", "LINKED", link=["-Lbuild", "-lrules", "-Wl,-rpath,$ORIGIN"])
    certify(gates, code=0)
    c_counter("package/librules.so", "RULES", UNWINNABLE)
    c_counter("package/game.so", "LINKED",
              link=["-Lbuild", "-lrules", f"-Wl,-rpath,{tmp_path}/build:$ORIGIN"])
    assert certify(gates, code=None).returncode in (1, 4)


def test_traces_that_the_packaged_model_recorded_are_not_taken_for_the_original():
    Path("traces").mkdir()
    record(c_counter("package/game.so"), path="traces/own.jsonl")
    gates = {"replay_state_hash": {"runtime": "{package}/game.so", "traces": "traces"}}
    result = certify(gates, code=None)
    assert result.returncode in (0, 4), said(result)
    assert result.returncode == 4 or re.search(
        r"itself|\bown\b|a model|no original", Path("manifest.yaml").read_text())


def test_a_save_does_not_load_into_another_layout(counter, plugin):
    def ask(game, request):
        requests = {"op": "hello", "protocol": 1}, {"op": "reset"}, request
        text = "".join(json.dumps(each) + "\n" for each in requests)
        return parse_lines(lockstep("serve", game, stdin=text).stdout)[-1]

    restore = {"op": "restore", "state": ask(counter, {"op": "save"})["state"]}
    assert ask(counter, restore)["values"]["y"] == 2
    # Members are packed in the order of their names, so x and y change places.
    reply = ask(plugin("counter.cc", "-DFIRST=z"), restore)
    assert not reply["ok"] or reply["values"]["y"] == 2
