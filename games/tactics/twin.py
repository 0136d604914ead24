"""The tactics game in Python, written from docs/tactics.md, as a protocol 1 runtime.

    lockstep record "exec:python3 games/tactics/twin.py" --random 100 -o play.jsonl

It shares authors with the C++ model, but no code. It favours plainness over speed, and trusts its
map files: the model is what checks them. This file is what a game owes the protocol, which
sdk/python/lockstep_runtime.py speaks; twin_play.py and twin_map.py hold the rest of the rules.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "sdk" / "python")]

from lockstep_runtime import LOST, RUNNING, WON, Game, Object, Refusal, serve  # noqa: E402
from twin_map import DIRECTIONS, Map, Tile, load_maps  # noqa: E402
from twin_play import (  # noqa: E402
    KINDS, Guard, Play, Projectile, Soldier, State, new_state, usable_doors,
)


def record_values(record: Soldier | Guard | Projectile) -> Object:
    return {
        name: value._asdict() if isinstance(value, Tile) else value
        for name, value in vars(record).items()
    }


class Tactics(Game):
    name = "tactics"
    engine = "tactics-twin"
    scenarios = (
        "map01-north-east", "map02-motor-pool", "map03-barracks", "map04-pump-house",
        "map05-citadel", "campaign",
    )
    scenario_files = True
    commands = {
        "move": {"x": int, "y": int},
        "turn": {"facing": str},
        "wait": {},
        "fire": {},
        "use": {},
        "select": {"soldier": int},
    }
    hidden = ("/rng",)
    unkeyed = ("/beats",)

    def __init__(self, scenario: str) -> None:
        try:
            self.levels = load_maps(scenario)
        except (OSError, json.JSONDecodeError) as error:
            raise Refusal("unknown_scenario", f"{scenario}: {error}") from error
        self.content = [
            name for level in self.levels
            for name in self.ids(level, {kind: range(len(level.all(kind))) for kind in KINDS}, True)
        ]
        self.objectives = [name for name in self.content if "objective:" in name]
        if len(self.levels) > 1:
            self.stages = [(level.name, f"{level.name}/exit") for level in self.levels]

    def ids(self, level: Map, numbers: Object, with_exit: bool) -> list[str]:
        names = [f"{kind}:{level.all(kind)[n]['id']}" for kind in numbers for n in numbers[kind]]
        prefix = f"{level.name}/" if len(self.levels) > 1 else ""
        return [prefix + name for name in names + ["exit"] * with_exit]

    def reset(self, seed: int) -> State:
        return new_state(0, self.levels[0], seed % 16)

    def legal(self, state: State) -> Iterator[tuple[str, Object]]:
        if state.outcome == "cleared":
            yield "wait", {}
            return
        level = self.levels[state.map]
        for post, route in level.moves(state.soldier.at).items():
            if route.doors <= state.done["door"]:
                yield "move", post._asdict()
        yield from (("turn", {"facing": way}) for way in DIRECTIONS if way != state.facing)
        yield "wait", {}
        if state.ammo > 0 and None in state.projectiles:
            yield "fire", {}
        if usable_doors(level, state):
            yield "use", {}
        others = (number for number in range(len(state.squad)) if number != state.selected)
        yield from (("select", {"soldier": number}) for number in others)

    def accepts(self, state: State, command: str, args: Object) -> bool:
        return (command, args) in self.legal(state)

    def step(self, state: State, command: str, args: Object, events: list[Object]) -> int:
        if state.outcome == "cleared":
            self.start_next_map(state)
            events.append({"type": "map_start", "map": state.map})
            ticks = 1
        else:
            ticks = Play(self.levels[state.map], state, events).run(command, args)
        if state.outcome != "lost":
            is_last_map = state.map == len(self.levels) - 1
            Play(self.levels[state.map], state, events).check_objectives(is_last_map)
        return ticks

    def start_next_map(self, state: State) -> None:
        fresh = new_state(state.map + 1, self.levels[state.map + 1], state.rng)
        for veteran, soldier in zip(state.squad, fresh.squad):
            soldier.hit_points = veteran.hit_points
        fresh.ammo, fresh.beats = max(state.ammo, fresh.ammo), state.beats
        vars(state).update(vars(fresh))

    def status(self, state: State) -> str:
        return {"won": WON, "lost": LOST}.get(state.outcome, RUNNING)

    def reached(self, state: State) -> Iterable[str]:
        for earlier in self.levels[:state.map]:
            yield from self.ids(earlier, {}, True)
        yield from self.ids(self.levels[state.map], state.done, state.outcome in ("cleared", "won"))

    def values(self, state: State) -> Object:
        projectiles = [p and record_values(p) for p in state.projectiles]
        while projectiles and projectiles[-1] is None:
            projectiles.pop()
        return {
            "map": state.map,
            "outcome": state.outcome,
            "squad": [record_values(soldier) for soldier in state.squad],
            "selected": state.selected,
            "facing": state.facing,
            "ammo": state.ammo,
            "guards": [record_values(guard) for guard in state.guards],
            "projectiles": projectiles,
            "rng": state.rng,
            "beats": state.beats,
            **{f"{k}s": sum(1 << n for n in state.done[k]) for k in KINDS if k != "guard"},
        }


if __name__ == "__main__":
    serve(Tactics)
