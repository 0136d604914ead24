"""Plays Freedoom's eight demos on four Doom ports under native:, and times that runtime."""

import json
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measuring import LOCKSTEP, ROOT, Run, interleaved, lockstep, report_ratio, require

WADS = [Path(f"/usr/share/games/doom/freedoom{number}.wad") for number in (1, 2)]
THROUGH_GDB = ROOT / "profiles/dsda-doom.json"
HEALTH = ["--ignore", "/objects/*/health"]
MASKS: dict[str, list[str]] = {
    "chocolate": [], "woof": HEALTH, "crispy": [*HEALTH, "--ignore", "/objects/*/type=37"]}
LIGHT = ["--ignore", "/sectors/*/light"]
TICKS = 4000
ROUNDS = 3
SAVES = 300


def port(name: str) -> str:
    return f"native:{ROOT}/profiles/doom/{name}.json"


def demos_in(wad: Path) -> Iterator[tuple[str, bytes]]:
    data = wad.read_bytes()
    count, directory = struct.unpack_from("<ii", data, 4)
    for at, size, name in struct.iter_unpack("<ii8s", data[directory:directory + 16 * count]):
        if name.startswith(b"DEMO"):
            yield name.rstrip(b"\0").decode(), data[at:at + size]


def replay(trace: Path, wad: Path, name: str, *mask: str) -> Any:
    return lockstep("replay", trace, "--runtime", port(name), "--media", wad, *mask, "--json",
                    code=None).reports()[0]


def compare_ports(folder: Path) -> None:
    ticks = 0
    demo, trace = folder / "demo.lmp", folder / "demo.jsonl.zst"
    for wad in WADS:
        for lump, data in demos_in(wad):
            demo.write_bytes(data)
            lockstep("record", port("dsda"), "--movie", demo, "--media", wad, "-o", trace)
            for name, mask in MASKS.items():
                report = replay(trace, wad, name, *mask)
                found = report["divergence"]
                if name == "woof" and found and found["fields"][0]["path"].endswith("/light"):
                    print(f"  {wad.stem} {lump}: a light in woof differs at tick {found['tick']}")
                    report = replay(trace, wad, name, *mask, *LIGHT)
                require(report["verdict"] == "match", (wad, lump, name, report))
            ticks += report["frames"]
            health = replay(trace, wad, "woof")["divergence"]
            puff = replay(trace, wad, "crispy", *HEALTH)["divergence"]
            require(health["fields"][0]["path"].endswith("/health"), health)
            print(f"  {wad.stem} {lump}: {report['frames']:,} ticks agree; without a mask, health "
                  f"differs at tick {health['tick']}, and a puff in crispy at {puff['tick']}")
    print(f"  all {ticks:,} ticks agree on chocolate-doom, and under their masks on the other two")


def record_idle(runtime: str, ticks: int, folder: Path) -> Run:
    commands = folder / "idle.jsonl"
    commands.write_text('{"command":"play","args":{}}\n' * ticks)
    return lockstep("record", runtime, "--commands", commands, "--hash-only", "-o",
                    folder / f"{runtime.split(':')[0]}-{ticks}.jsonl")


def compare_back_ends(folder: Path) -> None:
    # The gdb: profile itself, less its debugger, so that both read the same values.
    start = json.loads(THROUGH_GDB.read_text())["start"]
    direct = folder / "direct.json"
    direct.write_text(json.dumps(
        {"version": 1, "extends": str(THROUGH_GDB), "start": start[start.index("${program}"):]}))
    runtimes = {"gdb": f"gdb:{THROUGH_GDB}", "native": f"native:{direct}"}
    runs = interleaved({f"{name} {ticks}": partial(record_idle, runtime, ticks, folder)
                        for name, runtime in runtimes.items() for ticks in (1, TICKS)}, ROUNDS)
    last = [(folder / f"{name}-{TICKS}.jsonl").read_text().splitlines()[-1] for name in runtimes]
    require(last[0] == last[1], last)
    rates = {name: TICKS / (runs[f"{name} {TICKS}"].seconds - runs[f"{name} 1"].seconds)
             for name in runtimes}
    for name, rate in rates.items():
        print(f"  {name}: start-up {runs[f'{name} 1'].seconds:.2f} s, {rate:,.0f} ticks a second")
    report_ratio("native: over gdb:", rates["native"] / rates["gdb"], 8)


def time_saves() -> None:
    with subprocess.Popen([LOCKSTEP, "serve", port("dsda")], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True, bufsize=1) as server:

        def ask(**request: object) -> str:
            assert server.stdin and server.stdout
            print(json.dumps(request), file=server.stdin)
            return server.stdout.readline()

        ask(op="hello", protocol=1)
        ask(op="reset")
        seconds = 0.0
        for tick in range(SAVES):
            saved = json.loads(ask(op="step", sequence=1, tick=tick, command="play", args={}))
            began = time.perf_counter()
            state = json.loads(ask(op="save"))["state"]
            seconds += time.perf_counter() - began
            ask(op="step", sequence=2, tick=tick + 1, command="play", args={"forward": 50})
            began = time.perf_counter()
            restored = ask(op="restore", state=state)
            seconds += time.perf_counter() - began
            require(json.loads(restored)["state_hash"] == saved["state_hash"], tick)
    report_ratio("milliseconds for a save and its restore", 1000 * seconds / SAVES, 10, True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        compare_back_ends(Path(folder))
        time_saves()
        compare_ports(Path(folder))


if __name__ == "__main__":
    main()
