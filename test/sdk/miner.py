"""The rules of miner.c and miner.lua, as a model."""

import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "sdk/python"))
from lockstep_runtime import RUNNING, WON, Game, serve  # noqa: E402

TOOLS = ("hands", "spade", "drill")


class Miner(Game):
    name = "miner"
    scenarios = ("shallow", "deep")
    content = ("sky",)
    commands = {"press": {"buttons": [], "dy": 0, "hurry": False}, "dig": {"tool": TOOLS}}

    def reset(self, seed):
        return {"at": [0, 0], "purse": {"gold": 0, "empty": True, "gems": []}, "rng": seed % 65521,
                "seed": seed, "name": '"Zoë"\\\né💎\xed\xa0\x80', "friend": None, "half": 0x3F000000}

    def legal(self, state):
        pads = ([], ["left"], ["right"], ["left", "right"])
        for buttons, dy, hurry in itertools.product(pads, (-1, 0, 1), (False, True)):
            yield "press", {"buttons": buttons, "dy": dy, "hurry": hurry}
        yield from (("dig", {"tool": tool}) for tool in TOOLS)

    def step(self, state, command, args, events):
        if command == "dig":
            state["rng"] = state["rng"] * 17364 % 65521 + 1
            if found := state["rng"] % 3 * TOOLS.index(args["tool"]):
                state["purse"].update(gold=state["purse"]["gold"] + found, empty=False)
                events.append({"type": "found", "gold": found})
            return
        x, depth = state["at"]
        x += (("right" in args["buttons"]) - ("left" in args["buttons"])) * (1 + args["hurry"])
        state["at"] = [max(-3, min(3, x)), max(-1, min(1, depth + args["dy"]))]

    def status(self, state):
        return WON if state["purse"]["gold"] >= (40 if self.scenario == "deep" else 6) else RUNNING

    def reached(self, state):
        return ["sky"] * (state["at"][1] < 0)


serve(Miner)
