"""Writes a C++ source that holds data files, so that the program needs none at run time.

Usage: embed.py FUNCTION OUTPUT FOLDER FILE...
Defines `std::span<const lockstep::EmbeddedFile> lockstep::FUNCTION()`; see base/embedded.h.
"""

import os
import sys
from pathlib import Path

BYTES_PER_LINE = 64


def literal(data: bytes) -> str:
    lines = [
        '"' + "".join(f"\\{byte:03o}" for byte in data[at:at + BYTES_PER_LINE]) + '"'
        for at in range(0, len(data), BYTES_PER_LINE)
    ]
    return "{" + ("\n".join(lines) or '""') + f", {len(data)}}}"


def main(function: str, output: str, folder: str, *files: str) -> None:
    entries = [
        f"{{{literal(os.path.relpath(file, folder).encode())}, {literal(Path(file).read_bytes())}}}"
        for file in files
    ]
    Path(output).write_text(
        '#include "base/embedded.h"\n'
        f"namespace lockstep {{\nstd::span<const EmbeddedFile> {function}() {{\n"
        "static constexpr EmbeddedFile kFiles[] = {\n" + ",\n".join(entries) + "};\n"
        "return kFiles;\n}\n}\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
