import re

import pytest
from harness import lockstep


def commands_below(*words):
    text = lockstep(*words, "--help").stdout
    listing = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        yield (*words, name)
        yield from commands_below(*words, name)


def test_every_command_has_help_with_an_example():
    commands = list(commands_below())
    assert {command[0] for command in commands} >= {
        "record", "replay", "compare", "traverse", "bench", "serve", "check", "hash", "movie",
        "new",
        "inventory", "claims", "certify", "extract", "watch"}
    for command in commands:
        example = lockstep(*command, "--help").stdout.partition("Example:")[2]
        assert "lockstep " + " ".join(command) in example


@pytest.mark.parametrize("arguments, message", [
    ([], "name a command"),
    (["repaly"], "did you mean 'replay'?"),
    (["replay", "x", "--junti", "y"], "did you mean '--junit'?"),
    (["serve", "hanio"], "did you mean 'hanoi'?"),
    (["serve", "exce:true"], "did you mean 'exec:true'?"),
    (["serve", "profile.json"], "as in libretro:profile.json"),
    (["serve", "tcp:nowhere"], "expected HOST:PORT"),
    (["record", "tactics", "--scenario", "map01", "--random", "1", "-o", "t"],
     "did you mean 'map01-north-east'?"),
    (["record", "hanoi", "-o", "t"], "say what to play"),
    (["record", "hanoi", "--random", "1", "--seed", "-1", "-o", "t"], "--seed: expected a whole"),
    (["record", "hanoi", "--random", "1", "--timeout", "soon", "-o", "t"], "expected a time"),
    (["replay", "x", "--only", "ball"], "expected a JSON Pointer"),
])
def test_a_mistake_gets_a_way_forward(arguments, message, tmp_path):
    assert message in lockstep(*arguments, cwd=tmp_path, code=2).stderr
    assert not list(tmp_path.iterdir())
