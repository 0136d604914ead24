"""Runs `lockstep explain` on each planted fault, and prints where the faulty function ranks.

The oracle is the same game without the fault. It exits 1 if an unoptimised build misses a target.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import BUILD, LOCKSTEP, ROOT, lockstep, require
from planted import FAULTS, Fault
from warren_faults import WARREN_FAULTS, WarrenFault, build_warren, warren_commands

SECONDS_FOR_EACH = 20
FIRST_TARGET = 18
TOP_THREE_TARGET = 22

# The function that each of planted.py's faults is in.
FUNCTIONS = {
    "speed-limit": "push", "corner-bounce": "meet_walls", "late-gravity": "advance_ai",
    "second-lap-paddle": "chase", "opposite-directions": "apply_action",
    "short-paddle": "meet_paddle", "touch-forgotten": "start_level",
    "paddle-and-wall": "meet_paddle", "harmless-wall": "meet_walls", "late-exit": "fly_x",
    "draw-order": "shoot", "hearing": "fire", "diagonal-alert": "alert",
    "point-blank-cover": "fly", "last-round": "legal", "healed-between-maps": "start_map",
}


@dataclass(frozen=True)
class Case:
    name: str
    function: str
    trace: Path
    runtime: str
    oracle: str


def plugin(game: str, level: str) -> Path:
    name = f"test/verify/compare/faulty_{game}_{level}.so"
    subprocess.run(["ninja", "-C", BUILD, name], check=True, stdout=subprocess.DEVNULL, cwd=ROOT)
    return BUILD / name


def model_case(fault: Fault, level: str, folder: Path) -> Case:
    faulty = plugin(fault.game, level)
    # The copy looks for its fault in a variable that is never set.
    sound = folder / f"sound_{fault.game}_{level}.so"
    sound.write_bytes(faulty.read_bytes().replace(b"LOCKSTEP_FAULT", b"LOCKSTEP_SOUND"))
    trace = folder / f"{fault.name}.jsonl"
    if not trace.exists():
        lockstep("compare", plugin(fault.game, "O2"), fault.game, "--scenario", fault.scenario,
                 "--max-time", "10m", "-o", trace, code=1)
    return Case(fault.name, FUNCTIONS[fault.name], trace, str(faulty), str(sound))


def program_case(fault: WarrenFault, level: str, folder: Path) -> Case:
    sound = build_warren(folder / f"sound_{level}", None, f"-{level}")
    trace = folder / f"{fault.name}.jsonl"
    lockstep("record", sound, "--commands", warren_commands(folder), "-o", trace)
    faulty = build_warren(folder / f"{fault.name}_{level}", fault, f"-{level}")
    return Case(fault.name, fault.function, trace, faulty, sound)


def cases(names: list[str], level: str, folder: Path) -> Iterator[Case]:
    for fault in FAULTS:
        if not names or {fault.name, fault.game} & set(names):
            os.environ["LOCKSTEP_FAULT"] = fault.name
            yield model_case(fault, level, folder)
    for other in WARREN_FAULTS:
        if not names or {other.name, "warren"} & set(names):
            yield program_case(other, level, folder)


def rank(case: Case, *options: str) -> tuple[int | None, float]:
    """From 1, with the seconds that it took."""
    began = time.monotonic()
    done = subprocess.run([LOCKSTEP, "explain", case.trace, "--runtime", case.runtime, "--json",
                           *options], capture_output=True, text=True)
    seconds = time.monotonic() - began
    require(done.returncode == 1, f"{case.name}: exit {done.returncode}: {done.stderr}")
    suspects = [suspect["function"] for suspect in json.loads(done.stdout)["suspects"]]
    return suspects.index(case.function) + 1 if case.function in suspects else None, seconds


def within(ranks: list[int | None], worst: int) -> int:
    return sum(place is not None and place <= worst for place in ranks)


def measure(names: list[str], level: str, folder: Path) -> bool:
    print(f"\n| Fault, at -{level} | Function | Rank | Seconds | Rank without --oracle |")
    print("|---|---|---:|---:|---:|")
    ranks, alone, slowest = [], [], 0.0
    for case in cases(names, level, folder):
        place, seconds = rank(case, "--oracle", case.oracle)
        ranks.append(place)
        alone.append(rank(case)[0])
        slowest = max(slowest, seconds)
        print(f"| {case.name} | {case.function} | {place or '-'} | {seconds:.1f} "
              f"| {alone[-1] or '-'} |", flush=True)
    for title, places in (("with --oracle", ranks), ("without", alone)):
        print(f"{title}: first in {within(places, 1)} of {len(places)}, "
              f"among the first three in {within(places, 3)}")
    return bool(names) or (within(ranks, 1) >= FIRST_TARGET and slowest <= SECONDS_FOR_EACH
                           and within(ranks, 3) >= TOP_THREE_TARGET)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="faults or games (default: all)")
    parser.add_argument("--level", choices=["O0", "O2"], help="only this build (default: both)")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the traces for next time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        met = {level: measure(arguments.names, level, folder)
               for level in ([arguments.level] if arguments.level else ["O0", "O2"])}
    return 0 if met.get("O0", True) else 1


if __name__ == "__main__":
    sys.exit(main())
