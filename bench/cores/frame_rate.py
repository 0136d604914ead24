#!/usr/bin/env python3
"""The libretro runtime's frame rate against the bare core's, with no lag detection.

Lockstep records one command a frame, so its time includes starting up, the pipe, the values, the
hash and the trace. The bare core's time is that of its frames alone.
"""

import argparse
import json
import random
import struct
import sys
import tempfile
import time
from pathlib import Path

from bare import JOYPAD_IDS, PROFILE, lockstep, play_bare

TARGET = 0.9


def measure(folder: Path, count: int, rounds: int) -> tuple[float, float]:
    """The best seconds of the bare core and of Lockstep, which take turns."""
    profile = json.loads(PROFILE.read_text())
    del profile["tick"]
    (folder / "profile.json").write_text(json.dumps(profile))
    chance = random.Random(1)
    frames = [[name for name in JOYPAD_IDS if chance.random() < 0.3] for _ in range(count)]
    presses = ({"command": "press", "args": {"buttons": held}} for held in frames)
    (folder / "commands").write_text("".join(json.dumps(press) + "\n" for press in presses))
    runtime = f"libretro:{folder}/profile.json"
    bare, recorded = [], []
    for _ in range(rounds):
        seconds, ram = play_bare(folder, frames)
        bare.append(seconds)
        start = time.perf_counter()
        lockstep("record", runtime, "--commands", folder / "commands", "-o", folder / "trace")
        recorded.append(time.perf_counter() - start)
        ball = json.loads((folder / "trace").read_text().splitlines()[-1])["values"]["ball"]
        if (ball["x"], ball["y"], ball["vx"], ball["vy"]) != struct.unpack_from("<4h", ram, 0x15):
            sys.exit("the two runs ended in different states")
    return min(bare), min(recorded)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bare, recorded = measure(Path(folder), options.frames, options.rounds)
    print(f"bare core        {options.frames / bare:7,.0f} frames/s")
    print(f"lockstep record  {options.frames / recorded:7,.0f} frames/s")
    print(f"ratio            {bare / recorded:7.1%} (target {TARGET:.0%})")
    return 0 if bare / recorded >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
