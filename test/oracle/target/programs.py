"""Builds C programs and writes their profiles."""

import json
import subprocess
from pathlib import Path

from harness import compile_source

WARREN = Path(__file__).with_name("warren")
DEBUGGER = {"gdb": ["gdbserver", "--once", "--no-startup-with-shell", "-"], "native": []}
# Debian's headers for 64 bits serve 32 too; the package that links them excludes cross compilers.
X86 = ["-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"]


def build(output, *sources, flags=("-O0", "-g"), link=()):
    """A source is a path, or else the text of one."""
    objects = []
    for number, source in enumerate(sources):
        if isinstance(source, str):
            text, source = source, output.with_name(f"{output.stem}_{number}.c")
            source.write_text(text)
        objects.append(output.with_name(f"{output.stem}_{number}.o"))
        result = compile_source(source, "-fPIC", "-c", "-o", objects[-1], *flags)
        assert result.returncode == 0, result.stderr
    subprocess.run(["cc", *flags, "-o", output, *objects, "-pthread", *link], check=True)
    return output


def write_profile(program, scheme="native", **keys):
    """A profile beside the program. A key that is None is left out."""
    body = {
        "version": 1,
        "program": {"places": [program.name], "any_build": True},
        "start": [*DEBUGGER[scheme], "${program}"],
        "tick": "tick",
        **keys,
    }
    path = program.with_suffix(".json")
    path.write_text(json.dumps({k: v for k, v in body.items() if v is not None}, indent=1))
    return path


def build_warren(folder, *flags, source=WARREN / "warren.c"):
    """The test game, with its profile, whose path is returned."""
    folder.mkdir(exist_ok=True)
    build(folder / "warren", source, flags=("-g", *flags))
    profile = folder / "warren.json"
    profile.write_text((WARREN / "warren.json").read_text())
    return profile
