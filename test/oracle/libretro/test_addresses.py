"""A value is right, or it is refused. The programs of consoles.py give what to expect."""

import struct

import pytest

from harness import lockstep_json
from oracle.libretro import consoles
from oracle.libretro.consoles import echo_runtime, game_boy_banks_runtime
from oracle.libretro.playing import Served, column, press, record
from oracle.libretro.roms import advance_runtime, byte_at


def at(*addresses, kind="|u1"):
    return {address: {"address": address, "type": kind} for address in addresses}


def read(folder, maker, values, **changes):
    return record(folder, maker(folder, values=values, **changes), [press()])[-1]["values"]


@pytest.mark.parametrize(
    "maker, expected",
    [
        (consoles.nes_ports_runtime, {"0x6000": 0x5A}),
        (consoles.snes_runtime, {"[0x20]": 0x77, "0x700000": 0x77, "0x800021": 0x12,
                                 "0x8000": 0x78, "7F:1234": 0x77}),
        (consoles.pc_engine_runtime, {"[0xF80010]": 0x77, "0x2042": 0x77, "0x1F0042": 0x77,
                                      "F8:2042": 0x77}),
        (consoles.wonderswan_runtime, {"[0x110]": 0x77, "10:42": 0x77}),
        (consoles.virtual_boy_runtime, {"[0x05000010]": 0x77, "0x05FF0042": 0x77}),
        (consoles.ds_runtime, {"[0x02100010]": 0x77}),
        (consoles.playstation_runtime, {"[0x80010010]": 0x77, "0xA0610042": 0x77, "0x10042": 0x77,
                                        "0x1F800020": 0x66}),
    ],
)
def test_pointers_and_mirrors_lead_to_what_the_program_stored(tmp_path, maker, expected):
    assert read(tmp_path, maker, at(*expected)) == expected


@pytest.mark.parametrize(
    "maker, address",
    [(consoles.pc_engine_runtime, "0xF82000"), (consoles.pc_engine_runtime, "0xE000"),
     (consoles.snes_runtime, "0x4218"), (game_boy_banks_runtime, "0xFF44"),
     (game_boy_banks_runtime, "0x10000")],
)
def test_what_a_core_does_not_show_is_refused(tmp_path, maker, address):
    error = record(tmp_path, maker(tmp_path, values=at(address)), [press()], code=2)
    assert f"no memory at {address}" in error


def test_the_nes_has_mirrors_and_cartridge_ram_without_a_battery(tmp_path):
    mmc1 = 0x10
    values = read(tmp_path, consoles.nes_ports_runtime, at("0x1800", "0", "0x6000"), board=mmc1)
    assert values["0x1800"] == values["0"] > 0 and values["0x6000"] == 0x5A


@pytest.mark.parametrize("core", ["gambatte", "mgba"])
@pytest.mark.parametrize("color", [True, False])
def test_a_game_boy_address_shows_the_bank_that_the_processor_sees(tmp_path, core, color):
    values = at("0xDFD3", "[0xC010]", "0xFDD3", "0xA005", "0xFFD3", "0xC001", "0xC002", "0xC004")
    runtime = game_boy_banks_runtime(tmp_path, color, core=core, values=values)
    with Served(runtime) as game:
        game.reset()
        game.ask("restore", state=game.ask("save")["state"])
        replies = [game.step(press()) for _ in range(8)]
    assert column(replies, "0xDFD3") == column(replies, "[0xC010]") == column(replies, "0xC001")
    assert set(column(replies, "0xDFD3")) == (set(range(0x71, 0x78)) if color else {0x71})
    assert column(replies, "0xFDD3") == column(replies, "0xC004")
    assert column(replies, "0xA005") == column(replies, "0xC002")
    assert set(column(replies, "0xA005")) == set(range(0xA0, 0xA4))
    assert set(column(replies, "0xFFD3")) == {0x5A}


def test_a_bank_that_is_not_known_is_refused(tmp_path):
    runtime = game_boy_banks_runtime(tmp_path, values=at("0x4000"))
    assert 'name one, as in "01:4000"' in record(tmp_path, runtime, [press()], code=2)
    runtime = game_boy_banks_runtime(tmp_path, values=at("08:D000"))
    assert "no memory at 08:D000" in record(tmp_path, runtime, [press()], code=2)


@pytest.mark.parametrize("core", ["gambatte", "mgba"])
def test_an_address_can_name_its_bank(tmp_path, core):
    expected = {"03:DFD3": 0x73, "7:0xDFD3": 0x77, "2:DFD0+3": 0x72,
                "00:A005": 0xA0, "03:A005": 0xA3, "02:4000": 0x42, "00:9800": 0x90,
                "01:9800": 0x91, "00:FFD3": 0x5A, "00:C011": 0xDF}
    assert read(tmp_path, game_boy_banks_runtime, at(*expected), core=core) == expected


def test_watch_names_the_bank_of_what_changes(tmp_path):
    runtime = game_boy_banks_runtime(tmp_path, scenarios={"s": {}})
    rows = lockstep_json("watch", runtime, "--idle", 4, "--range", "05:DFD3-05:DFD3")
    assert [(row["where"], row["last"]) for row in rows] == [("05:DFD3", 0x75)]


def test_the_advance_has_mirrors_and_its_battery_ram_survives_a_restore(tmp_path):
    start = [{"write": byte_at(0x06010000), "value": 7}, {"frames": 3}]
    values = at("0x06018000", "0x03FF8000", "0x03000000", "0x0E000000")
    runtime = advance_runtime(tmp_path, values=values, scenarios={"s": {"start": start}})
    with Served(runtime) as game:
        first = game.reset()["values"]
        assert game.ask("restore", state=game.ask("save")["state"])["values"] == first
    assert (first["0x06018000"], first["0x0E000000"]) == (7, 0xFF)
    assert first["0x03FF8000"] == first["0x03000000"] > 0


def test_ram_in_a_state_can_be_written(tmp_path):
    start = [{"frames": 3}, {"write": byte_at(0x100), "value": 40}]
    runtime = consoles.wonderswan_runtime(tmp_path, scenarios={"s": {"start": start}})
    assert column(record(tmp_path, runtime, [press()]), "ticks") == [40, 41]


# Cores keep the RAM of a big-endian console as words of the host: of 16 bits, or of 32.
GENESIS_WORDS = struct.unpack(">I", struct.pack(">2H", *struct.unpack("=2H", struct.pack(
    "=I", 0x11223344))))[0]


@pytest.mark.parametrize(
    "system, addresses, kind, expected",
    [
        ("n64", ["0x80000008", "0xA0000008", "0x8"], ">u4", 0x11223344),
        ("n64", ["0x80000009"], "|u1", 0x22),
        ("genesis", ["0xFF0008", "0xFFFF0008", "0xE00008"], ">u4", GENESIS_WORDS),
        ("sms", ["0xC008", "0xE008"], "<u4", 0x11223344),
        ("gamegear", ["0xC008", "0xE008"], "<u4", 0x11223344),
        ("atari2600", ["0x88", "0x188"], "<u4", 0x11223344),
        ("snes", ["0x7E0008", "0x8", "0xBF0008"], "<u4", 0x11223344),
        ("psx", ["0x80000008", "0x200008"], "<u4", 0x11223344),
    ],
)
def test_plain_ram_and_its_mirrors(tmp_path, system, addresses, kind, expected):
    values = read(tmp_path, echo_runtime, at(*addresses, kind=kind), system=system)
    assert set(values.values()) == {expected}


@pytest.mark.parametrize("system, address", [("atari2600", "0x0100"), ("nes", "0x2000")])
def test_plain_ram_does_not_spill_over_its_place(tmp_path, system, address):
    runtime = echo_runtime(tmp_path, system=system, values=at(address))
    assert f"no memory at {address}" in record(tmp_path, runtime, [press()], code=2)


def test_a_profile_maps_a_part_of_the_state(tmp_path):
    assert '"memory" can map' in record(tmp_path, echo_runtime(tmp_path, "hidden"), [], code=2)
    memory = [{"address": 0, "after": "WO", "skip": 2, "size": "0x100"}]
    replies = record(tmp_path, echo_runtime(tmp_path, "hidden", memory=memory), [press(ticks=5)])
    assert column(replies, "frames") == [0, 5]


def test_a_map_without_a_length_and_a_named_space(tmp_path):
    memory = [{"address": "0x30000", "space": "SOUND"}]
    wanted = at("0x200FF", "0x30000", "0")
    values = read(tmp_path, echo_runtime, wanted, habit="maps", memory=memory)
    assert values == {"0x200FF": 0xCD, "0x30000": 0xAB, "0": 1}
    runtime = echo_runtime(tmp_path, "maps", values=at("0x30000"))
    assert "its spaces SOUND" in record(tmp_path, runtime, [press()], code=2)


def test_a_core_that_runs_on_after_its_frame_is_a_runtime_failure(tmp_path):
    commands = [press()] * 300
    assert "still running" in record(tmp_path, echo_runtime(tmp_path, "late"), commands, code=3)
    assert record(tmp_path, echo_runtime(tmp_path, "idle"), commands)[-1]["tick"] == 300


def test_a_core_is_believed_about_its_states(tmp_path):
    with Served(echo_runtime(tmp_path, "incomplete")) as game:
        assert "save" not in game.hello["capabilities"]
    with Served(echo_runtime(tmp_path, "slow_start")) as game:
        game.reset()
        stepped = game.step(press())
        assert game.ask("restore", state=game.ask("save")["state"]) == stepped
    with Served(echo_runtime(tmp_path, "one_session")) as game:
        assert "portable_save" not in game.hello["capabilities"]
        game.reset()
        state = game.ask("save")["state"]
        assert game.ask("restore", state=state)["ok"]
        game.reset()
        assert game.ask("restore", state=state)["error"] == "bad_request"
