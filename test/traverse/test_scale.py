"""Spaces that are very deep, and states that are very large."""

import json
import re

import pytest
from traverse.runs import capped, least_mebibytes, outcome, plugin, traverse

pytestmark = pytest.mark.unsanitized


def test_a_million_levels_and_their_witness_stay_within_the_cap(tmp_path):
    game = plugin(tmp_path, "corridor", DEPTH=1_000_000, WIDTH=1)
    arguments = (game, "--threads", 1, "--no-softlocks", "--witnesses", "found")
    report = json.loads(capped(100, *arguments, "--work-dir", "work", cwd=tmp_path).stdout)
    assert report["complete"] and report["shortest_win"] == 1_000_000
    with open(tmp_path / "found/win.jsonl", "rb") as trace:
        assert sum(1 for _ in trace) == 4 + 2 * 1_000_000


def test_a_search_too_deep_for_the_cap_says_so(tmp_path):
    game = plugin(tmp_path, "corridor", DEPTH=10_000_000, WIDTH=1)
    result = capped(least_mebibytes(game), game, "--threads", 1, "--no-softlocks")
    assert (result.returncode, json.loads(result.stdout)["incomplete_because"]) == (4, "memory")


def test_thin_levels_on_disk_read_each_state_a_bounded_number_of_times(tmp_path):
    depth, width = 6_000, 64
    game = plugin(tmp_path, "corridor", DEPTH=depth, WIDTH=width, BACK=1, SIZE=32)
    arguments = (game, "--threads", 1, "--witnesses", "found")
    mebibytes = least_mebibytes(game)

    def bytes_read():  # A process's count takes in those of the children that it has waited for.
        with open("/proc/self/io") as counts:
            return int(re.search(r"rchar: (\d+)", counts.read())[1])

    before = bytes_read()
    result = capped(mebibytes, *arguments, cwd=tmp_path)
    assert "going on from disk" in result.stderr
    report, witnesses = outcome(result.stdout, tmp_path)
    assert report["states"] == width * (depth - 5) + width - 1
    assert (report["softlocks"], report["shortest_win"]) == (1, depth)
    # Streaming each shard for each level would read about 40,000 bytes a state in the search alone.
    assert bytes_read() - before < 20_000 * report["states"]
    assert (report, witnesses) == outcome(capped(1024, *arguments, cwd=tmp_path).stdout, tmp_path)


def test_a_deep_search_resumes(tmp_path):
    game = plugin(tmp_path, "corridor", DEPTH=9_000, WIDTH=4, BACK=1)
    traverse(game, "--work-dir", tmp_path / "work", "--max-depth", 5_000, code=4)
    assert traverse(game, "--work-dir", tmp_path / "work", code=1) == traverse(game, code=1)


def test_the_least_cap_for_large_states_is_near_what_they_take(tmp_path):
    game = plugin(tmp_path, "corridor", DEPTH=4, WIDTH=2, BACK=1, SIZE=4_000_000)
    mebibytes = least_mebibytes(game)
    assert mebibytes < 160
    report = json.loads(capped(mebibytes, game, "--witnesses", "found", cwd=tmp_path).stdout)
    assert (report["complete"], report["states"], report["softlocks"]) == (True, 9, 1)
