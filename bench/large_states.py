"""Exact traversal of large states: compression against none and against SPIN, and the analysis.

Times are processor seconds on one thread.
"""

import argparse
import re
import tempfile
from pathlib import Path
from typing import Any

from measuring import LOCKSTEP, ROOT, Run, processor_seconds, report_ratio, require, run

GCC = ("gcc", "-O3", "-march=native", "-w")


def timed(*words: object, code: int | None = 0, cwd: Path | None = None) -> Run:
    before = processor_seconds()
    result = run(*words, code=code, cwd=cwd)
    return Run(processor_seconds() - before, result.peak_bytes, result.output)


def show(name: str, result: Run, states: int) -> None:
    print(f"  {name:28}{states:12,} states{result.seconds:8.2f} s"
          f"{result.peak_bytes / states:9,.1f} bytes a state", flush=True)


def traverse(name: str, *words: object) -> tuple[Run, Any]:
    result = timed(LOCKSTEP, "traverse", *words, "--threads", 1, "--json", code=None)
    [report] = result.reports()
    show(name, result, report["states"])
    return result, report


def kgr(_scratch: Path) -> None:
    level = ("kgr", "--scenario", "tute:1", "--no-softlocks", "--max-states")
    whole, report = traverse("kgr tute:1", *level, 10_000_000)
    report_ratio("bytes a state", whole.peak_bytes / report["states"], 64, True)
    # Ten million states would take 30 GB as they are.
    packed, expected = traverse("compressed", *level, 500_000)
    plain, found = traverse("--no-compression", *level, 500_000, "--no-compression")
    require(found == expected, "compression changed the report")
    report_ratio("time over that without compression", packed.seconds / plain.seconds, 1, True)
    each = whole.seconds / report["transitions"], plain.seconds / found["transitions"]
    print(f"  a transition: {each[0] * 1e6:.2f} µs in the long search, {each[1] * 1e6:.2f} without")


def spin(scratch: Path) -> None:
    game = scratch / "crates.so"
    run(*GCC, "-shared", "-fPIC", f"-I{ROOT}", ROOT / "bench/plugin/crates.c", "-o", game)
    ours, report = traverse("crates", game)
    require(report["complete"], report)
    run("spin", "-a", ROOT / "bench/peers/crates.pml", cwd=scratch)
    peers = []
    for name, flags, depth in (("depth-first", (), 400_000), ("breadth-first", ("-DBFS",), 1000)):
        run(*GCC, "-DCOLLAPSE", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK",
            "-DVECTORSZ=1100", *flags, "pan.c", "-o", "pan", cwd=scratch)
        peers.append(timed(scratch / "pan", "-E", "-w21", f"-m{depth}", cwd=scratch))
        stored = re.findall(r"(\d+) states, stored", peers[-1].output)
        require(stored == [str(report["states"] + 1)], peers[-1].output)
        show(f"SPIN, {name}", peers[-1], report["states"])
    least_bytes = min(one.peak_bytes for one in peers)
    report_ratio("memory over SPIN's least", ours.peak_bytes / least_bytes, 1, True)
    report_ratio("speed over SPIN's best", min(one.seconds for one in peers) / ours.seconds, 10)


def analysis(_scratch: Path) -> None:
    level = ("tactics", "--scenario", "map04-pump-house")
    alone, _ = traverse("pump-house, search alone", *level, "--no-softlocks")
    both, report = traverse("with the analysis", *level)
    require((report["states"], report["softlocks"]) == (6_778_784, 117_104), report)
    report_ratio("time over the search alone", both.seconds / alone.seconds, 1.4, True)
    report_ratio("bytes a state", both.peak_bytes / report["states"], 100, True)


def main() -> None:
    parts = {part.__name__: part for part in (kgr, spin, analysis)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
