"""Runs clang-tidy on the given C++ sources, or on all of them.

Parsing the standard library and Abseil takes most of clang-tidy's time, so the sources of a
library are checked together. That also shows that a unity build finds no private name twice.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build")).resolve()
CHECKED_BY_FOLDER = ("bench", "games", "test")
KEPT_FLAGS = ("-I", "-D", "-isystem", "-std=", "-Wno-")


def compile_flags() -> dict[Path, tuple[str, ...]]:
    flags: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        private = "-I" + str(Path(entry["output"]).parent)
        kept = tuple(
            word for word in words
            if word.startswith(KEPT_FLAGS) and word not in (private, "-Wno-subobject-linkage")
        )
        flags.setdefault((BUILD / entry["file"]).resolve(), kept)
    return flags


def unit_of_each_source(compiled: list[Path]) -> dict[Path, Path]:
    joined = [path for path in compiled if path.name.endswith("unit.cc")]
    subprocess.run(["ninja", "-C", BUILD, *(path.relative_to(BUILD) for path in joined)],
                   check=True, stdout=subprocess.DEVNULL)
    return {ROOT / line.split('"')[1]: unit
            for unit in joined for line in unit.read_text().splitlines()}


def units(sources: list[Path]) -> list[tuple[list[Path], tuple[str, ...]]]:
    flags = compile_flags()
    unit_of = unit_of_each_source(list(flags))
    # Sources that this build does not compile, such as those that tests build.
    plain = ("-std=c++20", "-Wno-missing-field-initializers", f"-I{ROOT}", f"-I{BUILD}")
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for source in sources:
        text = source.read_text()
        unit = unit_of.get(source, BUILD / source.parent.relative_to(ROOT) / "unit.cc")
        own = flags.get(source, flags.get(unit))
        # A stand-in for a feature that this build has would clash with the real source.
        alone = source not in flags and source not in unit_of
        alone = alone or any(mark in text for mark in ("int main(", "_MAIN"))
        alone = alone or "LOCKSTEP_EXPORT_GAME" in text
        library = source.relative_to(ROOT).parts[0]
        if library not in CHECKED_BY_FOLDER:
            unit = ROOT / library
        groups[source if alone else unit, own or plain].append(source)
    found = [(files, key[1]) for key, files in groups.items()]
    return sorted(found, key=lambda unit: -len(unit[0]))


def check(tidy: str, files: list[Path], flags: tuple[str, ...]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cc", dir=BUILD) as unit:
        unit.write("".join(f'#include "{file}"\n' for file in files))
        unit.flush()
        ours = rf"^(\.\./|{ROOT}/)"
        command = [tidy, "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter={ours}"]
        result = subprocess.run(
            [*command, unit.name, "--", "-Wall", "-Wextra", *flags],
            cwd=BUILD, capture_output=True, text=True,
        )
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main(names: list[str]) -> int:
    tidy = shutil.which("clang-tidy-16") or shutil.which("clang-tidy-19") or "clang-tidy"
    if not names:
        names = subprocess.check_output(["git", "ls-files", "*.cc"], cwd=ROOT, text=True).split()
        os.chdir(ROOT)
    work = units([Path(name).resolve() for name in names])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda unit: check(tidy, *unit), work))
    print(f"clang-tidy: {len(names)} sources in {len(work)} units, {passed.count(False)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
