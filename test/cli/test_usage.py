import re
import subprocess

import pytest
from harness import lockstep


def commands_below(*words):
    text = lockstep(*words, "--help").stdout
    listing = text.partition("\nOptions:\n")[2].partition("\n\n")[2].partition("Example:")[0]
    for name in re.findall(r"^  (\w+)", listing, re.MULTILINE):
        yield (*words, name)
        yield from commands_below(*words, name)


def test_every_command_has_help_with_an_example():
    commands = list(commands_below())
    assert {command[0] for command in commands} >= {
        "record", "replay", "compare", "traverse", "bench", "serve", "check", "hash", "movie",
        "new",
        "inventory", "claims", "certify", "extract", "watch", "diff", "explain"}
    for command in commands:
        example = lockstep(*command, "--help").stdout.partition("Example:")[2]
        assert "lockstep " + " ".join(command) in example


def test_the_manual_page_has_every_command_and_option_of_the_help():
    shown = subprocess.run(["mandoc", "-W", "error", "-T", "html"], check=True, text=True,
                           input=lockstep("manual").stdout, capture_output=True)
    text = " ".join(re.sub(r"<[^>]*>", "", shown.stdout).split())
    for command in commands_below():
        assert "lockstep " + " ".join(command) in text
        helped = lockstep(*command, "--help").stdout
        for option in re.findall(r"^  (?:-\w,)?(--[\w-]+)", helped, re.MULTILINE):
            assert option in text or option == "--help"


@pytest.mark.parametrize("typed, offered", [
    ("re", ["record", "replay"]), ("replay t.jsonl --jun", ["--junit"]), ("movie im", ["import"]),
    ("completion f", ["fish"]), ("certify sign m --verdict p", ["pass"]), ("record -o ", []),
])
def test_bash_completes_commands_options_and_choices(typed, offered):
    words = ["lockstep", *typed.split(" ")]
    script = lockstep("completion", "bash").stdout + (
        'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _lockstep; echo "${COMPREPLY[@]}"')
    printed = subprocess.check_output(["bash", "-c", script, "bash", *words], text=True)
    assert printed.split() == offered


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
