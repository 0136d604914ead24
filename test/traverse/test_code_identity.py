"""A checkpoint is reused only for the code that earned it."""

import shutil
import socket
import subprocess
import sys

import pytest
from harness import LOCKSTEP, ROOT, lockstep, lockstep_json

GAME = ROOT / "test/verify/certify/counter_game.py"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A launcher that finds a script, whose module loads more at its first step and keeps a log."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    source = GAME.read_text().replace("        self.tick += 1\n", """\
        import late
        open("log").read(), open("rules.txt").read(), open("log", "a").write("step")
        self.tick += 1
""")
    (tmp_path / "game.py").write_text(source)
    (tmp_path / "main").write_text("import game\n")
    (tmp_path / "launch").write_text(f"./helper; exec {sys.executable} -S main\n")
    shutil.copy("/bin/true", tmp_path / "helper")
    for name in "late.py", "rules.txt", "log":
        (tmp_path / name).write_text("\n")
    return tmp_path


def traverse(folder, code):
    return lockstep("traverse", "exec:sh launch", "--work-dir", "w", "--max-depth", 1, cwd=folder,
                    code=code).stderr


def test_a_log_and_cached_byte_code_are_no_change(folder):
    traverse(folder, 4)
    assert (folder / "__pycache__").exists()
    assert "resuming from depth 1" in traverse(folder, 4)


@pytest.mark.parametrize("name", ["launch", "helper", "main", "game.py", "late.py", "rules.txt"])
def test_whatever_is_behind_a_shell_line_counts(folder, name):
    traverse(folder, 4)
    with open(folder / name, "ab") as file:
        file.write(b"# changed\n")
    assert "another script, library or data file" in traverse(folder, 2)


def test_the_verdict_of_a_server_is_not_reused(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = "127.0.0.1:%d" % probe.getsockname()[1]
    words = [LOCKSTEP, "serve", "hanoi", "--listen", address]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            options = "tcp:" + address, "--scenario", "4x3", "--work-dir", tmp_path
            assert "cannot know the runtime's code" in lockstep("traverse", *options).stderr
            again = lockstep("traverse", *options, "--max-depth", 1, code=4)
            assert "reusing" not in again.stderr
            [resumed] = lockstep_json("traverse", *options)
            assert any("checkpoint" in caveat["text"] for caveat in resumed["caveats"])
        finally:
            server.kill()
