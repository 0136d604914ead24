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

from measuring import (
    BUILD, EFP_EMULATOR, ROOT, Run, interleaved, lockstep, report_ratio, require, run)

PEER_DISCS = 12  # As in peers/hanoi.m.
REPLAY_FRAMES = 1_000_000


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
    [emulator] = lockstep("bench", EFP_EMULATOR, "--json").reports()
    print(f"  the emulator: {emulator['steps_per_second']:,} ticks a second")
    step = rate["public_step"]
    report_ratio("step's time over the bare rules'", rate["bare_rules"] / step, 1.15, True)
    report_ratio("step over the emulator", step / emulator["steps_per_second"], 25_000)
    report_ratio("replay over bare SHA-256", rate["trace_replay"] / rate["bare_sha256"], 0.45)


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
    runs = interleaved({
        f"{steps:,} steps, --threads {threads}":
            partial(lockstep, "replay", scratch / f"{steps}.jsonl", "--threads", threads)
        for steps, threads in ((lengths[0], 1), (lengths[1], 1), (lengths[1], 2))}, rounds)
    for name, result in runs.items():
        require(f"{name.split()[0]} hashed" in result.output, result)
        print(f"  {name:>30}{result.seconds:8.2f} s{result.peak_bytes / 2**20:8.1f} MiB")
    short, long, shared = runs.values()
    print(f"  ten times the steps take {long.seconds / short.seconds:.1f} times as long")
    report_ratio("one long trace on 2 threads over 1", long.seconds / shared.seconds, 1.6)


def print_runs(runs: dict[str, Run]) -> None:
    for name, result in runs.items():
        print(f"  {name:10}{result.seconds:8.2f} s{result.peak_bytes / 2**20:8,.0f} MiB")


def hanoi(discs: int, threads: int, runtime: str = "hanoi") -> Run:
    result = lockstep("traverse", runtime, f"--scenario=4x{discs}", "--threads", threads, "--json")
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
        "4x12": partial(hanoi, PEER_DISCS, 2), **peers, "4x14": partial(hanoi, PEER_DISCS + 2, 2),
    }, rounds)
    print_runs(runs)
    ours, fastest_peer = runs["4x12"], min(runs[name].seconds for name in peers)
    report_ratio("over the fastest peer", fastest_peer / ours.seconds, 12)
    report_ratio("bytes a state", ours.peak_bytes / 4**PEER_DISCS, 24, True)
    report_ratio("time a state, 4x14 over 4x12", runs["4x14"].seconds / 16 / ours.seconds, 2, True)


def scaling(rounds: int, _scratch: Path) -> None:
    """These runs are short, and so need more rounds."""
    runs = interleaved({
        "1 thread": partial(hanoi, PEER_DISCS, 1), "2 threads": partial(hanoi, PEER_DISCS, 2),
        "plug-in": partial(hanoi, PEER_DISCS, 2, str(BUILD / "bench/plugin/hanoi.so")),
    }, 3 * rounds)
    print_runs(runs)
    usual = runs["2 threads"].seconds
    report_ratio("2 threads over 1", runs["1 thread"].seconds / usual, 1.7)
    report_ratio("plug-in's time over the built-in's", runs["plug-in"].seconds / usual, 1.1, True)


PARTS: dict[str, Callable[[int, Path], None]] = {
    "core": core, "replay": replay, "traversal": traversal, "scaling": scaling,
    "long-traces": long_traces,
}
SCRIPTS = {
    "shooter": "shooter/run.py", "frame-rate": "cores/frame_rate.py", "doom": "doom.py",
    "doom-ports": "doom_ports.py",
    "movie": "cores/movie_round_trip.py", "faults": "faults/run.py", "pegs": "pegs.py",
    "explain": "faults/explain.py", "logs": "logs.py",
    "efp-agreement": "efp_agreement.py", "efp-campaign": "efp_campaign.py",
    "efp-guided": "efp_guided.py", "tactics-agreement": "tactics_agreement.py",
    "large-states": "large_states.py", "seek-kgr": "seek_kgr.py", "seek-doom": "seek_doom.py",
    "kgr": "kgr_recordings.py", "kgr-guided": "kgr_guided.py",
    "tactics-maps": "tactics_maps.py", "dos": "dos.py", "wine": "wine.py",
    "cold-demo": "cold_demo.py",
}
USUAL = ("core", "replay", "long-traces", "traversal", "scaling", "shooter", "frame-rate")


def main() -> None:
    words = [*sys.argv[1:], "--"]
    own, passed_on = words[:words.index("--")], words[words.index("--") + 1:-1]
    others = [name for name in (*PARTS, *SCRIPTS) if name not in USUAL]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     epilog="What follows -- goes to a part that is a script.")
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"default: {' '.join(USUAL)}; on request: {' '.join(others)}")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(own)
    if unknown := set(options.parts) - {*USUAL, *others}:
        parser.error(f"unknown part: {' '.join(unknown)}")
    for name in options.parts or USUAL:
        print(f"\n{name}", flush=True)
        if name in SCRIPTS:
            command = [sys.executable, str(ROOT / "bench" / SCRIPTS[name]), *passed_on]
            done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT / "bench")})
            require(done.returncode == 0, name)
        else:
            with tempfile.TemporaryDirectory() as scratch:
                PARTS[name](options.rounds, Path(scratch))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
