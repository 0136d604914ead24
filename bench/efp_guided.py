#!/usr/bin/env python3
"""Hunts for a divergence between the efp model and the emulator, on both ROMs.

Exits 1 if there is one, and keeps its shrunk trace in the current folder.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from efp_agreement import EMULATOR, LOCKSTEP, ROMS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=100_000, help="in each run")
    arguments = parser.parse_args()
    ticks = races = 0
    for seed in range(arguments.runs):
        rom = ROMS[seed % len(ROMS)]
        done = subprocess.run([LOCKSTEP, "compare", "efp", EMULATOR, "--media", rom, "--json",
                               "--steps", str(arguments.ticks), "--seed", str(seed),
                               "-o", "efp-divergence.jsonl"], stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:
            print(done.stdout, end="")
            return done.returncode
        report = json.loads(done.stdout)
        ticks += report["hashed_frames"]
        races += sum(report["alternative_steps"].values())
        print(f"{Path(rom).name}, seed {seed}: {len(report['coverage']['content']['seen'])} levels "
              f"won. So far {ticks:,} ticks, of which {races} went as power-on~escape-wins",
              flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
