"""A counter that gives one optional key: keyed_runtime.py KEY WHEN [OPTION...].

WHEN is `always`, `never`, `late` (from tick 3 on), or `snapshot` (never in a step's reply).
"""

import json
import sys
import time

key, when, *options = sys.argv[1:]
VALUES = {"events": [{"type": "a"}], "scene": "cave", "legal": ["go"], "reached": ["key"],
          "broken": ["fuel"], "status": "won"}
OTHERS = {"events": [{"type": "b"}], "scene": "hill", "legal": ["go", "fly"], "reached": ["door"],
          "broken": ["wall"], "status": "lost"}
tick = 0
for line in sys.stdin:
    op = json.loads(line)["op"]
    tick = 0 if op == "reset" else tick + (op == "step")
    if op == "step" and "slow" in options:
        time.sleep(0.05)
    if op == "step" and "hangs" in options and tick == 3:
        time.sleep(60)
    reply = {"tick": tick, "values": {"n": tick}}
    gives = {"always": True, "never": False, "late": tick >= 3, "snapshot": op != "step"}[when]
    if gives and tick > 0:
        reply[key] = (OTHERS if "other" in options else VALUES)[key]
    if op == "hello":
        reply = {"engine": "e", "build": "1", "scenarios": ["s"],
                 "capabilities": ["reset", "step", "snapshot", "legal"]}
    if op == "legal":
        reply = {"commands": [{"command": "go", "args": {}}]}
    print(json.dumps({"ok": True, **reply}), flush=True)
sys.exit(23 * ("exit-23" in options))
