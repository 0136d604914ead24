"""Runs mypy on all Python outside test/, a folder at a time, since scripts import siblings."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
IMPORTED_FOLDERS = ("sdk/python", "bench", "games/tactics")


def main() -> int:
    folders: dict[Path, list[str]] = defaultdict(list)
    for name in subprocess.check_output(["git", "ls-files", "*.py"], cwd=ROOT, text=True).split():
        if not name.startswith("test/"):
            folders[Path(name).parent].append(name)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary"]
    environment = {**os.environ, "MYPYPATH": ":".join(IMPORTED_FOLDERS)}
    codes = [
        subprocess.run([*mypy, *names], cwd=ROOT, env=environment).returncode
        for names in folders.values()
    ]
    print(f"mypy: {len(codes)} folders, {len(codes) - codes.count(0)} failed")
    return max(codes)


if __name__ == "__main__":
    sys.exit(main())
