import shlex
from pathlib import Path

import pytest
from harness import (
    ROOT, build_plugin, counter, lockstep, lockstep_json, page_in_browser, record_counter,
    write_lines)

CART = Path(__file__).with_name("cart.c")


def line_of(text):
    return next(n for n, line in enumerate(CART.read_text().splitlines(), 1) if text in line)


@pytest.fixture
def cart(tmp_path):
    """Gives the arguments that explain a hold of 31 ticks on a cart with these flags."""
    sound = build_plugin(CART, tmp_path / "sound.so", "-g")
    hold = write_lines(tmp_path / "hold", [{"command": "push", "args": {"ticks": 31}}])
    lockstep("record", sound, "--commands", hold, "-o", tmp_path / "t.jsonl")
    return lambda *flags: ["explain", tmp_path / "t.jsonl", "--runtime",
                           build_plugin(CART, tmp_path / "port.so", *flags), "--oracle", sound]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_hold_is_split_and_an_inlined_writer_is_named(level, cart):
    [result] = lockstep_json(*cart("-g", level, "-DTHRUST=3"), code=1)
    origin, suspect = result["origin"], result["suspects"][0]
    assert result["divergence"]["tick"] == 31
    assert [origin[key] for key in ("tick", "path", "expected", "actual")] == [1, "/speed", 2, 3]
    assert (suspect["function"], suspect["line"]) == ("push", line_of("+= THRUST"))
    assert Path(suspect["file"]) == CART
    first = {write["side"]: write for write in result["writes"] if write["first_difference"]}
    assert [(first[side]["old"], first[side]["new"]) for side in ("expected", "actual")] == [
        (0, 2), (0, 3)]
    assert [frame["function"] for frame in first["actual"]["stack"]] == ["push", "roll", "execute"]


def test_a_hidden_field_is_the_origin(cart):
    [result] = lockstep_json(*cart("-g", "-DFRICTION=(1+(cart->heat==4))"), code=1)
    assert (result["origin"]["tick"], result["origin"]["path"]) == (5, "/heat")
    assert result["suspects"][0]["function"] == "rub"


def test_a_function_that_writes_nothing_is_found_by_its_result(cart):
    [result] = lockstep_json(*cart("-g", "-DTOO_HOT=21"), code=1)
    assert (result["origin"]["tick"], result["suspects"][0]["function"]) == (20, "is_hot")


def test_without_debug_information_there_are_symbols_and_offsets(cart):
    [result] = lockstep_json(*cart("-DFRICTION=2"), code=1)
    suspect = result["suspects"][0]
    assert (suspect["function"], suspect["file"], suspect["module"]) == ("rub", None, "port.so")
    assert any("no debug information" in caveat["text"] for caveat in result["caveats"])


def test_a_trace_alone_gives_the_runtimes_own_writes(cart):
    [result] = lockstep_json(*cart("-g", "-DTHRUST=3")[:-2], code=1)
    assert result["origin"]["tick"] == 31 and {w["side"] for w in result["writes"]} == {"actual"}
    assert result["suspects"][0]["function"] == "push"
    assert any("--oracle" in caveat["text"] for caveat in result["caveats"])


def test_an_oracle_that_is_not_the_traces_is_not_believed(cart):
    arguments = cart("-g", "-DTHRUST=3")
    [result] = lockstep_json(*arguments[:-1], arguments[3], code=1)
    assert any("does not play as the trace says" in caveat["text"] for caveat in result["caveats"])


def test_a_match_needs_no_explanation(cart):
    [result] = lockstep_json(*cart("-g"))
    assert (result["verdict"], result["origin"], result["suspects"]) == ("match", None, [])


def test_the_terminal_and_the_page_show_the_source(cart, tmp_path):
    page = tmp_path / "page.html"
    report = lockstep(*cart("-g", "-DFRICTION=2"), "--html", page, code=1).stdout
    line = f"{line_of('+= FRICTION'):5}  static void rub"
    assert "1. rub (cart.c:" in report and f"> {line}" in report
    assert f'<div class="differs">{line}' in page_in_browser(page, "")


def test_replay_prints_the_command_and_other_runtimes_give_values(tmp_path):
    record_counter(tmp_path / "t.jsonl")
    report = lockstep("replay", tmp_path / "t.jsonl", "--runtime", counter("wrong-from=3"),
                      "--ignore", "/units", "--keep-going", code=1).stdout
    words = shlex.split(report.split("find the cause: ")[1].splitlines()[0])
    [result] = lockstep_json(*words[1:], "--oracle", counter(), code=1)
    assert (result["origin"]["path"], result["writes"]) == ("/total", [])
    assert any("cannot be seen" in caveat["text"] for caveat in result["caveats"])


def test_an_emulator_narrows_a_hold_on_a_built_in_model(tmp_path):
    emulator = f"libretro:{ROOT}/games/efp/nestopia.json"
    hold = [{"command": "press", "args": {"buttons": ["up"], "ticks": 31}}]
    lockstep("record", emulator, "--commands", write_lines(tmp_path / "hold", hold),
             "-o", tmp_path / "t.jsonl")
    [result] = lockstep_json("explain", tmp_path / "t.jsonl", "--media", "/usr/share/nes/efpbw.nes",
                             "--oracle", emulator, code=1)
    assert (result["origin"]["tick"], result["origin"]["path"]) == (1, "/ball/vy")
    assert result["writes"][0]["side"] == "actual" and result["writes"][0]["stack"]
