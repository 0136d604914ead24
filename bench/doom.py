"""Compares dsda-doom at two compatibility levels, and times the gdb: runtime on it."""

import tempfile
from pathlib import Path
from typing import Any

from measuring import ROOT, lockstep, require

LEVEL_2 = f"gdb:{ROOT}/profiles/dsda-doom.json"
LEVEL_9 = f"gdb:{ROOT}/profiles/dsda-doom-complevel-9.json"
TICKS = 2000
SURVIVING_SEED = 1  # With seed 0 the player dies before the last tick.


def compare(model: str, oracle: str, code: int) -> Any:
    return lockstep("compare", model, oracle, "--scenario", "map01", "--steps", TICKS, "--unguided",
                    "--workers", 1, "--shrink-time", "10s", "--json", code=code).reports()[0]


def seconds_to_record(ticks: int, trace: Path) -> float:
    return lockstep("record", LEVEL_2, "--random", ticks, "--seed", SURVIVING_SEED, "--hash-only",
                    "-o", trace).seconds


def main() -> None:
    divergence = compare(LEVEL_9, LEVEL_2, code=1)["divergence"]
    fields = ", ".join(field["path"] for field in divergence["fields"])
    print(f"  level 9 against level 2: differs at tick {divergence['tick']} in {fields}")

    compared = compare(LEVEL_2, LEVEL_2, code=0)["hashed_frames"]
    require(compared == TICKS, f"{compared} steps were compared")
    print(f"  level 2 against itself: agrees for {compared:,} steps")

    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "doom.jsonl")
        start_up = seconds_to_record(1, trace)
        seconds = seconds_to_record(TICKS, trace) - start_up
        [replayed] = lockstep("replay", trace, "--runtime", LEVEL_2, "--json").reports()
    require(replayed["hashed_frames"] == TICKS, replayed)
    print(f"  one unbroken run of {TICKS:,} ticks replays alike")
    print(f"  start-up {start_up:.2f} s, then {TICKS / seconds:,.0f} ticks a second")


if __name__ == "__main__":
    main()
