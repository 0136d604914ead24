"""The game of table.h over the protocol, with the faults that only a reply can have."""

import json
import os
import sys
import time

SIGSEGV = 11
COMMANDS = ["a", "b", "c"]
fault, text = sys.argv[1:]
numbers = [int(word) for word in text.split()]
rooms = [numbers[start:start + 21] for start in range(0, len(numbers), 21)]
at = score = tick = steps_of_this_process = 0


def move(command):
    return rooms[at][3 + 6 * COMMANDS.index(command):][:6]


def legal():
    return [command for command in COMMANDS if rooms[at][0] == 0 and move(command)[1]]


def marked(bits, names):
    return [name for bit, name in enumerate(names) if bits >> bit & 1]


def snapshot():
    status, reached, broken = rooms[at][:3]
    reply = {
        "tick": tick, "values": {"at": at, "score": score, "wait": 0}, "legal": legal(),
        "status": ["running", "won", "lost"][status],
        "reached": marked(reached, ["key", "gem", "stray"]),
        "broken": marked(broken, ["sound", "stray"]),
    }
    if fault == "false_hash":
        reply["state_hash"] = "ab" * 32
    return reply


def step(command):
    global at, score, tick, steps_of_this_process
    if command not in COMMANDS or rooms[at][0] != 0 or move(command)[0] < 0:
        score += fault == "refusal_writes"
        return {"ok": False, "error": "illegal_command", "message": "no way"}
    to, _, ticks, bells, pitch, faulty = move(command)
    if faulty and fault == "crash":
        os.kill(os.getpid(), SIGSEGV)
    if faulty and fault == "hang":
        time.sleep(60)
    if fault != "state_outside_the_key" or score % 2 == 0:
        at = to
    score = (score + COMMANDS.index(command) + 1) % 4
    tick += ticks
    steps_of_this_process += 1
    reply = {"ok": True, **snapshot(), "events": [{"type": "bell", "pitch": pitch}] * bells}
    if faulty and fault == "second_reply":
        sys.stdout.write(json.dumps(reply) + "\n")
    if faulty and fault == "fraction":
        reply["values"]["wait"] = 0.5
    return reply


def answer(request):
    global at, score, tick
    if request["op"] == "hello":
        return {"engine": "table", "build": "1", "scenarios": ["default"], "unkeyed": ["/score"],
                "capabilities": ["reset", "step", "snapshot", "legal", "save", "restore",
                                 "portable_save", "describe"]}
    if request["op"] == "describe":
        return {"content": ["key", "gem"], "invariants": ["sound"], "has_goal": True}
    if request["op"] == "step":
        return step(request["command"])
    if request["op"] == "legal":
        return {"commands": [{"command": command, "args": {}} for command in legal()]}
    if request["op"] == "save":
        return {"state": f"{at} {tick} {score}"}
    if request["op"] == "restore":
        at, tick, saved_score = map(int, request["state"].split())
        score = score if fault == "state_outside_the_save" else saved_score
    if request["op"] == "reset":
        at = tick = 0
        score = {"reads_the_process_id": os.getpid(),
                 "reset_forgets": steps_of_this_process}.get(fault, 0)
    return snapshot()


for line in sys.stdin:
    sys.stdout.write(json.dumps({"ok": True, **answer(json.loads(line))}) + "\n")
    sys.stdout.flush()
if fault == "crash_at_exit":
    os.kill(os.getpid(), SIGSEGV)
