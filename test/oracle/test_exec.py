import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    LOCKSTEP, counter, lockstep, lockstep_json, read_lines, record_counter, write_lines)

DIALECTS = [(), ("no-hash",), ("no-values",), ("terse", "no-values"), ("terse", "no-hash")]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_ended(pid_file):
    return eventually(lambda: not any(map(is_running, pid_file.read_text().split())))


@pytest.mark.parametrize("recorded", DIALECTS)
def test_every_dialect_replays_on_every_other(recorded, tmp_path):
    trace = tmp_path / "t.jsonl"
    record_counter(trace, *recorded)
    assert all("state_hash" in reply for reply in read_lines(trace)[3::2])
    for replayed in DIALECTS:
        [result] = lockstep_json("replay", trace, "--runtime", counter(*replayed))
        assert (result["verdict"], result["frames"], result["hashed_frames"]) == ("match", 12, 12)
    [result] = lockstep_json(
        "replay", trace, "--runtime", counter("terse", "no-values", "wrong-from=7"), code=1)
    assert result["divergence"]["command_sequence"] == 7


@pytest.mark.parametrize("dialect", [(), ("no-hash",)])
def test_volatile_fields_are_stripped_once(dialect, tmp_path):
    first, second = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    record_counter(first, "volatile", *dialect)
    record_counter(second, "volatile", *dialect)
    assert first.read_bytes() == second.read_bytes()
    assert read_lines(first)[5]["values"] == {"total": 1, "units": [{"hp": 3}, {"hp": 1}]}
    lockstep("replay", first, "--runtime", counter("volatile"))


def test_the_traces_volatile_list_is_the_one_that_applies(tmp_path):
    trace = tmp_path / "t.jsonl"
    record_counter(trace, "no-hash")
    lines = read_lines(trace)
    lines[1]["volatile"] = ["/total"]
    for reply in lines[3::2]:
        del reply["state_hash"]
    write_lines(trace, lines)
    lockstep("replay", trace, "--runtime", counter("wrong-from=2"))


@pytest.mark.parametrize("fault, message", [
    ("crash", "ended by signal 9"), ("exit", "exited with status 0"), ("hang", "timed out after"),
    ("blank-lines", "timed out after"), ("rubbish", "it wrote: Loading level..."),
    ("no-tick", "/tick: expected an integer"), ("no-code", "/error: expected a string"),
    ("float", "/values/x: not an integer"),
])
def test_a_failing_oracle_is_exit_3_and_loses_nothing(fault, message, tmp_path):
    trace, pids = tmp_path / "run.jsonl", tmp_path / "pids"
    trace.write_text("the earlier recording")
    timeout = 2 if "timed out" in message else 60
    errors = record_counter(
        trace, f"fault={fault}", f"pid-file={pids}", code=3, extra=["--timeout", timeout]).stderr
    assert message in errors
    assert "last words \\x1b[2J" in errors and len(errors) < 6000
    assert all_ended(pids)
    assert trace.read_text() == "the earlier recording"
    assert {path.name for path in tmp_path.iterdir()} == {"run.jsonl", "run.partial.jsonl", "pids"}
    [result] = lockstep_json("replay", tmp_path / "run.partial.jsonl", "--runtime", counter())
    assert (result["verdict"], result["frames"]) == ("match", 3)


def test_a_crash_in_a_replay_is_no_divergence(tmp_path):
    record_counter(tmp_path / "t.jsonl")
    [result] = lockstep_json("replay", tmp_path, "--runtime", counter("fault=crash"), code=3)
    assert (result["verdict"], result["divergence"]) == ("error", None)
    assert "t.jsonl:11" in result["error"]


def test_no_oracle_outlives_a_killed_lockstep(tmp_path):
    record_counter(tmp_path / "t.jsonl")
    pids = tmp_path / "pids"
    runtime = counter("fault=hang", f"pid-file={pids}")
    with subprocess.Popen([LOCKSTEP, "replay", tmp_path, "--runtime", runtime]) as process:
        assert eventually(pids.exists)
        process.send_signal(signal.SIGKILL)
    assert all_ended(pids)


def test_an_interrupted_recording_is_kept(tmp_path):
    runtime = f"exec:{LOCKSTEP} serve hanoi"
    command = [LOCKSTEP, "record", runtime, "--random", "100000000", "-o", tmp_path / "t.jsonl"]
    with subprocess.Popen(command) as process:
        assert eventually(lambda: any(path.stat().st_size for path in tmp_path.iterdir()))
        process.send_signal(signal.SIGINT)
    assert process.returncode == 4
    assert [path.name for path in tmp_path.iterdir()] == ["t.partial.jsonl"]
    lockstep("replay", tmp_path)


def test_refusals_prune_an_alphabet(tmp_path):
    alphabet = write_lines(tmp_path / "alphabet", [
        {"command": "jump"}, {"command": "add", "args": {"n": 2}}, {"command": "duck"}])
    trace = tmp_path / "t.jsonl"
    arguments = ["record", counter(), "--random", 20, "-o", trace]
    assert "--alphabet" in lockstep(*arguments, code=2).stderr
    lockstep(*arguments, "--alphabet", alphabet)
    assert [step["sequence"] for step in read_lines(trace)[4::2]] == list(range(1, 21))
    assert read_lines(trace)[-1]["values"]["total"] == 40
