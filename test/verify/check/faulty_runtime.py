"""A token on a ring that speaks the protocol, with the faults that its arguments name."""

import hashlib
import json
import os
import sys
import time

FAULTS = set(sys.argv[1:])
COMMANDS = [
    {"command": "wait", "args": {}},
    {"command": "shift", "args": {}},
    {"command": "leap", "args": {"by": 2}},
    *(
        {"command": "press", "args": {"buttons": buttons}}
        for buttons in ([], ["left"], ["right"], ["left", "right"])
    ),
]


class Ring:
    def __init__(self):
        self.resets = 0
        self.outside = 0
        self.state = {}

    def hello(self, _):
        lacking = {"legal"} if "no_legal" in FAULTS else set()
        capabilities = {"reset", "step", "snapshot", "legal", "save", "restore", "portable_save"}
        return {
            "engine": "ring", "build": "1", "scenarios": ["ring"],
            "unkeyed": [] if "hash_only" in FAULTS else ["/score"],
            "capabilities": sorted(capabilities - lacking),
            "whole_state": "partial" not in FAULTS,
        }

    def reset(self, _):
        self.state = {"tick": 0, "place": 0, "gear": 0, "score": 0, "spring": 0}
        if "clock" in FAULTS:
            self.state["score"] = int(time.time())
        if "leaky_reset" in FAULTS:
            self.state["score"] = self.resets
        self.resets += 1
        self.outside = 0
        return self.snapshot(None)

    def snapshot(self, _):
        values = {key: self.state[key] for key in ("gear", "place", "score")}
        reply = {"tick": self.state["tick"]}
        if "hash_only" in FAULTS:
            text = json.dumps(values, separators=(",", ":"))
            return {**reply, "state_hash": hashlib.sha256(text.encode()).hexdigest()}
        return reply if "stateless" in FAULTS else {**reply, "values": values}

    def legal(self, _):
        may_leap = self.state["place"] % 2 == 0 or ("listed" in FAULTS and self.state["place"] == 3)
        return {"commands": [item for item in COMMANDS if may_leap or item["command"] != "leap"]}

    def step(self, request):
        state, command = self.state, request["command"]
        if command == "leap" and state["place"] % 2:
            state["gear"] ^= "refusal" in FAULTS
            return {"ok": False, "error": "illegal_command", "message": "not from here"}
        if "crash" in FAULTS and state["tick"] == 20:
            sys.exit("out of cheese")
        buttons = request["args"].get("buttons", [])
        move = ("right" in buttons) - ("left" in buttons and "dead_button" not in FAULTS)
        state["place"] = (state["place"] + move + request["args"].get("by", 0)) % 4
        state["score"] += move > 0 and state["place"] == 0
        state["spring"] += command == "wait"
        self.outside += 1
        if command == "shift" and "dead_command" not in FAULTS:
            state["gear"] ^= not self.jams()
        state["tick"] += 1
        return self.snapshot(None)

    def jams(self):
        causes = {
            "global": self.outside, "unhashed": self.state["spring"],
            "tick": self.state["tick"], "score": self.state["score"],
        }
        return any(fault in FAULTS and value % 2 for fault, value in causes.items())

    def save(self, _):
        return {"state": json.dumps([os.getpid(), self.state])}

    def restore(self, request):
        process, self.state = json.loads(request["state"])
        if "process_id" in FAULTS and process != os.getpid():
            self.state["gear"] ^= 1
        return self.snapshot(None)


ring = Ring()
for line in sys.stdin:
    message = json.loads(line)
    print(json.dumps({"ok": True, **getattr(ring, message["op"])(message)}), flush=True)
