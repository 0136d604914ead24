"""Exports a trace of Escape from Pong as an FM2, and plays that movie in three ways.

Each must end in the trace's last state: on the bare core, through `movie import`, and through
`record --movie`, whose trace the model then replays.
"""

import argparse
import json
import struct
import sys
import tempfile
from pathlib import Path
from typing import Any

from bare import play_bare
from measuring import EFP_EMULATOR, ROOT, lockstep

POSITIONS = ["right", "left", "down", "up", "start", "select", "b", "a"]


def ending_of(trace: Path) -> tuple[int, ...]:
    values: Any = json.loads(trace.read_text().splitlines()[-1])["values"]
    return (values["lap"], *(values["ball"][name] for name in ("x", "y", "vx", "vy")))


def ending_on_bare_core(folder: Path, movie: Path) -> tuple[int, ...]:
    pads = [line.split("|")[2] for line in movie.read_text().splitlines() if line.startswith("|")]
    frames = [[name for name, mark in zip(POSITIONS, pad) if mark != "."] for pad in pads]
    _, ram = play_bare(folder, frames)
    return (ram[0x20], *struct.unpack_from("<4h", ram, 0x15))


def endings(folder: Path, trace: Path) -> dict[str, tuple[int, ...]]:
    movie, commands = folder / "run.fm2", folder / "commands.jsonl"
    frames, ticks = folder / "frames.jsonl", folder / "ticks.jsonl"
    lockstep("movie", "export", trace, "--runtime", EFP_EMULATOR, "-o", movie)
    lockstep("movie", "import", movie, "--runtime", EFP_EMULATOR, "-o", commands)
    lockstep("record", EFP_EMULATOR, "--commands", commands, "-o", frames)
    lockstep("record", EFP_EMULATOR, "--movie", movie, "-o", ticks)
    lockstep("replay", ticks)
    return {
        "the trace": ending_of(trace),
        "bare core": ending_on_bare_core(folder, movie),
        "movie import": ending_of(frames),
        "record --movie": ending_of(ticks),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, nargs="?", default=ROOT / "traces/efp/campaign.jsonl",
                        help="a trace with values, not compressed")
    parser.add_argument("--lap", type=int, default=3, help="the lap that it must at least reach")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = endings(Path(folder), options.trace)
    for name, (lap, *ball) in found.items():
        print(f"{name:15} lap {lap}, ball {ball}")
    return 0 if len(set(found.values())) == 1 and found["the trace"][0] >= options.lap else 1


if __name__ == "__main__":
    sys.exit(main())
