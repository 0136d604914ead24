"""Time limits, signals and a lack of memory end a command with the right exit code."""

import resource
import socket
import subprocess
from pathlib import Path

import pytest

from harness import LOCKSTEP, lockstep
from verdicts.support import bare, c_counter, wait_until


def with_memory(megabytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)}


def a_witness_is_being_written():
    try:
        return any(entry.stat().st_size > 1000 for entry in Path("found").iterdir())
    except FileNotFoundError:
        return False


def test_a_plugin_that_loops_times_out_and_its_state_is_named():
    game = c_counter("game.so", "GOAL=1000", "LOOP_AT=617")
    result = lockstep("traverse", game, "--threads", 1, "--timeout", 1, code=3, timeout=10)
    assert "617" in result.stderr


def test_max_time_ends_a_plugin_that_loops():
    game = c_counter("game.so", "GOAL=1000", "LOOP_AT=617")
    result = lockstep("traverse", game, "--threads", 1, "--max-time", 1, code=None, timeout=10)
    assert result.returncode in (3, 4)


def test_sigterm_while_witnesses_are_written_is_not_bad_input():
    command = [LOCKSTEP, "traverse", c_counter("game.so", "GOAL=500000"), "--threads", "1",
               "--no-softlocks", "--witnesses", "found"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until(a_witness_is_being_written, process)
        process.terminate()
        assert process.wait(timeout=10) == 4


@pytest.mark.unsanitized
def test_media_over_the_limit_is_refused_by_its_size():
    with open("big.nes", "wb") as file:
        file.truncate(3 << 30)
    result = lockstep("record", "efp", "--media", "big.nes", "--random", 1, "-o", "trace.jsonl",
                      code=2, **with_memory(500))
    assert "big.nes" in result.stderr


@pytest.mark.unsanitized
def test_running_out_of_memory_gives_a_message():
    Path("map.json").write_text('{"version":1,"name":"a","tiles":[' + "0," * (10 << 20) + "0]}")
    result = lockstep("traverse", "tactics", "--scenario", "map.json", "--threads", 1, code=2,
                      **with_memory(400))
    assert "memory" in result.stderr or "map.json" in result.stderr


def test_sigterm_ends_a_recording_whose_commands_have_stopped_coming():
    command = [LOCKSTEP, "record", bare(), "--commands", "-", "-o", "trace.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(b'{"command":"go","args":{}}\n')
        process.stdin.flush()
        wait_until(lambda: any(Path().glob(".*.tmp")), process)
        process.terminate()
        assert process.wait(timeout=10) == 4


def test_max_time_ends_a_connection_that_is_never_accepted():
    with socket.create_server(("127.0.0.1", 0), backlog=0) as server:
        address = server.getsockname()
        # This one fills the server's queue.
        with socket.create_connection(address):
            lockstep("traverse", "tcp:%s:%d" % address, "--max-time", 1, "--timeout", 60, code=4,
                     timeout=30)
