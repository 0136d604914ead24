import gzip
import json
import re
import subprocess

import pytest
from harness import (ROOT, counter, lockstep, lockstep_json, python_runtime, read_lines,
                     record_counter)


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True,
                          check=True).stdout


def record(path, *options):
    lockstep("record", "hanoi", "--random", 3000, "-o", path, *options)
    return path.read_bytes()


@pytest.mark.parametrize("ending, expand", [("zst", lambda data: zstd(data, "-d")),
                                            ("GZ", gzip.decompress)])
def test_a_compressed_trace_is_the_plain_one_to_other_programs(ending, expand, tmp_path):
    plain = record(tmp_path / "plain")
    assert expand(record(tmp_path / f"run.jsonl.{ending}")) == plain
    [report] = lockstep_json("replay", tmp_path)
    assert report["hashed_frames"] == plain.count(b'"op":"step"')


def test_joined_and_skippable_frames_are_read_and_damage_is_refused(tmp_path):
    plain = record(tmp_path / "plain")
    half = len(plain) // 2
    whole = b"\x50\x2a\x4d\x18\x01\0\0\0x" + zstd(plain[:half]) + zstd(plain[half:], "--long=30")
    trace = tmp_path / "named-like-nothing"
    trace.write_bytes(whole)
    assert lockstep_json("replay", trace)[0]["hashed_frames"] == plain.count(b'"op":"step"')
    for damaged, message in [(whole[:-2], "cut off"), (whole + b"more", "followed by something"),
                             (whole[:-1] + bytes([whole[-1] ^ 1]), "damaged")]:
        trace.write_bytes(damaged)
        assert f"the zstd data is {message}" in lockstep("replay", trace, code=2).stderr


def test_a_trace_without_hashes_still_verifies_every_state(tmp_path):
    record(tmp_path / "full")
    assert b"state_hash" not in record(tmp_path / "values", "--values-only")
    full = read_lines(tmp_path / "full")
    for line in full:
        line.pop("state_hash", None)
    assert read_lines(tmp_path / "values") == full
    [report] = lockstep_json("replay", tmp_path / "values")
    assert report["hashed_frames"] == report["frames"] > 0


def test_what_was_recorded_before_an_error_is_a_whole_compressed_trace(tmp_path):
    commands = '{"command":"add","args":{"n":1}}\nnot JSON\n'
    lockstep("record", counter(), "--scenario", "s", "--commands", "-", "-o",
             tmp_path / "run.jsonl.zst", stdin=commands, code=2)
    record_counter(tmp_path / "plain", steps=1)
    kept = (tmp_path / "run.partial.jsonl.zst").read_bytes()
    assert zstd(kept, "-d") == (tmp_path / "plain").read_bytes()


def expanded(trace):
    """A trace of changes as whole lines, read as docs/formats.md says."""
    lines, last = [], b""
    for line in trace.splitlines():
        if line.startswith(b"["):
            start, tick, old = re.fullmatch(rb'({"ok":true,"tick":)(\d+)(.*)', last).groups()
            if len(lines) % 2 == 0:
                step = lines[-2]
                lines.append({**step, "sequence": step["sequence"] + 1, "tick": int(tick)})
            ticks, *edits = json.loads(line)
            line = start + str(int(tick) + ticks).encode()
            for kept, dropped, text in zip(*[iter(edits)] * 3):
                line, old = line + old[:kept] + text.encode(), old[kept + dropped:]
            line += old
        last = line if line.startswith(b'{"ok":true,"tick"') else last
        lines.append(json.loads(line))
    return lines


@pytest.mark.parametrize("runtime", ["tactics", python_runtime(ROOT / "test/scale/scribbles.py")])
def test_a_trace_of_changes_holds_all_that_a_whole_one_does(runtime, tmp_path):
    whole, changes = tmp_path / "whole", tmp_path / "changes"
    lockstep("record", runtime, "--random", 300, "--values-only", "-o", whole)
    lockstep("record", runtime, "--random", 300, "--changes-only", "-o", changes)
    assert changes.stat().st_size < whole.stat().st_size * 0.7
    assert expanded(changes.read_bytes())[1:] == read_lines(whole)[1:]
    lines = changes.read_text(encoding="utf-8").split("\n")
    respelled = "\r\n".join(json.dumps(json.loads(x)) if x[:1] == "[" else x for x in lines)
    (tmp_path / "respelled").write_text(respelled, encoding="utf-8")
    for report in lockstep_json("replay", changes, tmp_path / "respelled", "--runtime", runtime):
        assert report["hashed_frames"] == len(read_lines(whole)) // 2 - 2


def test_wrong_changes_diverge_or_are_refused_with_their_line(tmp_path):
    trace = tmp_path / "run"
    commands = '{"command":"add","args":{"n":1}}\n' * 2 + '{"command":"none"}\n'
    lockstep("record", counter(), "--scenario", "s", "--commands", "-", "--changes-only",
             "-o", trace, stdin=commands + commands)
    lockstep("replay", trace, "--runtime", counter())
    text = trace.read_text()
    second = text.splitlines()[6]
    for old, new, code, message in [
        (second, second.replace('"2"', '"3"', 1), 1, "/total"),
        (second, '[1,9999,0,""]', 2, ":7: byte 1: these changes do not fit"),
        (second, second[:-3], 2, ":7: byte 1: these changes do not fit"),
        ('{"ok":true,"tick":0', '{"ok":true, "tick":0', 2, ":6: byte 1: these changes do not fit"),
        ('"changes":1', '"changes":2', 2, "this Lockstep reads version 1"),
    ]:
        trace.write_text(text.replace(old, new, 1))
        result = lockstep("replay", trace, "--runtime", counter(), code=code)
        assert message in result.stdout + result.stderr
