import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import (LOCKSTEP, ROOT, build_plugin, lockstep, lockstep_json, parse_lines,
                     read_lines)

EASY = ["easy.pack:1", "easy.pack:2", "easy.pack:deep"]


def outcomes(junit):
    return {case.get("name"): case[0].tag for case in ElementTree.parse(junit).iter("testcase")}


def test_record_writes_a_trace_for_each_match_and_goes_on_after_an_error(caves):
    result = lockstep("record", caves, "--scenario", "*", "--random", 50, "-o", "out",
                      "--junit", "all.xml", code=2)
    assert result.stdout == ("5 scenarios: 4 passed, 1 with bad input\n"
                             "  with bad input: more/odd.pack:broken\n")
    assert "more/odd.pack:broken: error:" in result.stderr
    assert outcomes("all.xml") == {**dict.fromkeys([*EASY, "more/odd.pack:stuck"], "system-out"),
                                   "more/odd.pack:broken": "error"}
    lockstep("record", caves, "--scenario", EASY[2], "--random", 50, "-o", "alone")
    assert Path("out/easy-pack-deep.jsonl").read_bytes() == Path("alone").read_bytes()
    reports = lockstep_json("replay", "out", "--runtime", caves)
    assert [report["frames"] for report in reports] == [3, 4, 20, 2]


@pytest.mark.parametrize("output, first", [("a/{}/t.jsonl.zst", "a/easy-pack-1/t.jsonl.zst"),
                                           ("run.jsonl.gz", "run-easy-pack-1.jsonl.gz")])
def test_an_output_may_say_where_the_name_goes_and_all_parts_read_stdin(caves, output, first):
    commands = '{"command":"drop","args":{"black":true}}\n' * 2
    lockstep("record", caves, "--scenario", "easy.pack:?", "--scenario", EASY[0], "--commands", "-",
             "-o", output, stdin=commands)
    reports = lockstep_json("replay", ".", "--runtime", caves)
    assert [report["frames"] for report in reports] == [2, 2]
    assert Path(reports[0]["trace"]) == Path(first)


def test_a_pattern_finds_files_and_keeps_those_of_one_name_apart(caves):
    for folder, depth in [("a", 2), ("b", 3)]:
        Path(folder).mkdir()
        Path(folder, "map.lvl").write_text(f"depth\n{depth}")
        Path(folder, "map.md").write_text("no scenario")
    lockstep("record", caves, "--scenario", "[ab]/*", "--random", 9, "-o", "out")
    assert sorted(read_lines(trace)[-1]["tick"] for trace in Path("out").iterdir()) == [2, 3]


def test_a_pattern_that_matches_nothing_is_an_error_in_the_report_too(caves):
    result = lockstep("check", caves, "--scenario", "hard*", "--junit", "all.xml", code=2)
    assert "no scenario matches 'hard*'" in result.stderr
    assert outcomes("all.xml") == {"hard*": "error"}


def test_traverse_reports_in_order_and_gives_each_scenario_its_own_files(caves):
    search = ("traverse", caves, "--scenario", "easy.pack:[12]", "--scenario", "*stuck")
    reports = lockstep_json(*search, "--witnesses", "w", "--html", "page.html",
                            "--junit", "all.xml", code=1)
    assert [(report["scenario"], report["states"]) for report in reports] == [
        (EASY[0], 15), (EASY[1], 31), ("more/odd.pack:stuck", 7)]
    assert list(outcomes("all.xml").values()) == ["system-out", "system-out", "failure"]
    assert Path("w/easy-pack-2/win.jsonl").exists() and Path("page-easy-pack-2.html").exists()
    lockstep(*search, "--scenario", "*stuck", "--baseline", "known.json", "--update-baseline")
    lockstep(*search, "--baseline", "known.json")


def test_check_and_compare_give_a_line_of_json_for_every_scenario(caves):
    for command in [("check", caves), ("compare", caves, caves)]:
        reports = lockstep_json(*command, "--scenario", "more*", "--steps", 20, code=2)
        assert [report["scenario"] for report in reports] == ["more/odd.pack:broken",
                                                              "more/odd.pack:stuck"]
        assert reports[0]["verdict"] == "error" and reports[1]["verdict"] in ("passed", "match")


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    """The right game, and one that crashes in room 2 and miscounts in room 3."""
    folder = tmp_path_factory.mktemp("rooms")
    return [build_plugin(ROOT / "test/scale/rooms.c", folder / f"{n}.so", f"-DFAULTY={n}")
            for n in range(2)]


def test_a_compiled_game_that_crashes_in_one_scenario_is_compared_in_the_rest(rooms, tmp_path):
    result = lockstep("compare", rooms[1], rooms[0], "--scenario", "room*", "--steps", 50,
                      "-o", tmp_path / "found", "--junit", tmp_path / "all.xml", code=3)
    assert "4 scenarios: 2 passed, 1 with a finding, 1 with a failed runtime" in result.stdout
    assert "room2: error: rooms: the game aborted" in result.stderr
    assert list(outcomes(tmp_path / "all.xml").values()) == ["system-out", "error", "failure",
                                                             "system-out"]
    assert os.listdir(tmp_path / "found") == ["room3.jsonl"]


def test_scenarios_that_the_time_does_not_reach_are_no_pass(rooms):
    result = lockstep("traverse", rooms[0], "--scenario", "room*", "--max-time", "1ms", "--jobs", 1,
                      "--json", code=4)
    assert parse_lines(result.stdout)[-1] == {
        "scenario": "room4", "verdict": "unverified",
        "error": "not started: --max-time had run out"}


def test_an_interrupt_keeps_the_partial_trace_and_starts_nothing_more(rooms, tmp_path):
    command = [LOCKSTEP, "record", rooms[0], "--scenario", "room*", "--random", str(10**12),
               "--jobs", "1", "-o", tmp_path / "{}.jsonl.zst"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(f.stat().st_size for f in tmp_path.iterdir()):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert "4 scenarios: 4 unverified" in process.communicate(timeout=120)[0]
    assert (process.returncode, os.listdir(tmp_path)) == (4, ["room1.partial.jsonl.zst"])


def test_one_scenario_also_gives_a_junit_report(rooms, tmp_path):
    result = lockstep("check", rooms[0], "--steps", 20, "--json", "--junit", tmp_path / "one.xml")
    assert json.loads(result.stdout)["scenario"] == "room1"
    assert list(outcomes(tmp_path / "one.xml").values()) == ["system-out"]
