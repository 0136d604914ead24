import json
import os
import subprocess

import pytest

from harness import BUILD


@pytest.fixture
def run():
    """Runs a command, asserts that it succeeds, and returns what it printed."""
    def run_command(*command, **options):
        result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
        assert result.returncode == 0, f"{command}\n{result.stdout[-4000:]}{result.stderr[-4000:]}"
        return result.stdout
    return run_command


@pytest.fixture(scope="session")
def build_options():
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return {option["name"]: option["value"] for option in options}


@pytest.fixture
def installed(tmp_path, run, build_options, monkeypatch):
    """The prefix of an installation outside the checkout, first on the PATH."""
    staging = tmp_path / "installed here"
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", staging)
    prefix = staging / build_options["prefix"].lstrip("/")
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return prefix
