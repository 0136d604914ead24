"""The ground of a tactics map, for twin.py: routes and sight, as docs/tactics.md states them."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

BUILT_IN = Path(__file__).resolve().parent / "maps"
DIRECTIONS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
DROPS = {"^": "north", ">": "east", "v": "south", "<": "west"}


class Tile(NamedTuple):
    x: int
    y: int

    def towards(self, way: str, steps: int = 1) -> Tile:
        east, south = DIRECTIONS[way]
        return Tile(self.x + steps * east, self.y + steps * south)

    def bearing(self, facing: str, to: Tile) -> tuple[int, int]:
        """How far `to` lies ahead, and how far to either side."""
        east, south = to.x - self.x, to.y - self.y
        ahead = {"north": -south, "east": east, "south": south, "west": -east}[facing]
        return ahead, abs(east if facing in ("north", "south") else south)


class Route(NamedTuple):
    steps: list[str]
    doors: set[int]


def tiles_between(start: Tile, end: Tile) -> list[Tile]:
    length = max(abs(end.x - start.x), abs(end.y - start.y))

    def along(first: int, last: int, step: int) -> int:
        offset = (2 * abs(last - first) * step + length) // (2 * length)
        return first + offset if last > first else first - offset

    return [Tile(along(start.x, end.x, i), along(start.y, end.y, i)) for i in range(1, length)]


class Map:
    def __init__(self, file: dict[str, Any]) -> None:
        self.file = file
        self.name: str = file["name"]
        left, top = file.get("origin", [0, 0])
        self._ground: dict[Tile, str] = {
            Tile(left + x, top + y): glyph
            for y, row in enumerate(file["tiles"]) for x, glyph in enumerate(row) if glyph != " "
        }
        self._placed = {
            (kind, Tile(*thing["at"])): number
            for kind in ("door", "item", "target", "trigger")
            for number, thing in enumerate(self.all(kind))
        }
        switches = file.get("switches", [])
        self.switches = {Tile(*switch["at"]): self.doors_of(switch) for switch in switches}
        self.remote_doors = {
            door for worker in switches + self.all("trigger") for door in self.doors_of(worker)
        }

    def all(self, kind: str) -> list[dict[str, Any]]:
        things: list[dict[str, Any]] = self.file.get(kind + "s", [])
        return things

    def on(self, kind: str, tile: Tile) -> int | None:
        """The number of the door, item, target or trigger on a tile."""
        return self._placed.get((kind, tile))

    def doors_of(self, worker: dict[str, Any]) -> list[int]:
        """The doors that a switch or a trigger works."""
        listed = worker.get("doors", [])
        return [number for number, door in enumerate(self.all("door")) if door["id"] in listed]

    def ground(self, tile: Tile) -> str:
        return self._ground.get(tile, "#")

    def is_opaque(self, tile: Tile, open_doors: set[int]) -> bool:
        door = self.on("door", tile)
        return self.ground(tile) == "#" or (door is not None and door not in open_doors)

    def sees(self, eye: Tile, facing: str, sight: int, tile: Tile, open_doors: set[int]) -> bool:
        ahead, aside = eye.bearing(facing, tile)
        return aside <= ahead <= sight and not any(
            self.is_opaque(between, open_doors) for between in tiles_between(eye, tile)
        )

    def _can_step(self, start: Tile, way: str, is_guard: bool) -> bool:
        def passable(tile: Tile) -> bool:
            if self.ground(tile) in DROPS:
                return not is_guard and DROPS[self.ground(tile)] == way
            barred = self.on("target", tile), self.on("door", tile) if is_guard else None
            return self.ground(tile) in ".oE" and barred == (None, None)

        return passable(start) and passable(start.towards(way))

    @functools.cache
    def _distances(self, goal: Tile, is_guard: bool) -> dict[Tile, int]:
        distances, queue = {goal: 0}, [goal]
        for tile in queue:
            for way in DIRECTIONS:
                before = tile.towards(way, -1)
                if before not in distances and self._can_step(before, way, is_guard):
                    distances[before] = distances[tile] + 1
                    queue.append(before)
        return distances

    @functools.cache
    def first_step(self, start: Tile, goal: Tile, is_guard: bool) -> str | None:
        """None at the goal, or if there is no route."""
        distances = self._distances(goal, is_guard)
        for way in DIRECTIONS if start in distances else ():
            is_nearer = distances.get(start.towards(way)) == distances[start] - 1
            if is_nearer and self._can_step(start, way, is_guard):
                return way
        return None

    @functools.cache
    def moves(self, start: Tile) -> dict[Tile, Route]:
        """The routes to the other posts within a stride, by y and then x."""
        routes = {}
        for post in (tile for tile, glyph in self._ground.items() if glyph in "oE"):
            route, at = Route([], set()), start
            while way := self.first_step(at, post, False):
                at = at.towards(way)
                route.steps.append(way)
                if (door := self.on("door", at)) is not None:
                    route.doors.add(door)
            if 0 < len(route.steps) <= self.file.get("stride", 9):
                routes[post] = route
        return routes


@functools.cache
def _parse_maps(text: str) -> list[Map]:
    file = json.loads(text)
    return [
        load_maps(entry)[0] if isinstance(entry, str) else Map(entry)
        for entry in file.get("maps", [file])
    ]


def load_maps(scenario: str) -> list[Map]:
    """The maps of a built-in scenario, or of a scenario file."""
    path = Path(scenario) if scenario.endswith(".json") else BUILT_IN / f"{scenario}.json"
    return _parse_maps(path.read_text(encoding="utf-8-sig"))
