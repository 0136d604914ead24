"""Times the dos: runtime on a game of our own, in real mode and in protected mode."""

import resource
import shutil
import tempfile
from pathlib import Path

from measuring import ROOT, lockstep, require, run

TICKS = 3500
GAME_TICKS_A_SECOND = 70


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def record(runtime: str, ticks: int, trace: Path) -> tuple[float, float]:
    """The time that it takes, and the processor time. Space is held, so the game never ends."""
    commands = trace.with_name("commands.jsonl")
    commands.write_text('{"command":"input","args":{"keys":["space"]}}\n' * ticks)
    before = cpu_seconds()
    seconds = lockstep("record", runtime, "--commands", commands, "-o", trace).seconds
    return seconds, cpu_seconds() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ROOT / "profiles/dos", Path(scratch, "dos")))
        run(folder / "build.sh")
        trace = folder / "trace.jsonl"
        for mode, profile in (("real", "catch.json"), ("protected", "catch32.json")):
            runtime = f"dos:{folder / profile}"
            start_up, start_up_cpu = record(runtime, 1, trace)
            seconds, cpu = record(runtime, TICKS + 1, trace)
            [replayed] = lockstep("replay", trace, "--runtime", runtime, "--json").reports()
            require(replayed["hashed_frames"] == TICKS + 1, replayed)
            rate = TICKS / (seconds - start_up)
            print(f"  {mode} mode: start-up {start_up:.2f} s, then {rate:,.0f} ticks a second, "
                  f"{rate / GAME_TICKS_A_SECOND:.0f} times real time")
            print(f"    in processor time: {start_up_cpu:.2f} s, then "
                  f"{TICKS / (cpu - start_up_cpu):,.0f} ticks a second")


if __name__ == "__main__":
    main()
