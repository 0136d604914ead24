"""Counts, limits, campaigns, baselines and usage errors, on compiled games."""

import json
import os
import pty
import subprocess

import pytest
from harness import ROOT, lockstep, lockstep_json, read_lines
from traverse.runs import MAPS, command_line, commands_of, traverse

DROP = MAPS / "one-way-drop.json"


# Depths are the Frame-Stewart numbers: the fewest moves that carry the tower to another peg.
@pytest.mark.parametrize("discs, depth", [(1, 1), (2, 3), (5, 13), (9, 41)])
def test_hanoi_has_the_counts_of_its_formula(discs, depth):
    report = traverse("hanoi", "--scenario", f"4x{discs}")
    assert report["complete"] and report["key"] == "state"
    assert report["states"] == 4**discs
    assert report["transitions"] == 6 * (4**discs - 2**discs)
    assert report["depth"] == depth
    assert (report["wins"], report["shortest_win"], report["softlocks"]) == (0, None, None)


# The smallest disc has 3 moves. Then it has 3 again, and the next disc 2, which alone are new.
@pytest.mark.parametrize("limit", [("--max-depth", 2), ("--max-states", 5), ("--max-states", 10)])
def test_a_limit_ends_on_a_whole_level(limit):
    report = traverse("hanoi", "--scenario", "4x6", *limit, code=4)
    assert (report["states"], report["transitions"], report["depth"]) == (10, 18, 2)
    assert not report["complete"] and report["unreached"] is None
    assert report["incomplete_because"] == limit[0][2:].replace("-", "_")


def test_a_time_limit_is_inconclusive_and_progress_is_logged():
    result = lockstep(
        "traverse", "hanoi", "--scenario", "4x16", "--max-time", "0.8", "--threads", 1,
        "--progress-every", "1ms", "--json", code=4,
    )  # fmt: skip
    assert json.loads(result.stdout)["incomplete_because"] == "max_time"
    assert all(word in result.stderr for word in ("depth", "states", "/s", "memory", "disk"))
    assert "\r" not in result.stderr


def test_a_terminal_gets_one_redrawn_line():
    ours, theirs = pty.openpty()
    command = command_line("hanoi", "--scenario", "4x16", "--max-time", "0.8", "--threads", 1)
    subprocess.run(command, stderr=theirs, stdout=subprocess.DEVNULL, timeout=60)
    os.close(theirs)
    shown = os.read(ours, 65536)
    os.close(ours)
    assert shown.startswith(b"\rsearching: depth") and b"\n" not in shown


def test_a_search_cut_short_reports_only_the_traps_that_it_proved():
    whole = traverse("pegs", "--scenario", "4x4", code=1)
    early = traverse("pegs", "--scenario", "4x4", "--max-depth", 2, code=4)
    late = traverse("pegs", "--scenario", "4x4", "--max-depth", 11, code=1)
    assert (early["softlocks"], early["proved_softlocks"], early["findings"]) == (None, 0, [])
    assert late["softlocks"] is None and 0 < late["proved_softlocks"] < whole["softlocks"]


def test_no_softlocks_skips_the_analysis():
    report = traverse("tactics", "--scenario", DROP, "--no-softlocks")
    assert report["complete"] and (report["softlocks"], report["stuck"]) == (None, None)


def test_every_witness_replays_and_is_as_long_as_reported(tmp_path):
    scenario = MAPS / "ammunition-runs-out.json"
    report = traverse("tactics", "--scenario", scenario, "--witnesses", tmp_path, code=1)
    lengths = {f"content:{name}": depth for name, depth in report["reached"].items()}
    lengths |= {crossing["witness"]: crossing["depth"] for crossing in report["crossings"]}
    for name, length in (lengths | {"win": report["shortest_win"]}).items():
        assert len(commands_of(report["witnesses"][name])) == length
    assert read_lines(report["witnesses"]["win"])[-1]["status"] == "won"
    assert len(lockstep_json("replay", tmp_path)) == len(report["witnesses"])


def test_the_page_names_the_findings(tmp_path):
    lockstep("traverse", "tactics", "--scenario", DROP, "--html", tmp_path / "a.html", code=1)
    assert "Points of no return" in (tmp_path / "a.html").read_text()


def test_a_baseline_fails_only_on_new_or_grown_findings(tmp_path):
    path = tmp_path / "baseline.json"
    run = ("tactics", "--scenario", DROP, "--baseline", path)
    traverse(*run, "--update-baseline")
    report = traverse(*run)
    assert report["accepted"] == report["findings"] != []

    reviewed = json.loads(path.read_text())
    first, *others = reviewed["findings"]
    for findings in (others, [{**first, "count": first["count"] - 1}, *others]):
        path.write_text(json.dumps({"version": 1, "findings": findings}))
        report = traverse(*run, code=1)
        assert set(report["findings"]) - set(report["accepted"]) == {first["finding"]}

    kept = [{**first, "reason": "by design"}, *others]
    gone = {"scenario": first["scenario"], "finding": "no-win"}
    path.write_text(json.dumps({"version": 1, "findings": [*kept, gone]}))
    assert "gone: no-win" in lockstep("traverse", *run).stderr
    traverse(*run, "--update-baseline")
    assert json.loads(path.read_text())["findings"] == kept


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"version":2,"findings":[]}', "version"),
        ('{"version":1,"findings":[{"scenario":"a"}]}', "/findings/0/finding"),
        ('{"version":1}', "/findings"),
    ],
)
def test_a_bad_baseline_is_refused(tmp_path, text, message):
    (tmp_path / "b.json").write_text(text)
    result = lockstep("traverse", "hanoi", "--baseline", tmp_path / "b.json", code=2)
    assert message in result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["hanoi", "--coarse"], "refinements"),
        (["hanoi", "--campaign"], "stages"),
        (["efp", "--campaign", "--stages", "0"], "--stages must be from 1"),
        (["hanoi", "--memory", "1M"], "--memory is too low"),
        (["hanoi", "--scenario", "4x17"], "4x17"),
    ],
)
def test_an_impossible_request_is_bad_input(arguments, message):
    assert message in lockstep("traverse", *arguments, code=2).stderr


def test_both_laps_of_escape_from_pong_are_won_on_the_real_emulator(tmp_path):
    reports = lockstep_json(
        "traverse", "efp", "--campaign", "--coarse", "--stages", 26, "--witnesses", tmp_path
    )
    assert len(reports) == 26 and not any(report["complete"] for report in reports)
    played = 0
    for report in reports:
        assert report["entry"]["commands"] == played
        played += report["shortest_win"]

    found, stored = tmp_path / "campaign.jsonl", ROOT / "traces/efp/campaign.jsonl"
    for trace in (found, stored):
        end = read_lines(trace)[-1]["values"]
        assert (end["lap"], end["level"]) == (3, 1)
    lockstep("replay", found, "--runtime", f"libretro:{ROOT}/games/efp/nestopia.json")
    lockstep("replay", stored, "--runtime", "efp")


def test_a_stage_that_is_not_won_leaves_the_rest_unknown():
    result = lockstep(
        "traverse", "efp", "--campaign", "--coarse", "--stages", 3, "--max-depth", 1, code=4
    )
    assert "Won 0 of 3 stages; not entered, so unknown: lap1-level02, lap1-level03" in result.stdout
