"""Helpers for the traversal tests."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from harness import LOCKSTEP, ROOT, build_plugin, lockstep, lockstep_json, read_lines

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


def plugin(folder, name, **macros):
    """Builds one of this folder's C games."""
    flags = [f"-D{macro}={value}" for macro, value in macros.items()]
    return build_plugin(Path(__file__).with_name(name + ".c"), folder / f"{name}.so", "-O2", *flags)


def least_mebibytes(*arguments):
    """The refusal of a low cap names one that would do."""
    message = lockstep("traverse", *arguments, "--memory", "1M", code=2).stderr
    return int(message.split()[-1].removesuffix("M"))


def capped(mebibytes, *arguments, **options):
    """Runs a traversal under a cap, which it must keep, and returns the process."""
    command = ["time", "-f", "%M", *command_line(*arguments, "--memory", f"{mebibytes}M")]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert int(result.stderr.split()[-1]) <= mebibytes * 1024, result.stderr
    return result
