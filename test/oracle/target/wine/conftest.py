import json
import shutil
import subprocess
from pathlib import Path

import pytest

from wine_prefix import MINGW, shared_prefix

HERE = Path(__file__).parent


@pytest.fixture(scope="session", autouse=True)
def prefix():
    shared_prefix()


@pytest.fixture(scope="session")
def game_folder(tmp_path_factory):
    """catcher.exe with its library, its data and its profile, and a stripped copy with a map."""
    folder = tmp_path_factory.mktemp("catcher")
    gcc = [MINGW + "gcc", "-O2", "-g"]
    for command in ([*gcc, HERE / "catcher.c", "-o", "catcher.exe", "-lwinmm", "-Wl,-Map=game.map"],
                    [*gcc, HERE / "bonus.c", "-shared", "-o", "BONUS.DLL"],
                    [MINGW + "strip", "catcher.exe", "-o", "Stripped Game.exe"]):
        subprocess.run(command, cwd=folder, check=True)
    (folder / "data").mkdir()
    (folder / "data/level.txt").write_text("12")
    shutil.copy(HERE / "catcher.json", folder)
    return folder


@pytest.fixture
def catcher(game_folder, tmp_path):
    """Gives the runtime of catcher.json with these keys replaced; None removes one."""
    def runtime(loop="sleep", program="catcher.exe", **keys):
        profile = {**json.loads((HERE / "catcher.json").read_text()), "variables": {"loop": loop},
                   "program": {"places": [str(game_folder / program)], "any_build": True}, **keys}
        path = tmp_path / f"profile{len(list(tmp_path.glob('profile*')))}.json"
        path.write_text(json.dumps({key: is_ for key, is_ in profile.items() if is_ is not None}))
        return f"wine:{path}"
    return runtime
