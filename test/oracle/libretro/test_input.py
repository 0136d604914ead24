"""An input arrives, or the user is told."""

import pytest

from harness import lockstep
from oracle.libretro import consoles
from oracle.libretro.consoles import echo_runtime, nes_ports_runtime, snes_runtime
from oracle.libretro.playing import Served, column, press, record, record_with_warnings
from oracle.libretro.roms import advance_runtime, byte_at, game_boy_runtime

SNES_ORDER = "- - - - r l x a right left down up start select y b"


def on_core(core):
    return lambda folder, **changes: snes_runtime(folder, core, **changes)


# The bits of each console's own pad register, from the lowest.
@pytest.mark.parametrize(
    "maker, order, idle",
    [
        *[(on_core(f"bsnes_mercury_{name}"), SNES_ORDER, 0)
          for name in ("performance", "balanced", "accuracy")],
        (consoles.pc_engine_runtime, "a b select start up right down left", 0),
        (consoles.wonderswan_runtime, "y1 y2 y3 y4 up right down left - start a b", 0),
        (consoles.virtual_boy_runtime,
         "- - a b r l r_up r_right right left down up start select r_left r_down", 0),
        (consoles.ds_runtime, "a b select start right left up down r l x y", 0),
        (consoles.playstation_runtime,
         "select - - start up right down left l2 r2 l1 r1 triangle circle cross square", 0xFFFF),
    ],
)
def test_each_button_arrives(tmp_path, maker, order, idle):
    bits = {name: 1 << bit for bit, name in enumerate(order.split()) if name != "-"}
    commands = [press(name, ticks=2) for name in bits]
    replies, warnings = record_with_warnings(tmp_path, maker(tmp_path), commands)
    assert [pad ^ idle for pad in column(replies, "pad")] == [0, *bits.values()]
    assert not warnings


@pytest.mark.parametrize(
    "maker",
    [nes_ports_runtime, game_boy_runtime, advance_runtime, snes_runtime,
     consoles.pc_engine_runtime, consoles.wonderswan_runtime, consoles.virtual_boy_runtime,
     consoles.ds_runtime, consoles.playstation_runtime],
)
def test_opposite_directions_arrive_or_the_user_is_told(tmp_path, maker):
    commands = [press(*held, ticks=2) for held in (["left"], ["right"], ["left", "right"])]
    replies, warnings = record_with_warnings(tmp_path, maker(tmp_path), commands)
    idle, left, right, both = column(replies, "pad1" if maker is nes_ports_runtime else "pad")
    has_arrived = both == left ^ right ^ idle
    assert ("drops opposite directions" not in warnings) == has_arrived
    if maker is nes_ports_runtime:
        assert "first in frame 8" in warnings


def test_version_2_lets_opposite_directions_through_where_an_option_can(tmp_path):
    for version, held in ((1, 0), (2, 0x30)):
        runtime = game_boy_runtime(tmp_path, core="mgba", version=version)
        replies, warnings = record_with_warnings(tmp_path, runtime, [press("left", "right")])
        assert column(replies, "pad") == [0, held]
        assert ("mgba_allow_opposing_directions" in warnings) == (version == 1)


def test_four_pads(tmp_path):
    commands = [press("a", "p2_b", "p3_select", "p4_start")]
    values = record(tmp_path, nes_ports_runtime(tmp_path, pads=4), commands)[-1]["values"]
    assert [values[f"pad{n}"] for n in (1, 2, 3, 4)] == [1, 2, 4, 8]
    pads = {str(n): byte_at(0xF80000 + n) for n in (1, 2, 3, 4)}
    runtime = consoles.pc_engine_runtime(tmp_path, pads=4, values=pads)
    assert list(record(tmp_path, runtime, commands * 2)[-1]["values"].values()) == [1, 2, 4, 8]


@pytest.mark.parametrize("maker, lost", [(snes_runtime, "p3_a"), (game_boy_runtime, "p2_a, p3_a")])
def test_a_pad_that_the_core_never_asks_for_is_reported(tmp_path, maker, lost):
    _, warnings = record_with_warnings(tmp_path, maker(tmp_path, pads=3), [press("p2_a", "p3_a")])
    assert warnings.endswith(f"never asked for it: {lost}")


def test_a_warning_outlives_its_run(tmp_path):
    runtime = game_boy_runtime(tmp_path, pads=2, buttons=["a"])
    assert lockstep("check", runtime, "--steps", 5, code=None).stdout.count("asked for it") == 1


# The joypad ids are those that Genesis Plus GX documents.
def test_genesis_buttons_have_the_consoles_names_from_version_2(tmp_path):
    def held(version, names):
        values = {"pad": byte_at(0xFF0004, ">u2")}
        runtime = echo_runtime(tmp_path, system="genesis", version=version, values=values)
        replies, warnings = record_with_warnings(tmp_path, runtime, [press(name) for name in names])
        return [pad.bit_length() - 1 for pad in column(replies, "pad")[1:]], warnings

    assert held(2, ["a", "b", "c", "x", "y", "z", "mode"]) == ([1, 0, 8, 10, 9, 11, 2], "")
    ids, warnings = held(1, ["a"])
    assert ids == [8] and "a is C" in warnings


def test_a_mouse(tmp_path):
    # Its report: a byte of zeros, the buttons and a signature, then y and x as sign and size.
    runtime = snes_runtime(tmp_path, devices=["mouse"], values={"report": byte_at(4, "<u4")})
    commands = [press("mouse_left", axes={"mouse_dx": 5, "mouse_dy": -3}), press("mouse_right")]
    assert column(record(tmp_path, runtime, commands), "report")[1:] == [0x418305, 0x810000]


def test_a_light_gun(tmp_path):
    runtime = nes_ports_runtime(tmp_path, devices=["pad", "lightgun"])
    aim = {"p2_gun_x": 128, "p2_gun_y": 100}
    replies, warnings = record_with_warnings(tmp_path, runtime, [press("p2_trigger", axes=aim)])
    assert [gun & 0x10 for gun in column(replies, "gun")] == [0, 0x10] and not warnings
    with Served(runtime) as game:
        game.reset()
        assert "outside the screen" in game.step(press(axes={"p2_gun_x": 256}))["message"]
        assert "has this axis" in game.step(press(axes={"left_x": 1}))["message"]
        assert "keyboard" in game.step(press(keys=["a"]))["message"]


def test_analog_sticks(tmp_path):
    # The pad answers with its kind, and last with the right stick and the left, 0x80 at rest.
    values = {"kind": byte_at(0x80010021), "sticks": byte_at(0x80010025, ">u4")}
    runtime = consoles.playstation_runtime(tmp_path, devices=["analog"], values=values)
    pushed = press(axes={"left_x": 32767, "right_y": -32768}, ticks=2)
    assert record(tmp_path, runtime, [pushed])[1]["values"] == {"kind": 0x73, "sticks": 0x8000FF80}


def test_a_touch_screen(tmp_path):
    runtime = consoles.ds_runtime(tmp_path, values={"pen": {**byte_at(0x02100006), "mask": 1}})
    touch = press("touch", axes={"touch_x": 100, "touch_y": 300}, ticks=2)
    assert column(record(tmp_path, runtime, [touch]), "pen") == [0, 1]


def test_keys_are_polled_and_heard_and_belong_to_a_saved_state(tmp_path):
    with Served(echo_runtime(tmp_path, keyboard=True)) as game:
        game.reset()
        values = game.step(press(keys=["shift", "2", "f1"], ticks=3))["values"]
        assert (values["f1"], chr(values["typed"]), values["key_events"]) == (1, "@", 3)
        state = game.ask("save")["state"]
        later = game.step(press(keys=["f1"]))
        game.reset()
        game.ask("restore", state=state)
        assert game.step(press(keys=["f1"])) == later and later["values"]["key_events"] == 5


def test_legal_lists_the_positions_and_keys_of_the_profile(tmp_path):
    runtime = echo_runtime(tmp_path, devices=["analog"], buttons=["a"], keyboard=["f1"],
                           axes={"left_x": [-9, 0, 9]})
    with Served(runtime) as game:
        game.reset()
        seen = [game.step(command)["values"] for command in game.ask("legal")["commands"]]
    assert sorted((values["stick"], values["pad"], values["f1"]) for values in seen) == [
        (stick, pad, key) for stick in (-9, 0, 9) for pad in (0, 256) for key in (0, 1)]
    assert "do not use left_y" in lockstep("record", runtime, "--random", 1, "-o", "-").stderr


@pytest.mark.parametrize("look_ahead", [False, True])
def test_a_tick_is_a_frame_in_which_the_game_reads_the_pad(tmp_path, look_ahead):
    runtime = nes_ports_runtime(tmp_path, 4, tick={"pad_read": True, "look_ahead": look_ahead})
    replies = record(tmp_path, runtime, [press(), press("b"), press("a", ticks=3)])
    ticks = column(replies, "ticks")
    assert [count - ticks[0] for count in ticks] == [reply["tick"] for reply in replies]
    assert {frames % 4 for frames in column(replies, "frames")[1:]} == {3 if look_ahead else 0}
    assert column(replies, "pad1")[1:] == [0, 2, 1]


def test_a_core_that_cannot_save_ticks_when_it_asks_for_the_pad(tmp_path):
    runtime = echo_runtime(tmp_path, "lag", tick={"pad_read": True})
    replies, warnings = record_with_warnings(tmp_path, runtime, [press(), press(ticks=2)])
    assert column(replies, "frames") == [0, 3, 9] and "cannot save" in warnings
