"""The state of a tactics game and what a command does to it, for twin.py."""

from __future__ import annotations

import dataclasses
from typing import Any

from twin_map import Map, Tile

Object = dict[str, Any]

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
