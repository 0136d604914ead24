#!/usr/bin/env python3
"""Records random play over all eight buttons from the emulator, and replays it on the efp model.

Runs alternate between the two ROMs. Exits 1 unless every tick of every run agrees.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCKSTEP = str(Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build")).resolve() / "lockstep")
EMULATOR = f"libretro:{ROOT}/games/efp/nestopia.json"
ROMS = ["/usr/share/nes/efp.nes", "/usr/share/nes/efpbw.nes"]


def agreeing_ticks(seed: int, ticks: int, trace: Path) -> int:
    rom = ROMS[seed % len(ROMS)]
    subprocess.run([LOCKSTEP, "record", EMULATOR, "--media", rom, "--random", str(ticks),
                    "--seed", str(seed), "-o", str(trace)], check=True)
    replayed = subprocess.run([LOCKSTEP, "replay", str(trace), "--runtime", "efp", "--media", rom,
                               "--json"], stdout=subprocess.PIPE, text=True)
    report = json.loads(replayed.stdout)
    last = json.loads(trace.read_text(encoding="utf-8").splitlines()[-1])["values"]
    print(f"{Path(rom).name}, seed {seed}: {report['verdict']}, {report['hashed_frames']:,} ticks, "
          f"ending on lap {last['lap']}, level {last['level']}", flush=True)
    if report["verdict"] != "match":
        print(json.dumps(report["divergence"]))
        return 0
    return int(report["hashed_frames"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=20_000, help="in each run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        agreed = sum(agreeing_ticks(seed, arguments.ticks, Path(folder) / "run.jsonl")
                     for seed in range(arguments.runs))
    wanted = arguments.runs * arguments.ticks
    print(f"{agreed:,} of {wanted:,} ticks are in runs that agree")
    return 0 if agreed == wanted else 1


if __name__ == "__main__":
    sys.exit(main())
