"""Throw-away SSH keys, and a terminal to sign fixtures on."""

import os
import pty
import subprocess

from harness import LOCKSTEP


def new_key(folder, name):
    """Returns the key, and an allowed-signers file that lists only it."""
    key = folder / name
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers = folder / f"{name}.signers"
    signers.write_text(f"{name} {key.with_suffix('.pub').read_text()}")
    return key, signers


def on_terminal(*arguments, typed="sign", **variables):
    """Runs lockstep on a terminal, with no CI variable. Returns its exit code and its output."""
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode() + b"\n")
    result = subprocess.run(
        [LOCKSTEP, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={"PATH": os.environ["PATH"], **variables},
        timeout=120,
    )
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                output += chunk
        except OSError:  # Linux reports the end of a terminal as an error.
            pass
    return result.returncode, output.decode()
