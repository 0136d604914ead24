"""Times `lockstep compare` on each planted fault, and prints a Markdown table.

Guided, it exits 1 unless every fault is found and shrunk within the limit. With --verify it also
records each shrunk trace without each of its commands, and checks that none of those diverges.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from measuring import BUILD, EFP_EMULATOR, ROOT
from planted import FAULTS, Fault

ORACLES = {
    "efp": EFP_EMULATOR,
    "tactics": "exec:" + shlex.join([sys.executable, f"{ROOT}/games/tactics/twin.py"]),
}


def plugin_of(fault: Fault) -> str:
    return str(BUILD / "test" / "verify" / "compare" / f"faulty_{fault.game}.so")


def lockstep(fault: Fault, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(BUILD / "lockstep"), *arguments], input=stdin, text=True,
                          capture_output=True, env={**os.environ, "LOCKSTEP_FAULT": fault.name})
    if done.returncode in (2, 3):
        sys.exit(f"{fault.name}: exit {done.returncode}: {done.stderr}")
    return done


def compare(fault: Fault, oracle: str, trace: Path, *options: str) -> dict[str, Any]:
    done = lockstep(fault, "compare", plugin_of(fault), oracle, "--json",
                    "--scenario", fault.scenario, "-o", str(trace), *options)
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def shows_fault(fault: Fault, trace: str) -> bool:
    """Whether the faulty copy fails on the trace otherwise than the true model does, if at all."""
    faulty, true = (json.loads(lockstep(fault, "replay", trace, "--json", "--runtime", name).stdout)
                    for name in (plugin_of(fault), fault.game))
    return bool(faulty["divergence"] and faulty["divergence"] != true["divergence"])


def removable_commands(fault: Fault, report: dict[str, Any], folder: Path) -> list[int]:
    """By `record` and `replay` alone, so that it owes nothing to the shrinker."""
    lines = [json.dumps(command) + "\n" for command in report["shrunk"]["commands"]]
    trace = str(folder / "shorter.jsonl")
    removable = []
    for at in range(len(lines) if len(lines) > 1 else 0):
        lockstep(fault, "record", ORACLES[fault.game], "--scenario", fault.scenario,
                 "--seed", str(report["seed"]), "--commands", "-", "-o", trace,
                 stdin="".join(lines[:at] + lines[at + 1:]))
        if shows_fault(fault, trace):
            removable.append(at)
    return removable


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(fault: Fault, arguments: argparse.Namespace, folder: Path) -> bool:
    options = ["--seed", str(arguments.seed), "--workers", str(arguments.workers)]
    if arguments.steps:
        options += ["--steps", str(arguments.steps)]
    else:
        options += ["--max-time", str(arguments.limit)]
    options += ["--unguided", "--no-shrink"] if arguments.unguided else ["--shrink-time", "1h"]
    oracle = fault.game if arguments.stand_in else ORACLES[fault.game]
    began, used = time.monotonic(), processor_seconds()
    report = compare(fault, oracle, folder / "found.jsonl", *options)
    seconds, used = time.monotonic() - began, processor_seconds() - used
    shrunk = report["shrunk"]
    passed = bool(shrunk and shrunk["minimal"] and seconds <= arguments.limit)
    if shrunk and not shows_fault(fault, str(folder / "found.jsonl")):
        sys.exit(f"{fault.name}: the true model fails on the same trace")
    if shrunk and arguments.verify and removable_commands(fault, report, folder):
        print(f"{fault.name}: the shrunk trace is not minimal", file=sys.stderr)
        passed = False
    size = f"{len(shrunk['commands']):,} / {shrunk['steps']:,}" if shrunk else "-"
    print(f"| {fault.name} | {'yes' if shrunk else 'no'} | {report['frames']:,} | {seconds:.1f} "
          f"| {used:.1f} | {size} |", flush=True)
    return passed or bool(arguments.unguided)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="faults or games (default: all)")
    parser.add_argument("--unguided", action="store_true", help="plain random play, not shrunk")
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--limit", type=float, default=60, help="seconds for each fault")
    parser.add_argument("--steps", type=int, help="end each search by steps, not by the limit")
    parser.add_argument("--stand-in", action="store_true", help="the true model as the oracle")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    unknown = set(arguments.names) - {name for fault in FAULTS for name in (fault.name, fault.game)}
    if unknown:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    chosen = [fault for fault in FAULTS
              if not arguments.names or {fault.name, fault.game} & set(arguments.names)]
    print("| Fault | Found | Steps compared | Seconds | Processor seconds | Commands / steps |")
    print("|---|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        passed = [measure(fault, arguments, Path(folder)) for fault in chosen]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
