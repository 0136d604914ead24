"""Traverses English peg solitaire in memory and under a memory cap, and checks both results.

It takes some minutes, 5 GB of memory and 6 GB of disk.
"""

import argparse
import tempfile
from pathlib import Path

from measuring import LOCKSTEP, Run, processor_seconds, require, run

# Centre empty, won with one peg in the centre, no symmetry. 13,428,122 positions can still win.
PUBLISHED = {
    "complete": True,
    "states": 187_636_299,
    "transitions": 1_487_175_000,
    "depth": 31,
    "wins": 1,
    "shortest_win": 31,
    "softlocks": 187_636_299 - 13_428_122,
}
MOST_SLOWDOWN = 4


def traverse(name: str, folder: Path, *options: object) -> tuple[Run, dict[str, bytes]]:
    """The run, and its witnesses by name."""
    folder.mkdir()
    before = processor_seconds()
    command = (LOCKSTEP, "traverse", "pegs", "--scenario", "english", "--witnesses", "found")
    result = run(*command, "--json", *options, code=1, cwd=folder)
    print(
        f"{name}: {result.seconds:.1f} s, {processor_seconds() - before:.1f} processor seconds, "
        f"peak {result.peak_bytes / 2**20:,.0f} MiB",
        flush=True,
    )
    (report,) = result.reports()
    require({key: report[key] for key in PUBLISHED} == PUBLISHED, report)
    return result, {key: (folder / path).read_bytes() for key, path in report["witnesses"].items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mebibytes", type=int, default=512, help="the cap")
    parser.add_argument("--scratch", default="/var/tmp", help="a folder on a real disk")
    arguments = parser.parse_args()
    cap = f"{arguments.mebibytes}M"

    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        free, witnesses = traverse("in memory", Path(scratch, "free"), "--memory", "12G")
        capped, same = traverse(
            f"--memory {cap}", Path(scratch, "capped"), "--memory", cap, "--work-dir", "work"
        )
    require(capped.output == free.output and same == witnesses, "the two runs differ")
    require(capped.peak_bytes <= arguments.mebibytes * 2**20, "the cap was exceeded")
    slowdown = capped.seconds / free.seconds
    print(f"same report and {len(witnesses)} witnesses; the cap takes {slowdown:.2f} times as long")
    require(slowdown <= MOST_SLOWDOWN, f"more than {MOST_SLOWDOWN} times slower")


if __name__ == "__main__":
    main()
