"""Movies written here after the formats' descriptions, with checksums from hashlib and zlib."""

import base64
import gzip
import hashlib
import io
import zipfile
import zlib

import pytest

from harness import ROOT, lockstep, lockstep_json, parse_lines, read_lines
from oracle.libretro.playing import column, play_bare, press, record
from oracle.libretro.roms import byte_at, game_boy_runtime, nes_rom, nes_runtime

ROM = nes_rom()
CHECKSUM = base64.b64encode(hashlib.md5(ROM[16:]).digest()).decode()
EFP = f"libretro:{ROOT}/games/efp/nestopia.json"


def fm2(log, **settings):
    header = {"version": 3, "romFilename": "walk", "romChecksum": f"base64:{CHECKSUM}"}
    header |= {"comment": "a|b", "port0": 1, "port1": 0, "port2": 0, **settings}
    text = "".join(f"{key} {value}\n" for key, value in header.items() if value is not None)
    return text.encode() + (log if isinstance(log, bytes) else log.encode())


def rows(*pads):
    return "".join(f"|0|{pad:.>8}|||\n" for pad in pads)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def bk2(log, header="", **more):
    return zipped({"Header.txt": header, "Input Log.txt": log, **more})


def noted(folder, movie):
    (folder / "movie").write_bytes(movie)
    return lockstep("movie", "import", folder / "movie").stderr


def imported(folder, movie, *options, code=0):
    (folder / "movie").write_bytes(movie)
    result = lockstep("movie", "import", folder / "movie", *options, code=code)
    return parse_lines(result.stdout) if code == 0 else result.stderr


TEXT = fm2("|0|R......A|........||\n|1|  x     |...U....||\n|2|....T...|.......A||\n", port1=1)
NES_KEY = "P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|"
BIZHAWK = (
    f"[Input]\nLogKey:#Power|Reset|#{NES_KEY}#P2 A|P2 Up|\n"
    "|..|...R...A|..|\n|.r|.D......|.U|\n|P.|....S...|A.|\n[/Input]\n"
)
RETRO = (
    "[Input]\nP1 A|P1 Right|P1 Down|P1 Start|P2 Up|P2 A|\n"
    "|..|AR..|..|\n|r.|..D.|U.|\n|.P|...S|.A|"
)
SAME_MOVIE = {
    "text": TEXT,
    "crlf": TEXT.replace(b"\n", b"\r\n"),
    "cr": TEXT.replace(b"\n", b"\r"),
    "gzip": gzip.compress(TEXT),
    "utf-16": TEXT.decode().encode("utf-16"),
    "length": TEXT.replace(b"port2", b"length 3\nport2") + b"editor data",
    "binary": fm2(b"|\x00\x81\x00\x01\x20\x10\x02\x08\x01", binary=1, port1=1),
    "binary, marked": "\ufeff".encode() + fm2(b"|\x00\x81\x00\x01\x20\x10\x02\x08\x01", binary=1,
                                              port1=1),
    "bizhawk": bk2(BIZHAWK),
    "bizhawk, marked": bk2(BIZHAWK.encode("utf-8-sig")),
    "bizhawk, utf-16": bk2(BIZHAWK.encode("utf-16")),
    "bare crlf": bk2(BIZHAWK[8:-9].replace("\n", "\r\n"), "StartsFromSavestate False\r\n"),
    "retro": bk2(RETRO, "MovieVersion Retro\n"),
}


@pytest.mark.parametrize("form", SAME_MOVIE)
def test_every_form_gives_the_same_presses(tmp_path, form):
    assert imported(tmp_path, SAME_MOVIE[form]) == [
        press("a", "right", frames=1),
        press("down", "p2_up", frames=1, console="reset"),
        press("start", "p2_a", frames=1, console="power"),
    ]


def test_four_pads_sensors_at_rest_and_line_ends_as_data(tmp_path):
    four = fm2("|0|........|........|.......A|R.......||\n", fourscore=1)
    assert imported(tmp_path, four) == [press("p3_a", "p4_right", frames=1)]
    advance = bk2("LogKey:#Tilt X|Light Sensor|L|Power|\n|    0,    0,l.|\n")
    assert imported(tmp_path, advance) == [press("l", frames=1)]
    binary = imported(tmp_path, fm2(b"|\x00\r\x00\n\x00 ", binary=1))
    expected = [["a", "select", "start"], ["b", "start"], ["down"]]
    assert binary == [press(*held, frames=1) for held in expected]


@pytest.mark.parametrize("movie, words", [
    (fm2("|0|.......A|128 120 0 0 0||\n", port1=2), "light gun plugged in"),
    (fm2(b"|\0\1\x80\x80" + bytes(10), binary=1, port1=2), "light gun plugged in"),
    (fm2(rows("A"), port2=3, microphone=1), "expansion port"),
    (fm2(rows("A"), savestate="base64:AAAA"), "a save state of FCEUX"),
    (fm2(rows("A"), port1=1), "idle pad more or fewer"),
    (fm2("|0|.......A|........||\n"), "idle pad more or fewer"),
], ids=["zapper", "binary zapper", "expansion", "state", "pad fewer", "pad more"])
def test_an_idle_device_or_a_start_state_gets_a_note(tmp_path, movie, words):
    assert imported(tmp_path, movie) == [press("a", frames=1)]
    assert words in noted(tmp_path, movie)


def test_the_frame_offset_adds_or_drops_frames(tmp_path):
    movie = fm2(rows("A", "B."))
    a, b, idle = press("a", frames=1), press("b", frames=1), press(frames=1)
    assert imported(tmp_path, movie, "--frame-offset", 1) == [idle, a, b]
    assert imported(tmp_path, movie, "--frame-offset", -1) == [b]
    assert "frame offset" in imported(tmp_path, movie, "--frame-offset", -2, code=2)


REFUSED = {
    "not a movie": b"",
    "no frames": fm2(""),
    "version 3, found 4": fm2(rows("A"), version=4),
    "the Zapper's X, Y": fm2("|0|........|010 200||\n", port1=2),
    "the microphone": fm2("|0|........|....M...||\n", port1=1, microphone=1),
    "disk drive": fm2("|4|........|||\n"),
    "coin slot": fm2(b"|\x10\x00", binary=1),
    "movie:9: byte 3: expected a field": fm2(rows("A") + "|0|...."),
    "expected no buttons in port 1": fm2("|0|........|.......A||\n"),
    "expected 8 buttons": fm2("|0|...A|||\n"),
    "expected 5 frames, found 1": fm2(rows("A"), length=5),
    "cut off within a frame": fm2(b"|\x00\x01\x00", binary=1),
    "damaged or cut off": bk2(BIZHAWK)[:-30],
    "LogKey does not name": bk2("LogKey:#Reset|#P1 A|\n|.|.|A|\n"),
    "Platform does not tell": bk2("LogKey:\n|.|.|\n"),
    "the frame is cut off": bk2("LogKey:#Reset|#P1 A|#P2 A|\n|.|A"),
    "FDS Eject": bk2("LogKey:#FDS Eject|#P1 A|\n|.|A|\n|E|.|\n"),
    "listed twice": bk2("LogKey:#P1 A|P1 A|\n|AA|\n"),
    "Tilt X": bk2("LogKey:#Tilt X|A|\n|  -10,.|\n"),
    "groups differ": bk2("LogKey:#Reset|Power|#P1 Up|\n|.|U.|\n"),
    "Input Log.txt:2: byte 5": bk2("LogKey:#Reset|#P1 A|\n|.|A.|\n"),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_movie_is_refused_by_name(tmp_path, words):
    assert words in imported(tmp_path, REFUSED[words], code=2)


@pytest.mark.parametrize(
    "movie",
    [
        TEXT,
        bk2(BIZHAWK, f"SHA1 {hashlib.sha1(ROM).hexdigest().upper()}\n"),
        bk2(BIZHAWK, f"SHA1 {hashlib.md5(ROM[16:]).hexdigest()}\n"),
        bk2(BIZHAWK, f"SHA1 {zlib.crc32(ROM[16:]):08X}\n"),
    ],
    ids=["fm2", "sha1", "md5", "crc32"],
)
def test_the_rom_is_checked(tmp_path, movie):
    (tmp_path / "right.nes").write_bytes(ROM)
    (tmp_path / "wrong.nes").write_bytes(nes_rom(b"other"))
    assert len(imported(tmp_path, movie, "--media", tmp_path / "right.nes")) == 3
    assert "another ROM" in imported(tmp_path, movie, "--media", tmp_path / "wrong.nes", code=2)


PROGRAM, GRAPHICS = bytes(range(256)) * 64, b"tile" * 2048


@pytest.mark.parametrize("banks, flags, body, hashed", [
    (1, 0, PROGRAM + GRAPHICS + b"title".ljust(128), PROGRAM + GRAPHICS),
    (1, 4, bytes(512) + PROGRAM + GRAPHICS, PROGRAM + GRAPHICS),
    (3, 0, PROGRAM * 3 + GRAPHICS, PROGRAM * 3 + GRAPHICS + b"\xff" * 16384),
], ids=["title", "trainer", "three banks"])
def test_an_fm2_s_checksum_covers_the_chips_alone(tmp_path, banks, flags, body, hashed):
    (tmp_path / "game.nes").write_bytes(b"NES\x1a" + bytes([banks, 1, flags]) + bytes(9) + body)
    movie = fm2(rows("A"), romChecksum="0x" + hashlib.md5(hashed).hexdigest())
    assert imported(tmp_path, movie, "--media", tmp_path / "game.nes") == [press("a", frames=1)]


@pytest.mark.parametrize("option, words", [(1, "all 0xFF"), (2, ""), (3, "random")])
def test_the_ram_that_a_movie_asks_for_gets_a_note(tmp_path, option, words):
    notes = noted(tmp_path, fm2(rows("A"), RAMInitOption=option, RAMInitSeed=5))
    assert words in notes and bool(notes) == bool(words)


def recorded(folder, runtime, movie, *options, code=0):
    (folder / "run.fm2").write_bytes(movie)
    trace = folder / "run.jsonl"
    arguments = ["record", runtime, "--movie", folder / "run.fm2", "-o", trace, *options]
    result = lockstep(*arguments, code=code)
    return read_lines(trace) if code == 0 else result.stderr


BOOT = [""] * 6
RIGHT = "R......."


@pytest.mark.parametrize(
    "lag, unit, starts", [("", "ticks", 0), (RIGHT, "ticks", 0), ("T...", "frames", 3)]
)
def test_a_movie_becomes_ticks_unless_its_lag_frames_matter(tmp_path, lag, unit, starts):
    values = {"x": byte_at(4), "ticks": byte_at(3), "starts": byte_at(9)}
    movie = fm2(rows(*BOOT, RIGHT, "A", lag, lag, lag, RIGHT, RIGHT))
    lines = recorded(tmp_path, nes_runtime(tmp_path, values=values), movie, "--frame-offset", 1)
    last = lines[-1]
    assert (last["values"]["x"], last["values"]["starts"]) == (3, starts)
    assert last["tick"] == last["values"]["ticks"]
    assert len(lines[4::2]) == (last["tick"] if unit == "ticks" else 14)
    assert all(unit in step["args"] for step in lines[4::2])
    assert lines[2]["source"] == {
        "frame_offset": 1,
        "frames": 14,
        "movie": {"format": "fm2", "name": "run.fm2", "sha256": hashlib.sha256(movie).hexdigest()},
        "played_in": unit,
    }


@pytest.mark.parametrize("wait", [True, False])
def test_a_game_that_is_won_in_a_lag_frame_is_won_in_ticks_too(tmp_path, wait):
    rule = {"changes": byte_at(3), "look_ahead": wait}
    runtime = nes_runtime(tmp_path, tick=rule, won={**byte_at(5), "equals": 1})
    lines = recorded(tmp_path, runtime, fm2(rows(*BOOT, "A", *BOOT)))
    assert (lines[2]["source"]["played_in"], lines[-1]["status"]) == ("ticks", "won")


def test_a_movie_may_end_where_the_game_stops_ticking(tmp_path):
    before_the_end = {"all": [{**byte_at(6), "equals": 1}, {**byte_at(4), "max": 2}]}
    runtime = nes_runtime(tmp_path, tick={"ready": before_the_end, "max_lag": 10})
    lines = recorded(tmp_path, runtime, fm2(rows(*BOOT, RIGHT, RIGHT, RIGHT, "")))
    assert (lines[2]["source"]["played_in"], lines[-1]["values"]["x"]) == ("ticks", 2)


def test_a_movie_resets_the_console(tmp_path):
    movie = fm2(rows(*BOOT) + "|1|........|||\n" + rows(*BOOT))
    assert column(recorded(tmp_path, nes_runtime(tmp_path), movie)[-1:], "boots") == [2]


def test_a_runtime_that_cannot_play_the_movie_is_refused(tmp_path):
    scenarios = {"later": {"start": [{"frames": 9}]}, "on": {}}
    movie = fm2(rows(*BOOT))
    assert "another ROM" in recorded(tmp_path, EFP, movie, code=2)
    assert "needs an emulator" in recorded(tmp_path, "efp", movie, code=2)
    assert "presses p2_up" in recorded(tmp_path, nes_runtime(tmp_path), TEXT, code=2)
    late = nes_runtime(tmp_path, scenarios=scenarios)
    assert "--scenario on" in recorded(tmp_path, late, movie, "--scenario", "later", code=2)
    assert recorded(tmp_path, late, movie)[2]["scenario"] == "on"


def exported(folder, runtime, *options, code=0):
    arguments = [folder / "trace.jsonl", "--runtime", runtime, "-o", folder / "out.fm2", *options]
    result = lockstep("movie", "export", *arguments, code=code)
    assert (folder / "out.fm2").exists() == (code == 0)
    return (folder / "out.fm2").read_text() if code == 0 else result.stdout + result.stderr


def joypad_words(movie):
    ids = dict(zip("RLDUTSBA", [7, 6, 5, 4, 3, 2, 0, 8]))
    pads = [line.split("|")[2] for line in movie.splitlines() if line.startswith("|")]
    return [sum(1 << ids[letter] for letter in pad if letter != ".") for pad in pads]


def test_an_exported_movie_plays_on_the_bare_core(tmp_path):
    scenarios = {"on": {"start": [{"buttons": ["right"], "frames": 8}]}}
    values = {"ram": {**byte_at(0), "count": 11}}
    runtime = nes_runtime(tmp_path, tick={"overwrites": 7}, values=values, scenarios=scenarios)
    commands = [press("a", "left", ticks=2), press("start", frames=2), press("right"), press("a")]
    last = record(tmp_path, runtime, commands)[-1]
    movie = exported(tmp_path, runtime)
    assert f"romChecksum base64:{CHECKSUM}\n" in movie and "\nRAMInitOption 2\n" in movie
    play_bare(tmp_path, joypad_words(movie))
    assert list((tmp_path / "ram").read_bytes()[:11]) == last["values"]["ram"]


def test_a_movie_s_buttons_get_the_profile_s_names(tmp_path):
    runtime = nes_runtime(tmp_path, buttons={"b": "a", "jump": "b"})
    presses = imported(tmp_path, fm2(rows("A", "B.")), "--runtime", runtime)
    assert [one["args"]["buttons"] for one in presses] == [["b"], ["jump"]]


def test_export_refuses_what_a_movie_cannot_show(tmp_path):
    poked = {"on": {"start": [{"write": byte_at(9), "value": 1}]}}
    record(tmp_path, nes_runtime(tmp_path, scenarios=poked), [press()])
    assert "writes to memory" in exported(tmp_path, nes_runtime(tmp_path, scenarios=poked), code=2)
    assert "/starts" in exported(tmp_path, nes_runtime(tmp_path, scenarios={"on": {}}), code=1)
    assert "system nes" in exported(tmp_path, game_boy_runtime(tmp_path), code=2)
    assert "libretro:" in exported(tmp_path, "efp", code=2)


def test_a_models_trace_goes_through_a_movie_and_back_to_the_model(tmp_path):
    commands = [press("up", ticks=30), press("right", ticks=150), press("down", ticks=10)]
    last = record(tmp_path, "efp", commands)[-1]
    movie = exported(tmp_path, EFP)
    assert len(joypad_words(movie)) > last["tick"] + 2 * 64  # Power-on, and one more pause.
    again = recorded(tmp_path, EFP, movie.encode())[-1]
    assert (again["tick"], again["state_hash"]) == (last["tick"], last["state_hash"])
    assert lockstep_json("replay", tmp_path / "run.jsonl")[0]["frames"] == last["tick"]
    by_frames = record(tmp_path, EFP, imported(tmp_path, movie.encode()))[-1]
    assert (by_frames["tick"], by_frames["state_hash"]) == (last["tick"], last["state_hash"])
