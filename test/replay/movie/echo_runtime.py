"""A game whose state is its scenario and its last command. Arguments: the scenarios it lists."""

import json
import sys

HELLO = {"engine": "echo", "build": "1", "capabilities": ["reset", "step", "snapshot"]}

tick, values = 0, {}
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "reset":
        tick, values = 0, {"scenario": request.get("scenario")}
    elif request["op"] == "step":
        tick, values = tick + 1, {**values, request["command"]: request["args"]}
    reply = {"tick": tick, "values": values}
    if request["op"] == "hello":
        reply = {**HELLO, "scenarios": sys.argv[1:]}
    print(json.dumps({"ok": True, **reply}), flush=True)
