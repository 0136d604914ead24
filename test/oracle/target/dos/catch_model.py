"""The rules of profiles/dos/catch.s, as a reconstruction would have them."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "sdk/python"))
from lockstep_runtime import RUNNING, WON, Game, serve  # noqa: E402

FIRST_DATE = 1_000_000_000  # docs/dos.md
REACH = int(sys.argv[1]) if len(sys.argv) > 1 else 40


def move_coin(state):
    for axis, size in (("coin_x", 320), ("coin_y", 200)):
        state["random"] = (state["random"] * 22695477 + 1) % 2**32
        state[axis] = (state["random"] >> 16) % size


class Catch(Game):
    name = "catch"
    scenarios = ["start"]
    commands = {"input": {"keys": [], "buttons": [], "x": -1, "y": -1, "ticks": 1}}
    hidden = ["/mouse"]

    def reset(self, seed):
        clock = int(time.strftime("%H%M%S", time.gmtime(FIRST_DATE + seed)), 16)
        state = {"x": 160, "y": 100, "score": 0, "random": clock, "mouse": {"x": 160, "y": 100}}
        move_coin(state)
        return state

    def legal(self, state):
        clicks = [{"x": x, "y": y, "buttons": ["left"]} for x in (40, 160, 280) for y in (50, 150)]
        keys = [{"keys": [key]} for key in ("left", "right", "up", "down", "space")]
        return [("input", args) for args in clicks + keys]

    def accepts(self, state, command, args):
        return True

    def step(self, state, command, args, events):
        state["mouse"] |= {axis: args[axis] for axis in "xy" if args[axis] >= 0}
        for ticks in range(1, args["ticks"] + 1):
            self.tick(state, args["keys"], args["buttons"])
            if self.status(state) == WON:
                break
        return ticks

    def tick(self, state, keys, buttons):
        for axis, less, more, size in (("x", "left", "right", 320), ("y", "up", "down", 200)):
            moved = state[axis] + 4 * ((more in keys) - (less in keys))
            if 0 <= moved < size:
                state[axis] = moved
        if "left" in buttons:
            state |= state["mouse"]
        if "right" in buttons or "space" in keys:
            move_coin(state)
        elif all(abs(state[axis] - state[f"coin_{axis}"]) <= REACH for axis in "xy"):
            state["score"] += 1
            move_coin(state)

    def status(self, state):
        return WON if state["score"] == 5 else RUNNING


serve(Catch)
