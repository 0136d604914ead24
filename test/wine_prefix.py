"""Runs Windows programs in the tests. They all share one Wine prefix, since making one is slow."""

import fcntl
import subprocess

from harness import BUILD

MINGW = "x86_64-w64-mingw32-"


def wine_command():
    """The words that come before a Windows program."""
    prefix = BUILD / "test/wine-prefix"
    command = ["env", f"WINEPREFIX={prefix}", "WINEDEBUG=-all",
               "WINEDLLOVERRIDES=mscoree,mshtml,wineboot.exe="]
    with open(BUILD / "test/wine-prefix.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "system.reg").exists():
            making = [*command[:-1], "WINEDLLOVERRIDES=mscoree,mshtml="]
            subprocess.run([*making, "wineboot"], check=True)
            subprocess.run([*making, "wineserver", "-w"], check=True)
    return [*command, "wine"]
