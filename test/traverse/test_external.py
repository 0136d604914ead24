"""External runtimes. The maze's figures are counted by hand from its description."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import pytest
from harness import LOCKSTEP, lockstep, lockstep_json, write_lines
from traverse import maze_runtime
from traverse.runs import commands_of, maze, on_ranks, traverse

# Cells 0, 1, 2, 4 and 5 with and without the key, and the exit. Cells 4 and 5 cannot win, and 5
# cannot lose. Commands by cell: 2 + 4 + 3 + 3 + 1 without the key, 2 + 3 + 4 + 3 + 1 with it.
MAZE = {
    "key": "state_hash",
    "complete": True,
    "states": 11,
    "transitions": 26,
    "depth": 5,
    "wins": 1,
    "shortest_win": 4,
    "softlocks": 4,
    "stuck": 2,
    "unreached": ["treasure"],
}


def figures(report):
    return {name: report[name] for name in MAZE}


def test_a_runtime_with_restore(tmp_path):
    report = traverse(maze(), "--witnesses", tmp_path, code=1)
    assert figures(report) == MAZE
    of_the_hash, of_invariants = report["notes"]
    assert "assumed to cover the whole state" in of_the_hash and "between commands" in of_invariants
    assert {name: commands_of(path) for name, path in report["witnesses"].items()} == {
        "win": ["right", "take", "right", "right"],
        "content:exit": ["right", "take", "right", "right"],
        "content:key": ["right", "take"],
        "softlock": ["right", "right", "jump"],
        "softlock:jump": ["right", "right", "jump"],
        "stuck": ["right", "right", "jump", "right"],
    }
    lockstep("replay", tmp_path / "win.jsonl", "--runtime", maze())


@pytest.mark.parametrize("flag", ["no-save", "bad-restore"])
def test_reset_and_replay_stands_in_for_a_restore_that_is_missing_or_unsound(flag):
    report = traverse(maze(flag), "--threads", 3, code=1)
    assert figures(report) == MAZE
    assert "reset and replay" in report["notes"][1]


def test_an_alphabet_stands_in_for_legal(tmp_path):
    assert "--alphabet" in lockstep("traverse", maze("no-legal"), code=2).stderr
    commands = [{"command": name} for name in maze_runtime.COMMANDS]
    alphabet = write_lines(tmp_path / "a.jsonl", commands)
    assert figures(traverse(maze("no-legal"), "--alphabet", alphabet, code=1)) == MAZE


def test_an_alphabet_that_narrows_the_legal_commands_proves_nothing(tmp_path):
    alphabet = write_lines(tmp_path / "a.jsonl", [{"command": "right"}])
    report = traverse(maze(), "--alphabet", alphabet, code=4)
    assert (report["incomplete_because"], report["findings"]) == ("alphabet", [])


def test_hidden_state_is_reported_and_nothing_is_claimed(tmp_path):
    report = traverse(maze("hide-key"), "--witnesses", tmp_path, code=4)
    assert report["incomplete_because"] == "hidden_state"
    assert (report["softlocks"], report["unreached"], report["findings"]) == (None, None, [])
    assert commands_of(report["witnesses"]["hidden-state:first"]) == ["right"]
    assert commands_of(report["witnesses"]["hidden-state:second"]) == ["right", "take"]


def test_a_lost_state_is_checked_against_invariants(tmp_path):
    report = traverse(maze("breach"), "--witnesses", tmp_path, code=1)
    assert report["broken"] == {"undeclared": 4}
    assert commands_of(report["witnesses"]["invariant:undeclared"])[-1] == "dive"


def test_a_crashed_runtime_is_restarted_a_bounded_number_of_times(tmp_path):
    crashes = tmp_path / "crashes"
    commands = [{"command": name} for name in maze_runtime.COMMANDS]
    run = ("traverse", maze("no-save", "no-legal", f"crash={crashes}"), "--json", "--max-restarts",
           2, "--alphabet", write_lines(tmp_path / "a.jsonl", commands))
    crashes.write_text("2")
    result = lockstep(*run, code=1)
    assert figures(json.loads(result.stdout)) == MAZE and "restart 2 of at most 2" in result.stderr
    assert "a new copy went on" in result.stdout

    crashes.write_text("3")
    result = lockstep(*run, "--work-dir", tmp_path / "work", code=3)
    assert "giving up after 2 restarts" in result.stderr and "the maze fell in" in result.stderr
    result = lockstep(*run, "--work-dir", tmp_path / "work", code=1)
    assert figures(json.loads(result.stdout)) == MAZE and "resuming" in result.stderr


def test_a_campaign_carries_the_exit_state_on(tmp_path):
    fetch, leave = lockstep_json("traverse", maze(), "--campaign", "--witnesses", tmp_path, code=1)
    assert (fetch["stage"], fetch["shortest_win"], fetch["unreached"]) == ("fetch", 2, [])
    assert (leave["stage"], leave["shortest_win"], leave["unreached"]) == ("leave", 2, ["treasure"])
    assert (fetch["states"], leave["states"], leave["entry"]["commands"]) == (6, 6, 2)
    assert commands_of(leave["witnesses"]["softlock"]) == ["right", "take", "right", "jump"]
    assert commands_of(tmp_path / "campaign.jsonl") == ["right", "take", "right", "right"]


def test_ranks_share_an_external_runtime():
    assert figures(json.loads(on_ranks(3, maze(), code=1).stdout)) == MAZE


def test_a_served_model_gives_the_model_s_own_findings():
    scenario = ("--scenario", "4x4")
    served = traverse(f"exec:{LOCKSTEP} serve pegs", *scenario, "--threads", 2, code=1)
    direct = traverse("pegs", *scenario, code=1)
    assert {**served, "key": "state", "notes": [], "caveats": []} == direct


def test_what_a_step_leaves_out_is_taken_from_a_snapshot():
    assert figures(traverse(maze("thin-steps"), code=1)) == MAZE


def test_hidden_state_that_only_shows_far_from_the_start_is_found():
    assert traverse(maze("tires", "no-save"), code=4)["incomplete_because"] == "hidden_state"


def test_a_game_that_can_only_be_lost_has_a_goal_unless_it_says_not():
    assert "no-win" in traverse(maze("bricked-up"), code=1)["findings"]
    assert "no-win" not in traverse(maze("bricked-up", "no-goal"), code=1)["findings"]


def test_an_alphabet_of_mistakes_is_no_complete_search(tmp_path):
    alphabet = write_lines(tmp_path / "a.jsonl", [{"command": "rihgt"}])
    refused = lockstep("traverse", maze("no-legal"), "--alphabet", alphabet, code=2)
    assert "refuses every command" in refused.stderr


def test_witnesses_outlast_a_runtime_that_keeps_crashing(tmp_path):
    report = traverse(maze("no-save", "lives=26"), "--max-restarts", 99, "--witnesses", tmp_path,
                      code=1)
    assert figures(report) == MAZE
    assert sorted(map(str, tmp_path.iterdir())) == sorted(report["witnesses"].values())


def test_an_edited_runtime_gets_neither_an_old_checkpoint_nor_an_old_verdict(tmp_path):
    script = Path(shutil.copy(maze_runtime.__file__, tmp_path))
    run = ("traverse", f"exec:{sys.executable} {script}", "--work-dir", tmp_path / "work")
    lockstep(*run, code=1)
    assert "reusing" not in lockstep(*run, "--max-depth", 2, code=4).stderr
    script.write_text(script.read_text().replace("{2: 4}", "{2: 5}"))
    assert "another program or profile" in lockstep(*run, code=2).stderr


def test_a_checkpoint_names_the_runtime_s_files_as_format_1_did(tmp_path):
    traverse(maze(), "--work-dir", tmp_path, "--max-depth", 2, code=4)
    files = Path(sys.executable), Path(maze_runtime.__file__)
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest().encode() for file in files]
    listed = bytes([2, 64]) + hashes[0] + bytes([64]) + hashes[1]
    stored = (tmp_path / "search-1-0/checkpoint").read_bytes()
    assert hashlib.sha256(listed).hexdigest().encode() in stored


def test_an_earlier_run_s_witnesses_are_set_aside_and_other_traces_named(tmp_path):
    assert "not from" not in lockstep("traverse", maze(), "--witnesses", tmp_path, code=1).stderr
    shutil.copy(tmp_path / "win.jsonl", tmp_path / "mine.jsonl")
    again = lockstep("traverse", maze("bricked-up"), "--witnesses", tmp_path, code=1).stderr
    assert [path.name for path in tmp_path.glob("win*")] == ["win.jsonl.old"]
    assert [path.name for path in tmp_path.glob("stuck*")] == ["stuck.jsonl"]
    assert "not from this run" in again and "mine.jsonl" in again and "stuck.jsonl" not in again
