"""A small runtime with nothing of Lockstep's in it. Its arguments choose a dialect or a fault."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time

options = dict(word.partition("=")[::2] for word in sys.argv[1:])
tick = total = last = 0


def state():
    values = {"total": last if "late" in options else total, "units": [{"hp": 3}, {"hp": tick}]}
    if tick >= int(options.get("wrong-from", 10**9)):
        values["total"] += 1
    text = json.dumps(values, sort_keys=True, separators=(",", ":"))
    reply = {"tick": tick}
    if "no-values" not in options:
        reply["values"] = values
    if "no-hash" not in options:
        reply["state_hash"] = hashlib.sha256(text.encode()).hexdigest()
    if "bad-hash" in options:
        reply["state_hash"] = hashlib.sha256(text.encode() + b" ").hexdigest()
    if tick >= int(options.get("stateless-from", 10**9)):
        return {"tick": tick}
    if "volatile" in options:
        values["wall_clock"] = time.time()
        values["units"] = [time.time()] + [{**unit, "t": time.time()} for unit in values["units"]]
    return reply


def misbehave(fault):
    print("first words\n" * 2000 + "last words \x1b[2J", file=sys.stderr, flush=True)
    if "pid-file" in options:
        child = subprocess.Popen(["sleep", "60"])
        with open(options["pid-file"] + ".new", "w") as file:
            print(os.getpid(), child.pid, file=file)
        os.rename(options["pid-file"] + ".new", options["pid-file"])
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "exit":
        sys.exit(0)
    while fault == "blank-lines":
        print("\n" * 1000, flush=True)
    lines = {
        "rubbish": "Loading level...", "no-tick": '{"ok":true}', "no-code": '{"ok":false}',
        "float": '{"ok":true,"tick":9,"values":{"x":0.5}}',
    }
    if fault in lines:
        print(lines[fault], flush=True)
    time.sleep(60)


def answer(request):
    global tick, total, last
    if request["op"] == "hello":
        dropped = ["/units/0", "/units/*/t"] if "volatile" in options else []
        dropped += ["/*"] * ("all-volatile" in options)
        capabilities = ["reset", "step", "snapshot"]
        return {"engine": "counter", "build": "1", "capabilities": capabilities,
                "volatile": dropped}
    if request["op"] == "reset":
        tick = total = last = 0
    elif request["op"] == "step":
        if "fault" in options and request["sequence"] == 4:
            misbehave(options["fault"])
        if request["command"] != "add":
            return {"ok": False, "error": "illegal_command", "message": "only add"}
        tick, last, total = tick + 1, total, total + request["args"]["n"]
        events = {"events": [{"type": options.get("event", "added")}]}
        if "odd-events" in options and tick % 2 == 0:
            events = {}
        return {"tick": tick, **events} if "terse" in options else {**state(), **events}
    return state()


for line in sys.stdin:
    print(json.dumps({"ok": True, **answer(json.loads(line))}), flush=True)
