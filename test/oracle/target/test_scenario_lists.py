"""Scenarios that a profile finds in files. The program shows what it was started with."""

import hashlib
import json

import pytest

from harness import lockstep, read_lines
from oracle.target.programs import build, write_profile

SOURCE = r"""
#include <stdio.h>
#include <string.h>
char content[64], word[16];
void tick(void) {}
int main(int count, char** words) {
  strncpy(word, words[2], sizeof word - 1);
  fread(content, 1, sizeof content - 1, fopen(words[1], "r"));
  for (;;) tick();
}
"""
PACK = "pack caves\r\n[level 01]\r\nspeed=a b\r\n[level 02]\r\nab\r\nspeed=c\r\n"
LEVELS = {
    "files": ["*.txt"], "scenario_files": ["*.level"], "each": r"^\[level 0*([0-9]+)\]",
    "name": "${pack}:${part}", "commands": ["walk"],
    "variables": {"pack": {"find": "^pack (.*)", "in": "file"},
                  "word": {"find": "^speed=(.*)", "replace": {" ": "_"}}, "body": "<${text}>"}}
DEMOS = {"scenario_files": ["*.demo"],
         "variables": {"pack": "demo", "word": "${stem}", "body": "${path}"}}


@pytest.fixture
def runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = build(tmp_path / "game", SOURCE)
    (tmp_path / "pack.txt").write_bytes(PACK.encode())

    def write(levels=None, **keys):
        path = write_profile(program, **{
            "media": {"sha256": hashlib.sha256(PACK.encode()).hexdigest(), "places": ["pack.txt"]},
            "scenario_lists": {"levels": {**LEVELS, **(levels or {})}, "own": DEMOS},
            "start": ["${program}", "${pack}.in", "${word}"],
            "files": {"${pack}.in": [{"text": "${body}"}]},
            "commands": {"walk": {}, "swim": {}},
            "values": {"content": {"address": "content", "as": "text"},
                       "word": {"address": "word", "as": "text"},
                       "rows": {"address": "word", "as": "text", "length": 2, "count": 2}},
            **keys})
        return f"native:{path}"

    return write


def record(runtime, scenario, *names, code=0):
    commands = "".join(json.dumps({"command": name}) + "\n" for name in names or ["walk"])
    result = lockstep("record", runtime, *(["--scenario", scenario] if scenario else []),
                      "--commands", "-", "-o", "t.jsonl", stdin=commands, code=code)
    return result.stderr if code else read_lines("t.jsonl")


def test_each_part_of_the_media_is_a_scenario(runtime):
    lines = record(runtime(), "caves:1")
    assert lines[1]["scenarios"] == ["caves:1", "caves:2"]
    assert lines[3]["values"] == {"content": "<speed=a b>", "word": "a_b", "rows": ["a_", "b\0"]}
    last = record(runtime(default_scenario="caves:2"), None)[3]["values"]
    assert (last["content"], last["word"]) == ("<ab\nspeed=c\n>", "c")


def test_a_scenario_takes_only_its_own_commands(runtime):
    lines = record(runtime(), "caves:1", "walk", "swim", "walk")
    assert lines[3]["legal"] == ["walk"]
    assert [line["ok"] for line in lines[5::2]] == [True, False, True]


def test_a_users_file_is_a_scenario(runtime, tmp_path):
    (tmp_path / "my.level").write_text("pack mine\n[level 7]\nspeed=z", encoding="utf-16")
    assert record(runtime(), "my.level")[3]["values"]["content"] == "<speed=z>"
    (tmp_path / "run.demo").write_bytes(b"\xff\0")
    first = record(runtime(), "run.demo", "swim")[3]
    assert first["values"]["word"] == "run" and first["legal"] == ["swim", "walk"]
    lockstep("replay", "t.jsonl", "--runtime", runtime())
    (tmp_path / "run.demo").write_bytes(b"other")
    assert "has changed" in lockstep("replay", "t.jsonl", "--runtime", runtime(), code=2).stderr


@pytest.mark.parametrize("text, message", [
    (PACK, "my.level:4: a second scenario starts here"),
    ("pack x\n", "no line of it starts a scenario"),
    ("pack x\n[level 1]\n", "my.level:2: no line of this part matches '^speed=(.*)'"),
    ("pack ../x\n[level 1]\nspeed=1", "expected a name within the home folder, found '../x.in'"),
])
def test_a_bad_scenario_file_is_refused(runtime, tmp_path, text, message):
    (tmp_path / "my.level").write_text(text)
    assert message in record(runtime(), "my.level", code=2)


@pytest.mark.parametrize("change, message", [
    ({"each": "(level"}, "/scenario_lists/levels/each: not a regular expression"),
    ({"each": "^room"}, "/scenario_lists/levels: it finds no scenario"),
    ({"name": "${pack}"}, "pack.txt:4: there is a scenario 'caves' already"),
    ({"name": "${prat}"}, "no variable 'prat'"),
    ({"commands": ["fly"]}, "/scenario_lists/levels/commands/0: expected one of [swim, walk]"),
])
def test_a_bad_list_is_refused_with_its_place(runtime, change, message):
    assert message in record(runtime(change), None, code=2)
