"""Values as C expressions. The expected values are those that the sources below assign."""

import subprocess

import pytest

from oracle.target.programs import X86, build, write_profile

MAIN = r"""
#include <stdbool.h>
#include <stdlib.h>
enum kind { BAT = -1, IMP = 3 };
struct flags { unsigned low : 3; int signed_bits : 5; unsigned wide : 20; bool lit : 1; };
struct node { struct node* next; enum kind kind; short hp[2]; union { int raw; short half; }; };
typedef struct { struct flags flags; float speed; char name[6]; void (*act)(void); } actor_t;
struct node table[3] = {{0, IMP, {1, 2}, {70000}}, {0, BAT}, {0, 9}};
struct node *head, *nothing, *chosen = &table[2];
short* inner = &table[1].hp[1];
actor_t actor;
void* opaque = &actor;
int used = 2, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static volatile int count = 11;
_Thread_local int own;
int other(void);
void roam(void) {}
__attribute__((noipa)) void tick(void) {
  static volatile int calls;
  ++calls;
  count += other();
}
int main(void) {
  for (int at = 0; at < 3; ++at) {
    struct node* node = calloc(1, sizeof *node);
    *node = (struct node){head, at == 1 ? BAT : IMP, {at, -at}};
    head = node;
  }
  actor = (actor_t){{5, -9, 1000000, true}, 1.5F, "h\xe9y", roam};
  for (;;) tick();
}
"""
OTHER = "static volatile int count = 22; int shared = 5; int other(void) { return ++count > 0; }"
FLAGS = {"low": 5, "signed_bits": -9, "wide": 1000000, "lit": True}
VALUES = {
    "member": ({"c": "head->next->hp[1]"}, -1),
    "enumerator": ({"c": "table[0].kind"}, "IMP"),
    "negative_enumerator": ({"c": "table[used - 1].kind"}, "BAT"),
    "unnamed_enumerator": ({"c": "chosen->kind"}, 9),
    "as_number": ({"c": "table[0].kind", "as": "number"}, 3),
    "anonymous_union": ({"c": "table[0].half"}, 70000 - 65536),
    "bit_field": ({"c": "actor.flags.signed_bits"}, -9),
    "cast": ({"c": "((actor_t*)opaque)->flags"}, FLAGS),
    "narrowed": ({"c": "(unsigned char)table[0].raw"}, 70000 % 256),
    "computed": ({"c": "chosen - table + sizeof(short) * IMP"}, 8),
    "matrix": ({"c": "grid"}, [[1, 2, 3], [4, 5, 6]]),
    "counted": ({"c": "table", "count": "used", "fields": {"kind": {"c": "kind"}}},
                [{"kind": "IMP"}, {"kind": "BAT"}]),
    "whole": ({"c": "actor", "scale": 100, "omit": ["name"]},
              {"flags": FLAGS, "speed": 150, "act": "&roam"}),
    "text": ({"c": "actor.name", "as": "text"}, "h\xe9y"),
    "list": ({"c": "head", "next": "next", "where": {"c": "kind", "equals": "IMP"},
              "fields": {"hp": {"c": "hp"}}}, [{"hp": [2, -2]}, {"hp": [0, 0]}]),
    "static_pointer": ({"c": "chosen"}, "&table[2]"),
    "inner_pointer": ({"c": "inner"}, "&table[1].hp[1]"),
    "heap_pointer": ({"c": "head"}, "heap"),
    "null_pointer": ({"c": "nothing"}, None),
    "behind_null": ({"c": "nothing->kind"}, None),
    "own_static": ({"c": "'game_0.c'::count"}, 12),
    "other_static": ({"c": "'game_1.c'::count"}, 23),
    "function_static": ({"c": "tick::calls"}, 1),
    "address_in_c": ({"address": {"c": "&grid[1][1]"}, "type": "<i4"}, 5),
    "typed_load": ({"address": "grid+4*u1[used]", "type": "<i4"}, 3),
    "expression_count": ({"address": "grid", "type": "<i4", "count": "i4[used]*2"}, [1, 2, 3, 4]),
}
WAIT = [("wait", {})]


@pytest.fixture
def scheme():
    return "native"


def values_of(play, program, scheme="native", **keys):
    values = {name: spec for name, (spec, _) in VALUES.items()}
    return play(write_profile(program, scheme, values=values, **keys), WAIT)[-1]["values"]


@pytest.mark.parametrize("scheme, flags", [
    ("native", ["-O0", "-g"]), ("native", ["-O2", "-gdwarf-4", "-no-pie"]),
    ("native", ["-O2", "-g", *X86]), ("native", ["-O0", "-g", "-static"]), ("gdb", ["-O2", "-g"]),
], ids=["plain", "dwarf 4", "32-bit", "static", "gdb"])
def test_every_kind_of_expression_reads_what_the_program_stored(play, tmp_path, scheme, flags):
    program = build(tmp_path / "game", MAIN, OTHER, flags=flags)
    assert values_of(play, program, scheme) == {name: value for name, (_, value) in VALUES.items()}


def test_a_separate_debug_file_serves_a_stripped_program_of_the_same_build(play, tmp_path):
    program = build(tmp_path / "game", MAIN, OTHER)
    subprocess.run(["objcopy", "--only-keep-debug", program, tmp_path / "kept"], check=True)
    subprocess.run(["strip", program], check=True)
    simple = {"values": {"used": {"c": "used"}}}
    assert "has no debug information" in play(write_profile(program, **simple), WAIT, code=2)
    assert values_of(play, program, debug="kept")["whole"] == VALUES["whole"][1]
    build(program, "int pad = 1;" + MAIN, OTHER, flags=["-s"])
    assert "another build" in play(write_profile(program, debug="kept", **simple), WAIT, code=2)


@pytest.mark.parametrize("scheme", ["native", "gdb"])
def test_a_linked_library_has_values_of_its_own(play, tmp_path, scheme):
    library = build(tmp_path / "libother.so", OTHER, link=["-shared"])
    program = build(tmp_path / "game", MAIN, link=[library])
    values = {"a": {"c": "shared"}, "b": {"c": "'libother'::count"},
              "c": {"address": "libother!shared", "type": "<i4"}}
    reply = play(write_profile(program, scheme, values=values, tick="other"), WAIT * 2)[-1]
    assert reply["values"] == {"a": 5, "b": 24, "c": 5}


@pytest.mark.parametrize("value, words", [
    ({"c": "tabel[0]"}, "did you mean 'table'?"),
    ({"c": "head->knd"}, "'struct node' has no member 'knd'; did you mean 'kind'?"),
    ({"c": "head.kind"}, "this is a pointer; write ->"),
    ({"c": "count"}, "is defined in both"),
    ({"c": "table[7]"}, "past the array's 3 elements"),
    ({"c": "actor"}, ".speed is a float"),
    ({"c": "own"}, "thread-local"),
    ({"c": "used +"}, "at character 7"),
    ({"c": "used", "type": "<i4"}, "/values/v/type"),
    ({"address": "$rbz", "type": "<i4"}, "no register 'rbz'"),
])
def test_a_wrong_expression_names_the_place_and_the_remedy(play, tmp_path, value, words):
    program = build(tmp_path / "game", MAIN, OTHER)
    error = play(write_profile(program, values={"v": value}), WAIT, code=2)
    assert "game.json:" in error and words in error


@pytest.mark.parametrize("keys, words", [
    ({"values": {"v": {"c": "unread"}}}, "'unread' was optimised away"),
    ({"values": {"v": {"c": "kept"}}, "tick": "step"}, "has inlined 'step'"),
])
def test_what_the_optimiser_removed_is_refused(play, tmp_path, keys, words):
    source = """static int unread; volatile int kept;
        void step(void) { ++kept; unread = kept; }
        __attribute__((noipa)) void tick(void) { step(); }
        int main(void) { for (;;) tick(); }"""
    program = build(tmp_path / "game", source, flags=["-O2", "-g", "-fno-semantic-interposition"])
    assert words in play(write_profile(program, **keys), WAIT, code=2)


def test_input_through_a_null_pointer_is_an_error(play, tmp_path):
    commands = {"hit": {"args": {"hp": {"c": "nothing->hp[0]"}}}}
    profile = write_profile(build(tmp_path / "game", MAIN, OTHER), commands=commands,
                            values={"v": {"c": "used"}})
    assert "/commands/hit/args/hp: a pointer on the way is null" in play(
        profile, [("hit", {})], code=3)


def test_arguments_take_the_names_and_ranges_of_their_types(play, tmp_path):
    args = {"kind": {"c": "table[1].kind", "default": "BAT"}, "lit": {"c": "actor.flags.lit"},
            "bits": {"c": "actor.flags.signed_bits"},
            "pace": {"c": "used", "choices": {"slow": 0, "fast": 40}}}
    values = {name: {"c": place["c"]} for name, place in args.items()}
    values["beside"] = {"c": "actor.flags.low"}
    profile = write_profile(build(tmp_path / "game", MAIN, OTHER), values=values,
                            commands={"set": {"args": args}})
    given = {"kind": "IMP", "lit": True, "bits": -16, "pace": "fast"}
    _, full, empty, refused, _ = play(
        profile, [("set", given), ("set", {}), ("set", {"bits": 16}), ("set", {})])
    assert full["values"] == {**given, "pace": 40, "beside": 5}
    assert empty["values"] == {"kind": "BAT", "lit": False, "bits": 0, "pace": 0, "beside": 5}
    assert "from -16 to 15" in refused["message"]
