"""A runtime that contradicts itself does not pass."""

import pytest

from harness import lockstep, lockstep_json, served
from verdicts.support import bare, c_counter, command_file, failed_checks, record, said


def test_a_command_that_is_accepted_but_not_listed_fails_check(counter):
    [report] = lockstep_json("check", counter, "--scenario", "unlisted", "--steps", 50, code=1)
    assert "legal" in failed_checks(report)


def test_a_command_that_is_accepted_before_any_state_lists_it_fails_check():
    [report] = lockstep_json("check", bare("goal", "pit", "listed-late"), "--steps", 50, code=1)
    assert "legal" in failed_checks(report)


@pytest.mark.parametrize("form", ["C++", "C", "served", "C++ with witnesses"])
def test_a_command_that_is_listed_but_refused_is_a_runtime_failure(counter, form):
    arguments = {
        "C++": [counter, "--scenario", "locked"],
        "C": [c_counter("refusing.so", "TICKS=0")],
        "served": [served(counter), "--scenario", "locked"],
        "C++ with witnesses": [counter, "--scenario", "locked", "--witnesses", "found"],
    }
    assert "refuse" in lockstep("traverse", *arguments[form], "--threads", 1, code=3).stderr


def test_a_hash_that_does_not_follow_the_values_hides_no_state():
    result = lockstep("traverse", bare("constant-hash"), code=None)
    if result.returncode == 1:
        assert "200" in result.stdout
    else:
        assert result.returncode == 3 and "hash" in result.stderr, said(result)


def test_an_invariant_that_reads_an_unkeyed_field_does_not_pass(counter):
    game = counter, "--scenario", "unkeyed"
    codes = {lockstep(command, *game, code=None).returncode for command in ("traverse", "check")}
    assert codes != {0} and codes <= {0, 1, 3, 4}


def test_two_replies_to_one_request_are_a_breach_in_replay():
    lockstep("replay", record(bare(), steps=5), "--runtime", bare("twice"), code=3)


def test_two_replies_to_one_request_are_a_breach_in_record():
    commands = command_file(*["go"] * 5)
    lockstep("record", bare("twice"), "--commands", commands, "-o", "late.jsonl", code=3)


def test_a_crash_during_the_audit_of_a_search_is_no_pass(tmp_path):
    lockstep("traverse", bare("loop"))
    result = lockstep("traverse", bare("loop", "crash-at-50"), code=None)
    assert (tmp_path / "crashed").exists()
    assert result.returncode in (3, 4), said(result)


def test_a_crash_after_the_last_reply_is_reported():
    result = lockstep("replay", record(bare()), "--runtime", bare("crash-at-exit"), code=None)
    assert result.returncode in (0, 3, 4)
    assert any(word in said(result) for word in ("SEGV", "Segmentation", "signal 11"))
