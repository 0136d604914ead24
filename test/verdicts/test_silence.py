"""What one side leaves unsaid is not agreement."""

import gzip
import re
from pathlib import Path

from harness import lockstep, lockstep_json, served
from verdicts.support import bare, differing_paths, record, said


def test_a_newly_broken_invariant_diverges_in_replay(counter, later_counter):
    trace = record(counter, "--scenario", "leak")
    lockstep("replay", trace, "--runtime", counter)
    [report] = lockstep_json("replay", trace, "--runtime", later_counter, code=1)
    assert differing_paths(report) == ["/@broken"]


def test_a_newly_broken_invariant_diverges_in_compare_either_way_round(counter, later_counter):
    for sides in (later_counter, served(counter)), (counter, served(later_counter)):
        [report] = lockstep_json("compare", *sides, "--scenario", "leak", "--workers", 1, code=1)
        assert differing_paths(report) == ["/@broken"]


def test_check_names_an_invariant_that_its_play_broke(later_counter):
    # It fails for another reason: that invariant also reads the unkeyed score.
    [report] = lockstep_json("check", later_counter, "--scenario", "leak", "--steps", 20, code=1)
    assert any("broke the invariant" in caveat["text"] for caveat in report["caveats"])


def test_what_only_the_model_gave_is_not_quietly_covered(counter):
    # The oracle has the model's values, and never gives events, content or a status.
    oracle = bare("like-the-model", "no-legal")
    [report] = lockstep_json("compare", counter, oracle, "--steps", 50, "--workers", 1)
    remarks = " ".join(report["warnings"] + [each["text"] for each in report.get("caveats", [])])
    for covered, key in ("events", "events"), ("content", "reached"), ("endings", "status"):
        assert not report["coverage"][covered]["seen"] or key in remarks


def test_text_after_the_end_of_gzip_data_is_damage():
    text = Path(record(bare())).read_bytes()
    Path("joined.jsonl.gz").write_bytes(gzip.compress(text))
    lockstep("replay", "joined.jsonl.gz", "--runtime", bare())
    Path("joined.jsonl.gz").write_bytes(gzip.compress(text) + text)
    assert "joined.jsonl.gz" in said(
        lockstep("replay", "joined.jsonl.gz", "--runtime", bare(), code=2))


def test_a_campaign_whose_game_is_never_won_says_so():
    lockstep("traverse", bare("campaign"), code=1)
    result = lockstep("traverse", bare("campaign"), "--campaign", code=None)
    assert result.returncode in (0, 1, 4), said(result)
    assert re.search("not won|never won|no.win", result.stdout, re.IGNORECASE)


def test_an_invariant_broken_in_the_middle_of_a_command_is_found_or_disclaimed(counter):
    result = lockstep("traverse", counter, "--scenario", "dash", code=None)
    assert (result.returncode == 1 and "sound" in result.stdout) or (
        result.returncode == 0 and "between commands" in result.stdout), said(result)
