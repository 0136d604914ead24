"""Finds the examples in the manual: fenced blocks, indented blocks, and their commands."""

import json
import re
import shlex
import textwrap
from dataclasses import dataclass

from harness import ROOT

BLOCK = re.compile(r"^```(\w*)\n((?:.*\n)*?)```|(?<=\n\n)((?:    .*\n|\n(?=    ))+)", re.M)
# The keys of a report without their values, as in {"trace","verdict"}.
OUTLINE = re.compile(r'[{,]\s*"\w+"\s*,\s*"\w+"\s*:|\{\s*"\w+"\s*[,}]|"\s*\|\s*"')


@dataclass
class Example:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def is_json(self):
        starts_as_json = re.match(r'\{\s*"|\[\s*\{|"\w+":', self.text)
        return self.language == "json" or (
            not self.language and bool(starts_as_json) and not OUTLINE.search(self.text))

    def json_values(self):
        """One or more values, or some members of an object."""
        rest = self.text.replace("<64 hex digits>", "0" * 64).strip()
        members = {}
        while rest:
            key = re.match(r'("\w+"):\s*', rest)
            value, end = json.JSONDecoder().raw_decode(rest, key.end() if key else 0)
            rest = rest[end:].strip()
            if key:
                members[json.loads(key[1])] = value
            if not key or not rest.startswith(","):
                yield members if key else value
                members = {}
            rest = rest.removeprefix(",").strip()

    def commands(self):
        """The arguments of each call of lockstep, and the exit code that the page gives it."""
        for line in self.text.replace("\\\n", " ").splitlines():
            call = re.match(r"\s*(?:\$ |- |- run: |run: |mpirun .*?)?lockstep (\w.*)", line)
            # A synopsis has placeholders in brackets or capitals.
            if not call or re.search(r" \[-| [A-Z_]{5,}\.\.\.| RUNTIME\b", line):
                continue
            words = shlex.split(call[1], comments=True)
            ends = [at for at, word in enumerate(words) if word in ("|", ">", "&&", "||")]
            code = re.search(r"# exit (\d)", line)
            yield words[:min(ends, default=len(words))], code and int(code[1])


def pages():
    return [path.relative_to(ROOT).as_posix()
            for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]


def examples(page):
    text = (ROOT / page).read_text()
    return [Example(page, text.count("\n", 0, block.start()) + 1, block[1] or "",
                    block[2] or textwrap.dedent(block[3])) for block in BLOCK.finditer(text)]


def all_examples():
    return [example for page in pages() for example in examples(page)]
