"""The rules of catcher.c, as a model, with the clock of docs/wine.md and the rand of MSVC."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "sdk/python"))
from lockstep_runtime import Game, serve  # noqa: E402

LANES = 5
CHARACTERS = {"a": "a", "space": " ", "7": "7"}


class Catcher(Game):
    name = "catcher"
    scenarios = ("start",)
    hidden = ("/rng", "/keys", "/buttons")
    commands = {"input": {"keys": [], "buttons": [], "x": 0, "y": 0}}

    def reset(self, seed):
        date, uptime = 10 ** 9 + seed, 10 ** 6 + seed
        state = {"lane": 0, "score": 0, "aim": {"x": 0, "y": 0}, "click": {"x": 0, "y": 0},
                 "typed": 0, "key_presses": 0, "right_clicks": 0, "rng": date + 3 * uptime,
                 "keys": [], "buttons": []}
        self.draw(state)
        return state

    def draw(self, state):
        state["rng"] = (state["rng"] * 214013 + 2531011) % 2 ** 32
        state["prize"] = (state["rng"] >> 16 & 0x7FFF) % LANES

    def legal(self, state):
        return [("input", {})]

    def accepts(self, state, command, args):
        return True

    def step(self, state, command, args, events):
        keys, buttons, place = args["keys"], args["buttons"], {"x": args["x"], "y": args["y"]}
        state["lane"] = (state["lane"] + ("right" in keys) - ("left" in keys)) % LANES
        if state["lane"] == state["prize"]:
            state["score"] += 1
            self.draw(state)
        for key in keys:
            if key not in state["keys"]:
                state["key_presses"] = (state["key_presses"] + 1) % 1024
                if key in CHARACTERS:
                    state["typed"] = (state["typed"] * 31 + ord(CHARACTERS[key])) % 1000
        if "left" in buttons:
            state["aim"] = place
            state["click"] = state["click"] if "left" in state["buttons"] else place
        if "right" in buttons and "right" not in state["buttons"]:
            state["right_clicks"] = (state["right_clicks"] + 1) % 64
        state.update(keys=keys, buttons=buttons)


serve(Catcher)
