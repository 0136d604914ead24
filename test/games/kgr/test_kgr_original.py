"""The model against the real program."""

import json
import random
from pathlib import Path

import pytest
from games.kgr.levels import ARENA, level_file, recording_file

from harness import ROOT, lockstep, lockstep_json, read_lines, write_lines

PROFILE = ROOT / "games/kgr/original.json"
ORIGINAL = f"native:{PROFILE}"


def record_and_replay(scenario, *options):
    """Gives the original's replies to the steps, each of which the model must repeat."""
    lockstep("record", ORIGINAL, "--scenario", scenario, *options, "-o", "t.jsonl")
    steps = read_lines("t.jsonl")[5::2]
    [report] = lockstep_json("replay", "t.jsonl")
    assert (report["runtime"], report["hashed_frames"]) == ("kgr", len(steps))
    assert report["caveats"] == []
    return steps


def test_both_sides_list_the_same_scenarios():
    hellos = [json.loads(lockstep("serve", runtime, stdin='{"op":"hello","protocol":1}\n').stdout)
              for runtime in ("kgr", ORIGINAL)]
    assert hellos[0]["scenarios"] == hellos[1]["scenarios"]
    assert len(hellos[0]["scenarios"]) == 492 + 330


# The mouse; the keyboard under the other rules; a damaged layout.
@pytest.mark.parametrize("scenario", ["sol_plws:plws001", "sol_kgr:kgr001", "sol_blb:blb013"])
def test_a_shipped_recording_matches_on_every_tick(scenario):
    assert record_and_replay(scenario, "--until-end")[-1]["status"] == "won"


def every_kind_of_input(seed):
    """The shipped recordings have no diagonal, and change neither control nor speed in play."""
    choose = random.Random(seed)
    entries = [lambda: [choose.randint(1, 28), choose.randint(1, 9), choose.randint(0, 40)],
               lambda: [choose.choice([*range(128, 133), *range(135, 140)]), choose.randint(0, 40)],
               lambda: [choose.choice([133, 134])],
               lambda: [choose.choice([146, 147, 147, 148, 156, 157])],
               lambda: [choose.randint(225, 244)]]
    return [byte for _ in range(250) for byte in choose.choices(entries, [3, 4, 3, 2, 1])[0]()]


@pytest.mark.parametrize("seed, ending", [(1, 166), (2, 255)])
def test_every_kind_of_input_matches(seed, ending):
    # Nothing can kill the hero here, so all of the input is played.
    picture = ARENA.replace("E", " ").replace("M", "X").replace("Z", " ").replace("N", "b")
    content = every_kind_of_input(seed) + [ending]
    scenario = recording_file(picture.replace("TTTTT", "aaaaa"), Content=str(content)[1:-1])
    steps = record_and_replay(scenario, "--until-end")
    assert len(steps) > 1000 and steps[-1]["status"] == "lost"


@pytest.mark.parametrize("rules, dig_while_falling", [("T", False), ("K", True)])
def test_guided_free_play_finds_no_divergence(rules, dig_while_falling):
    [report] = lockstep_json("compare", "kgr", ORIGINAL, "--steps", 3000, "--workers", 1, "--seed",
                             7, "--scenario", level_file(ARENA, rules, dig_while_falling))
    assert report["hashed_frames"] >= 3000 and "draw" in report["coverage"]["events"]["seen"]


def test_an_original_with_other_draws_diverges_on_its_first_draw():
    Path("other.json").write_text(json.dumps({
        "version": 1, "extends": str(PROFILE), "hooks": {"seeded_draw": {"draw": "borland"}}}))
    run = write_lines("run.jsonl", [{"command": "play", "args": {"dir": "right"}}] * 80)
    lockstep("record", "native:other.json", "--scenario", level_file(ARENA, "K"), "--seed", 1,
             "--commands", run, "-o", "t.jsonl")
    first = next(step for step in read_lines("t.jsonl")[5::2] if step["events"])
    # The first values of Borland's and Microsoft's rand() from seed 1 are 346 and 41.
    assert first["events"] == [{"type": "draw", "range": 100, "value": 46}]
    [report] = lockstep_json("replay", "t.jsonl", code=1)
    assert report["divergence"]["tick"] == first["tick"]


@pytest.mark.parametrize("runtime", ["kgr", ORIGINAL])
def test_the_stored_traces_match(runtime):
    assert len(lockstep_json("replay", ROOT / "traces/kgr", "--runtime", runtime)) == 3
