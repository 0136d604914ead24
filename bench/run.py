"""Runs the benchmarks and prints their ratios. A wrong result fails; a missed target only shows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import BUILD, ROOT, Run, interleaved, lockstep, report_ratio, require, run

PEER_DISCS = 12  # As in peers/hanoi.m.
REPLAY_FRAMES = 500_000


def core(rounds: int, scratch: Path) -> None:
    figures = scratch / "core.json"
    subprocess.run([
        BUILD / "bench/core_bench", f"--benchmark_repetitions={3 * rounds}",
        "--benchmark_min_time=0.15", "--benchmark_enable_random_interleaving",
        "--benchmark_display_aggregates_only", f"--benchmark_out={figures}",
    ], check=True)
    medians = [row for row in json.loads(figures.read_text())["benchmarks"]
               if row.get("aggregate_name") == "median"]
    rate = {row["run_name"]: row["items_per_second"] for row in medians}
    digests = {row["label"] for row in medians if row["run_name"] != "hanoi_traversal"}
    require(len(digests) == 1, f"the same play ended on different states: {digests}")
    [emulator] = lockstep("bench", f"libretro:{ROOT}/games/efp/nestopia.json", "--json").reports()
    print(f"  the emulator: {emulator['steps_per_second']:,} ticks a second")
    report_ratio("step's time over the bare rules'", rate["bare_rules"] / rate["public_step"], 1.15, True)
    report_ratio("step over the emulator", rate["public_step"] / emulator["steps_per_second"], 25_000)
    print(f"  replay runs at {rate['trace_replay'] / rate['bare_sha256']:.0%} of bare SHA-256")


def replay(rounds: int, scratch: Path) -> None:
    trace = scratch / "efp.jsonl"
    lockstep("record", "efp", "--random", REPLAY_FRAMES, "-o", trace)
    runs = interleaved({
        "lockstep": partial(lockstep, "replay", trace, "--threads", 1, "--json"),
        "python": partial(run, sys.executable, ROOT / "bench/python_replay.py", trace),
    }, rounds)
    require(runs["lockstep"].reports()[0]["hashed_frames"] == REPLAY_FRAMES, runs["lockstep"])
    require(int(runs["python"].output) == REPLAY_FRAMES + 1, runs["python"])
    for name, result in runs.items():
        print(f"  {name:10}{REPLAY_FRAMES / result.seconds:12,.0f} frames a second")
    report_ratio("replay over Python", runs["python"].seconds / runs["lockstep"].seconds, 20)


def long_traces(rounds: int, scratch: Path) -> None:
    lengths = (1_000_000, 10_000_000)
    for steps in lengths:
        lockstep("record", "efp", "--random", steps, "-o", scratch / f"{steps}.jsonl")
    runs = interleaved(
        {f"{steps:,}": partial(lockstep, "replay", scratch / f"{steps}.jsonl") for steps in lengths},
        rounds)
    for name, result in runs.items():
        require(f"{name} hashed" in result.output, result)
        print(f"  {name:>10} steps{result.seconds:8.2f} s{result.peak_bytes / 2**20:8.1f} MiB")
    short, long = runs.values()
    print(f"  ten times the steps take {long.seconds / short.seconds:.1f} times as long")


def hanoi(discs: int, threads: int) -> Run:
    result = lockstep("traverse", "hanoi", "--scenario", f"4x{discs}", "--threads", threads, "--json")
    [report] = result.reports()
    counts = (report["complete"], report["states"], report["transitions"])
    require(counts == (True, 4**discs, 6 * (4**discs - 2**discs)), report)
    return result


def peer(program: Path, *arguments: str) -> Run:
    result = run(program, *arguments, cwd=program.parent)
    # SPIN prints its count with eight significant digits.
    require(any(count in result.output for count in (str(4**PEER_DISCS), "1.6777216e+07")), result)
    return result


def build_peers(scratch: Path) -> dict[str, Callable[[], Run]]:
    models = ROOT / "bench/peers"
    gcc = ("gcc", "-O3", "-march=native", "-w")
    run("spin", f"-DN={PEER_DISCS}", "-a", models / "hanoi.pml", cwd=scratch)
    run(*gcc, "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK", "-DMEMLIM=16000",
        "-DBFS_PAR", "pan.c", "-o", "pan", cwd=scratch)
    run("rumur", "--threads", 2, "--deadlock-detection", "off", models / "hanoi.m", "-o", "r.c",
        cwd=scratch)
    run(*gcc, "-mcx16", "r.c", "-o", "rumur", "-lpthread", cwd=scratch)
    return {"SPIN": partial(peer, scratch / "pan", "-u2", "-w25"),
            "Rumur": partial(peer, scratch / "rumur")}


def traversal(rounds: int, scratch: Path) -> None:
    peers = build_peers(scratch)
    runs = interleaved({
        "2 threads": partial(hanoi, PEER_DISCS, 2), "1 thread": partial(hanoi, PEER_DISCS, 1),
        **peers, "4x14": partial(hanoi, PEER_DISCS + 2, 2),
    }, rounds)
    for name, result in runs.items():
        print(f"  {name:10}{result.seconds:8.2f} s{result.peak_bytes / 2**20:8,.0f} MiB")
    ours = runs["2 threads"]
    report_ratio("over the fastest peer", min(runs[name].seconds for name in peers) / ours.seconds, 12)
    report_ratio("bytes a state", ours.peak_bytes / 4**PEER_DISCS, 24, True)
    report_ratio("2 threads over 1", runs["1 thread"].seconds / ours.seconds, 1.7)
    report_ratio("time a state, 4x14 over 4x12", runs["4x14"].seconds / 16 / ours.seconds, 2, True)


def script(name: str, _rounds: int, _scratch: Path) -> None:
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "bench")}
    subprocess.run([sys.executable, ROOT / "bench" / name], check=True, env=environment)


Part = Callable[[int, Path], None]
USUAL: dict[str, Part] = {
    "core": core, "replay": replay, "traversal": traversal,
    **{name: partial(script, f"{name}/run.py") for name in ("plugin", "shooter", "cores")},
}
ON_REQUEST: dict[str, Part] = {
    "long-traces": long_traces, "faults": partial(script, "faults/run.py"),
    **{name.replace("_", "-"): partial(script, f"{name}.py") for name in (
        "pegs", "efp_agreement", "efp_campaign", "efp_guided", "tactics_agreement", "doom")},
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"default: {' '.join(USUAL)}; longer: {' '.join(ON_REQUEST)}")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    parts = {**USUAL, **ON_REQUEST}
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {' '.join(unknown)}")
    for name in options.parts or USUAL:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options.rounds, Path(scratch))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
