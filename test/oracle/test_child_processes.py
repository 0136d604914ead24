"""No process outlives Lockstep, whichever group or session it has moved to."""

import os
import select
import shlex
import signal
import subprocess
import time

import pytest
from harness import LOCKSTEP, counter

# Each leaves a sleeper, which writes down its own id.
SLEEPER = "echo $$ >id.new; mv id.new id; exec sleep 100"
ESCAPES = {
    "session": "setsid sh sleeper &",
    "daemon": "(env -i setsid sh sleeper <&- >&- 2>&- &);",
    "gdbserver": "sleep 100 | (printf '+$c#63'; cat) | "
                 "gdbserver --once --no-startup-with-shell - /bin/sh sleeper >/dev/null 2>&1 &",
}


@pytest.mark.parametrize("ending", ["normal", "timeout", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("escape", ESCAPES)
def test_no_process_is_left_behind(tmp_path, escape, ending):
    (tmp_path / "sleeper").write_text(SLEEPER)
    game = counter().removeprefix("exec:") if ending == "normal" else "sleep 100"
    line = f"{ESCAPES[escape]} until test -e go; do sleep 0.02; done; {game}"
    timeout = "3s" if ending == "timeout" else "60s"
    words = shlex.split(f"record --random 1 --scenario s -o t.jsonl --timeout {timeout}")
    with subprocess.Popen([LOCKSTEP, *words, "exec:" + line], cwd=tmp_path) as run:
        while not (tmp_path / "id").exists():
            assert run.poll() is None
            time.sleep(0.02)
        number = int((tmp_path / "id").read_text())
        sleeper = os.pidfd_open(number)
        assert os.getpgid(number) == number
        (tmp_path / "go").touch()
        if ending.startswith("SIG"):
            run.send_signal(signal.Signals[ending])
        run.wait(30)
    has_ended = select.select([sleeper], [], [], 10 if ending == "SIGKILL" else 0)[0]
    if not has_ended:
        signal.pidfd_send_signal(sleeper, signal.SIGKILL)
    os.close(sleeper)
    assert has_ended
