"""The rules. The Game class in lockstep_runtime.py lists all that a game may have."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from lockstep_runtime import LOST, RUNNING, WON, Game, Object, serve

MAP = [
    "#########",  # ^ spikes
    "#..^.k#$#",  # k key, $ coin
    "#.###.#.#",
    "#.....D.#",  # D door
    "#######E#",  # E exit
]
STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


@dataclass
class State:
    """A search tells a Python game's states apart by their values, so none of these is hidden."""

    rng: int
    x: int = 1
    y: int = 1
    health: int = 2
    has_key: bool = False
    has_coin: bool = False
    steps: int = 0


def roll(state: State) -> int:
    """The rand() of Microsoft C."""
    state.rng = (state.rng * 214013 + 2531011) % 2**32
    return state.rng >> 16 & 0x7FFF


class Rules(Game):
    name = "@NAME@"
    scenarios = ["level1"]
    commands = {"move": {"direction": tuple(STEPS)}}
    unkeyed = ["/steps"]  # Compared, but never decides play.
    content = ["key", "coin", "exit"]
    invariants = ["outside_walls"]

    def reset(self, seed: int) -> State:
        return State(rng=seed % 2**32)

    def status(self, state: State) -> str:
        if state.health == 0:
            return LOST
        return WON if MAP[state.y][state.x] == "E" else RUNNING

    def legal(self, state: State) -> Iterator[tuple[str, Object]]:
        for direction, (dx, dy) in STEPS.items():
            ahead = MAP[state.y + dy][state.x + dx]
            if ahead != "#" and (ahead != "D" or state.has_key):
                yield "move", {"direction": direction}

    def step(self, state: State, command: str, args: Object, events: list[Object]) -> None:
        dx, dy = STEPS[args["direction"]]
        state.x += dx
        state.y += dy
        state.steps += 1
        here = MAP[state.y][state.x]
        if here == "k" and not state.has_key:
            state.has_key = True
            events.append({"type": "pickup", "item": "key"})
        if here == "$" and not state.has_coin:
            state.has_coin = True
            events.append({"type": "pickup", "item": "coin"})
        if here == "^" and roll(state) % 3 == 0:
            state.health -= 1
            events.append({"type": "hurt", "health": state.health})

    def reached(self, state: State) -> list[str]:
        found = {"key": state.has_key, "coin": state.has_coin, "exit": self.status(state) == WON}
        return [name for name in found if found[name]]

    def broken(self, state: State) -> list[str]:
        return ["outside_walls"] if MAP[state.y][state.x] == "#" else []

    def pack(self, state: State) -> Any:
        return asdict(state)

    def unpack(self, packed: Any) -> State:
        return State(**packed)


if __name__ == "__main__":
    serve(Rules)
