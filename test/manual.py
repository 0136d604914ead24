"""Runs the commands of a page of the manual."""

import re
import subprocess

from harness import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def steps(page):
    """Each command, its exit code, and the lines that it must print, in which ... is any text."""
    for block in blocks(page, "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *lines = step.splitlines()
            code = re.search(r"# exit (\d)$", command)
            yield command, int(code[1]) if code else 0, lines


def run_step(command, code=0, lines=()):
    result = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    assert result.returncode == code, f"{command}\n{result.stdout}"
    printed = iter(result.stdout.splitlines())
    for line in filter(lambda line: line != "...", lines):
        pattern = re.escape(line).replace(re.escape("..."), ".*")
        assert any(re.fullmatch(pattern, text) for text in printed), f"{line}\n{result.stdout}"
