"""Writes one translation unit that includes the given sources.

Usage: unit.py OUTPUT ROOT SOURCE...

Most of a small source's compile time goes into the standard library and Abseil, so the sources of
a folder are compiled together. Their private names must therefore differ.
"""
import os
import sys
from pathlib import Path


def main(output: str, root: str, *sources: str) -> None:
    lines = (f'#include "{os.path.relpath(source, root)}"\n' for source in sources)
    Path(output).write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
