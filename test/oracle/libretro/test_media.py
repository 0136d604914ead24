"""Games of several files, their names, and a core's reason for refusing one."""

import hashlib

import pytest

from harness import read_lines
from oracle.libretro.consoles import echo_runtime, playstation_runtime, playstation_track
from oracle.libretro.playing import press, record
from oracle.libretro.roms import byte_at, nes_runtime, write_runtime

TRACK = "Disc (Track 1).bin"


def test_the_tracks_of_a_cue_sheet_are_found_and_recorded(tmp_path):
    runtime = playstation_runtime(tmp_path)
    (tmp_path / TRACK).rename(tmp_path / TRACK.upper())
    record(tmp_path, runtime, [press()])
    provenance = read_lines(tmp_path / "trace.jsonl")[1]["provenance"]
    assert provenance["media_files"] == {TRACK: hashlib.sha256(playstation_track()).hexdigest()}
    (tmp_path / TRACK.upper()).unlink()
    error = record(tmp_path, runtime, [press()], code=2)
    assert "Disc.cue:1" in error and TRACK in error


def test_a_track_can_be_pinned(tmp_path):
    runtime = playstation_runtime(tmp_path, media_files={TRACK: {"sha256": ["0" * 64]}})
    assert f"{TRACK}: not the original" in record(tmp_path, runtime, [press()], code=2)


def test_a_playlist_is_followed_but_not_out_of_its_folder(tmp_path):
    (tmp_path / "one.cue").write_text('REM\nfile "../other.bin" BINARY\n')
    profile = {"core": "mednafen_psx", "system": "psx"}
    runtime = write_runtime(tmp_path, "all.m3u", b"\xef\xbb\xbf#EXTM3U\r\none.cue\r\n", profile, {})
    assert "one.cue:2: ../other.bin is not within" in record(tmp_path, runtime, [], code=2)


def test_a_real_cores_reason_is_shown(tmp_path):
    profile = {"core": "mednafen_psx", "system": "psx", "values": {"x": byte_at(0)}}
    runtime = write_runtime(tmp_path, "odd.cue", b"SONG 1\n", profile, {})
    error = record(tmp_path, runtime, [press()], code=2)
    assert "cannot load this game" in error and "SONG" in error


@pytest.mark.parametrize(
    "version, name, given",
    [(1, "sf2.zip", "sf2.zip"), (1, "Pong (E).bin", "game.bin"),
     (2, "Pong (E).bin", "Pong (E).bin"), (2, "pong", "pong.bin")],
)
def test_the_name_that_a_core_is_given(tmp_path, version, name, given):
    runtime = echo_runtime(tmp_path, "refuse", name, version=version)
    assert f"Romset {given} is unknown." in record(tmp_path, runtime, [press()], code=2)


def test_a_state_of_another_core_is_refused_with_that_cores_name(tmp_path):
    (tmp_path / "level.state").write_bytes(b"FCS\xff" + bytes(60))
    runtime = nes_runtime(tmp_path, scenarios={"s": {"state": "level.state"}})
    assert "fceumm" in record(tmp_path, runtime, [press()], code=2)
