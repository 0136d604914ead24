"""Ways to play a runtime through the real program."""

import json
import struct
import subprocess
from pathlib import Path

from harness import BUILD, LOCKSTEP, lockstep, read_lines, write_lines


def press(*buttons, **hold):
    return {"command": "press", "args": {"buttons": list(buttons), **hold}}


def record(folder, runtime, commands, *options, code=0):
    """Records into folder/trace.jsonl, and gives the replies from the reset on, or else stderr."""
    trace = folder / "trace.jsonl"
    listed = write_lines(folder / "commands.jsonl", commands)
    result = lockstep("record", runtime, "--commands", listed, "-o", trace, *options, code=code)
    return read_lines(trace)[3::2] if code == 0 else result.stderr


def column(replies, name):
    return [reply["values"][name] for reply in replies]


def play_bare(folder, pads):
    """Plays one joypad word a frame on Nestopia, without Lockstep, and leaves a state and RAM."""
    (folder / "input").write_bytes(struct.pack(f"={len(pads)}H", *pads))
    [core] = Path("/usr/lib").glob("*/libretro/nestopia_libretro.so")
    command = [BUILD / "test/oracle/libretro/bare_core", core, folder / "walk.nes", folder]
    subprocess.run(command, check=True, capture_output=True)


class Served:
    """A conversation with `lockstep serve`."""

    def __init__(self, runtime):
        self.process = subprocess.Popen(
            [LOCKSTEP, "serve", runtime], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.sequence = self.tick = 0
        self.hello = self.ask("hello", protocol=1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def ask(self, op, **request):
        print(json.dumps({"op": op, **request}), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if reply["ok"] and op in ("reset", "restore"):
            self.sequence = 0
        self.tick = reply.get("tick", self.tick)
        return reply

    def reset(self, scenario=None):
        return self.ask("reset", scenario=scenario or self.hello["scenarios"][0], seed=0)

    def step(self, command):
        self.sequence += 1
        return self.ask("step", sequence=self.sequence, tick=self.tick, **command)


def record_with_warnings(folder, runtime, commands):
    """The replies as from `record`, and the warnings about the core."""
    trace = folder / "trace.jsonl"
    listed = write_lines(folder / "commands.jsonl", commands)
    lines = lockstep("record", runtime, "--commands", listed, "-o", trace).stderr.splitlines()
    return read_lines(trace)[3::2], "\n".join(line for line in lines if f"{runtime}: " in line)
