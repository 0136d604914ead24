"""Traverses each built-in tactics map exactly, and prints a Markdown table.

Arguments go to `lockstep traverse`.
"""

import sys

from measuring import ROOT, lockstep, require

COLUMNS = ("states", "transitions", "depth", "shortest_win", "softlocks")


def main() -> None:
    print("| Map | States | Transitions | Depth | Shortest win | Softlocks | Seconds | MiB |")
    print("|---|---:|---:|---:|---:|---:|---:|---:|")
    for path in sorted(ROOT.glob("games/tactics/maps/map*.json")):
        search = lockstep("traverse", "tactics", "--scenario", path.stem, "--json", *sys.argv[1:],
                          code=None)
        [report] = search.reports()
        require(report["complete"] and report["wins"] > 0 and report["unreached"] == [], report)
        counts = " | ".join("-" if report[key] is None else f"{report[key]:,}" for key in COLUMNS)
        print(f"| `{path.stem}` | {counts} | {search.seconds:.1f} "
              f"| {search.peak_bytes / 2**20:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
