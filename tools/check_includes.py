"""Checks the layout: includes point one way, system headers stay put, and folders stay small."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each folder may include these, and whatever they may include.
BUILDS_ON: dict[str, tuple[str, ...]] = {
    "base": (),
    "canonical": ("base",),
    "sim": ("canonical",),
    "oracle": ("sim",),
    "replay": ("oracle",),
    "traverse": ("replay",),
    "evidence": ("canonical",),
    "extract": ("evidence",),
    "verify": ("traverse", "evidence"),
    "games": ("sim", "evidence"),
    "report": ("verify",),
    "cli": ("report", "games", "extract"),
}

SYSTEM_FOLDERS = ("base/os/", "oracle/target/native/")
# Outside those, a header that ends in .h must belong to standard C or to a portable library.
PORTABLE = re.compile(
    r"(std(arg|bool|def|int|io|lib)|inttypes|string|cpuid|cxxabi|[ei]mmintrin|archive(_entry)?"
    r"|csv|dwarf|gelf|mpi|png|simdjson|xxhash|zlib|zstd"
    r"|(elfutils|libretro-common|openssl|unicode|yaml-cpp)/\w+)\.h")
MOST_SOURCES_IN_A_FOLDER = 30


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(below) for below in BUILDS_ON[folder]))


def breaches(name: str, text: str) -> list[str]:
    folder = name.split("/")[0]
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        include = re.match(r'#include "(\w+)/', line)
        if include and include[1] in BUILDS_ON and include[1] not in allowed(folder):
            found.append(f"{name}:{number}: {folder}/ may not include {include[1]}/")
        if name.endswith(".h") and re.match(r"#include <(nlohmann/json|simdjson|CLI/)", line):
            found.append(f"{name}:{number}: too slow to compile for a header")
        header = re.match(r"#\s*include <(.+\.h)>", line)
        if header and not (name.startswith(SYSTEM_FOLDERS) or PORTABLE.fullmatch(header[1])):
            found.append(f"{name}:{number}: <{header[1]}> belongs in base/os/")
    return found


def crowded_folders(sources: list[str]) -> list[str]:
    counts = Counter(Path(name).parent for name in sources)
    return [f"{folder}/: {count} source files; move some into a subfolder"
            for folder, count in counts.items() if count > MOST_SOURCES_IN_A_FOLDER]


def main() -> int:
    names = subprocess.check_output(["git", "ls-files", *BUILDS_ON], cwd=ROOT, text=True).split()
    sources = [name for name in names if name.endswith((".h", ".cc", ".c"))]
    found = [line for name in sources for line in breaches(name, (ROOT / name).read_text())]
    found += crowded_folders(sources)
    print("\n".join([*found, f"includes: {len(sources)} files, {len(found)} breaches"]))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
