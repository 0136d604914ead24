import hashlib
import json
import socket
import subprocess

import pytest
from harness import LOCKSTEP, lockstep, parse_lines, write_lines

RESET = {"op": "reset", "scenario": "4x2"}


def exchange(*requests):
    lines = [item if isinstance(item, str) else json.dumps(item) for item in requests]
    replies = parse_lines(lockstep("serve", "hanoi", stdin="\n".join(lines)).stdout)
    assert len(replies) == len(requests)
    return replies


def move(sequence, tick, source=0, target=1, **more):
    return {"op": "step", "sequence": sequence, "tick": tick, "command": "move",
            "args": {"from": source, "to": target, **more}}


def test_a_reply_carries_the_hash_of_its_values():
    reply = exchange({**RESET, "unknown": 1.5}, move(1, 0))[1]
    assert (reply["tick"], reply["values"]["pegs"][:2]) == (1, [1, 0])
    text = json.dumps(reply["values"], sort_keys=True, separators=(",", ":"))
    assert reply["state_hash"] == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("request_, code, uses_number", [
    (move(1, 0, 2, 3), "illegal_command", True),
    ({**move(1, 0), "command": "jump"}, "illegal_command", True),
    (move(1, 5), "bad_request", True),
    (move(1, 0, speed=2), "bad_request", True),
    (move(1, 0, 0, 4), "bad_request", True),
    (move(1, 0, 0, 1.5), "bad_request", True),
    (move(1, 0, 0, 2**32 + 1), "bad_request", True),
    ({**move(1, 0), "args": {"from": 0}}, "bad_request", True),
    (move(2, 0), "bad_request", False),
    ({"op": "reset", "scenario": "5x5"}, "unknown_scenario", False),
    ({"op": "restore", "state": "nonsense"}, "bad_request", False),
    ({"op": "hello", "protocol": 2}, "unsupported", False),
    ({"op": "dance"}, "unsupported", False),
    ("{not json", "bad_request", False),
])
def test_a_refusal_changes_nothing(request_, code, uses_number):
    before, refused, after, step = exchange(
        RESET, request_, {"op": "snapshot"}, move(1 + uses_number, 0))
    assert (refused["ok"], refused["error"]) == (False, code) and refused["message"]
    assert after == before
    assert step["ok"]


def test_nothing_runs_before_a_reset():
    replies = exchange(move(1, 0), {"op": "snapshot"}, {"op": "legal"}, {"op": "save"})
    assert [reply["error"] for reply in replies] == ["bad_request"] * 4


def test_a_save_restores_in_a_fresh_process_with_its_tick():
    _, moved, saved = exchange(RESET, move(1, 0), {"op": "save"})
    restore = {"op": "restore", "state": saved["state"]}
    _, restored, step = exchange(RESET, restore, move(1, 1, 0, 2))
    assert restored == moved and step["tick"] == 2
    assert "another game" in exchange({**RESET, "scenario": "4x3"}, restore)[1]["message"]
    damaged = {**restore, "state": saved["state"].replace(".01", ".02")}
    assert "damaged" in exchange(RESET, damaged)[1]["message"]


def test_saves_of_format_1_keep_loading():
    identity = hashlib.sha256(b"hanoi\n4\n4\n\n4x2").hexdigest()[:16]
    body = f"lockstep-save-1.{identity}.77.0e000000."
    state = body + hashlib.sha256(body.encode()).hexdigest()[:16]
    reply = exchange(RESET, {"op": "restore", "state": state})[1]
    assert (reply["tick"], reply["values"]["pegs"][:3]) == (77, [2, 3, 0])


def test_a_whole_transcript_replays(tmp_path):
    state = exchange(RESET, move(1, 0), {"op": "save"})[2]["state"]
    requests = [{"op": "hello", "protocol": 1}, RESET, move(1, 0), {"op": "save"}, move(2, 7),
                move(3, 1, 0, 2), {"op": "legal"}, {"op": "restore", "state": state},
                move(1, 1, 1, 3), {"op": "drop", "state": state}, RESET, move(1, 0)]
    lines = [line for pair in zip(requests, exchange(*requests)) for line in pair]
    lines[13]["commands"].reverse()
    assert "5 frames, 4 hashed" in lockstep("replay", write_lines(tmp_path / "t", lines)).stdout
    lines[13]["commands"].pop()
    assert "/@legal" in lockstep("replay", write_lines(tmp_path / "t", lines), code=1).stdout


def test_tcp_gives_the_same_trace_and_listens_on_loopback(tmp_path):
    command = [LOCKSTEP, "serve", "hanoi", "--listen", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            assert address.startswith("127.0.0.1:")
            for name, runtime in (("a.jsonl", "hanoi"), ("b.jsonl", f"tcp:{address}")):
                lockstep("record", runtime, "--scenario", "4x4", "--random", 50,
                         "-o", tmp_path / name)
            assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
            lockstep("replay", tmp_path, "--runtime", f"tcp:{address}", "--threads", 2)
        finally:
            server.kill()


@pytest.mark.parametrize("listens, message", [(False, "cannot connect"), (True, "timed out")])
def test_a_missing_or_silent_tcp_peer_is_exit_3(listens, message, tmp_path):
    with socket.socket() as peer:
        peer.bind(("127.0.0.1", 0))
        if listens:
            peer.listen()
        runtime = f"tcp:127.0.0.1:{peer.getsockname()[1]}"
        result = lockstep(
            "record", runtime, "--random", 1, "--timeout", 0.2, "-o", tmp_path / "t", code=3)
    assert message in result.stderr
