"""Runs in which less was compared than it seems, or in which a file could be lost."""

import json

import pytest
from harness import counter, lockstep, lockstep_json, record_counter, write_lines


@pytest.fixture
def compare(tmp_path):
    alphabet = write_lines(tmp_path / "alphabet", [{"command": "add", "args": {"n": 1}}])

    def run(model, oracle, *options, code):
        return lockstep_json("compare", model, oracle, "--scenario", "s", "--alphabet", alphabet,
                             "--steps", 20, "--workers", 1, *options, code=code)[0]
    return run


def test_a_trace_of_nothing_but_refusals_is_unverified(tmp_path):
    lockstep("record", "hanoi", "--commands", "-", "-o", tmp_path / "t.jsonl",
             stdin='{"command":"mvoe","args":{}}', code=4)
    assert lockstep_json("replay", tmp_path, code=4)[0]["verdict"] == "unverified"


def test_an_oracle_that_stops_giving_its_state_verifies_nothing(compare):
    report = compare(counter("wrong-from=3"), counter("stateless-from=2"), code=4)
    assert report["verdict"] == "unverified"


@pytest.mark.parametrize("recording", [[], ["--hash-only"]])
def test_a_volatile_list_that_covers_everything_is_refused(tmp_path, compare, recording):
    oracle = "all-volatile", "no-hash"
    record_counter(tmp_path / "t.jsonl", *oracle, extra=recording)
    model = counter("wrong-from=1", "no-hash")
    assert "volatile" in lockstep("replay", tmp_path, "--runtime", model, code=2).stderr
    assert "volatile" in compare(model, counter(*oracle), code=2)["error"]


def test_an_only_that_never_matches_is_a_warning(tmp_path, compare):
    options = ["--only", "/total", "--only", "/units/*/hq"]
    record_counter(tmp_path / "t.jsonl")
    [replayed] = lockstep_json("replay", tmp_path, "--runtime", counter(), *options)
    for report in replayed, compare(counter(), counter(), *options, code=0):
        [found] = report["warnings"]
        assert "--only /units/*/hq never matched" in found


def test_an_oracle_that_leaves_events_out_at_times_had_none_there(tmp_path, compare):
    record_counter(tmp_path / "t.jsonl", "odd-events")
    [replayed] = lockstep_json("replay", tmp_path, "--runtime", counter(), code=1)
    for report in replayed, compare(counter(), counter("odd-events"), code=1):
        assert report["divergence"]["tick"] == 2


@pytest.mark.parametrize("words", [
    ["replay", "b.jsonl", "--html"], ["replay", "b.jsonl", "--junit"],
    ["replay", "b.jsonl", "--write-baseline"], ["compare", "hanoi", "hanoi", "--html"],
    ["traverse", "hanoi", "--html"],
    ["record", "hanoi", "--random", 1, "--alphabet", "-", "-o"],
])
def test_a_trace_is_not_replaced_by_a_report_or_by_nothing(tmp_path, words):
    for name in "a.jsonl", "b.jsonl":
        lockstep("record", "hanoi", "--random", 3, "-o", tmp_path / name)
    refused = lockstep(*words, "a.jsonl", stdin='{"command":"fly"}', cwd=tmp_path, code=2)
    assert "a.jsonl" in refused.stderr
    assert (tmp_path / "a.jsonl").read_text() == (tmp_path / "b.jsonl").read_text()


def test_a_replay_that_cannot_begin_leaves_no_green_report(tmp_path):
    trace, junit = tmp_path / "t.jsonl", tmp_path / "junit.xml"
    lockstep("record", "hanoi", "--random", 3, "-o", trace)
    lockstep("replay", trace, "--junit", junit)
    result = lockstep("replay", trace, "--junit", junit, "--runtime", "gone.so", "--json", code=2)
    assert json.loads(result.stdout)["verdict"] == "error"
    assert "<error" in junit.read_text()


def test_joined_traces_may_each_have_a_byte_order_mark():
    trace = "\ufeff" + lockstep("record", "hanoi", "--random", 3, "-o", "-").stdout
    assert lockstep_json("replay", "-", stdin=trace * 2)[0]["hashed_frames"] == 6
