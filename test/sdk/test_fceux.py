"""sdk/lua in real FCEUX, which is also a second emulator for Escape from Pong."""

import os
import shlex
import shutil
import subprocess

import pytest

import harness
from harness import ROOT, lockstep, lockstep_json, read_lines

FCEUX = shutil.which("fceux") or "/usr/games/fceux"
ROM = "/usr/share/nes/efp.nes"
SCRIPT = ROOT / "games/efp/fceux.lua"


@pytest.fixture(scope="module")
def display():
    read_end, write_end = os.pipe()
    with subprocess.Popen(["Xvfb", "-displayfd", str(write_end), "-nolisten", "tcp"],
                          pass_fds=[write_end], stderr=subprocess.DEVNULL) as server:
        os.close(write_end)
        with open(read_end) as announcement:
            number = announcement.readline().strip()
        yield f":{number}"
        server.terminate()


@pytest.fixture
def fceux(display, tmp_path):
    def command(*options, script=SCRIPT):
        return ["env", f"DISPLAY={display}", f"HOME={tmp_path}", "SDL_AUDIODRIVER=dummy",
                f"LUA_PATH={ROOT}/sdk/lua/?.lua", FCEUX, "--sound", "0",
                *map(str, options), "--loadlua", str(script), ROM]
    return command


def record(command, trace):
    subprocess.run(command, env={**os.environ, "LOCKSTEP_TRACE": str(trace)}, check=True,
                   capture_output=True, timeout=500)
    return read_lines(trace)


def served(command):
    return f"exec:LOCKSTEP_REPLIES=/dev/fd/9 exec {shlex.join(command)} 9>&1 >&2"


def script_with(tmp_path, old, new):
    assert old in SCRIPT.read_text()
    (tmp_path / "changed.lua").write_text(SCRIPT.read_text().replace(old, new))
    return tmp_path / "changed.lua"


def test_the_exported_campaign_reaches_lap_3_and_replays_on_the_model(fceux, tmp_path):
    campaign, movie = ROOT / "traces/efp/campaign.jsonl", tmp_path / "campaign.fm2"
    lockstep("movie", "export", campaign, "--runtime", served(fceux()), "--timeout", 200,
             "-o", movie)
    lines = record(fceux("--playmov", movie), tmp_path / "run.jsonl")
    end = read_lines(campaign)[-1]
    assert (lines[-1]["tick"], lines[-1]["values"]) == (end["tick"], end["values"])
    assert lines[-1]["values"]["lap"] == 3
    assert lockstep_json("replay", tmp_path / "run.jsonl")[0]["hashed_frames"] == end["tick"]


def test_play_is_recorded_until_a_state_is_loaded(fceux, tmp_path):
    player = """
      emu.speedmode("maximum")
      local state, has_loaded = savestate.object(), false
      local advance = emu.frameadvance
      function emu.frameadvance()
        local frame = emu.framecount()
        joypad.set(1, {up = frame % 7 < 3, A = frame % 11 == 0, right = frame % 5 == 0})
        advance()
        if frame == 100 then savestate.save(state) end
        if frame == 200 then savestate.load(state) end
      end
      emu.message = emu.exit
    """
    script = script_with(tmp_path, "local byte,", player + "local byte,")
    lines = record(fceux(script=script), tmp_path / "run.jsonl")
    pressed = {name for line in lines if "args" in line for name in line["args"]["buttons"]}
    assert pressed == {"up", "a", "right"}
    assert 20 < lockstep_json("replay", tmp_path / "run.jsonl")[0]["hashed_frames"] < 130


@pytest.mark.parametrize("rule", ['"polled"', "{overwrites = 0x13}"])
def test_a_trace_from_another_emulator_replays_in_fceux(fceux, tmp_path, rule):
    runtime = served(fceux(script=script_with(tmp_path, '"polled"', rule)))
    twice = tmp_path / "twice.jsonl"
    twice.write_text(2 * (ROOT / "traces/efp/caught-by-paddle.jsonl").read_text())
    [report] = lockstep_json("replay", twice, "--runtime", runtime, "--timeout", 200)
    assert report["verdict"] == "match"


def test_check_passes_on_fceux(fceux):
    [report] = lockstep_json("check", served(fceux()), "--steps", 12, "--timeout", 200)
    passed = {check["name"] for check in report["checks"] if check["outcome"] == "passed"}
    assert passed >= {"repeatable", "reset", "rollback", "legal"}


def test_an_error_in_the_script_ends_fceux_and_is_shown(fceux, tmp_path):
    script = script_with(tmp_path, "lap = byte(0x20)", "lap = byte(0x20) / 2")
    result = lockstep("record", served(fceux(script=script)), "--random", 1, "-o", "-",
                      "--timeout", 200, code=3)
    assert "/lap is 0.5" in result.stderr and "timed out" not in result.stderr


def test_a_runtime_that_writes_no_movie_is_refused(tmp_path):
    result = lockstep("movie", "export", ROOT / "traces/efp/red-wall.jsonl", "--runtime",
                      harness.served("efp"), "-o", tmp_path / "run.fm2", code=2)
    assert "wrote no movie" in result.stderr and not (tmp_path / "run.fm2").exists()
