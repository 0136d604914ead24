"""What `meson install` gives, used from outside the checkout."""

import os
import re
import shlex
from pathlib import Path

import manual
from harness import ROOT


def includes_of(header):
    return re.findall(r'^#include (["<])(.*)[">]', header.read_text(), re.M)


def test_public_headers_include_only_public_headers(installed):
    root = installed / "include/lockstep"
    public = {str(path.relative_to(root)) for path in root.rglob("*.h")}
    for part in ("toolkit", "grid"):
        assert {str(path.relative_to(ROOT)) for path in ROOT.glob(f"sim/{part}/*.h")} <= public
    for name in public:
        for bracket, included in includes_of(root / name):
            if bracket == '"':
                assert included in public or included.startswith("absl/"), f"{name}: {included}"
            else:
                assert "." not in included or included in ("stddef.h", "stdint.h"), name


def test_a_game_needs_no_other_library(installed):
    root = installed / "include/lockstep"
    waiting, seen = list(root.glob("sim/**/*.h")), set()
    while waiting:
        header = waiting.pop()
        seen.add(header)
        own = [name for bracket, name in includes_of(header) if bracket == '"']
        assert not any(name.startswith("absl/") for name in own), header
        waiting += {root / name for name in own} - seen
    assert root / "canonical/field.h" in seen


def test_installed_data_serves_the_installed_program(installed, run):
    data = installed / "share/lockstep"
    run("lockstep", "replay", data / "traces/tactics")
    twin = shlex.join(["python3", "-B", str(data / "games/tactics/twin.py")])
    run("lockstep", "record", f"exec:{twin}", "--random", 5, "-o", "twin.jsonl")
    run("lockstep", "replay", "twin.jsonl")
    for profile in [*ROOT.glob("games/*/*.json"), *ROOT.glob("profiles/**/*.json")]:
        assert (data / profile.relative_to(ROOT)).read_bytes() == profile.read_bytes()
    for helper in ROOT.glob("sdk/*/*.*"):
        assert (data / helper.relative_to(ROOT)).read_bytes() == helper.read_bytes()
    assert (installed / "share/doc/lockstep/docs/tutorial.md").is_file()


def test_the_library_example_links_with_pkg_config(installed, run):
    page = (ROOT / "docs/installing.md").read_text()
    Path("main.cc").write_text(re.search(r"```cpp\n(.*?)```", page, re.S)[1])
    headers = (installed / "include/lockstep").rglob("*.h")
    Path("all.h").write_text("".join(f'#include "{header}"\n' for header in headers))
    [description] = installed.rglob("lockstep.pc")
    moved = re.sub(r"(?m)^prefix=.*", "prefix=" + str(installed).replace(" ", "\\\\ "),
                   description.read_text())
    description.write_text(moved)
    flags = run("pkg-config", "--cflags", "--libs", "lockstep",
                env={**os.environ, "PKG_CONFIG_PATH": str(description.parent)})
    run("c++", "-std=c++20", "-include", "all.h", "main.cc", *shlex.split(flags), "-o", "main")
    run("lockstep", "record", "hanoi", "--random", 5, "-o", "trace.jsonl")
    assert run("./main", "trace.jsonl") == "match\n"


def test_the_tutorial(installed, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(installed / "share/pkgconfig"))
    steps = list(manual.steps("tutorial.md"))
    assert len(steps) > 10
    for command, code, lines in steps:
        if command.startswith("cd "):
            monkeypatch.chdir(command[3:])
            continue
        manual.run_step(command, code, lines)


def test_the_installed_program_records_and_explains_a_port(installed, run, tmp_path):
    printed = run(ROOT / "tools/demo_port.sh", installed / "bin/lockstep", tmp_path)
    assert "1. eat (warren.c:106)" in printed
