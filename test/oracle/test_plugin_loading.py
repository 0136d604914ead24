import subprocess

import pytest
from harness import ROOT, lockstep

ENTRY = """
#include "sim/plugin_abi.h"
const lockstep_game* lockstep_plugin(void) { static lockstep_game game = {%s}; return &game; }
"""


@pytest.mark.parametrize("code, message", [
    ("int unrelated(void) { return 1; }", "exports no function lockstep_plugin"),
    (ENTRY % "99, sizeof game", "built for plug-in ABI 99, but this Lockstep has ABI 1"),
    (ENTRY % "1, 8", "struct_size must be"),
    (ENTRY % '1, sizeof game, "{}"', "reset is missing"),
], ids=["no entry", "other ABI", "short table", "no reset"])
def test_a_wrong_library_is_refused(code, message, tmp_path):
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT}", "-x", "c", "-", "-o", tmp_path / "game.so"]
    subprocess.run(command, input=code, text=True, check=True)
    assert message in lockstep("serve", "game.so", cwd=tmp_path, code=2).stderr


def test_a_file_that_is_no_library_is_refused(tmp_path):
    assert "No such file" in lockstep("serve", tmp_path / "game.so", code=2).stderr
    (tmp_path / "game.so").write_text("text")
    assert "not a plug-in" in lockstep("serve", tmp_path / "game.so", code=2).stderr
