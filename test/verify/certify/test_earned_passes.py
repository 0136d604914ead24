"""A gate does not pass on other code or on a hidden failure, and no stale manifest stays."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import LOCKSTEP, lockstep
from verify.certify.candidate import GAME, SUCCEEDS

FAILS = b"#!/bin/sh\nexit 1\n"


@pytest.mark.parametrize("command, status", [
    ("{package}/bad; true", "fail"),
    ("{package}/bad | cat", "fail"),
    ("x=$({package}/bad)\necho $x", "fail"),
    ("({package}/bad; true)", "fail"),
    ("{package}/bad || exit 1", "fail"),
    ("{package}/bad || true", "partial"),
    ("{package}/bad ||\n  exit 0", "partial"),
    ("{package}/bad & wait", "partial"),
    ("{package}/bad && echo ok\necho done", "partial"),
    ("! test -e {package}/bad; true", "partial"),
    ("set +e; {package}/bad; true", "partial"),
    ("if {package}/bad; then echo ok; fi", "partial"),
    ("trap 'exit 0' EXIT; {package}/bad", "partial"),
    ('echo "$({package}/bad)"', "partial"),
    ("x=`{package}/bad || true`", "partial"),
    ("cd {package}; sh -c './bad; true'", "partial"),
    (["sh", "-c", '"$0" | cat', "{package}/bad"], "partial"),
    ("cd {package} && echo 'a || b &' 2>&1 | grep -c a  # if || &\n", "pass"),
    ("! {package}/bad", "pass"),
])
def test_a_shell_line_cannot_hide_a_failure(candidate, command, status):
    candidate.pack({"bad": FAILS})
    candidate.gate("smoke", {"command": command}, status)


@pytest.mark.parametrize("command, culprit", [
    ("{plan}/program {package}", "program"),
    ("sh {plan}/bare {package}", "bare"),
    (". {plan}/part.sh; cd {package}", "part.sh"),
    (f"cd {{package}}; PYTHONPATH={{plan}} {sys.executable} -S -c 'import rules'", "rules.py"),
    ("cp {plan}/program copy; ./copy {package}", "program"),
])
def test_code_from_outside_fails_unless_it_is_a_named_tool(candidate, command, culprit):
    shutil.copy("/bin/true", candidate.folder / "program")
    for name in "bare", "part.sh", "rules.py":
        (candidate.folder / name).write_text("x=1\n")
    limits = candidate.gate("smoke", {"command": command}, "fail")
    assert f"outside the package: {{plan}}/{culprit};" in limits
    limits = candidate.gate("smoke", {"command": command}, "pass", tools=[culprit])
    assert f"tools: {{plan}}/{culprit}" in limits and "libc.so.6" in limits


def test_a_library_by_search_path_must_be_the_packaged_one(candidate):
    folder = candidate.folder
    (folder / "rules.c").write_text("int rule(void) { return 0; }")
    (folder / "main.c").write_text("int rule(void); int main(void) { return rule(); }")
    for words in "-shared -fPIC -o librules.so rules.c", "-o game main.c -L. -lrules":
        subprocess.run(["cc", *words.split()], cwd=folder, check=True)
    candidate.pack({name: (folder / name).read_bytes() for name in ("game", "librules.so")})
    candidate.gate("smoke", {"command": "LD_LIBRARY_PATH={package} {package}/game"}, "pass")
    limits = candidate.gate("smoke", {"command": "LD_LIBRARY_PATH={plan} {package}/game"}, "fail")
    assert "{plan}/librules.so" in limits


def test_an_interpreter_on_the_path_counts_as_the_system_s(candidate, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [modules] = (tmp_path / "env").glob("lib/*/site-packages")
    (modules / "rules.py").write_text("")
    settings = {"command": f"{tmp_path}/env/bin/python3 {{package}}/game.py"}
    candidate.pack({"game.py": b"import rules\n"})
    assert "rules.py" in candidate.gate("smoke", settings, "fail")
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin", prepend=":")
    candidate.gate("smoke", settings, "pass")
    candidate.pack({"game.py": b"import rules\n", "lib/rules.py": b""})
    assert "site-packages/rules.py" in candidate.gate("smoke", settings, "fail")


def test_a_runtime_from_outside_fails_a_gate_that_plays(candidate):
    shutil.copy(GAME, candidate.folder)
    settings = {"runtime": f"exec:cd {{package}} && {sys.executable} -S {{plan}}/{GAME.name}"}
    assert "outside the package" in candidate.gate("save_load_roundtrip", settings, "fail")


def test_data_from_outside_is_a_limit(candidate):
    (candidate.folder / "level.txt").write_text("1")
    limits = candidate.gate("smoke", {"command": "cd {package}; cat {plan}/level.txt"}, "pass")
    assert "read from outside the package: {plan}/level.txt" in limits


def test_a_gate_that_cannot_be_watched_is_partial(candidate):
    """Linux allows one watcher at a time, so a certification within a gate has none."""
    candidate.write_plan({"smoke": SUCCEEDS})
    inner = candidate.plan.rename(candidate.folder / "inner.yaml")
    command = f"cd {{package}}; {LOCKSTEP} certify run {{plan}}/{inner.name} -o {{plan}}/m.yaml"
    candidate.gate("outer", {"command": command, "partial_exit": 4}, "partial")
    assert "not known which code" in (candidate.folder / "m.yaml").read_text()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_earlier_manifest(candidate, ending):
    candidate.gate("smoke", SUCCEEDS, "pass")
    candidate.write_plan({"smoke": {"command": "cd {package}; touch {plan}/begun; sleep 100"}})
    with subprocess.Popen([LOCKSTEP, "certify", "run", candidate.plan, "-o", candidate.manifest]) \
            as run:
        while not (candidate.folder / "begun").exists() and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(ending)
        assert run.wait(20) == (4 if ending == signal.SIGTERM else -ending)
    assert not candidate.manifest.exists()
    assert ending == signal.SIGKILL or not list(candidate.manifest.parent.glob("lockstep-*"))


@pytest.mark.parametrize("spoiled", ["plan", "package"])
def test_bad_input_leaves_no_earlier_manifest(candidate, spoiled):
    candidate.gate("smoke", SUCCEEDS, "pass")
    getattr(candidate, spoiled).write_text("[")
    candidate.run(code=2)
    assert not candidate.manifest.exists()


def test_the_manifest_is_tried_before_any_gate(candidate):
    candidate.write_plan({"smoke": {"command": "cd {package}; touch {plan}/begun"}})
    candidate.manifest = candidate.package / "manifest.yaml"
    candidate.run(code=2)
    assert not (candidate.folder / "begun").exists()


def test_a_manifest_of_the_first_release_verifies():
    """The first release wrote this folder, with gates that pass and gates that fail."""
    folder = Path(__file__).with_name("first_release")
    result = lockstep("certify", "verify", folder / "manifest.yaml", folder / "game.tar.gz",
                      "--json", code=1)
    assert '"faults":[]' in result.stdout
