"""`lockstep new`. The tutorial's test builds the C++ project."""

import json
import os
import sys

import pytest

from harness import BUILD, lockstep, lockstep_json

PYTHON = "exec:python3 game.py"


def create_and_test(run, folder, language):
    """Runs the very commands that `new` prints."""
    commands = lockstep("new", folder, "--lang", language).stdout.splitlines()[1:]
    run("sh", "-ec", "\n".join(commands))


def test_the_c_and_python_projects_work_at_once_and_agree(tmp_path, run, monkeypatch):
    for folder in (os.path.dirname(sys.executable), str(BUILD)):
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    # Meson reserves the name "test".
    c, python = tmp_path / "it's C/test", tmp_path / "python"
    create_and_test(run, c, "c")
    create_and_test(run, python, "python")
    plugin = c / "build/game-test.so"
    reports = []
    for runtime, folder in ((plugin, c), (PYTHON, python)):
        lockstep("record", runtime, "--random", 50, "-o", "traces/random.jsonl", cwd=folder)
        lockstep("replay", "traces", "--runtime", runtime, cwd=folder)
        lockstep("bench", runtime, "--time", "20ms", cwd=folder)
        [report] = lockstep_json("traverse", runtime, cwd=folder)
        reports.append({key: report[key] for key in ("states", "transitions", "wins", "softlocks")})
        # By the map: four squares to the key, then two south, two east and one south.
        assert (report["complete"], report["shortest_win"], report["unreached"]) == (True, 9, [])
    assert reports[0] == reports[1]

    stages = lockstep_json("traverse", plugin, "--campaign")
    assert [(stage["stage"], stage["shortest_win"]) for stage in stages][0] == ("search", 4)
    assert len(stages) == 2
    [coarse] = lockstep_json("traverse", plugin, "--coarse")
    assert coarse["states"] < reports[0]["states"]


@pytest.mark.parametrize("language", ["cpp", "c", "python"])
def test_the_folder_names_the_game(tmp_path, language):
    folder = tmp_path / "Vault-2"
    folder.mkdir()
    lockstep("new", ".", "--lang", language, cwd=folder)
    assert json.loads((folder / "traces/win.jsonl").read_text().split("\n")[1])["game"] == "Vault-2"
    for file in filter(os.path.isfile, folder.rglob("*")):
        assert not any(word in file.read_text() for word in ("@NAME@", "@LIBRARY@", "@RUNTIME@"))


@pytest.mark.parametrize("name, complaint", [
    ("taken", "already exists"),
    ("taken/notes", "already exists"),
    ("taken/notes/game", "taken/notes"),
    ("two words", "cannot name a game"),
    ("./-x", "cannot name a game"),
    ("x" * 65, "cannot name a game"),
    ("", "''"),
])
def test_a_refusal_touches_nothing(tmp_path, name, complaint):
    notes = tmp_path / "taken/notes"
    notes.parent.mkdir()
    notes.write_text("mine")
    assert complaint in lockstep("new", name, code=2, cwd=tmp_path).stderr
    assert sorted(tmp_path.rglob("*")) == [notes.parent, notes]
    assert notes.read_text() == "mine"
