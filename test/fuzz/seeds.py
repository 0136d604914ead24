"""Valid inputs for each fuzz target. As a script, it writes them below the given folder."""

import gzip
import hashlib
import json
import sys
import tempfile
from pathlib import Path

from extract.test_damaged_input import FIXTURES
from harness import BUILD, ROOT, lockstep, parse_lines
from oracle.symbol_files.samples import SAMPLES
from replay.movie.test_doom_demos import lmp
from replay.movie.test_movies import SAME_MOVIE
from replay.movie.test_other_formats import READ
from verify.certify.candidate import SUCCEEDS, Candidate

ORCHARD = BUILD / "test/oracle/target/orchard"
WINDOWS_PROGRAM = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/winver.exe")
STATE = '{"b": [1, -2, {"\\u00e9\\n": null}], "a": 18446744073709551615, "wall_clock": 0.5}'
DESCRIPTION = {
    "game": "g", "build": "1", "scenarios": ["s"], "content": ["c"], "objectives": ["c"],
    "stages": [{"name": "one", "goal": "c"}], "invariants": ["i"], "refinements": 2,
    "commands": [{"name": "go", "args": [{"name": "x", "min": 0, "max": 3}]}],
    "events": [{"name": "hit", "fields": [{"name": "n"}]}],
}
SNAPSHOT = {"ok": True, "tick": 0, "values": {"x": [1], "t": 0.5}, "status": "running"}
REPLIES = [
    {"ok": True, "engine": "e", "build": "1", "volatile": ["/t"], "content": ["c"],
     "capabilities": ["reset", "step", "snapshot", "legal", "save", "restore", "describe"]},
    SNAPSHOT,
    SNAPSHOT,  # A snapshot is asked for after each reset, step and restore.
    {**SNAPSHOT, "tick": 1, "events": [{"type": "hit"}], "legal": ["wait"], "reached": ["c"]},
    {**SNAPSHOT, "tick": 1},
    {"ok": True, "commands": [{"command": "wait", "args": {}}]},
    {"ok": True, "state": "1"},
    {**SNAPSHOT, "tick": 1},
    {**SNAPSHOT, "tick": 1},
    {"ok": True, "content": ["c"], "stages": [{"name": "one", "goal": "c"}]},
]
C_REQUESTS = [
    {"op": "hello", "protocol": 1, "client": "é💎\n"}, {"op": "reset", "scenario": "b", "seed": 7},
    {"op": "step", "sequence": 1, "tick": 0, "command": "press",
     "args": {"buttons": ["left"], "turn": -1, "run": True, "tool": "drill", "ticks": 2}},
    {"op": "legal"}, {"op": "save"}, {"op": "restore", "state": "0"}, {"op": "drop", "state": "0"},
]
STUB_PACKETS = [
    "PacketSize=400;swbreak+;QStartNoAckMode+;qXfer:auxv:read+;qXfer:features:read+", "OK",
    "vCont;c;C;s", "S05", "O6869", "OK",
    "l\t\x01\x01\x01\x02\x02\x02\x02".replace("\x01", "} "), "OK", "T0e", "T05swbreak:;thread:1;",
    'l<target><xi:include href="a.xml"/></target>', 'l<reg name="eax" bitsize="32"/>', "0*\"xx",
    "OK", "010203", "040506", "0*,", "OK", "S05", "OK", "T05swbreak:;",
]


def lines(objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


def read_all(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def head(name, count):
    return "".join((ROOT / name).read_text().splitlines(keepends=True)[:count])


TABLE = 'A title\nframe,input,ball.x,name\n0,a+b,001F,"x y"\n1,,0020,1.5\n2,up,0x21,true\n'
ROWS = '{"frame":0,"ball":{"x":"0x1F"},"name":1e3}\n{"frame":1,"ball":{"x":[32,1]}}\n'


def protocol_seeds():
    tactics = head("traces/tactics/map01-north-east-win.jsonl", 8)
    hanoi = head("certification/fixtures/traces/valid/hanoi.jsonl", 8)
    efp = head("traces/efp/speed-limit.jsonl", 10)
    more = [{"op": op} for op in ("legal", "save", "snapshot", "describe")]
    requests = "".join(tactics.splitlines(keepends=True)[::2]) + lines(more)
    save = parse_lines(lockstep("serve", "tactics", stdin=requests).stdout)[-3]["state"]
    return {
        "state": [STATE],
        "trace": [tactics, efp, efp.encode("utf-16"), gzip.compress(efp.encode(), mtime=0),
                  lockstep("record", "efp", "--random", 4, "--hash-only", "-o", "-").stdout,
                  # Long enough to be replayed in blocks.
                  lockstep("record", "efp", "--random", 50, "-o", "-").stdout],
        "trace-owner": [tactics, hanoi, efp],
        "logs": [TABLE + "\0" + TABLE.replace(",", ";"), TABLE + "\0" + ROWS, ROWS + "\0" + ROWS,
                 hanoi + "\0" + hanoi],
        "requests": [requests + lines([{"op": "restore", "state": save}])],
        "c-requests": [lines(C_REQUESTS)],
        "replies": [lines(REPLIES)],
        "commands": read_all("traces/efp/speed-limit.commands"),
        "description": [json.dumps(DESCRIPTION)],
        "scenario": read_all("games/tactics/maps/*.json", "test/games/tactics/maps/*.json"),
        "efp-rom": [Path("/usr/share/nes/efp.nes").read_bytes()],
    }


def oracle_seeds():
    emulator = json.loads((ROOT / "games/efp/nestopia.json").read_text())
    emulator["content"] = dict(list(emulator["content"].items())[:1])
    emulator["stages"] = emulator["stages"][:1]
    emulator["values"]["list"] = {
        "address": "[4]", "next": "[@+4]", "fields": {"n": {"offset": 1, "type": "<f4", "scale": 2}}
    }
    emulator["values"]["array"] = {
        "address": "16+2*3", "count": 4, "type": "><d4",
        "where": {"address": "@+#", "type": "|u1", "bit": 0},
    }
    pin = {"sha256": [hashlib.sha256(ORCHARD.read_bytes()).hexdigest()], "places": [str(ORCHARD)]}
    native = {
        "version": 1, "program": pin, "start": ["gdbserver", "-", "${program}"], "tick": "tick",
        "commands": {"grow": {"args": {"height": {"register": "rdi", "type": "<i4"}},
                              "write": [{"address": "order", "type": "|u1", "value": 0}]}},
        "values": {"trees": {"address": "[trees]", "next": "[@]",
                             "fields": {"height": {"offset": 8, "type": "<i4"}}}},
    }
    return {
        "libretro-profile": [json.dumps(emulator)],
        "gdb-profile": [json.dumps(native)],
        "gdb-replies": ["\n".join(STUB_PACKETS)],
        "pe": [WINDOWS_PROGRAM.read_bytes()],
        "original": [WINDOWS_PROGRAM.read_bytes(), b"NES\x1a\x01\x00"],
        "elf": [ORCHARD.read_bytes()],
        "symbols": list(SAMPLES.values()),
        "movie": [*SAME_MOVIE.values(), *(movie for movie, _ in READ.values()), lmp()],
    }


def record_seeds(folder):
    def checkpoint(work, *options, code):
        lockstep("traverse", "pegs", "--scenario", "4x4", "--work-dir", folder / work, *options,
                 code=code)
        return next((folder / work).glob("*/checkpoint")).read_bytes()[:-16]

    lockstep("traverse", "pegs", "--scenario", "4x4", "--baseline", folder / "findings.json",
             "--update-baseline", code=None)
    lockstep("replay", ROOT / "traces/efp/speed-limit.jsonl", "--media", "/usr/share/nes/efpbw.nes",
             "--write-baseline", folder / "known.json", code=None)
    candidate = Candidate(folder)
    candidate.certify({"mine": SUCCEEDS, "human_visual_acceptance": None}, code=4)
    return {
        "checkpoint": [checkpoint("cut", "--max-depth", 2, code=4), checkpoint("whole", code=1)],
        "findings-baseline": [(folder / "findings.json").read_bytes()],
        "replay-baseline": [(folder / "known.json").read_bytes()],
        "inventory": read_all("certification/originals.json"),
        "ledger": read_all("games/*/claims.yaml"),
        "formula": ["(pair[1] >> 3 & 0xFF | 1 << 2) * 2 - pair[0] % 5 / 1 ^ low"],
        "plan": [candidate.plan.read_bytes()],
        "manifest": [candidate.manifest.read_bytes()],
    }


def all_seeds():
    with tempfile.TemporaryDirectory() as folder:
        seeds = {**protocol_seeds(), **oracle_seeds(), **record_seeds(Path(folder))}
    for parser, data, *others in FIXTURES.values():
        other = b"".join(others)
        seeds.setdefault(parser, []).append(bytes([len(other)]) + other + data)
    return {name: [seed.encode() if isinstance(seed, str) else seed for seed in inputs]
            for name, inputs in seeds.items()}


def write_inputs(folder, inputs):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"seed-{number}" for number in range(len(inputs))]
    for path, data in zip(paths, inputs):
        path.write_bytes(data)
    return paths


if __name__ == "__main__":
    for target, seeds in all_seeds().items():
        write_inputs(Path(sys.argv[1], target), seeds)
