"""`lockstep traverse` on maps with one planted defect each.

The findings are those planted. The counts come from a plain search of the Python twin.
"""

import copy
import json

import pytest
from games.tactics.support import MAPS, TWIN, twin, write_map

from harness import lockstep, lockstep_json, read_lines


def ancestors(parents, keys):
    found, queue = set(keys), list(keys)
    for key in queue:
        queue += parents[key] - found
        found |= parents[key]
    return found


def plain_search(path):
    """A map's report, by the textbook method."""
    game = twin.Tactics(str(path))

    def key_of(state):
        return json.dumps({**game.values(state), "beats": None})

    queue = [game.reset(0)]
    depths, parents = {key_of(queue[0]): 0}, {key_of(queue[0]): set()}
    wins, losing, reached, transitions = set(), set(), set(game.reached(queue[0])), 0
    for state in queue:
        source = key_of(state)
        for command, args in game.legal(state):
            after = copy.deepcopy(state)
            game.step(after, command, args, [])
            transitions += 1
            reached.update(game.reached(after))
            key = key_of(after)
            if game.status(after) == "lost":
                losing.add(source)
                continue
            parents.setdefault(key, set()).add(source)
            if key not in depths:
                depths[key] = depths[source] + 1
                wins.add(key) if game.status(after) == "won" else queue.append(after)
    softlocks = set(depths) - ancestors(parents, wins)
    return {
        "complete": True, "states": len(depths), "transitions": transitions,
        "depth": max(depths.values()), "wins": len(wins),
        "shortest_win": min((depths[key] for key in wins), default=None),
        "softlocks": len(softlocks), "stuck": len(softlocks - ancestors(parents, losing)),
        "unreached": [name for name in game.content if name not in reached],
    }


def traverse(path, code, *options):
    [report] = lockstep_json("traverse", "tactics", "--scenario", path, *options, code=code)
    expected = plain_search(path)
    assert sorted(report["unreached"]) == sorted(expected.pop("unreached"))
    assert {key: report[key] for key in expected} == expected
    return report


def findings(report):
    return report["wins"] > 0, report["softlocks"], report["stuck"], sorted(report["unreached"])


# For each map: its findings, and the one edit that repairs it.
PLANTED = {
    "key-behind-its-door": (
        (True, 0, 0, ["door:vault", "item:vault-key"]),
        lambda m: m["items"][0].update(at=[5, 1]),
    ),
    # In the cellar: 4 facings at its foot before the ledger, and at each of 2 posts after it.
    "one-way-drop": (
        (True, 12, 12, []),
        lambda m: m["tiles"].__setitem__(2, "###.###"),
    ),
    # With the round gone and the mast whole: 4 facings at each of 3 posts, and the one state in
    # which it is still flying west.
    "ammunition-runs-out": (
        (True, 13, 13, []),
        lambda m: m["items"][0].update(kind="supply"),
    ),
    "dead-objective": (
        (True, 0, 0, ["objective:unnoticed"]),
        lambda m: m["triggers"][0].update(at=[2, 1]),
    ),
}


def planted_map(name):
    return json.loads((MAPS / f"{name}.json").read_text())


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_defect_is_the_only_finding(name):
    assert findings(traverse(MAPS / f"{name}.json", 1)) == PLANTED[name][0]


@pytest.mark.parametrize("name", PLANTED)
def test_the_repaired_map_has_no_finding(name, tmp_path):
    content = planted_map(name)
    PLANTED[name][1](content)
    assert findings(traverse(write_map(tmp_path, content), 0)) == (True, 0, 0, [])


def test_an_exit_behind_the_locked_door_leaves_no_win(tmp_path):
    content = planted_map("key-behind-its-door")
    content["tiles"][1] = "#o.o.o.E#"
    report = traverse(write_map(tmp_path, content), 1)
    assert findings(report) == (False, 12, 12, ["door:vault", "exit", "item:vault-key"])


def test_a_shot_that_cannot_be_dodged_dooms_without_sticking():
    report = traverse(MAPS / "crossfire.json", 1)
    assert report["softlocks"] > 0 and report["stuck"] == 0


@pytest.mark.parametrize("name, fatal", [("one-way-drop", "move"), ("ammunition-runs-out", "fire")])
def test_a_softlocks_witness_ends_on_the_fatal_command_and_replays_on_the_twin(
    name, fatal, tmp_path
):
    report = traverse(MAPS / f"{name}.json", 1, "--witnesses", tmp_path)
    traces = [path for label, path in report["witnesses"].items() if "softlock" in label]
    assert {read_lines(path)[-2]["command"] for path in traces} == {fatal}
    lockstep("replay", tmp_path, "--runtime", TWIN)


def test_the_first_map_is_sound():
    [report] = lockstep_json("traverse", "tactics", "--scenario", "map01-north-east")
    assert report["complete"] and findings(report) == (True, 0, 0, [])


def test_a_coarse_search_wins_the_campaign_and_the_twin_agrees(tmp_path):
    reports = lockstep_json("traverse", "tactics", "--scenario", "campaign", "--campaign",
                            "--coarse", "--witnesses", tmp_path)
    assert [report["stage"] for report in reports] == list(twin.Tactics.scenarios[:-1])
    assert read_lines(tmp_path / "campaign.jsonl")[-1]["status"] == "won"
    lockstep("replay", tmp_path / "campaign.jsonl", "--runtime", TWIN)
