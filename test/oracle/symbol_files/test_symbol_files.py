"""Symbols and watches on real cores. Where a linker is at hand, it writes the file."""

import json
import struct
import subprocess

import pytest

from harness import lockstep, lockstep_json, read_lines
from oracle.libretro import consoles
from oracle.libretro.playing import press, record
from oracle.libretro.roms import byte_at, nes_runtime
from oracle.symbol_files.samples import SAMPLES


def at(*addresses):
    return {address: {"address": address, "type": "|u1"} for address in addresses}


def values_of(folder, runtime, code=0):
    replies = record(folder, runtime, [press("right", ticks=2), press("a", frames=1)], code=code)
    return replies[-1]["values"] if code == 0 else replies


def addresses(folder, file, names, code=0):
    values = {name: {"expression": name} for name in names}
    return values_of(folder, nes_runtime(folder, symbols=file, values=values), code)


def warnings_of(folder, runtime):
    return lockstep("record", runtime, "--random", 1, "-o", folder / "warned.jsonl").stderr


def run(folder, command):
    return subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True,
                          text=True).stdout


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_names_the_same_bytes(tmp_path, name):
    (tmp_path / name).write_bytes(SAMPLES[name].replace("\n", "\r\n").encode("utf-8-sig"))
    runtime = nes_runtime(tmp_path, symbols=name, values=at("x", "pause"))
    assert values_of(tmp_path, runtime) == {"x": 2, "pause": 3}


def test_watches_become_values(tmp_path):
    data = struct.pack("<hf", -2, 1.5) + b"\x12\x34"
    rows = ["0200\tw\ts\t0\tRAM\tSpeed / x", "0202\td\tf\t0\tRAM\tHeight", "0206\tw\th\t1\tRAM\t",
            "0206\tb\tu\t0\tRAM\tHeight", "0207\tb\tu\t0\tRAM\twall_clock", "0\tb\tu\t0\tRAM\tmine",
            "0207\tb\tu\t0\tRAM\tVidas \xf1", "0010\tb\tu\t0\tOAM\tSprite"]
    (tmp_path / "ram.wch").write_bytes("\n".join(["SystemID NES", *rows]).encode("latin-1"))
    runtime = nes_runtime(tmp_path, data, symbols=["ram.wch", {"own": "$0206"}],
                          values={"mine": {"address": "own", "type": "|u1"}},
                          won={"path": "/Speed ~1 x", "equals": 7})
    assert values_of(tmp_path, runtime) == {
        "Speed / x": -2, "Height": 0x3FC00000, "0x0206": 0x1234, "Height 0x0206": 0x12,
        "wall_clock 0x0207": 0x34, "mine": 0x12, "Vidas ñ": 0x34,
    }
    assert "ram.wch:9: the watch 'Sprite' is left out" in warnings_of(tmp_path, runtime)


@pytest.mark.parametrize("color", [True, False])
def test_a_game_boy_s_banks(tmp_path, color):
    bank = 3 if color else 1
    (tmp_path / "a.sym").write_text(f"0{bank}:dfd3 wFar\n00:a005 sFirst\n02:4000 Data\n00:ffd3 hUp")
    (tmp_path / "a.wch").write_text(f"SystemID GBC\n{bank}FD3\tb\tu\t0\tWRAM\twork\n"
                                    "4005\tb\tu\t0\tCartRAM\tcart\n53\tb\tu\t0\tHRAM\thigh\n")
    runtime = consoles.game_boy_banks_runtime(
        tmp_path, color, symbols=["a.sym", "a.wch"], content={"far": {**byte_at(0xC010, "<u2"),
                                                                      "equals": "wFar"}},
        values=at("wFar", "sFirst", "Data", "hUp", "01:DFD3", "$03:A004+1"))
    last = record(tmp_path, runtime, [press()])[-1]
    assert last["reached"] == ["far"]
    assert last["values"] == {
        "wFar": 0x70 + bank, "sFirst": 0xA0, "Data": 0x42, "hUp": 0x5A, "01:DFD3": 0x71,
        "$03:A004+1": 0xA3, "work": 0x70 + bank, "cart": 0xA2, "high": 0x5A,
    }


def test_a_snes_bank_is_the_top_of_its_address(tmp_path):
    (tmp_path / "a.sym").write_text("[labels]\n70:0000 battery\n")
    runtime = consoles.snes_runtime(tmp_path, symbols="a.sym", values=at("battery", "70:0000"))
    assert record(tmp_path, runtime, [press()])[-1]["values"] == {"battery": 0x77, "70:0000": 0x77}


def test_watch_names_a_bank_as_a_profile_takes_it(tmp_path):
    runtime = consoles.game_boy_banks_runtime(tmp_path)
    lockstep("watch", runtime, "--idle", 2, "--range", "02:D000-02:DFFF")
    [found] = lockstep_json("watch", runtime, "--idle", 2, "--range", "$C000-0C000h")
    assert found["where"] == "0xC000"


def test_pasted_addresses(tmp_path):
    expected = {"$0106": 0x106, "0106h": 0x106, "C000H": 0xC000, "$ff+1": 256, "00:0106": 0x106,
                "007": 7, "0x0106": 0x106, "106": 106}
    assert addresses(tmp_path, None, expected) == expected
    assert "zero" not in warnings_of(tmp_path, nes_runtime(tmp_path, values=at("007", "0x10")))
    assert "for hex, write 0x00FE" in addresses(tmp_path, None, ["00FE"], code=2)
    assert "known symbol" in addresses(tmp_path, None, ["each"], code=2)


@pytest.mark.parametrize("profile", [
    {"values": at("0010")},
    {"symbols": {"pad": "0010"}},
    {"values": {"all": {"address": 0, "fields": {"pad": {"offset": "0010", "type": "|u1"}}}}},
], ids=["address", "symbol", "offset"])
def test_a_leading_zero_is_never_passed_in_silence(tmp_path, profile):
    assert "write 0x0010 for hex" in warnings_of(tmp_path, nes_runtime(tmp_path, **profile))
    newer = nes_runtime(tmp_path, version=2, **profile)
    assert "write 0x0010" in values_of(tmp_path, newer, code=2)


def test_version_1_keeps_the_meaning_of_a_leading_zero(tmp_path):
    assert addresses(tmp_path, None, ["0010"]) == {"0010": 10}
    runtime = f"libretro:{tmp_path}/walk.nes.json"
    [result] = lockstep_json("replay", tmp_path / "trace.jsonl", "--runtime", runtime)
    assert any("leading zero" in caveat["text"] for caveat in result["caveats"])


REFUSED = {
    "a.sym:2: byte 1: expected an address and a name": ("a.sym", "00:0004 x\nx EQU 4\n"),
    "different addresses at": ("a.sym", "00:0004 x\n00:0005 x\n"),
    "did you mean 'xs'": ("a.sym", "00:0004 xs\n"),
    "NesPrgRom, which has no address": ("a.mlb", "NesPrgRom:0004:x\n"),
    "beyond the part": ("a.mlb", "R:0800:x\n"),
    "is for the system snes": ("a.wch", "SystemID SNES\n0004\tb\tu\t0\tWRAM\tx\n"),
    "with tabs between": ("a.wch", "SystemID NES\n0004 b u 0 RAM x\n"),
    "expected 3 rows, found 1": ("a.wch", "0\n3\n00000\t0004\tb\tu\t0\tx\n"),
    "expected 2 symbols, found 1": ("a.dbg", SAMPLES["game.dbg"].rsplit("sym\t", 1)[0]),
    "expected NAME = 0xADDRESS;": ("symbol_addrs.txt", "x = 0x800"),
    "found '0010'": ("symbol_addrs.txt", "x = 0010;"),
    "Borland": ("a.map", "  Address         Publics by Value\n 0001:00000074 _x\n"),
    "--dbgfile": ("a.map", "Exports list by name:\nx 000004 RLZ\n"),
    "names no address": ("a.sym", "; nothing\n"),
    "binary file": ("a.sym", "\x7fELF\2\1\1\0\0"),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_wrong_file_or_name_is_refused(tmp_path, words):
    name, text = REFUSED[words]
    (tmp_path / name).write_text(text)
    assert words in addresses(tmp_path, name, ["x"], code=2)


def test_the_debug_file_of_ld65(tmp_path):
    (tmp_path / "a.s").write_text(
        ".zeropage\n.res 4\n_lives: .res 1\n.scope Player\nspeed: .res 2\n.endscope\n"
        ".scope Enemy\nspeed: .res 1\nkind: .res 1\n.endscope\n.code\nstart:\n@loop: jmp @loop\n")
    run(tmp_path, "ca65 -g a.s && ld65 -t none -S 0x8000 a.o --dbgfile a.dbg -Ln a.lbl -o a.bin")
    expected = {"lives": 0x84, "Player::speed": 0x85, "Enemy::speed": 0x87, "kind": 0x88,
                "start": 0x8000}  # With no target, the zero page starts at 0x80.
    assert addresses(tmp_path, "a.dbg", expected) == expected
    assert addresses(tmp_path, "a.lbl", ["_lives"]) == {"_lives": 0x84}
    assert "different addresses" in addresses(tmp_path, "a.dbg", ["speed"], code=2)


def listed_by_nm(folder, program):
    rows = (line.split() for line in run(folder, f"nm {program}").splitlines())
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def test_the_map_of_microsoft_s_linker_as_lld_writes_it(tmp_path):
    (tmp_path / "a.cc").write_text(
        'int score = 1;\nstruct Player { static int lives; };\nint Player::lives = 3;\n'
        'extern "C" { int plain = 2; int __stdcall start(int) { return 0; } }\n')
    run(tmp_path, "clang-16 --target=i686-pc-windows-msvc -c a.cc -o a.obj && lld-link a.obj "
                  "/entry:start@4 /subsystem:console /nodefaultlib /debug:symtab /map:a.map")
    listed = listed_by_nm(tmp_path, "a.exe")
    names = {"score": "?score@@3HA", "Player::lives": "?lives@Player@@2HA", "plain": "_plain",
             "start": "_start@4", "'?score@@3HA'": "?score@@3HA"}
    assert addresses(tmp_path, "a.map", names) == {name: listed[names[name]] for name in names}


GAME = """
int score, index_of_level = 7;
void tick(void) { score += 3; }
int main(void) { for (;;) tick(); }
"""


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_map_gives_a_stripped_program_its_names(tmp_path, linker):
    (tmp_path / "game.c").write_text(GAME)
    run(tmp_path, f"cc -pie -fPIE -fdata-sections -s -fuse-ld={linker} game.c -o game "
                  "-Wl,-Map=game.map")
    values = {name: {"address": name, "type": "<i4"} for name in ["score", "index_of_level"]}
    (tmp_path / "game.json").write_text(json.dumps({
        "version": 1, "program": {"places": ["game"], "any_build": True}, "symbols": "game.map",
        "tick": "tick", "commands": {"wait": {}}, "values": values,
    }))
    lockstep("record", f"native:{tmp_path}/game.json", "--random", 4, "-o", tmp_path / "run.jsonl")
    assert read_lines(tmp_path / "run.jsonl")[-1]["values"] == {"score": 12, "index_of_level": 7}


def test_the_map_of_a_library(tmp_path):
    (tmp_path / "rules.c").write_text(GAME.replace("main", "play"))
    (tmp_path / "main.c").write_text("int play(void);\nint main(void) { return play(); }\n")
    (tmp_path / "exports").write_text("{ global: play; local: *; };")
    run(tmp_path, "cc -shared -fPIC -s rules.c -o librules.so -Wl,-Map=rules.map "
                  "-Wl,--version-script=exports")
    run(tmp_path, f"cc main.c -L. -lrules -Wl,-rpath,{tmp_path} -o game")
    (tmp_path / "game.json").write_text(json.dumps({
        "version": 1, "program": {"places": ["game"], "any_build": True},
        "symbols": "librules.so!rules.map", "tick": "tick", "commands": {"wait": {}},
        "values": {"score": {"address": "score", "type": "<i4"}},
    }))
    lockstep("record", f"native:{tmp_path}/game.json", "--random", 2, "-o", tmp_path / "run.jsonl")
    assert read_lines(tmp_path / "run.jsonl")[-1]["values"] == {"score": 6}
