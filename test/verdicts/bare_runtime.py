"""A counter with nothing of Lockstep's in it, and no save. Its arguments name its faults.

`go` adds 1, and 3 wins. `jump` is accepted only with the argument `pit`, and ends all play.
"""

import json
import os
import signal
import sys

options = set(sys.argv[1:])
n = tick = 0


def snapshot():
    reply = {"tick": tick, "values": {"n": n}}
    if "goal" in options or "no-commands" in options:
        reply["status"] = "won" if n == 3 else "running"
    if "secret" in options:
        reply.update(status="running", reached=[])
    if "constant-hash" in options:
        reply.update(state_hash="ab" * 32, broken=["last"] * (n == 199))
    if "campaign" in options:
        reply.update(status="running", reached=["a"] * (n >= 2) + ["b"] * (n >= 4))
    if "like-the-model" in options:
        reply["values"] = {"n": n, "left": 0, "score": 0, "x": 1, "y": 2}
    return reply


def hello():
    capabilities = ["reset", "step", "snapshot"]
    capabilities += ["legal"] * ("no-legal" not in options) + ["describe"] * ("describe" in options)
    reply = {"engine": "bare", "build": "1", "scenarios": ["default"], "capabilities": capabilities}
    if "secret" in options:
        reply.update(content=["secret"], has_goal=True)
    if "campaign" in options:
        reply.update(content=["a", "b"], stages=["a", "b"], has_goal=True)
    if "no-commands" in options:
        reply.update(has_goal=True)
    return reply


def legal():
    last = 5 if "campaign" in options else 3 if "like-the-model" in options else None
    is_stuck = n in (-1, last) or "no-commands" in options
    lists_jump = "pit" in options and (n > 0 or "listed-late" not in options)
    return [] if is_stuck else ["go"] + ["jump"] * lists_jump


def step(command):
    global n, tick
    if command not in legal() + ["jump"] * ("listed-late" in options and n == 0):
        return {"ok": False, "error": "illegal_command", "message": "not now"}
    n = -1 if command == "jump" else (n + 1) % 2 if "loop" in options else min(n + 1, 199)
    tick += 1
    if "crash-at-50" in options and tick == 50:
        open("crashed", "w").close()
        os._exit(9)
    if "twice" in options and tick == 3:
        print(json.dumps({"ok": True, **snapshot()}))
    return snapshot()


def answer(request):
    global n, tick
    if request["op"] == "hello":
        return hello()
    if request["op"] == "step":
        return step(request["command"])
    if request["op"] == "legal":
        return {"commands": [{"command": name, "args": {}} for name in legal()]}
    if request["op"] == "describe":
        return {"invariants": []}
    if request["op"] == "reset":
        n = tick = 0
    return snapshot()


for line in sys.stdin:
    print(json.dumps({"ok": True, **answer(json.loads(line))}), flush=True)
if "crash-at-exit" in options:
    os.kill(os.getpid(), signal.SIGSEGV)
