"""Helpers for the traversal tests."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from harness import LOCKSTEP, ROOT, lockstep_json, read_lines

MAPS = ROOT / "test/games/tactics/maps"
# Shared memory and the loopback interface only. Open MPI leaks from plug-ins that it has unloaded,
# which no suppression can name.
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
    "--mca btl self,vader --mca oob_tcp_if_include lo -x LSAN_OPTIONS=detect_leaks=0"
).split()


def traverse(*arguments, **options):
    """The one report of a traversal."""
    (report,) = lockstep_json("traverse", *arguments, **options)
    return report


def command_line(*arguments):
    return [str(LOCKSTEP), "traverse", *map(str, arguments), "--json"]


def on_ranks(ranks, *arguments, code, **options):
    command = [*MPIRUN, "-n", str(ranks), *command_line(*arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == code, result.stderr
    return result


def maze(*flags):
    script = Path(__file__).with_name("maze_runtime.py")
    return "exec:" + shlex.join([sys.executable, "-S", str(script), *flags])


def commands_of(trace):
    return [line["command"] for line in read_lines(trace) if line.get("op") == "step"]


def outcome(stdout, folder):
    """A run's report, and the bytes of its witnesses."""
    report = json.loads(stdout)
    paths = report["witnesses"]
    return report, {name: (folder / path).read_bytes() for name, path in paths.items()}
