"""The model against the Python twin. bench/tactics_agreement.py does the same at length."""

import collections
import random

import pytest

from games.tactics.support import TRACES, TWIN, agreement, serve, twin, write_map
from harness import LOCKSTEP, lockstep, lockstep_json

FACINGS = ["north", "east", "south", "west"]


@pytest.mark.parametrize("scenario", twin.Tactics.scenarios)
def test_they_agree_on_a_built_in_scenario(scenario):
    assert agreement.agree(LOCKSTEP, scenario, 600)["commands"] == 600


def random_map(generator, name):
    """A crowded map with no outer wall, and every kind of thing on it."""
    tiles = [(x, y) for x in range(8) for y in range(6)]
    generator.shuffle(tiles)
    glyphs = "o" * 7 + "EE###==~^>v<"
    ground = collections.defaultdict(lambda: ".", zip(tiles, glyphs))
    posts, walls, floor = tiles[:7], tiles[9:12], tiles[len(glyphs):]
    pick, between = generator.choice, generator.randint
    content = {
        "name": name,
        "tiles": ["".join(ground[x, y] for x in range(8)) for y in range(6)],
        "stride": between(3, 15),
        "lethal": pick([True, False, False]),
        "facing": pick(FACINGS),
        "ammo": between(0, 7),
        "squad": [{"at": pick(posts), "hit_points": between(2, 3)} for _ in range(3)],
        "targets": [{"id": f"target{n}", "at": floor.pop()} for n in range(2)],
        "doors": [
            {"id": "locked", "at": floor.pop(), "key": "key"},
            *({"id": f"door{n}", "at": floor.pop(), "open": n == 1} for n in range(3)),
        ],
        "switches": [{"at": wall, "doors": ["door1", "door0"]} for wall in walls],
        "items": [
            {"id": "key", "at": posts[0], "kind": "key"},
            *({"id": kind, "at": post, "kind": kind, "amount": between(1, 3)}
              for kind, post in zip(["ammo", "medkit", "supply"], posts[1:])),
        ],
        "triggers": [
            {"id": "alarm", "at": posts[3], "alarm": True, "doors": ["door0", "door1"]},
            {"id": "mine", "at": posts[2], "damage": between(1, 2)},
        ],
        "objectives": [
            {"id": "main", "primary": True, "needs": [pick(["key", "door1", "guard0"])]},
            {"id": "side", "needs": ["mine", "guard1"], "unless": ["target0"]},
        ],
    }
    level = twin.Map(content)
    content["guards"] = []
    for number in range(4):
        home = floor.pop()
        near = [t for t in floor if level.first_step(twin.Tile(*home), twin.Tile(*t), True)]
        content["guards"].append({
            "id": f"guard{number}", "route": [home, *generator.choices([home, *near], k=number)],
            "facing": pick(FACINGS), "hit_points": between(1, 3), "sight": between(0, 8),
            "hearing": between(0, 9),
        })
    return content


def test_they_agree_on_random_maps_where_everything_happens(tmp_path):
    tally = collections.Counter()
    for seed in range(12):
        generator = random.Random(seed)
        first, second = random_map(generator, "first"), random_map(generator, "second")
        if seed % 3 == 0:
            first["squad"] = first["squad"][:1]
        path = write_map(tmp_path, {"maps": [first, second]})
        tally += agreement.agree(LOCKSTEP, str(path), 300, seed)
    assert set(tally) == {
        "commands", "episodes", "projectile_spawn", "projectile_end", "soldier_hit", "guard_hit",
        "guard_alert", "guard_calm", "guard_down", "door_open", "door_shut", "pickup", "trigger",
        "target_destroyed", "objective_complete", "map_start", "map_cleared", "squad_lost",
    }


def test_a_changed_rule_is_noticed(monkeypatch):
    monkeypatch.setattr("twin_play.Play.draw", lambda _: 0)
    with pytest.raises(agreement.Disagreement):
        agreement.agree(LOCKSTEP, "map01-north-east", 1000)


@pytest.mark.parametrize("scenario", ["map01-north-east", "campaign"])
def test_they_describe_the_same_content(scenario):
    described = serve({"op": "reset", "scenario": scenario}, {"op": "describe"})[1]
    game = twin.Tactics(scenario)
    assert (described["content"], described["objectives"]) == (game.content, game.objectives)
    assert [(s["name"], s["goal"]) for s in described.get("stages", [])] == list(game.stages)


@pytest.mark.parametrize("runtime", ["tactics", TWIN], ids=["model", "twin"])
def test_the_recorded_traces_replay(runtime):
    reports = lockstep_json("replay", TRACES, "--runtime", runtime)
    assert [report["verdict"] for report in reports] == ["match"] * len(list(TRACES.iterdir()))


def test_recording_the_twin_again_gives_the_stored_trace(tmp_path):
    trace = tmp_path / "again.jsonl"
    lockstep("record", TWIN, "--scenario", "map01-north-east", "--seed", 731, "--random", 100,
             "-o", trace)
    assert trace.read_bytes() == (TRACES / "map01-north-east-random.jsonl").read_bytes()
