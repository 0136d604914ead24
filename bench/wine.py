"""Times the wine: runtime, on Wine's Minesweeper and on the Win32 game of the tests."""

import json
import shutil
import tempfile
from pathlib import Path

from measuring import ROOT, lockstep, report_ratio, require, run

GAME = ROOT / "test/oracle/target/wine"
TICKS = 5000


def measure(name: str, runtime: str, real_rate: int, scratch: Path, *play: object) -> None:
    trace = scratch / "run.jsonl"
    lockstep("record", runtime, "--random", 1, "-o", trace)  # It may have to make the prefix.
    start_up = lockstep("record", runtime, "--random", 1, "-o", trace).seconds
    seconds = lockstep("record", runtime, *play, "--hash-only", "-o", trace).seconds - start_up
    [replayed] = lockstep("replay", trace, "--runtime", runtime, "--json").reports()
    require(replayed["hashed_frames"] == TICKS, replayed)
    print(f"  {name}: a reset takes {start_up:.2f} s, then {TICKS / seconds:,.0f} ticks a second")
    report_ratio(f"{name} over real time", TICKS / seconds / real_rate, 10)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Flags never end a game, and each is drawn.
        flags = scratch / "flags.jsonl"
        clicks = ({"x": 13 + tick // 2 % 9 * 16, "y": 41, "buttons": ["right"] * (tick % 2)}
                  for tick in range(TICKS))
        flags.write_text("".join(json.dumps({"command": "input", "args": args}) + "\n"
                                 for args in clicks))
        measure("winemine", f"wine:{ROOT}/profiles/winemine.json", 60, scratch, "--commands", flags)

        (scratch / "game").mkdir()
        run("x86_64-w64-mingw32-gcc", "-O2", "-g", GAME / "catcher.c", "-lwinmm",
            "-o", scratch / "game/catcher.exe")
        profile = shutil.copy(GAME / "catcher.json", scratch / "game")
        measure("catcher", f"wine:{profile}", 50, scratch, "--random", TICKS)


if __name__ == "__main__":
    main()
