"""Seeks a win in each KGoldrunner level, on one thread, and replays each win on the real game."""

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import LOCKSTEP, ROOT, lockstep, report_ratio, require, run

ORIGINAL = f"native:{ROOT}/games/kgr/original.json"
HINTS = ("--cell", "/hero/i", "--cell", "/hero/j", "--fewer", "/gold")
LEVELS, TARGET = 492, 300


def levels_and_solved() -> tuple[list[str], set[str]]:
    """All levels, and those that ship with a recording, which is named like sol_plws:plws001."""
    served = subprocess.run([LOCKSTEP, "serve", "kgr"], input='{"protocol":1,"op":"hello"}\n',
                            capture_output=True, text=True, check=True)
    names = json.loads(served.stdout)["scenarios"]
    recordings = [name.split(":")[1] for name in names if name.startswith(("sol_", "rec_"))]
    levels = [name for name in names if not name.startswith(("sol_", "rec_"))]
    return levels, {f"{name[:-3]}:{int(name[-3:])}" for name in recordings}


def is_won(level: str, seconds: int, hints: tuple[str, ...]) -> bool:
    with tempfile.TemporaryDirectory() as found:
        # The limit is on processor time, and covers shortening and writing the witness.
        search = run("prlimit", f"--cpu={seconds}:{seconds + 5}", LOCKSTEP, "traverse", "kgr",
                     "--scenario", level, "--seek", *hints, "--threads", 1, "--witnesses", found,
                     "--json", code=None)
        if not search.output or "win" not in (report := search.reports()[0])["witnesses"]:
            print(f"  {level:10} not won", flush=True)
            return False
        witness = Path(report["witnesses"]["win"])
        last = json.loads(witness.read_text().splitlines()[-1])
        require(last["status"] == "won", level)
        lockstep("replay", witness, "--runtime", ORIGINAL)
        print(f"  {level:10} won in {last['tick']:,} ticks", flush=True)
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only every N-th level")
    parser.add_argument("--first", type=int, default=0, help="the index of the first to take")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="levels at a time")
    parser.add_argument("--no-hints", action="store_true")
    options = parser.parse_args()
    levels, solved = levels_and_solved()
    require(len(levels) == LEVELS, f"{len(levels)} levels")
    levels = levels[options.first::options.every]
    hints = () if options.no_hints else HINTS
    with ThreadPoolExecutor(options.jobs) as pool:
        wins = list(pool.map(lambda level: is_won(level, options.seconds, hints), levels))
    won = {level for level, win in zip(levels, wins) if win}
    print(f"  {len(won)} of {len(levels)} won, each replayed on the real game; "
          f"{len(won - solved)} of them ship with no solution")
    report_ratio("share won", len(won) / len(levels), round(TARGET / LEVELS, 3))


if __name__ == "__main__":
    main()
