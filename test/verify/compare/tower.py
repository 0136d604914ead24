"""A small game for the tests of compare. Its arguments name the quirks that it has.

`climb` with the right rung, which is the floor's number modulo 4, goes up a floor. Any other rung
drops the climber to the ground, so random play does not get far.
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "sdk" / "python"))
import lockstep_runtime  # noqa: E402

QUIRKS = set(sys.argv[1:])
TOP = 12


class Tower(lockstep_runtime.Game):
    name = "tower"
    commands = {"climb": {"rung": range(4)}, "pay": {"coins": range(100)}}
    content = [f"floor{floor:02}" for floor in range(TOP + 1)] + ["cellar"]
    volatile = ["/paid"] if "volatile" in QUIRKS else []

    def reset(self, seed):
        return {"floor": 1 if "starts-high" in QUIRKS else 0, "paid": 0}

    def legal(self, state):
        purse = [9, 40] + ([77] if "generous" in QUIRKS and state["floor"] == 2 else [])
        purse += [5] * ("lists-more" in QUIRKS)
        return ([("climb", {"rung": rung}) for rung in range(4)]
                + [("pay", {"coins": coins}) for coins in purse])

    def accepts(self, state, command, args):
        return args.get("coins", 0) <= 40 or (command, args) in self.legal(state)

    def step(self, state, command, args, events):
        if command == "climb":
            is_right = args["rung"] == state["floor"] % 4
            state["floor"] = min(state["floor"] + 1, TOP) if is_right else 0
            return
        state["paid"] = args["coins"]
        if "tax" in QUIRKS and state["floor"] == TOP and args["coins"] > 0:
            state["paid"] += 1
        if "tip" in QUIRKS:
            state["paid"] += 1
        if "noisy" in QUIRKS:
            state["paid"] += 1 + int.from_bytes(os.urandom(6), "big")
        if "crash" in QUIRKS:
            sys.exit("the tower fell")

    def reached(self, state):
        return [f"floor{state['floor']:02}"]


class Narrowed(lockstep_runtime.Runtime):
    """With "no-save" or "no-legal", it does not own up to those requests."""

    def _hello(self, request):
        reply = super()._hello(request)
        hidden = {"save", "restore", "drop"} if "no-save" in QUIRKS else set()
        hidden |= {"legal", "describe"} if "no-legal" in QUIRKS else set()
        reply["capabilities"] = [name for name in reply["capabilities"] if name not in hidden]
        return reply


lockstep_runtime.Runtime = Narrowed
lockstep_runtime.serve(Tower)
