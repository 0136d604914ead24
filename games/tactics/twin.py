"""The tactics game in Python, written from docs/tactics.md, as a protocol 1 runtime.

    lockstep record "exec:python3 games/tactics/twin.py" --random 100 -o play.jsonl

It shares authors with the C++ model, but no code. It favours plainness over speed, and trusts its
map files: the model is what checks them. sdk/python/lockstep_runtime.py speaks the protocol.
"""

from __future__ import annotations

import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "sdk" / "python")]

from lockstep_runtime import LOST, RUNNING, WON, Game, Object, Refusal, serve  # noqa: E402
from twin_map import DIRECTIONS, Map, Tile, load_maps  # noqa: E402

TICKS_PER_BEAT = 4
MAX_HIT_POINTS = 3
MAX_AMMO = 7
PROJECTILE_RANGE = 6
PROJECTILE_RECORDS = 3
KINDS = ("door", "item", "target", "trigger", "guard", "objective")


@dataclasses.dataclass
class Soldier:
    at: Tile
    hit_points: int


@dataclasses.dataclass
class Guard:
    at: Tile
    goal: Tile
    facing: str
    hit_points: int
    mode: str = "patrol"
    leg: int = 0


@dataclasses.dataclass
class Projectile:
    at: Tile
    heading: str
    hostile: bool
    high: bool
    damage: int
    flown: int = 0


@dataclasses.dataclass
class State:
    map: int
    squad: list[Soldier]
    guards: list[Guard]
    projectiles: list[Projectile | None]
    facing: str
    ammo: int
    done: dict[str, set[int]]  # For each of KINDS, the numbers that are done or complete.
    rng: int
    beats: int
    selected: int = 0
    outcome: str = "fighting"

    @property
    def soldier(self) -> Soldier:
        return self.squad[self.selected]


def new_guard(plan: Object) -> Guard:
    home = Tile(*plan["route"][0])
    return Guard(home, home, plan.get("facing", "north"), plan.get("hit_points", 1))


def new_state(number: int, level: Map, rng: int) -> State:
    done: dict[str, set[int]] = {kind: set() for kind in KINDS}
    done["door"] = {n for n, door in enumerate(level.all("door")) if door.get("open")}
    return State(
        map=number,
        squad=[
            Soldier(Tile(*plan["at"]), plan.get("hit_points", MAX_HIT_POINTS))
            for plan in level.file["squad"]
        ],
        guards=[new_guard(plan) for plan in level.all("guard")],
        projectiles=[None] * PROJECTILE_RECORDS,
        facing=level.file.get("facing", "north"),
        ammo=level.file.get("ammo", 0),
        done=done,
        rng=rng,
        beats=0,
    )


class Play:
    """One command being played out, with a method for each term of the rules."""

    def __init__(self, level: Map, state: State, events: list[Object]) -> None:
        self.level, self.state, self.events = level, state, events

    def emit(self, kind: str, **fields: int) -> None:
        self.events.append({"type": kind, **fields})

    def run(self, command: str, args: Object) -> int:
        state = self.state
        route = self.apply(command, args)
        ticks = TICKS_PER_BEAT * max(1, len(route))
        for tick in range(ticks):
            if tick % TICKS_PER_BEAT == 0:
                state.beats = (state.beats + 1) % 65536
                if route:
                    self.step(route[tick // TICKS_PER_BEAT])
                for number, guard in self.standing():
                    self.act(number, guard)
            for record, projectile in enumerate(state.projectiles):
                if projectile and self.fly(projectile):
                    state.projectiles[record] = None
                    self.emit("projectile_end", record=record)
            if any(soldier.hit_points == 0 for soldier in state.squad):
                state.outcome = "lost"
                self.emit("squad_lost", map=state.map)
                return tick + 1
        return ticks

    def apply(self, command: str, args: Object) -> list[str]:
        """Returns the steps that the soldier is to take."""
        state = self.state
        if command == "move":
            return self.level.moves(state.soldier.at)[Tile(args["x"], args["y"])].steps
        if command == "turn":
            state.facing = args["facing"]
        elif command == "select":
            state.selected = args["soldier"]
        elif command == "use":
            for door in usable_doors(self.level, state):
                self.flip(door)
        elif command == "fire":
            state.ammo -= 1
            at = state.soldier.at
            self.shoot(at, state.facing, hostile=False)
            for number, guard in self.standing():
                hearing = self.level.all("guard")[number].get("hearing", 6)
                if abs(guard.at.x - at.x) + abs(guard.at.y - at.y) <= hearing:
                    self.alert(number, at)
        return []

    def standing(self) -> list[tuple[int, Guard]]:
        return [(n, guard) for n, guard in enumerate(self.state.guards) if guard.mode != "down"]

    def flip(self, door: int) -> None:
        self.state.done["door"] ^= {door}
        self.emit("door_open" if door in self.state.done["door"] else "door_shut", door=door)

    def achieve(self, kind: str, number: int, event: str) -> bool:
        """Marks something as done. Returns whether that is news."""
        if number in self.state.done[kind]:
            return False
        self.state.done[kind].add(number)
        self.emit(event, **{kind: number})
        return True

    def step(self, way: str) -> None:
        state, soldier = self.state, self.state.soldier
        soldier.at, state.facing = soldier.at.towards(way), way
        for number, guard in self.standing():
            if guard.at == soldier.at:
                if guard.mode != "patrol":
                    self.wound(state.selected, guard.hit_points)
                self.fall(number)
        if (item := self.level.on("item", soldier.at)) is not None:
            self.take(item, self.level.all("item")[item])
        trigger = self.level.on("trigger", soldier.at)
        if trigger is not None and self.achieve("trigger", trigger, "trigger"):
            self.spring(self.level.all("trigger")[trigger])

    def take(self, number: int, item: Object) -> None:
        state, amount = self.state, item.get("amount", 1)
        first = self.achieve("item", number, "pickup")
        if item["kind"] == "supply":
            state.ammo = max(state.ammo, amount)
        elif item["kind"] == "ammo" and first:
            state.ammo = min(MAX_AMMO, state.ammo + amount)
        elif item["kind"] == "medkit" and first:
            state.soldier.hit_points = min(MAX_HIT_POINTS, state.soldier.hit_points + amount)

    def spring(self, trigger: Object) -> None:
        for door in self.level.doors_of(trigger):
            if door not in self.state.done["door"]:
                self.flip(door)
        if trigger.get("alarm"):
            for number, _ in self.standing():
                self.alert(number, self.state.soldier.at)
        if trigger.get("damage"):
            self.wound(self.state.selected, trigger["damage"])

    def wound(self, number: int, damage: int) -> None:
        soldier = self.state.squad[number]
        least = 0 if self.level.file.get("lethal", True) else 1
        soldier.hit_points = max(least, soldier.hit_points - damage)
        self.emit("soldier_hit", soldier=number, damage=damage)

    def fall(self, number: int) -> None:
        fresh = new_guard(self.level.all("guard")[number])
        self.state.guards[number] = dataclasses.replace(fresh, hit_points=0, mode="down")
        self.achieve("guard", number, "guard_down")

    def alert(self, number: int, tile: Tile) -> None:
        guard = self.state.guards[number]
        guard.goal = tile
        if abs(tile.x - guard.at.x) > abs(tile.y - guard.at.y):
            guard.facing = "east" if tile.x > guard.at.x else "west"
        else:
            guard.facing = "south" if tile.y > guard.at.y else "north"
        if guard.mode == "patrol":
            guard.mode = "chase"
            self.emit("guard_alert", guard=number)

    def walk(self, guard: Guard, to: Tile) -> bool:
        """Returns whether there was a step to try."""
        way = self.level.first_step(guard.at, to, is_guard=True)
        if way is None:
            return False
        guard.facing = way
        if all(soldier.at != guard.at.towards(way) for soldier in self.state.squad):
            guard.at = guard.at.towards(way)
        return True

    def act(self, number: int, guard: Guard) -> None:
        state, plan = self.state, self.level.all("guard")[number]
        seen = [
            soldier.at for soldier in state.squad
            if self.level.sees(
                guard.at, guard.facing, plan.get("sight", 4), soldier.at, state.done["door"]
            )
        ]
        if guard.mode == "reload":
            guard.mode = "chase"
        elif seen and guard.mode == "patrol":
            self.alert(number, seen[0])
        elif seen:
            guard.goal = seen[0]
            _, aside = guard.at.bearing(guard.facing, guard.goal)
            if aside == 0 and None in state.projectiles:
                self.shoot(guard.at, guard.facing, hostile=True)
                guard.mode = "reload"
            else:
                self.walk(guard, guard.goal)
        elif guard.mode == "chase":
            if not self.walk(guard, guard.goal):
                guard.mode, guard.goal = "patrol", Tile(*plan["route"][0])
                self.emit("guard_calm", guard=number)
        else:
            self.patrol(guard, plan)

    def patrol(self, guard: Guard, plan: Object) -> None:
        route = [Tile(*stop) for stop in plan["route"]]
        if guard.at == route[guard.leg]:
            guard.leg = (guard.leg + 1) % len(route)
        if guard.at == route[guard.leg]:
            guard.facing = plan.get("facing", "north")
        else:
            self.walk(guard, route[guard.leg])

    def draw(self) -> int:
        self.state.rng = (5 * self.state.rng + 3) % 16
        return self.state.rng // 4

    def shoot(self, at: Tile, heading: str, hostile: bool) -> None:
        high = self.draw() >= 2
        damage = 2 if self.draw() == 3 else 1
        record = self.state.projectiles.index(None)
        self.state.projectiles[record] = Projectile(at, heading, hostile, high, damage)
        self.emit("projectile_spawn", record=record)

    def fly(self, projectile: Projectile) -> bool:
        """Returns whether the projectile ends."""
        if self.strike(projectile):
            return True
        at = projectile.at = projectile.at.towards(projectile.heading)
        projectile.flown += 1
        if self.level.is_opaque(at, self.state.done["door"]):
            return True
        if self.level.ground(at) == "=" and not (projectile.high or projectile.flown == 1):
            return True
        if (target := self.level.on("target", at)) is not None:
            if not projectile.hostile:
                self.achieve("target", target, "target_destroyed")
            return True
        return self.strike(projectile) or projectile.flown == PROJECTILE_RANGE

    def strike(self, projectile: Projectile) -> bool:
        if projectile.hostile:
            for number, soldier in enumerate(self.state.squad):
                if soldier.at == projectile.at:
                    self.wound(number, projectile.damage)
                    return True
            return False
        for number, guard in self.standing():
            if guard.at == projectile.at:
                self.emit("guard_hit", guard=number, damage=projectile.damage)
                guard.hit_points -= projectile.damage
                if guard.hit_points <= 0:
                    self.fall(number)
                else:
                    self.alert(number, self.state.soldier.at)
                return True
        return False

    def check_objectives(self, is_last_map: bool) -> None:
        state, level = self.state, self.level
        done = {level.all(kind)[n]["id"] for kind in KINDS for n in state.done[kind]}
        may_leave = all(level.ground(soldier.at) == "E" for soldier in state.squad)
        for number, objective in enumerate(level.all("objective")):
            if done.issuperset(objective["needs"]) and done.isdisjoint(objective.get("unless", [])):
                self.achieve("objective", number, "objective_complete")
            if objective.get("primary") and number not in state.done["objective"]:
                may_leave = False
        if may_leave:
            state.outcome = "won" if is_last_map else "cleared"
            self.emit("map_cleared", map=state.map)


def usable_doors(level: Map, state: State) -> list[int]:
    faced = state.soldier.at.towards(state.facing)
    if faced in level.switches:
        return level.switches[faced]
    door = level.on("door", faced)
    if door is None or door in state.done["door"] or door in level.remote_doors:
        return []
    taken = [level.all("item")[number]["id"] for number in state.done["item"]]
    return [door] if level.all("door")[door].get("key") in [None, *taken] else []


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
            "beats": state.beats,
            **{f"{k}s": sum(1 << n for n in state.done[k]) for k in KINDS if k != "guard"},
        }


if __name__ == "__main__":
    serve(Tactics)
