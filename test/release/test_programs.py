"""Plug-ins and programs that were written for the first release still work."""

import subprocess
from pathlib import Path

import pytest

from harness import ROOT, build_plugin, compile_source, lockstep, lockstep_json
from release.support import assert_save_restores

RELEASE = "eca6fa8"
HERE = Path(__file__).resolve().parent


def headers_of_the_release(folder):
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "base", "canonical", "sim"],
                             capture_output=True)
    assert archive.returncode == 0, f"this needs a clone with commit {RELEASE}: {archive.stderr}"
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def test_the_frozen_header_is_that_of_the_release(tmp_path):
    released = headers_of_the_release(tmp_path / "include") / "sim/plugin_abi.h"
    assert (HERE / "include/sim/plugin_abi.h").read_bytes() == released.read_bytes()


@pytest.mark.parametrize("headers", ["released", "current"])
@pytest.mark.parametrize("source", ["stairs.c", "stairs.cc"])
def test_a_plugin(tmp_path, source, headers):
    include = ROOT
    if headers == "released":
        is_c = source == "stairs.c"
        include = HERE / "include" if is_c else headers_of_the_release(tmp_path / "include")
    game = build_plugin(HERE / source, tmp_path / "stairs.so", include=include)
    lockstep("replay", "stairs.jsonl", "--runtime", game)
    assert_save_restores(game, "stairs")
    lockstep("check", game, "--steps", 50)
    [report] = lockstep_json("traverse", game)
    # Steps 0 to 6, with two ways on from each of the first five and one from step 5.
    assert (report["states"], report["transitions"], report["shortest_win"]) == (7, 11, 3)
    assert report["reached"] == {"landing": 2}


def test_a_program_that_uses_the_library_compiles():
    result = compile_source(HERE / "library_user.cc", "-fsyntax-only", "-Werror=switch")
    assert result.returncode == 0, result.stderr
