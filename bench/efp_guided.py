"""Hunts for a divergence between the efp model and the emulator, on both ROMs.

It fails if there is one, and keeps its shrunk trace in the current folder.
"""

import argparse

from measuring import EFP_EMULATOR, EFP_ROMS, lockstep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=100_000, help="in each run")
    options = parser.parse_args()
    ticks = races = 0
    for seed in range(options.runs):
        rom = EFP_ROMS[seed % len(EFP_ROMS)]
        hunt = lockstep("compare", "efp", EFP_EMULATOR, "--media", rom, "--steps", options.ticks,
                        "--seed", seed, "-o", "efp-divergence.jsonl", "--json")
        [report] = hunt.reports()
        ticks += report["hashed_frames"]
        races += sum(report["alternative_steps"].values())
        print(f"  {rom.name}, seed {seed}: {len(report['coverage']['content']['seen'])} levels won "
              f"in {hunt.seconds:.0f} s. So far {ticks:,} ticks, of which {races} went as "
              "power-on~escape-wins", flush=True)


if __name__ == "__main__":
    main()
