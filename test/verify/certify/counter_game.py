"""A game for packages under test: count to 8. Its argument plants one fault."""

import json
import os
import sys

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
CAPABILITIES = ["reset", "step", "snapshot", "legal", "save", "restore"]


class Counter:
    def __init__(self):
        self.tick = self.count = self.bonus = 0

    def snapshot(self, _):
        values = {"count": self.count, "bonus": self.bonus, "clock": 0}
        if FAULT == "random":
            values["bonus"] = os.getpid()
        status = "won" if self.count == 8 else "running"
        scene = {"scene": str(os.getpid())} if FAULT == "scenery" else {}
        return {"tick": self.tick, "values": values, "status": status, **scene}

    def hello(self, _):
        if FAULT == "settings":
            open(os.environ["COUNTER_SETTINGS"]).close()
        portable = [] if FAULT == "local" else ["portable_save"]
        return {
            "engine": "counter",
            "build": "1",
            "capabilities": CAPABILITIES[:3] if FAULT == "unlisted" else CAPABILITIES + portable,
            "scenarios": ["map01", "map02"],
            "volatile": ["/clock"],
        }

    def reset(self, request):
        self.tick = self.count = self.bonus = 0
        return self.snapshot(request)

    def legal(self, _):
        names = ["add", "jump"] if FAULT == "stuck" else ["add"]
        return {"commands": [{"command": n, "args": {}} for n in names if 0 <= self.count < 8]}

    def step(self, request):
        if self.count < 0:
            return {"ok": False, "error": "illegal_command", "message": "stuck"}
        self.tick += 1
        self.count = -1 if request["command"] == "jump" else self.count + 1
        self.bonus += 3 if FAULT == "generous" else 2
        return self.snapshot(request)

    def save(self, _):
        return {"state": json.dumps([self.tick, self.count, self.bonus])}

    def restore(self, request):
        self.tick, self.count, bonus = json.loads(request["state"])
        if FAULT != "forgetful":
            self.bonus = bonus
        return self.snapshot(request)


game = Counter()
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps({"ok": True, **getattr(game, asked["op"])(asked)}), flush=True)
