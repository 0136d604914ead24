import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_a_copy_of_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("samples"), tmp_path / "samples"))
