import gzip
import subprocess

import pytest
from harness import counter, lockstep, lockstep_json, read_lines, record_counter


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
