"""Small scenes whose outcome is worked out from docs/tactics.md, not from either program."""

from games.tactics.support import serve, write_map

from harness import lockstep, read_lines, write_lines

WAIT, FIRE, USE = ({"command": name, "args": {}} for name in ("wait", "fire", "use"))


def move(x, y=0):
    return {"command": "move", "args": {"x": x, "y": y}}


def corridor(row, **rest):
    return {"name": "scene", "tiles": [row], "facing": "east", "squad": [{"at": [0, 0]}], **rest}


def guard(x, facing, **rest):
    return [{"id": "guard", "route": [[x, 0]], "facing": facing, **rest}]


def play(folder, content, *commands, seed=0):
    """The replies to the commands."""
    lockstep("record", "tactics", "--scenario", write_map(folder, content), "--seed", seed,
             "--commands", write_lines(folder / "commands.jsonl", commands),
             "-o", folder / "trace.jsonl")
    return read_lines(folder / "trace.jsonl")[5::2]


def types(reply):
    return [event["type"] for event in reply["events"]]


def test_the_protocols_example_exchange():
    reset, step = serve(
        {"op": "reset", "scenario": "map01-north-east", "seed": 731},
        {"op": "step", "sequence": 1, "tick": 0, "command": "move", "args": {"x": 38, "y": 29}},
    )
    assert (reset["tick"], reset["legal"]) == (0, ["move", "turn", "wait"])
    assert len(reset["state_hash"]) == 64
    assert step["tick"] == 36  # Nine steps of four ticks.
    assert {"type": "projectile_spawn", "record": 0} in step["events"]


def test_the_first_draw_aims_and_the_second_wounds(tmp_path):
    # From 0 the generator goes 3, 2, 13, 4: draws of 0, 0, 3, 1. From 1 it goes 8, 11.
    scene = corridor("o......E", ammo=1)
    for seed, high, damage in [(0, False, 1), (2, True, 1), (1, True, 1), (3 + 16, False, 2)]:
        [shot] = play(tmp_path, scene, FIRE, seed=seed)[0]["values"]["projectiles"]
        assert shot == {"at": {"x": 4, "y": 0}, "heading": "east", "flown": 4, "hostile": False,
                        "high": high, "damage": damage}


def test_cover_stops_a_low_shot_unless_it_is_the_shooters_own(tmp_path):
    target = {"ammo": 1, "targets": [{"id": "drum", "at": [3, 0]}]}
    for row, seed, destroyed in [("o.=.E", 0, 0), ("o.=.E", 2, 1), ("o=..E", 0, 1)]:
        [reply] = play(tmp_path, corridor(row, **target), FIRE, seed=seed)
        assert reply["values"]["targets"] == destroyed


def test_a_guard_notices_shoots_reloads_and_kills(tmp_path):
    scene = corridor("o..E", guards=guard(2, "west"))
    replies = play(tmp_path, scene, *[WAIT] * 6)
    hit = ["projectile_spawn", "soldier_hit", "projectile_end"]
    assert list(map(types, replies)) == [["guard_alert"], hit, [], hit, [], hit + ["squad_lost"]]
    assert (replies[-1]["tick"], replies[-1]["status"], replies[-1]["legal"]) == (22, "lost", [])


def test_a_guard_hears_a_shot_through_a_shut_door_but_cannot_come(tmp_path):
    scene = corridor("o...E", ammo=1, doors=[{"id": "door", "at": [1, 0]}], guards=guard(3, "east"))
    [reply] = play(tmp_path, scene, FIRE)
    assert types(reply) == ["projectile_spawn", "guard_alert", "guard_calm", "projectile_end"]


def test_a_guard_taken_from_behind_does_no_harm(tmp_path):
    [reply] = play(tmp_path, corridor("o..E", guards=guard(2, "east", hit_points=3)), move(3))
    assert types(reply) == ["guard_down", "map_cleared"]
    assert (reply["status"], reply["reached"]) == ("won", ["exit", "guard:guard"])


def test_the_squads_condition_is_carried_to_the_next_map(tmp_path):
    first = corridor("o.E", ammo=5, triggers=[{"id": "mine", "at": [1, 0], "damage": 2}])
    second = corridor("ooE", name="next", ammo=2, squad=[{"at": [0, 0]}, {"at": [1, 0]}])
    cleared, begun = play(tmp_path, {"maps": [first, second]}, move(2), WAIT)
    assert (cleared["status"], cleared["legal"]) == ("running", ["wait"])
    assert (begun["tick"], begun["reached"], begun["values"]["ammo"]) == (9, ["scene/exit"], 5)
    assert [soldier["hit_points"] for soldier in begun["values"]["squad"]] == [1, 3]


def test_a_switch_opens_and_shuts(tmp_path):
    scene = corridor("o#.E", doors=[{"id": "gate", "at": [2, 0]}],
                     switches=[{"at": [1, 0], "doors": ["gate"]}])
    assert list(map(types, play(tmp_path, scene, USE, USE))) == [["door_open"], ["door_shut"]]
