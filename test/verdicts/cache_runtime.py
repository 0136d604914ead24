"""A runtime whose save leaves out a fuse that burns for only two ticks.

A restore in the same process is sound, since the fuse is kept in a table beside the saves.
"""

import json
import sys

LIT_AT = 17
total = tick = fuse = 0
fuses = {}


def answer(request):
    global total, tick, fuse
    if request["op"] == "hello":
        requests = ["reset", "step", "snapshot", "legal", "save", "restore", "portable_save"]
        return {"engine": "fuse", "build": "1", "whole_state": False, "capabilities": requests}
    if request["op"] == "legal":
        return {"commands": [{"command": "add", "args": {"n": n}} for n in (1, 2)]}
    if request["op"] == "save":
        save = f"{total} {tick} {len(fuses)}"
        fuses[save] = fuse
        return {"state": save}
    if request["op"] == "reset":
        total = tick = fuse = 0
    elif request["op"] == "restore":
        total, tick, _ = map(int, request["state"].split())
        fuse = fuses.get(request["state"], 0)
    elif request["op"] == "step":
        tick += 1
        total += request["args"]["n"] + 100 * (fuse == 1)
        fuse = 2 if tick == LIT_AT and "sound" not in sys.argv else max(fuse - 1, 0)
    return {"tick": tick, "values": {"total": total}}


for line in sys.stdin:
    print(json.dumps({"ok": True, **answer(json.loads(line))}), flush=True)
