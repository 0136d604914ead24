"""A game whose state is a list of awkward texts, which grows, shrinks and changes at random."""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "sdk/python"))
from lockstep_runtime import Game, serve  # noqa: E402


class Scribbles(Game):
    name = "scribbles"
    commands = {"scribble": {"pen": range(2)}}

    def reset(self, seed):
        return {"count": 0, "map": "#" * 200, "texts": []}

    def legal(self, state):
        return [("scribble", {"pen": pen}) for pen in range(2)]

    def step(self, state, command, args, events):
        chance = random.Random(2 * state["count"] + args["pen"])
        state["count"] += 1
        at = chance.randint(0, len(state["texts"]))
        new = ["".join(chance.choices('a,"\\\n\u00e9\u00e8\u01e9\u4e2d\u4e2e', k=3)) for _ in "12"]
        state["texts"][at:at + chance.randint(0, 3)] = new[:chance.randint(0, 2)]
        return chance.randint(1, 12)


serve(Scribbles)
