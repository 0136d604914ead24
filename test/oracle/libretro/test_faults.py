"""A core that crashes, hangs or chatters, and mistakes in a profile."""

import hashlib

import pytest

from harness import BUILD, lockstep, read_lines
from oracle.libretro.playing import Served, column, press, record
from oracle.libretro.roms import byte_at, nes_runtime, write_runtime


def faulty_runtime(folder, fault="none", rom=b"game", **changes):
    profile = {
        "core": str(BUILD / "test/oracle/libretro/faulty_libretro.so"),
        "system": "other",
        "options": {"fault": fault},
        "values": {"frames": byte_at(0), "leftovers": byte_at(1), "bios": byte_at(2)},
    }
    return write_runtime(folder, "game.bin", rom, profile, changes)


@pytest.mark.parametrize(
    "fault, words",
    [("crash", "signal 11"), ("exit", "exited with status 0"), ("hang", "no frame in 2 s")],
)
def test_a_failing_core_is_exit_3_and_the_steps_so_far_are_kept(
    tmp_path, monkeypatch, fault, words
):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    runtime = faulty_runtime(tmp_path, fault)
    error = record(tmp_path, runtime, [press()] * 9, "--timeout", 2, code=3)
    assert words in error and "the fifth frame" in error
    assert read_lines(tmp_path / "trace.partial.jsonl")[-1]["tick"] == 4
    assert not list((tmp_path / "scratch").iterdir())


def test_chatter_does_not_reach_the_protocol(tmp_path):
    replies = record(tmp_path, faulty_runtime(tmp_path, "chatter"), [press()] * 7)
    assert column(replies, "frames") == list(range(8))


def test_a_hold_may_outlast_the_timeout(tmp_path):
    replies = record(tmp_path, faulty_runtime(tmp_path, "slow"), [press(ticks=100)], "--timeout", 2)
    assert replies[-1]["tick"] == 100


def test_each_reset_is_blank_even_if_the_core_keeps_globals_and_files(tmp_path):
    with Served(faulty_runtime(tmp_path)) as game:
        assert "save" not in game.hello["capabilities"]
        for _ in range(3):
            assert game.reset()["values"] == {"frames": 0, "leftovers": 0, "bios": 0}
            assert game.step(press(ticks=3))["values"]["frames"] == 3
        assert game.reset("nowhere")["error"] == "unknown_scenario"
        assert game.step(press())["values"]["frames"] == 4


def test_system_files_reach_the_core_and_the_provenance(tmp_path):
    (tmp_path / "mine.rom").write_bytes(b"12345")
    digest = hashlib.sha256(b"12345").hexdigest()
    files = {"bios.bin": {"sha256": [digest], "places": ["mine.rom"]}}
    runtime = faulty_runtime(tmp_path, system_files=files)
    assert column(record(tmp_path, runtime, [press()]), "bios") == [5, 5]
    hello = read_lines(tmp_path / "trace.jsonl")[1]
    assert hello["provenance"]["system_files"] == {"bios.bin": digest}
    (tmp_path / "mine.rom").unlink()
    error = record(tmp_path, runtime, [press()], code=2)
    assert "bios.bin" in error and "--media" not in error


# The addresses and the Genesis's swapped words are stable-retro's.
@pytest.mark.parametrize(
    "system, address, kind",
    [("snes", 0x7E0004, "<u2"), ("atari2600", 0x84, "<u2"), ("genesis", 0xFF0004, ">u2")],
)
def test_plain_ram_has_its_bus_address(tmp_path, system, address, kind):
    runtime = faulty_runtime(tmp_path, system=system, values={"word": byte_at(address, kind)})
    assert column(record(tmp_path, runtime, [press()]), "word") == [0x1234] * 2


def test_a_game_that_the_core_rejects_is_bad_input(tmp_path):
    assert "cannot load" in record(tmp_path, faulty_runtime(tmp_path, rom=b""), [press()], code=2)


NEVER = {**byte_at(0x7F), "equals": 1}


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"version": 3}, "needs a newer Lockstep"),
        ({"core": "absent"}, "libretro-absent"),
        ({"core": "./walk.nes"}, "/core: the core cannot be loaded"),
        ({"media": {"sha256": ["0" * 64], "places": ["walk.nes"]}}, "not the original"),
        ({"tik": {}}, "did you mean 'tick'"),
        ({"tick": {"frames": 2, "overwrites": 7}}, "exactly one"),
        ({"tick": {"ready": NEVER, "max_lag": 20}}, "no tick in the 20 frames"),
        ({"options": {"nestopia_pallete": "raw"}}, "did you mean 'nestopia_palette'"),
        ({"options": {"nestopia_ram_power_state": "0x55"}}, "no such value"),
        ({"buttons": ["jump"]}, "not a button"),
        ({"buttons": ["trigger"]}, 'a device that "devices" does not list'),
        ({"devices": ["lightgun"]}, "in port 2, and not in port 1"),
        ({"devices": ["pad", {"kind": "lightgun", "name": "Zaper"}]}, "did you mean 'Zapper'"),
        ({"axes": {"left_x": [0]}}, "no device has this axis"),
        ({"memory": [{"address": 0, "size": 1, "after": "absent"}]}, "has no such part"),
        ({"memory": [{"address": 0, "space": "S"}]}, "no such address space"),
        ({"values": None}, "lockstep watch"),
        ({"values": {"x": byte_at(0x1FFF, "<u2")}}, "/values/x: there is no memory at 0x2000"),
        ({"scenarios": {"s": {"start": [{"until": NEVER, "frames": 5}]}}}, "within 5 frames"),
        ({"scenarios": {"s": {"state": "walk.nes"}}}, "refuses the saved state"),
        ({"scenarios": {"s": {"state": "absent.state"}}}, "absent.state: No such file"),
    ],
)
def test_a_mistake_in_the_profile_is_exit_2(tmp_path, changes, words):
    assert words in record(tmp_path, nes_runtime(tmp_path, **changes), [press()], code=2)


def test_the_host_is_not_in_the_help():
    assert "libretro-host" not in lockstep("--help").stdout
