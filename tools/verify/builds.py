"""Builds of Lockstep beside the usual one, each in a folder of build/verify/."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
USUAL = ROOT / "build"
FOLDER = USUAL / "verify"
CLANG = {"CC": "ccache clang-16", "CXX": "ccache clang++-16"}
CORE_ONLY = "-Dauto_features=disabled"


def run(*words: object, environment: Mapping[str, str] = {}, cwd: Path = ROOT) -> None:
    command = [str(word) for word in words]
    if subprocess.run(command, env={**os.environ, **environment}, cwd=cwd).returncode != 0:
        sys.exit(f"verify: failed: {' '.join(command)}")


def build(name: str, *options: str, targets: tuple[str, ...] = ("lockstep",),
          environment: Mapping[str, str] = {}) -> Path:
    """With no targets, it builds all. Sources are joined, which takes half the time."""
    folder = FOLDER / name
    if not (folder / "build.ninja").exists():
        run("meson", "setup", folder, "--unity=on", "--unity-size=20", "-Dbenchmarks=disabled",
            *options, environment=environment)
    run("ninja", "-C", folder, f"-j{os.cpu_count()}", *targets)
    return folder
