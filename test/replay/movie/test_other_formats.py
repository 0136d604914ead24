"""Movies written here after the descriptions at tasvideos.org and in libTAS's manual."""

import gzip
import hashlib
import io
import struct
import tarfile

import pytest

from harness import lockstep
from oracle.libretro.playing import press
from oracle.libretro.roms import game_boy_runtime
from replay.movie.test_movies import TEXT, imported, noted, recorded, zipped

N64_ROM = b"\x80\x37\x12\x40".ljust(16, b"\0") + b"\x63\x5a\x2b\xff" + bytes(44)


def held(*buttons, **more):
    return press(*buttons, frames=1, **more)


def m64(*samples, pads=1, start=2, more=b""):
    header = bytearray(0x400)
    header[:8] = b"M64\x1a\3\0\0\0"
    struct.pack_into("<BB2xIH2xI", header, 0x14, 60, pads.bit_count(), len(samples), start, pads)
    header[0xC4:0xC8], header[0xE4:0xE8] = b"GAME", N64_ROM[16:20][::-1]
    return bytes(header) + b"".join(struct.pack("<BBbb", *sample) for sample in samples) + more


def vbm(*words, pads=1, system=0, start=0, title=b"", check=0):
    header = bytearray(0x100)
    struct.pack_into("<4sI4xI4xBBB", header, 0, b"VBM\x1a", 1, len(words) // pads.bit_count(),
                     start, pads, system)
    struct.pack_into("<12sxB10xI", header, 0x24, title, check, len(header))
    return bytes(header) + struct.pack(f"<{len(words) + 1}H", *words, 0)


def gmv(*frames, pads=b"66", flags=0):
    header = (b"Gens Movie TESTA" + bytes(4) + pads + bytes([flags])).ljust(64, b"\0")
    return header + bytes(255 - byte for frame in frames for byte in frame)


def lsmv(log, gametype="snes_ntsc", **more):
    files = {"gametype": gametype, "systemid": "lsnes-rr1", **more}
    return zipped({"input": log, **{name: f"{text}\n" for name, text in files.items()}})


def ltm(inputs, config=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in {"./config.ini": f"[General]\n{config}", "inputs": inputs}.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(text), 0.5  # A fraction needs an extended header.
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def keys(*names, **more):
    return {"command": "input", "args": {"keys": list(names), "ticks": 1, **more}}


READ = {
    "m64": (m64((0xA0, 0x08, -128, 127), (0x01, 0x20, 0, 0), (0, 0xC0, 0, 0), more=bytes(8)), [
        press("a", "z", "c_up", ticks=1, stick={"left_x": -128, "left_y": 127}),
        press("right", "l", ticks=1), held(console="reset")]),
    "m64, two pads": (m64((0x10, 0, 0, 0), (0x40, 0, 3, 0), pads=5), [
        press("start", "p3_b", ticks=1, stick={"p3_left_x": 3})]),
    "vbm": (vbm(0x0011, 0x0288, 0x0800, system=1), [
        held("a", "right"), held("start", "down", "l"), held(console="reset")]),
    "vbm, two pads": (vbm(0x40, 0x02, pads=3, system=4), [held("up", "p2_b")]),
    "gmv": (gmv((0x18, 0x80, 0), (0x40, 0, 0x81)), [
        held("a", "right", "p2_start"), held("x", "c", "p2_mode")]),
    "gmv, three buttons": (gmv((1, 0, 0xFF), pads=b"33"), [held("up")]),
    "gmv, three pads": (gmv((0, 0, 0x20), flags=0x20), [held("p3_b")]),
    "lsmv": (lsmv("F. 0 0|B......r....\n.. 0 0|B......r....\nFR 0 0|...........R\n"), [
        held("b", "right"), held("r", console="reset")]),
    "lsmv, multitap": (
        lsmv("FRH|" + "|".join(["." * 12] * 4 + ["........A..."]), port2="multitap"),
        [held("p5_a", console="power")]),
    "lsmv, idle mouse": (lsmv("F. 0 0|.Y..........|.. 0 0", port2="mouse"), [held("y")]),
    "lsmv, game boy": (lsmv("F.|A...r...\n", "gdmg"), [held("a", "right")]),
    "ltm": (ltm("|K|M0:0:A:.....:0|\n|Kff53:7a:20|M202:-4:A:1.3..:0|\n|M3:0:R:.....:-1|\n"), [
        keys(), keys("right", "space", "z", x=202, y=-4, buttons=["left", "right"]),
        keys(dx=3, dy=0, wheel=-1)]),
    "ltm, pad": (ltm("|K|C2-3977:0:0:0:0:0:A.............r|\n"), [
        keys(pad=["p2_a", "p2_right"], pad_axes={"p2_left_x": -3977})]),
    "ltm, before 1.4": (ltm("|ff0d|5:6:1....|\n||5:6:.....|\n", "mouse_support=true\n"), [
        keys("enter", x=5, y=6, buttons=["left"]), keys(x=5, y=6)]),
    "zipped": (zipped({"readme.txt": "", "runs/a.gmv": gmv((2, 0, 0))}), [held("down")]),
}


@pytest.mark.parametrize("name", READ)
def test_a_format_gives_its_commands(tmp_path, name):
    movie, commands = READ[name]
    assert imported(tmp_path, movie) == commands


REFUSED = {
    "expected 1032 bytes for 2 samples": m64((0, 0, 0, 0), (0, 0, 0, 0))[:-1],
    "expected 260 bytes for 2 frames": vbm(1, 1)[:-3],
    "motion sensor": vbm(0x1000),
    "for its last frame": gmv((0, 0, 0))[:-1],
    "input:2: byte 1: the movie uses input that changes": lsmv("F. 0 0|B\n.. 0 0|.Y\n"),
    "reset within a frame": lsmv("FR 1 2|\n"),
    "uses a superscope": lsmv("F. 0 0|............|T... 0 0\n", port2="superscope"),
    "buttons that a plain pad lacks": lsmv("F. 0 0|............0...\n", port1="gamepad16"),
    "a pad that no port has": lsmv("F. 0 0|............|B...........\n"),
    "restart of the program": ltm("|K|FR|\n"),
    "expected 2 frames, found 1": ltm("|K|\n", "frame_count=2\n"),
    "the tar file is damaged or cut off": gzip.decompress(ltm("|K|\n" * 900))[:4000],
    "inputs:1: byte 3: expected a key": ltm("|Kzz|\n"),
    "several movies (a.fm2, b.fm2)": zipped({"a.fm2": TEXT, "b.fm2": TEXT}),
    "Snes9x movie (SMV)": b"SMV\x1a" + bytes(60),
    "Dolphin": zipped({"run.dtm": b"DTM\x1a" + bytes(300)}),
    "DeSmuME": b"version 1\nemuVersion 9\nromSerial NTR\n|0|.............000 000 0 000|\n",
    "early BizHawk": b"emuVersion 1.4\nMovieVersion BizHawk v0.0.1\n|.|........|\n",
    "Mesen": zipped({"GameSettings.txt": "", "Input.txt": "|..|"}),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_played_is_named(tmp_path, words):
    assert words in imported(tmp_path, REFUSED[words], code=2)


@pytest.mark.parametrize("movie, words", [
    (m64((0, 0, 0, 0), start=1), "a save state of Mupen64"),
    (vbm(0, start=2), "saved RAM"),
    (gmv((0, 0, 0), flags=0x40), "a save state of Gens"),
    (gmv((0, 0, 0), flags=0x80), "PAL"),
    (lsmv("F. 0 0|\n", **{"moviesram.srm": "x"}), "saved RAM"),
    (ltm("|K|\n|K|\n", "frame_count=1\n"), "more rows than its frame_count"),
], ids=["m64", "vbm", "gmv", "pal", "lsmv", "ltm"])
def test_what_may_put_a_movie_out_of_step_gets_a_note(tmp_path, movie, words):
    assert words in noted(tmp_path, movie)


@pytest.mark.parametrize("movie, rom", [
    (m64((0, 0, 0, 0)), N64_ROM),
    (vbm(0, title=b"WALK", check=7), bytes(0x134) + b"WALK".ljust(25, b"\0") + b"\7\0\0"),
    (lsmv("F. 0 0|\n", **{"rom.sha256": hashlib.sha256(b"\1" * 1024).hexdigest()}),
     bytes(512) + b"\1" * 1024),
    (ltm("|K|\n", f"md5={hashlib.md5(b'program').hexdigest()}\n"), b"program"),
], ids=["m64", "vbm", "lsmv", "ltm"])
def test_the_game_is_checked(tmp_path, movie, rom):
    (tmp_path / "right").write_bytes(rom)
    (tmp_path / "wrong").write_bytes(bytes(len(rom)))
    assert len(imported(tmp_path, movie, "--media", tmp_path / "right")) == 1
    assert "another ROM" in imported(tmp_path, movie, "--media", tmp_path / "wrong", code=2)


def test_a_vbm_plays_on_a_game_boy(tmp_path):
    runtime = game_boy_runtime(tmp_path, scenarios=None)
    lines = recorded(tmp_path, runtime, vbm(*[0] * 5, 0x10, 0x10, 0x10, 0x20, 0, 0))
    assert lines[-1]["values"]["x"] == 2


def test_a_movie_comes_through_a_pipe():
    assert lockstep("movie", "import", "-", stdin=TEXT.decode()).stdout.count("press") == 3
