"""Replay and compare treat every optional key alike, whichever side leaves it out."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import LOCKSTEP, lockstep, lockstep_json

KEYS = ["events", "scene", "legal", "reached", "status"]


def keyed(*words):
    script = Path(__file__).with_name("keyed_runtime.py")
    return "exec:exec " + shlex.join([sys.executable, "-S", str(script), *words])


def both_commands(tmp_path, oracle, model, code):
    trace = tmp_path / "t.jsonl"
    lockstep("record", oracle, "--commands", "-", "-o", trace, stdin='{"command":"go"}\n' * 5)
    return [*lockstep_json("replay", trace, "--runtime", model, code=code),
            *lockstep_json("compare", model, oracle, "--from", trace, "--steps", 20, "--workers", 1,
                           "--no-shrink", code=None if code == 0 else code)]


def sides(key, silent, when):
    pair = [keyed(key, when), keyed(key, "always")]
    return pair if silent == "oracle" else pair[::-1]


@pytest.mark.parametrize("silent", ["oracle", "model"])
@pytest.mark.parametrize("key", KEYS)
def test_a_key_that_one_side_never_gives_is_a_caveat(tmp_path, key, silent):
    for report in both_commands(tmp_path, *sides(key, silent, "never"), code=0):
        assert report["divergence"] is None
        assert any(f'"{key}"' in caveat["text"] for caveat in report["caveats"])


@pytest.mark.parametrize("silent", ["oracle", "model"])
@pytest.mark.parametrize("key", [*KEYS, "broken"])
def test_a_key_that_one_side_gives_only_later_diverges_where_it_was_missing(tmp_path, key, silent):
    for report in both_commands(tmp_path, *sides(key, silent, "late"), code=1):
        divergence = report["divergence"]
        assert (divergence["tick"], divergence["fields"][0]["path"]) == (1, f"/@{key}")


@pytest.mark.parametrize("silent", ["oracle", "model"])
@pytest.mark.parametrize("key", ["scene", "legal", "reached", "status", "broken"])
def test_what_only_a_snapshot_shows_is_compared(tmp_path, key, silent):
    pair = [keyed(key, "snapshot", "other"), keyed(key, "always")]
    for report in both_commands(tmp_path, *(pair if silent == "oracle" else pair[::-1]), code=1):
        [field] = report["divergence"]["fields"]
        assert field["path"] == f"/@{key}" and "absent" not in field


def test_a_failing_exit_status_is_a_caveat(tmp_path):
    oracle, model = keyed("scene", "never"), keyed("scene", "never", "exit-23")
    for report in both_commands(tmp_path, oracle, model, code=0):
        assert any("status 23" in caveat["text"] for caveat in report["caveats"])


def test_a_slow_model_leaves_time_for_comparing():
    slow = keyed("scene", "never", "slow")
    began = time.monotonic()
    [report] = lockstep_json("compare", slow, slow, "--max-time", 3, "--workers", 1)
    assert report["frames"] > 0 and time.monotonic() - began < 15


def test_a_hang_that_outlasts_the_time_limit_is_no_match():
    words = keyed("scene", "never"), keyed("scene", "never", "hangs"), "--workers", 1, "--unguided"
    [report] = lockstep_json("compare", *words, "--max-time", 2, code=4, timeout=20)
    assert any("hung" in caveat["text"] for caveat in report["caveats"])


@pytest.mark.parametrize("command", ["compare", "record"])
def test_one_sigterm_ends_a_run_that_waits_for_a_reply(tmp_path, command):
    hangs = keyed("scene", "never", "hangs")
    words = [hangs, "--steps", "99"] if command == "compare" else ["--random", "9"]
    process = subprocess.Popen([LOCKSTEP, command, hangs, *words, "-o", tmp_path / "t.jsonl"])
    time.sleep(3)
    process.send_signal(signal.SIGTERM)
    assert process.wait(timeout=15) == 4


def test_a_recording_of_mostly_refused_commands_is_no_success(tmp_path):
    commands = '{"command":"move","args":{"from":0,"to":1}}\n' + '{"command":"mvoe"}\n' * 2
    result = lockstep("record", "hanoi", "--commands", "-", "-o", tmp_path / "t.jsonl",
                      stdin=commands, code=4)
    assert "never accepted: mvoe" in result.stderr


def test_a_usage_error_removes_an_old_report_and_no_other_file(tmp_path):
    trace, report, notes = tmp_path / "t.jsonl", tmp_path / "r.xml", tmp_path / "notes.txt"
    notes.write_text("mine")
    lockstep("record", "hanoi", "--random", 3, "-o", trace)
    lockstep("replay", trace, "--junit", report)
    lockstep("replay", "--junit", report, "--help")
    assert report.exists()
    lockstep("replay", trace, "--threads", "many", "--junit", report, "--html", notes, code=2)
    assert not report.exists() and notes.read_text() == "mine"
    refused = lockstep("replay", trace, "--junit", notes / "r.xml", code=2)
    assert refused.stdout == ""
