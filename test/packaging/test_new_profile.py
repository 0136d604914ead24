"""`lockstep new --profile`. The headers follow each console's published layout."""

import hashlib
import json
import re
import shlex
import shutil
import struct
import subprocess

import pytest

from harness import lockstep

ROM = "/usr/share/nes/efp.nes"
WINDOWS = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows"


def image(size, marks):
    data = bytearray(size)
    for offset, mark in marks.items():
        data[offset:offset + len(mark)] = mark
    return bytes(data)


def snes(header):
    return {header + 0x15: b"\x20", header + 0x1C: b"\x34\x12\xCB\xED", header + 0x3C: b"\x00\x80"}


def exe(second_header):
    return image(512, {0: b"MZ", 0x18: b"\x40", 0x3C: b"\x80", 0x80: second_header})


CONSOLES = [
    ("nes", "a.bin", b"NES\x1a" + bytes(99)),
    ("gb", "a.rom", image(0x8000, {0x104: b"\xCE\xED\x66\x66", 0x14D: b"\xE7"})),
    ("gba", "a.rom", image(0x200, {0xB2: b"\x96", 0xBD: b"\x51"})),
    ("nds", "a.rom", image(0x200, {0xC0: b"\x24\xFF\xAE\x51", 0x15C: b"\x56\xCF"})),
    ("snes", "lo.bin", image(0x8000, snes(0x7FC0))),
    ("snes", "copier.bin", image(0x10200, snes(0x101C0))),
    ("genesis", "a.bin", image(0x400, {0x100: b"SEGA MEGA DRIVE"})),
    ("sms", "a.bin", image(0x8000, {0x7FF0: b"TMR SEGA", 0x7FFF: b"\x4C"})),
    ("gamegear", "a.bin", image(0x8000, {0x7FF0: b"TMR SEGA", 0x7FFF: b"\x6C"})),
    ("gamegear", "a.gg", image(0x8000, {0x7FF0: b"TMR SEGA", 0x7FFF: b"\x4C"})),
    ("n64", "swapped.rom", b"\x37\x80\x40\x12" + bytes(99)),
    ("psx", "MAIN.EXE", b"PS-X EXE" + bytes(99)),
    ("psx", "disc.cue", b'FILE "track 1.bin" BINARY\r\n'),
    ("nes", "misnamed.gb", b"NES\x1a" + bytes(99)),
    *((system, name, b"\xff" * 64) for system, name in [
        ("atari2600", "A.A26"), ("pce", "a.pce"), ("wswan", "a.wsc"), ("vb", "a.vb")]),
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new_profile(original, *name):
    """The profile, and the arguments of the command to try next."""
    created, command = lockstep("new", *name, "--profile", original).stdout.splitlines()
    with open(created.removeprefix("Created ").rsplit(" for ", 1)[0]) as profile:
        return json.load(profile), shlex.split(command)[1:]


@pytest.mark.parametrize("system, name, data", CONSOLES, ids=[row[0] for row in CONSOLES])
def test_a_rom_gives_its_system_and_hash(tmp_path, system, name, data):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "track 1.bin").write_bytes(image(0xA000, {0x9320: b"PLAYSTATION"}))
    profile, _ = new_profile(name)
    assert profile["system"] == system
    assert profile["media"] == {"sha256": [hashlib.sha256(data).hexdigest()], "places": [name]}


def test_the_next_command_works_on_a_real_rom(tmp_path):
    shutil.copy(ROM, 'it\'s "pong".nes')
    _, command = new_profile('it\'s "pong".nes', "my profiles/pong")
    assert "0x0016" in lockstep(*command).stdout  # The ball's column.
    before = (tmp_path / "my profiles/pong.json").read_text()
    assert "already exists" in lockstep("new", "my profiles/pong", "--profile", ROM, code=2).stderr
    assert (tmp_path / "my profiles/pong.json").read_text() == before


@pytest.mark.parametrize("flags", [["-g"], ["-s", "-no-pie"]])
def test_the_next_command_works_on_a_linux_program(tmp_path, flags):
    (tmp_path / "game.c").write_text(
        "#include <unistd.h>\nvolatile int frame; int main() { for (;;) ++frame, usleep(9999); }")
    subprocess.run(["cc", *flags, "game.c", "-o", "game"], check=True)
    _, command = new_profile("game")
    assert command[1] == "native:game.json"
    assert re.search(r"(?m)^\S+ +100 +\+1 +1 +101 ", lockstep(*command).stdout)  # `frame`


def test_a_program_for_another_processor_goes_through_qemu(tmp_path):
    header = b"\x7fELF\1\1\1" + bytes(9) + struct.pack("<HHIIIIIH", 2, 40, 1, 0x8000, 0, 0, 0, 52)
    (tmp_path / "game").write_bytes(header.ljust(64, b"\0"))
    profile, command = new_profile("game")
    assert (command[1], profile["start"][0]) == ("gdb:game.json", "qemu-arm")


@pytest.mark.parametrize("name, data", [
    ("GAME.COM", b"\xcd\x20"), ("game.exe", b"MZ" + bytes(30)), ("game.exe", exe(b"LE"))])
def test_a_dos_program(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    profile, command = new_profile(name)
    assert command[1] == f"dos:{name[:4]}.json"
    assert profile["program"]["sha256"] == [hashlib.sha256(data).hexdigest()]


@pytest.mark.parametrize("data, message", [
    (b"", "is empty"), (b"PK\3\4....", "unpack it"), (b"#!/bin/sh\n", "a script"),
    (bytes(4096), "cannot tell"), (exe(b"NE"), "16-bit Windows"), (b"\x7fELF", "offset"),
    (exe(b"PE\0\0\x4c\x01\xff"), "cut off"),
], ids=range(7))
def test_what_cannot_be_played_is_named(tmp_path, data, message):
    (tmp_path / "game").write_bytes(data)
    assert message in lockstep("new", "--profile", "game", code=2).stderr
    assert not (tmp_path / "game.json").exists()


def test_other_mistakes():
    assert "a library" in lockstep("new", "--profile", f"{WINDOWS}/winmm.dll", code=2).stderr
    assert "NAME or --profile" in lockstep("new", code=2).stderr
    lockstep("new", "--profile", ROM, "--lang", "c", code=2)
