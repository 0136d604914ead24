"""A small external game whose abilities and faults are chosen on the command line.

The player walks a corridor of cells 0 to 5. The key lies in cell 1 and opens the exit, cell 3.
A jump from cell 2 lands in cell 4, with no way back; from there `dive` loses, and a step right
leads to cell 5, where only waiting is possible. Nothing leads to the treasure.
"""

import json
import sys
import time
from pathlib import Path

FLAGS = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
COMMANDS = ["left", "right", "take", "jump", "dive", "wait"]
MOVES = {
    "left": {1: 0, 2: 1},
    "right": {0: 1, 1: 2, 2: 3, 4: 5},
    "jump": {2: 4},
    "dive": {4: -1},
    "wait": {cell: cell for cell in range(6)},
}


def legal(state):
    names = [name for name, moves in MOVES.items() if state["cell"] in moves]
    if state["cell"] == 2 and (not state["key"] or "bricked-up" in FLAGS):
        names.remove("right")
    if "tires" in FLAGS and state["tick"] > 12:
        names = ["wait"]
    elif state["cell"] == 1 and not state["key"]:
        names.append("take")
    return names if state["cell"] not in (3, -1) else []


def snapshot(state):
    values = {"cell": state["cell"], "key": state["key"], "clock": state["tick"]}
    if "hide-key" in FLAGS:
        del values["key"]
    reached = {"key": state["key"] and "hide-key" not in FLAGS, "exit": state["cell"] == 3}
    reached["cellar"] = state["cell"] == 5 and "cellar" in FLAGS
    reply = {
        "tick": state["tick"],
        "values": values,
        "status": {3: "won", -1: "lost"}.get(state["cell"], "running"),
        "reached": [name for name, holds in reached.items() if holds],
        "broken": ["dry"] if state["cell"] == -1 and "breach" in FLAGS else [],
    }
    reply.pop(FLAGS.get("without"), None)
    return reply


def hello():
    capabilities = ["reset", "step", "snapshot"]
    capabilities += [] if "no-legal" in FLAGS else ["legal"]
    capabilities += [] if "no-save" in FLAGS else ["save", "restore"]
    capabilities += ["describe"] if "describe" in FLAGS else []
    return {
        "engine": "maze",
        "build": "1",
        "capabilities": capabilities,
        "scenarios": ["maze"],
        "unkeyed": ["/clock"],
        "content": ["key", "exit", "treasure"],
        "has_goal": False if "no-goal" in FLAGS else "goal" in FLAGS or None,
        "stages": [{"name": "fetch", "goal": "key"}, {"name": "leave", "goal": "exit"}],
    }


def crash_if_due(state):
    """`crash=FILE` dies in cell 5 as many times as the file says."""
    if "crash" in FLAGS and state["cell"] == 5:
        counter = Path(FLAGS["crash"])
        if (left := int(counter.read_text())) > 0:
            counter.write_text(str(left - 1))
            sys.exit("the maze fell in")


def step(state, command):
    if command not in legal(state):
        return {"ok": False, "error": "illegal_command", "message": command}
    crash_if_due(state)
    state["tick"] += 1
    if command == "take":
        state["key"] = True
    else:
        state["cell"] = MOVES[command][state["cell"]]
    reply = snapshot(state)
    return {key: reply[key] for key in ("tick", "values")} if "thin-steps" in FLAGS else reply


def answer(request, state, saves):
    op = request["op"]
    if op == "hello":
        return hello()
    if op == "step":
        return step(state, request["command"])
    if op == "legal":
        names = [name for name in legal(state) if name != FLAGS.get("unlisted")]
        return {"commands": [{"command": name, "args": {}} for name in names]}
    if op == "describe":
        return {"sample_commands": [{"command": name, "args": {}} for name in [*COMMANDS, "swim"]]}
    if op == "save":
        saves.append(dict(state))
        return {"state": str(len(saves) - 1)}
    if op == "reset":
        state.update(cell=0, key=False, tick=0)
    if op == "restore":
        forgotten = {"cell": 0} if "bad-restore" in FLAGS else {}
        state.update(saves[int(request["state"])], **forgotten)
    return snapshot(state)


def main():
    state, saves = {}, []
    for number, line in enumerate(sys.stdin):
        if number == int(FLAGS.get("lives", -1)):
            sys.exit("the maze wore out")
        request = json.loads(line)
        if request["op"] == FLAGS.get("hangs"):
            Path("hanging").touch()
            time.sleep(60)
        print(json.dumps({"ok": True, **answer(request, state, saves)}), flush=True)


if __name__ == "__main__":
    main()
