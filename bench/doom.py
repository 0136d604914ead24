#!/usr/bin/env python3
"""Compares dsda-doom at two compatibility levels, and times the gdb: runtime on it.

Usage: bench/doom.py [LOCKSTEP]    (default: build/lockstep)
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LOCKSTEP = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/lockstep")
LEVEL_2 = f"gdb:{ROOT}/profiles/dsda-doom.json"
LEVEL_9 = f"gdb:{ROOT}/profiles/dsda-doom-complevel-9.json"
TICKS = 2000
SURVIVING_SEED = 1  # With seed 0 the player dies before the last tick.


def run(expected_code: int, *arguments: str) -> str:
    result = subprocess.run([LOCKSTEP, *arguments], capture_output=True, text=True)
    if result.returncode != expected_code:
        sys.exit(f"{arguments} gave {result.returncode}, not {expected_code}\n{result.stderr}")
    return result.stdout


def compare(expected_code: int, model: str, oracle: str) -> Any:
    options = ["--scenario", "map01", "--steps", str(TICKS), "--workers", "1", "--unguided"]
    options += ["--shrink-time", "10s"]
    return json.loads(run(expected_code, "compare", model, oracle, "--json", *options))


def seconds_to_record(ticks: int, trace: Path) -> float:
    start = time.perf_counter()
    options = ["--random", str(ticks), "--seed", str(SURVIVING_SEED), "--hash-only"]
    run(0, "record", LEVEL_2, *options, "-o", str(trace))
    return time.perf_counter() - start


def main() -> None:
    divergence = compare(1, LEVEL_9, LEVEL_2)["divergence"]
    fields = ", ".join(field["path"] for field in divergence["fields"])
    print(f"level 9 against level 2: differs at tick {divergence['tick']} in {fields}")

    compared = compare(0, LEVEL_2, LEVEL_2)["hashed_frames"]
    print(f"level 2 against itself: agrees for {compared:,} steps")
    if compared < TICKS:
        sys.exit(f"expected {TICKS} steps")

    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "doom.jsonl")
        start_up = seconds_to_record(1, trace)
        seconds = seconds_to_record(TICKS, trace) - start_up
        replayed = json.loads(run(0, "replay", str(trace), "--runtime", LEVEL_2, "--json"))
    ticks = replayed["hashed_frames"]
    if ticks < TICKS:
        sys.exit(f"the run ended after {ticks} ticks")
    print(f"one unbroken run of {ticks:,} ticks replays alike")
    print(f"start-up {start_up:.2f} s, then {ticks / seconds:,.0f} ticks/s with every object read")


if __name__ == "__main__":
    main()
