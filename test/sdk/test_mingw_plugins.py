"""A game's rules also build for Windows, and play there as they do here."""

import json
import subprocess

import pytest

from harness import ROOT, build_plugin, lockstep, parse_lines
from wine_prefix import MINGW, wine_command

TEMPLATES = ROOT / "games/starter/templates"
STRICT = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers", "-Wno-unused-parameter",
          f"-I{ROOT}"]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "host.exe"
    subprocess.run([MINGW + "gcc", *STRICT, ROOT / "test/sdk/dll_host.c", "-o", program],
                   check=True)
    return program


@pytest.mark.parametrize("source, compiler", [
    ("c/game.c", ["gcc", "-std=c11"]), ("cpp/game.cc", ["g++", "-std=c++20", "-include", "all.h"]),
])
def test_a_plug_in_gives_the_same_states_as_a_dll(host, tmp_path, source, compiler):
    headers = [*ROOT.glob("sim/*.h"), *ROOT.glob("sim/toolkit/*.h"), *ROOT.glob("sim/grid/*.h")]
    (tmp_path / "all.h").write_text("".join(f'#include "{header}"\n' for header in headers))
    subprocess.run([MINGW + compiler[0], *compiler[1:], *STRICT, "-shared", "-static",
                    TEMPLATES / source, "-o", "game.dll"], cwd=tmp_path, check=True)
    states = subprocess.check_output([*wine_command(), host, "game.dll"], cwd=tmp_path, text=True)

    plugin = build_plugin(TEMPLATES / source, tmp_path / "game.so")
    requests = '{"op":"reset","seed":7}\n{"op":"legal"}\n'
    start, legal = parse_lines(lockstep("serve", plugin, stdin=requests).stdout)
    first = json.dumps(legal["commands"][0])
    after = parse_lines(lockstep("record", plugin, "--seed", 7, "--commands", "-", "-o", "-",
                                 stdin=first).stdout)[-1]
    assert parse_lines(states) == [start["values"], after["values"]]
    assert start["values"] != after["values"]
