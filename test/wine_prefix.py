"""Runs Windows programs in the tests. All share the prefix that Lockstep makes and caches."""

import fcntl
import functools
import os
import shutil
from pathlib import Path

from harness import BUILD, ROOT, lockstep

# `./dev verify wine32` sets this.
BITS = int(os.environ.get("LOCKSTEP_TEST_WINE_BITS", 64))
MINGW = {32: "i686", 64: "x86_64"}[BITS] + "-w64-mingw32-"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lockstep/wine")


def link_or_copy(source, target):
    (shutil.copyfile if source.endswith(".reg") else os.symlink)(source, target)


@functools.cache
def shared_prefix():
    """A prefix for programs that run without wine:. Test processes wait here for the first one."""
    prefix = BUILD / "test/wine-prefix"
    prefix.parent.mkdir(exist_ok=True)
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "drive_c/windows/system32/kernel32.dll").exists():
            lockstep("record", f"wine:{ROOT}/profiles/winemine.json", "--random", 1, "-o", "-",
                     timeout=1500)
            shutil.rmtree(prefix, ignore_errors=True)
            shutil.copytree(max(CACHE.glob("*-win64-*"), key=os.path.getmtime), prefix,
                            symlinks=True, copy_function=link_or_copy,
                            ignore=shutil.ignore_patterns("wineserver"))
    return prefix


def wine_command():
    """The words that come before a Windows program."""
    return ["env", f"WINEPREFIX={shared_prefix()}", "WINEDEBUG=-all",
            "WINEDLLOVERRIDES=mscoree,mshtml,wineboot.exe=", "wine"]
