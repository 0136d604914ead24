"""`check --thorough`, and the progress of `check`."""

import contextlib
import os
import pty
import re
import subprocess

from harness import LOCKSTEP, lockstep, lockstep_json, python_runtime
from verdicts.support import HERE, failed_checks


def check(*options):
    return "check", python_runtime(HERE / "cache_runtime.py", *options), "--steps", "50"


def test_the_default_check_misses_a_short_lived_fault_and_says_what_it_left_out():
    [report] = lockstep_json(*check())
    assert any("--thorough" in caveat["text"] for caveat in report["caveats"])


def test_a_thorough_check_finds_it():
    [report] = lockstep_json(*check(), "--thorough", code=1)
    assert failed_checks(report) == ["fresh_restore"]
    [finding] = [each["finding"] for each in report["checks"] if each["finding"]]
    assert finding["tick"] == 19  # The fuse is lit at 17 and burns for two ticks.


def test_a_thorough_check_passes_a_sound_save_without_that_caveat():
    assert "--thorough" not in lockstep(*check("sound"), "--thorough").stdout


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    # The slow start makes the check last long enough for progress to be due.
    runtime = check()[1].replace("exec:", "exec:sleep 0.3; ")
    with subprocess.Popen([LOCKSTEP, "check", runtime, "--steps", "50"], stderr=theirs,
                          stdout=subprocess.PIPE, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # A terminal whose other end has closed gives EIO.
            while piece := os.read(ours, 4096):
                shown += piece
        os.close(ours)
        assert b"\r" not in process.stdout.read()
    assert process.returncode == 0
    assert b"\r" in shown and re.search(b"repeatable|reset|rollback|fresh_restore", shown), shown
