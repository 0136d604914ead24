"""Traverses Towers of Hanoi built in and as a plug-in, and prints the ratio of their speeds.

Exits with 1 if either finds other than 4^discs states. The target for the ratio is 0.8.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

BUILD = Path(os.environ.get("LOCKSTEP_BUILD", Path(__file__).resolve().parents[2] / "build"))
RUNTIMES = {"built in": "hanoi", "plug-in": str(BUILD / "bench/plugin/hanoi.so")}


def states_a_second(runtime: str, discs: int) -> float:
    command = ["traverse", runtime, "--scenario", f"4x{discs}", "--threads", "1", "--json"]
    start = time.perf_counter()
    report = json.loads(subprocess.check_output([str(BUILD / "lockstep"), *command]))
    seconds = time.perf_counter() - start
    if not report["complete"] or report["states"] != 4**discs:
        sys.exit(f"wrong result from {runtime}: {report}")
    return float(report["states"] / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--discs", type=int, default=11)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    best = dict.fromkeys(RUNTIMES, 0.0)
    for _ in range(options.rounds):
        for name, runtime in RUNTIMES.items():
            best[name] = max(best[name], states_a_second(runtime, options.discs))
    for name, rate in best.items():
        print(f"{name:10}{4**options.discs:14,} states{rate:14,.0f} a second")
    print(f"the plug-in runs at {best['plug-in'] / best['built in']:.2f} of the built-in speed")


if __name__ == "__main__":
    main()
