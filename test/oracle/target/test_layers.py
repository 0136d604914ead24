"""Profiles that extend others."""

import json

import pytest

from oracle.target.programs import build, write_profile

SOURCE = """#include <stdlib.h>
    int level, lives = 3, input, has_term; short score = 7;
    __attribute__((noipa)) void tick(void) { score += input; }
    int main(int count, char** words) {
      has_term = getenv("PATH") != 0;
      for (level = atoi(words[1]);;) tick();
    }"""


@pytest.fixture
def scheme():
    return "native"


@pytest.fixture
def layer(tmp_path):
    write_profile(
        build(tmp_path / "game", SOURCE), start=["${program}", "${level}"], variables={"level": 1},
        scenarios={"one": {}}, parameters={"level": {"min": 1, "max": 9}},
        commands={"add": {"args": {"n": {"c": "input", "min": 0, "max": 3}}}},
        lost={"path": "/lives", "max": 0},
        values={"level": {"c": "level"}, "lives": {"c": "lives"},
                "more": {"score": {"address": "lives", "type": "<i4", "add": 1}}})
    (tmp_path / "sub").mkdir()

    def write(name="sub/port.json", **keys):
        (tmp_path / name).write_text(json.dumps({"version": 1, "extends": "../game.json", **keys}))
        return tmp_path / name

    return write


def test_any_key_can_be_added_replaced_and_removed(play, layer):
    port = layer(
        values={"lives": None, "more": {"score": {"c": "score"}, "path": {"c": "has_term"}}},
        lost={"c": "score", "min": 12}, environment={"PATH": None},
        commands={"add": {"args": {"n": {"max": 5}}}},
        scenarios={"two": {"variables": {"level": 2}}})
    last = play(port, [("add", {"n": 5})], "--scenario", "two")[-1]
    assert last["values"] == {"level": 2, "more": {"score": 13, "path": 0}}
    assert last["status"] == "lost"


def test_later_bases_win_over_earlier_ones(play, layer, tmp_path):
    (tmp_path / "sub/hard.json").write_text('{"version": 1, "variables": {"level": 8}}')
    both = layer(extends=["../game.json", "hard.json"])
    assert play(both, [("add", {})])[0]["values"]["level"] == 8


def test_a_scenario_s_name_sets_parameters(play, layer):
    assert play(layer(), [("add", {})], "--scenario", "one+level=4")[0]["values"]["level"] == 4
    for name, words in [("one+level=10", "from 1 to 9"), ("one+levl=2", "did you mean 'level'")]:
        assert words in play(layer(), [("add", {})], "--scenario", name, code=2)


@pytest.mark.parametrize("keys, words", [
    ({"values": {"livs": None}}, ("port.json:1", "/values/livs: null removes a key")),
    ({"values": {"level": {"c": "levl"}}}, ("port.json:1", "/values/level/c")),
    ({"editions": {"0" * 64: {}}}, ("port.json:1", 'one of the hashes in "media"')),
    ({"values": {"lives": None}}, ("game.json:", "/lost/path")),
])
def test_a_mistake_names_the_file_that_holds_it(play, layer, keys, words):
    error = play(layer(**keys), [("add", {})], code=2)
    assert all(word in error for word in words), error
