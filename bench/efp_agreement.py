"""Records random play over all eight buttons from the emulator, and replays it on the efp model.

Runs alternate between the two ROMs. It fails unless every tick of every run agrees.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import EFP_EMULATOR, EFP_ROMS, lockstep, require


def agreeing_ticks(seed: int, ticks: int) -> int:
    rom = EFP_ROMS[seed % len(EFP_ROMS)]
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "run.jsonl")
        lockstep("record", EFP_EMULATOR, "--media", rom, "--random", ticks, "--seed", seed,
                 "-o", trace)
        [report] = lockstep("replay", trace, "--media", rom, "--json", code=None).reports()
        last = json.loads(trace.read_text(encoding="utf-8").splitlines()[-1])["values"]
    print(f"  {rom.name}, seed {seed}: {report['verdict']}, {report['hashed_frames']:,} ticks, "
          f"ending on lap {last['lap']}, level {last['level']}", flush=True)
    require(report["verdict"] == "match" and report["hashed_frames"] == ticks, report)
    return ticks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=20_000, help="in each run")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda seed: agreeing_ticks(seed, options.ticks), range(options.runs))
        print(f"  {sum(runs):,} ticks agree")


if __name__ == "__main__":
    main()
