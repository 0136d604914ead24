"""No green report outlives a run that did not finish, and outputs are tried first."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import LOCKSTEP, lockstep
from verdicts.support import bare, c_counter, record, wait_until


@pytest.fixture(params=["--junit", "--html"])
def replay(request):
    """The start of a command whose report is green, and a test of whether it still is."""
    arguments = ["replay", record(bare()), request.param, "report", "--runtime"]
    lockstep(*arguments, bare())
    green = Path("report").read_bytes()
    return arguments, lambda: Path("report").exists() and Path("report").read_bytes() == green


def test_no_green_report_after_a_closed_pipe(replay):
    arguments, is_green = replay
    copies = [shutil.copy("trace.jsonl", f"{number}.jsonl") for number in range(40)]
    reader, writer = os.pipe()
    os.close(reader)
    # So many divergences overflow the output's buffer before the run ends.
    command = [LOCKSTEP, *arguments, c_counter("wrong.so", "NEXT=n + 2"), *copies]
    result = subprocess.run(command, stdout=writer, timeout=60)
    os.close(writer)
    assert result.returncode != 0
    assert not is_green()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["TERM", "KILL"])
def test_no_green_report_after_a_signal(replay, ending):
    arguments, is_green = replay
    with subprocess.Popen([LOCKSTEP, *arguments, "exec:touch started; exec sleep 20"]) as process:
        wait_until(Path("started").exists, process)
        process.send_signal(ending)
        assert process.wait(timeout=10) != 0
    assert not is_green()


def test_no_green_report_after_bad_input(replay):
    arguments, is_green = replay
    lockstep(*arguments, "./missing.so", code=2)
    assert not is_green()


def test_a_folder_for_witnesses_that_cannot_be_written_is_refused_before_the_search():
    Path("found").mkdir(mode=0o555)
    # Root would write there all the same, unless it gives up that right.
    modest = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    command = [*modest, LOCKSTEP, "traverse", c_counter("game.so"), "--witnesses", "found"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (2, "")
    assert "found" in result.stderr
