"""Other compilers and a big-endian processor must give the bytes that the usual build gives."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from builds import CLANG, CORE_ONLY, FOLDER, ROOT, USUAL, build, run

GAMES = {"tactics": "campaign", "efp": "power-on", "hanoi": "4x9", "pegs": "english"}
SEARCHES = (
    ("tactics", "--scenario", str(ROOT / "test/games/tactics/maps/ammunition-runs-out.json")),
    ("pegs", "--scenario", "4x4"),
    ("efp", "--campaign", "--coarse", "--stages", "1"),
)
TARGET_PACKAGES = (
    "libabsl-dev", "libabsl20220623", "libssl-dev", "libssl3", "zlib1g-dev", "zlib1g",
    "libxxhash-dev", "libxxhash0", "libsimdjson-dev", "libsimdjson14", "nlohmann-json3-dev",
    "libcli11-dev", "libzstd-dev", "libzstd1", "libicu-dev", "libicu72", "libpugixml-dev",
    "libpugixml1v5",
)
CROSS_FILE = """\
[binaries]
c = ['ccache', 's390x-linux-gnu-gcc']
cpp = ['ccache', 's390x-linux-gnu-g++']
ar = 's390x-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
sys_root = '{root}'
pkg_config_libdir = ['{root}/usr/lib/s390x-linux-gnu/pkgconfig', '{root}/usr/share/pkgconfig']
[built-in options]
cpp_args = ['-isystem{root}/usr/include', '-isystem{root}/usr/include/s390x-linux-gnu']
cpp_link_args = ['-L{root}/usr/lib/s390x-linux-gnu', '-Wl,-rpath,{root}/usr/lib/s390x-linux-gnu']
[host_machine]
system = 'linux'
cpu_family = 's390x'
cpu = 's390x'
endian = 'big'
"""


def saves_along(trace: str) -> str:
    """The trace's requests with a `save` after each, since a save holds the packed form."""
    hello, *requests = trace.splitlines()[::2]
    return hello + "\n" + "".join(f'{line}\n{{"op":"save"}}\n' for line in requests)


def outputs_of(program: Sequence[object]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        def lockstep(*words: str, stdin: str = "", codes: tuple[int, ...] = (0,)) -> str:
            done = subprocess.run([*map(str, program), *words], input=stdin, text=True,
                                  capture_output=True, cwd=folder)
            if done.returncode not in codes:
                sys.exit(f"verify: {program} {words} gave {done.returncode}\n{done.stderr}")
            return done.stdout

        outputs = {"committed traces": lockstep("replay", str(ROOT / "traces"), "--json")}
        for game, scenario in GAMES.items():
            trace = lockstep("record", game, "--scenario", scenario, "--seed", "731",
                             "--random", "2000", "-o", "-")
            outputs[f"{game} trace"] = trace
            outputs[f"{game} saves"] = lockstep("serve", game, stdin=saves_along(trace))
        for game, *options in SEARCHES:
            outputs[f"{game} search"] = lockstep("traverse", game, *options, "--json",
                                                 "--witnesses", game, codes=(0, 1))
        for witness in Path(folder).rglob("*.jsonl"):
            outputs[str(witness.relative_to(folder))] = witness.read_text(encoding="utf-8")
        return outputs


def require_the_usual_bytes(name: str, program: Sequence[object]) -> None:
    expected, found = outputs_of([USUAL / "lockstep"]), outputs_of(program)
    if different := [key for key in {**expected, **found} if expected.get(key) != found.get(key)]:
        sys.exit(f"verify: {name} differs in: {', '.join(different)}")
    steps = [json.loads(line)["hashed_frames"] for line in found["committed traces"].splitlines()]
    saves = sum(text.count("lockstep-save-") for text in found.values())
    print(f"{name}: {len(steps)} committed traces of {sum(steps):,} steps match; {len(found)} "
          f"outputs with {saves:,} packed states are the same bytes", flush=True)


def compilers() -> None:
    """The usual build is GCC at -O2."""
    for name, level in (("gcc", 0), ("clang", 0), ("clang", 2)):
        folder = build(f"{name}-O{level}", CORE_ONLY, f"-Doptimization={level}",
                       environment=CLANG if name == "clang" else {})
        require_the_usual_bytes(folder.name, [folder / "lockstep"])


def target_libraries() -> Path:
    """Unpacks Debian's s390x libraries, with an apt state of their own: the system's stays."""
    root, state = FOLDER / "s390x-root", FOLDER / "s390x-apt"
    if root.exists():
        return root
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    apt = ("apt-get", "-qq", "-oAPT::Architecture=s390x", "-oAPT::Architectures=s390x",
           f"-oDir::State={state}", f"-oDir::State::status={state}/status", f"-oDir::Cache={state}")
    run(*apt, "update")
    run(*apt, "download", *TARGET_PACKAGES, cwd=state)
    unpacked = state / "root"
    for package in state.glob("*.deb"):
        run("dpkg-deb", "--extract", package, unpacked)
    # zlib's link for the linker is absolute; without it, the static library is taken.
    (unpacked / "usr/lib/s390x-linux-gnu/libz.so").unlink()
    return unpacked.rename(root)


def big_endian() -> None:
    cross_file = FOLDER / "s390x.ini"
    root = target_libraries()
    cross_file.write_text(CROSS_FILE.format(root=root), encoding="utf-8")
    folder = build("s390x", CORE_ONLY, "-Doptimization=1", f"--cross-file={cross_file}")
    emulator = ["qemu-s390x", "-L", "/usr/s390x-linux-gnu",
                "-E", f"LD_LIBRARY_PATH={root}/usr/lib/s390x-linux-gnu"]
    require_the_usual_bytes("s390x", [*emulator, folder / "lockstep"])
