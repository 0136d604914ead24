"""A native program of our own under both back ends. Expected values follow from orchard.c."""

import hashlib
import json
import os
import platform
import struct
import sys

import pytest

from harness import BUILD, lockstep
from oracle.target.programs import DEBUGGER

ORCHARD = BUILD / "test/oracle/target/orchard"
FIRST_ARGUMENT = {"x86_64": "rdi", "aarch64": "x0"}[platform.machine()]
WAIT = [("fell", {})]


def pin(program):
    return {"sha256": [hashlib.sha256(program.read_bytes()).hexdigest()], "places": [str(program)]}


@pytest.fixture(params=["gdb", "native"])
def scheme(request):
    return request.param


only_gdb = pytest.mark.parametrize("scheme", ["gdb"])


@pytest.fixture
def profile(tmp_path, scheme):
    def write(**changes):
        orders = enumerate(["grow", "fell", "crash", "quit", "hang", "ring"])
        commands = {
            name: {"write": [{"address": "order", "type": "|u1", "value": number}]}
            for number, name in orders
        }
        commands["grow"]["args"] = {"height": {"register": FIRST_ARGUMENT, "type": "<i4"}}
        body = {
            "version": 1,
            "program": pin(ORCHARD),
            "start": [*DEBUGGER[scheme], "${program}"],
            "tick": "tick",
            "commands": commands,
            "values": {
                **{
                    name: {"address": name, "type": "<i4"}
                    for name in ("ticks", "earlier_runs", "bells")
                },
                "water_bits": {"address": "water", "type": "<f4", "as": "bits"},
                "water": {"address": "water", "type": "<f4", "scale": 1024},
                "newest": {"address": "[trees]+8", "type": "<i4"},
                "trees": {
                    "address": "[trees]", "next": "[@]",
                    "fields": {"height": {"offset": 8, "type": "<i4"}},
                },
            },
            **changes,
        }
        path = tmp_path / "orchard.json"
        path.write_text(json.dumps({k: v for k, v in body.items() if v is not None}, indent=1))
        return path

    return write


@pytest.mark.parametrize("program", [ORCHARD, ORCHARD.with_name("orchard_fixed")])
def test_values_follow_memory_and_register_writes(play, profile, program):
    commands = [("grow", {"height": -4}), ("grow", {"height": 70000, "ticks": 2}), ("fell", {})]
    replies = play(profile(program=pin(program)), commands)
    assert (replies[0]["values"]["trees"], replies[0]["values"]["newest"]) == ([], None)
    assert replies[-1]["tick"] == 4
    assert replies[-1]["values"] == {
        "ticks": 4, "earlier_runs": 0, "bells": 0, "water": 96, "newest": 70000,
        "water_bits": struct.unpack("<I", struct.pack("<f", 1.5 / 16))[0],
        "trees": [{"height": 70000}, {"height": -4}],
    }


def test_signals_reach_the_program_and_never_count_as_ticks(play, profile):
    last = play(profile(), [("ring", {"ticks": 500})])[-1]
    assert (last["tick"], last["values"]["ticks"], last["values"]["bells"]) == (500, 500, 500)


@pytest.mark.parametrize("block_size", [4, 4096])
def test_a_long_list_is_read_whole(play, profile, block_size):
    last = play(profile(block_size=block_size), [("grow", {"height": 9, "ticks": 150}), *WAIT])[-1]
    assert last["values"]["trees"] == [{"height": 9}] * 149


def test_each_reset_has_an_empty_home_that_is_removed(profile, tmp_path, scheme):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    requests = '{"op":"hello","protocol":1}\n' + '{"op":"reset"}\n' * 2
    environment = {**os.environ, "HOME": str(scratch), "TMPDIR": str(scratch)}
    runtime = f"{scheme}:{profile()}"
    output = lockstep("serve", runtime, stdin=requests, env=environment).stdout
    runs = [json.loads(line)["values"]["earlier_runs"] for line in output.splitlines()[1:]]
    assert runs == [0, 0]
    assert list(scratch.iterdir()) == []


def test_a_bad_command_is_refused_and_changes_nothing(play, profile):
    replies = play(profile(), [("prune", {}), ("grow", {"width": 1}), *WAIT * 2])[:-1]
    assert [reply.get("error") for reply in replies[1:]] == ["illegal_command", "bad_request", None]
    assert replies[-1]["values"]["ticks"] == 1


@pytest.mark.parametrize("command, words", [
    ("crash", "after tick 1: the program was ended by signal 6"),
    ("quit", "after tick 1: the program exited with status 7"),
    ("hang", "timed out"),
])
def test_the_end_of_the_program_is_a_runtime_failure(play, profile, command, words):
    timeout = 3 if command == "hang" else 30
    assert words in play(profile(), [*WAIT, (command, {})], "--timeout", timeout, code=3)


def test_another_build_is_refused_with_a_remedy_that_works(play, profile, tmp_path):
    error = play(profile(program={**pin(ORCHARD), "sha256": ["0" * 64]}), WAIT, code=2)
    assert pin(ORCHARD)["sha256"][0] in error
    remedy = tmp_path / "mine.json"
    remedy.write_text(error.splitlines()[-1])
    assert play(remedy, WAIT)[-1]["values"]["ticks"] == 1


def test_a_cut_off_program_names_the_offset(play, profile, tmp_path):
    cut = tmp_path / "cut"
    cut.write_bytes(ORCHARD.read_bytes()[:1000])
    assert "cut: offset " in play(profile(program=pin(cut)), WAIT, code=2)


@pytest.mark.parametrize("changes, words", [
    ({"version": 2}, "/version"),
    ({"tick": "tock"}, "/tick"),
    ({"tick": []}, "/tick"),
    ({"tik": 1}, "/tik"),
    ({"start": ["gdbserver", "${progam}"]}, "/start/1: no variable 'progam'; did you mean"),
    ({"connect": "serial:1"}, "/connect"),
    ({"program": {"sha256": "0" * 64, "places": ["absent"]}}, "not installed"),
    ({"clock": "fast"}, "/clock"),
    ({"program": None}, "pin the original's SHA-256"),
    ({"files": {"../escape": []}}, "within the home folder"),
    ({"files": {"demo": [{"hex": "123"}]}}, "/files/demo/0/hex"),
    ({"block_size": 100}, "power of two"),
    ({"variables": {"home": "x"}}, "/variables/home"),
    ({"commands": {}}, "/commands"),
    ({"commands": {"go": {"args": {"x": {"address": 0, "type": "|u1", "max": 256}}}}}, "/x/max"),
    ({"setup": [{"write": [{"register": "zz", "type": "<u4", "value": 1}]}]}, "no register 'zz'"),
])
def test_a_wrong_profile_names_the_place(play, profile, changes, words):
    assert words in play(profile(**changes), WAIT, code=2)


@only_gdb
@pytest.mark.parametrize("start, words", [
    (None, 'expected "start"'), (["no-such-debugger"], "cannot start 'no-such-debugger'"),
])
def test_gdb_needs_a_debugger(play, profile, start, words):
    assert words in play(profile(start=start), WAIT, code=2)


def test_profiles_cannot_extend_in_a_circle(play, tmp_path):
    path = tmp_path / "circle.json"
    path.write_text('{"version":1,"extends":"circle.json"}')
    assert "/extends" in play(path, WAIT, code=2)


@pytest.mark.parametrize("changes, words", [
    ({"values": {"far": {"address": 16, "type": "|u1"}}}, "0x0010"),
    ({"setup": [{"write": [{"address": 16, "type": "|u1", "value": 1}]}]}, "write to 0x0010"),
])
def test_an_address_that_is_not_there_is_named(play, profile, changes, words):
    assert words in play(profile(**changes), WAIT, code=3)


@only_gdb
@pytest.mark.parametrize("output, words", [
    ("$OK#00", "wrong checksum"),
    ("$*!#4b", "run length"),
    ("", "closed the connection"),
])
def test_a_broken_stub_is_a_runtime_failure(play, profile, output, words):
    script = f"import os; os.read(0, 999); os.write(1, {output.encode()!r})"
    assert words in play(profile(start=[sys.executable, "-c", script]), WAIT, code=3)
