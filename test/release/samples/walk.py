#!/usr/bin/env python3
"""A walk east and north over 5 by 5 tiles. A stored checkpoint holds this file's hash."""

import json
import sys

x = y = tick = 0
for line in sys.stdin:
    request = json.loads(line)
    moves = ["east"] * (x < 4) + ["north"] * (y < 4)
    reply = {}
    if request["op"] == "hello":
        reply = {"engine": "walk", "build": "1", "has_goal": True, "scenarios": ["default"],
                 "capabilities": ["reset", "step", "snapshot", "legal"]}
    elif request["op"] == "legal":
        reply = {"commands": [{"command": name, "args": {}} for name in moves]}
    elif request["op"] == "reset":
        x = y = tick = 0
    elif request["op"] == "step" and request["command"] in moves:
        x += request["command"] == "east"
        y += request["command"] == "north"
        tick += 1
    elif request["op"] == "step":
        reply = {"ok": False, "error": "illegal_command", "message": "a wall"}
    state = {"tick": tick, "values": {"x": x, "y": y}, "status": "won" if x + y == 8 else "running"}
    print(json.dumps({"ok": True, **(reply or state)}), flush=True)
