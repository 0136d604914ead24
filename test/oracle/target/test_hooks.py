"""Hooks and the program's end, under both back ends. Expected values follow from SOURCE."""

import subprocess

import pytest

from harness import lockstep, read_lines
from oracle.target.programs import X86, build, write_profile

SOURCE = r"""
#include <stdlib.h>
struct ball { int pad, x; };
volatile int total, ticks, order;
char banner[8] = "-------";
#define WHOLE __attribute__((noipa))
WHOLE int roll(int sides) { return sides - 1; }
WHOLE int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
WHOLE void move(struct ball* ball) { ball->x += 3; }
WHOLE void decide(int outcome) { total += outcome; }
WHOLE void attack(void) { total += roll(6); }
WHOLE void tick(void) {
  ++ticks;
  attack();
  total += 100 * roll(20);
  if (order == 1) decide(2);
  if (order == 2) total = depth(2);
}
int main(void) {
  struct ball* ball = calloc(1, sizeof *ball);
  while (ticks < 5) {
    tick();
    move(ball);
  }
  return order;
}
"""
VALUES = {"total": {"c": "total"}, "ticks": {"c": "ticks"}}
COMMANDS = {"go": {"args": {"order": {"c": "order", "min": 0, "max": 9}}}}
GO = [("go", {})]


@pytest.fixture(params=["native", "gdb", "32-bit"])
def form(request):
    return request.param


@pytest.fixture
def scheme(form):
    return "gdb" if form == "gdb" else "native"


@pytest.fixture
def profile(tmp_path, scheme, form):
    program = build(tmp_path / "game", SOURCE, flags=["-O0", "-g", *X86 * (form == "32-bit")])

    def write(*hooks, **keys):
        keys = {"values": VALUES, "commands": COMMANDS, **keys}
        return write_profile(program, scheme, hooks=hooks, **keys)

    return write


def number(expression):
    return {"expression": expression, "type": "<i4"}


def test_a_call_is_logged_with_its_argument_result_and_caller(play, profile):
    called = {"type": "call", "caller": True, "values": {"sides": number("$arg1")}}
    returned = {"type": "roll", "values": {"got": number("$result")}}
    replies = play(profile({"at": "roll", "emit": called},
                           {"at": "roll", "on": "return", "emit": returned}), GO)
    assert replies[1]["events"] == [
        {"type": "call", "caller": "attack", "sides": 6}, {"type": "roll", "got": 5},
        {"type": "call", "caller": "tick", "sides": 20}, {"type": "roll", "got": 19},
    ]
    assert replies[1]["values"]["total"] == 1905


def test_each_level_of_a_recursion_returns_once(play, profile):
    event = {"type": "depth", "values": {"n": number("$result")}}
    hook = {"at": "depth", "on": "return", "emit": event}
    reply = play(profile(hook), [("go", {"order": 2})])[1]
    assert [event["n"] for event in reply["events"]] == [0, 1, 2]


def test_a_call_is_replaced_by_draws_of_a_seeded_generator(play, profile):
    # Microsoft's rand() after srand(1) begins 41, 18467, 6334, 26500.
    hook = {"at": "roll", "draw": "msvc", "return": "$draw % $arg1"}
    replies = play(profile(hook), GO * 2, "--seed", 1)
    first = 41 % 6 + 100 * (18467 % 20)
    assert [reply["values"]["total"] for reply in replies] == [
        0, first, first + 6334 % 6 + 100 * (26500 % 20)]


def test_a_condition_picks_the_calls(play, profile):
    hook = {"at": "roll", "if": {**number("$arg1"), "equals": 20}, "return": 1}
    assert play(profile(hook), GO)[1]["values"]["total"] == 105


def test_a_remembered_register_leads_to_the_heap(play, profile):
    values = {"x": {"address": "$ball+4", "type": "<i4"}, "c": {"c": "((struct ball*)$ball)->x"}}
    replies = play(profile({"at": "move", "remember": {"ball": "$arg1"}}, values=values), GO * 2)
    assert [reply["values"] for reply in replies] == [{"x": x, "c": x} for x in (None, 3, 6)]


def test_bytes_and_text_are_written_from_named_arguments(play, profile):
    commands = {"say": {
        "args": {"letter": {"choices": ["a", "b", "c"]}},
        "write": [{"c": "banner", "bytes": ["97+$letter", 33]},
                  {"address": "banner+5", "hex": "3f", "if": {"path": "/ticks", "min": 1}}],
    }}
    hook = {"at": "attack", "write": [{"address": "banner+2", "text": "ok"}]}
    values = {**VALUES, "banner": {"address": "banner", "as": "text"}}
    replies = play(profile(hook, commands=commands, values=values),
                   [("say", {"letter": "c"}), ("say", {})])
    assert [reply["values"]["banner"] for reply in replies] == ["-------", "c!ok---", "a!ok-?-"]


def test_an_outcome_is_read_where_it_is_decided(play, profile):
    hook = {"at": "decide", "if": {**number("$arg1"), "equals": 2}, "status": "lost"}
    last = play(profile(hook), [*GO, ("go", {"order": 1, "ticks": 3})])[-1]
    assert (last["tick"], last["status"], last["values"]["total"]) == (2, "lost", 2 * 1905)


@pytest.mark.parametrize("order, status", [(0, "won"), (3, "lost")])
def test_the_program_may_end_as_a_win_or_a_loss(play, profile, order, status):
    ending = profile(exit={"won": [0], "lost": [3]})
    last = play(ending, [("go", {"order": order, "ticks": 9})])[-1]
    assert (last["tick"], last["status"], last["values"]["ticks"]) == (5, status, 5)


def test_any_other_end_is_a_failure(play, profile):
    error = play(profile(exit={"won": [0]}), [("go", {"order": 4, "ticks": 9})], code=3)
    assert "exited with status 4" in error


def test_a_program_with_no_commands_is_recorded_until_its_end(profile, scheme, tmp_path):
    runtime, trace = f"{scheme}:{profile(commands=None)}", tmp_path / "own.jsonl"
    lockstep("record", runtime, "--until-end", "-o", trace)
    assert [(reply["tick"], reply["status"]) for reply in read_lines(trace)[5::2]] == [
        (1, "running"), (2, "running"), (3, "running"), (4, "running"), (5, "won")]
    lockstep("replay", trace, "--runtime", runtime)


@pytest.mark.parametrize("form", ["native", "gdb"])
def test_a_stripped_program_is_driven_by_offsets_and_registers(play, profile, tmp_path):
    listing = subprocess.check_output(["nm", tmp_path / "game"], text=True).splitlines()
    at = {line.split()[-1]: f"$base+0x{line[:16]}" for line in listing}
    subprocess.run(["strip", tmp_path / "game"], check=True)
    hook = {"at": at["roll"], "if": {"register": "dil", "equals": 6},
            "write": [{"register": "edi", "type": "<i4", "value": "$edi*10"}],
            "emit": {"type": "roll", "caller": True}}
    values = {"total": {"address": at["total"], "type": "<i4"}}
    reply = play(profile(hook, tick=at["tick"], values=values, commands=None), [("wait", {})])[1]
    assert reply["values"]["total"] == 1959
    [event] = reply["events"]
    assert int(at["attack"][6:], 16) < int(event["caller"].removeprefix("game+"), 16) < int(
        at["tick"][6:], 16)


@pytest.mark.parametrize("form", ["native"])
@pytest.mark.parametrize("hook, words", [
    ({"at": "roll"}, "/hooks/0: a hook needs one of"),
    ({"at": "rol", "return": 1}, "did you mean 'roll'?"),
    ({"at": "roll", "draw": "dice", "return": 1}, "/hooks/0/draw"),
    ({"at": "roll", "return": "$balls", "remember": {"ball": 1}}, "did you mean 'ball'?"),
    ({"at": "roll", "remember": {"rax": 1}}, "$rax has a meaning already"),
    ({"at": "roll", "write": [{"c": "total + 1", "value": 1}]}, "cannot be written to"),
])
def test_a_wrong_hook_names_the_place(play, profile, hook, words):
    assert words in play(profile(hook), GO, code=2)
