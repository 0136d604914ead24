"""What the benchmark scripts share: running programs under a clock, and medians."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build")).resolve()
LOCKSTEP = BUILD / "lockstep"
EFP_PROFILE = ROOT / "games/efp/nestopia.json"
EFP_EMULATOR = f"libretro:{EFP_PROFILE}"
KGR_ORIGINAL = f"native:{ROOT / 'games/kgr/original.json'}"
EFP_ROMS = (Path("/usr/share/nes/efp.nes"), Path("/usr/share/nes/efpbw.nes"))


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str

    def reports(self) -> list[Any]:
        """The objects that --json printed."""
        return [json.loads(line) for line in self.output.splitlines()]


def require(condition: bool, failure: object) -> None:
    if not condition:
        sys.exit(f"wrong result: {failure}")


def run(*words: object, code: int | None = 0, cwd: Path | None = None) -> Run:
    """Runs a program to its end. `code` is the exit code that it must give."""
    command = [str(word) for word in words]
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time, since a child of Python would inherit Python's peak memory as its own.
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *command]
        start = time.perf_counter()
        result = subprocess.run(timed, capture_output=True, text=True, cwd=cwd)
        seconds = time.perf_counter() - start
        require(code in (None, result.returncode),
                f"{command} gave {result.returncode}\n{result.stdout[-2000:]}{result.stderr}")
        return Run(seconds, 1024 * int(usage.read().split()[-1]), result.stdout)


def processor_seconds() -> float:
    """Of all the programs that have been run so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def lockstep(*words: object, code: int | None = 0) -> Run:
    return run(LOCKSTEP, *words, code=code)


def interleaved(contenders: Mapping[str, Callable[[], Run]], rounds: int) -> dict[str, Run]:
    """Runs each in turn, round after round, so that drift hits all alike. Gives the medians."""
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            runs[name].append(contender())
    return {
        name: Run(statistics.median(one.seconds for one in all_runs),
                  max(one.peak_bytes for one in all_runs), all_runs[-1].output)
        for name, all_runs in runs.items()
    }


def report_ratio(name: str, ratio: float, target: float, at_most: bool = False) -> None:
    is_met = ratio <= target if at_most else ratio >= target
    bound = "at most" if at_most else "at least"
    print(f"  {name}: {ratio:,.2f} (target {bound} {target:,g}: {'met' if is_met else 'MISSED'})")
