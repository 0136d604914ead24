"""`lockstep check` on real emulator cores."""

import pytest

from harness import lockstep_json, write_lines
from oracle.libretro.roms import game_boy_runtime, nes_runtime


@pytest.fixture
def check(tmp_path):
    def run(runtime, buttons, code):
        presses = [{"command": "press", "args": {"buttons": [button]}} for button in buttons]
        alphabet = write_lines(tmp_path / "alphabet.jsonl", presses)
        [report] = lockstep_json("check", runtime, "--steps", 60, "--alphabet", alphabet, code=code)
        return {result["name"]: result for result in report["checks"]}

    return run


def test_gambatte_restores_soundly_while_the_lcd_stays_on(check, tmp_path):
    results = check(game_boy_runtime(tmp_path), ["left", "right"], code=0)
    assert results["rollback"]["outcome"] == results["inputs"]["outcome"] == "passed"


def test_gambattes_unsound_restore_is_exposed(check, tmp_path):
    results = check(game_boy_runtime(tmp_path, switches_lcd=True), ["left", "right"], code=1)
    assert results["repeatable"]["outcome"] == "passed"
    assert "/spins" in [field["path"] for field in results["rollback"]["finding"]["fields"]]


def test_a_button_that_no_value_shows_is_named(check, tmp_path):
    runtime = game_boy_runtime(tmp_path, values={"x": {"address": "0xC002", "type": "|i1"}})
    detail = check(runtime, ["left", "up"], code=1)["inputs"]["detail"]
    assert "'press buttons up'" in detail
    assert "left" not in detail


def test_nestopia_passes(check, tmp_path):
    results = check(nes_runtime(tmp_path), ["left", "right"], code=0)
    assert results["rollback"]["outcome"] == results["fresh_restore"]["outcome"] == "passed"
