"""JSON as Lua's libraries write it, and files as people paste them."""

import hashlib
import json

import pytest

from harness import ROOT, lockstep, lockstep_json, python_runtime, read_lines, write_lines

SCRIPT = """
import json, sys
hello, replies = json.loads(sys.argv[1]), json.loads(sys.argv[2])
tick = 0
for line in sys.stdin:
    op = json.loads(line)["op"]
    tick = 0 if op == "reset" else tick + (op == "step")
    reply = hello if op == "hello" else {"tick": tick / 1 if "whole_floats" in hello else tick}
    print(json.dumps({"ok": True, **reply, **({} if op == "hello" else replies)}), flush=True)
"""
HELLO = {"engine": "x", "build": "1", "capabilities": ["reset", "step", "snapshot", "legal"]}
GO = {"commands": [{"command": "go"}]}


def recorded(folder, hello, replies, code=0):
    (folder / "runtime.py").write_text(SCRIPT)
    runtime = python_runtime(folder / "runtime.py", json.dumps(HELLO | hello), json.dumps(replies))
    result = lockstep("record", runtime, "--random", 1, "-o", folder / "run.jsonl", code=code)
    return (runtime, read_lines(folder / "run.jsonl")) if code == 0 else result.stderr


def test_an_empty_table_is_whichever_the_protocol_wants(tmp_path):
    hello = dict.fromkeys(["scenarios", "volatile", "content", "stages"], {}) | {"provenance": []}
    replies = dict.fromkeys(["events", "reached", "broken"], {})
    replies |= {"values": [], "commands": [{"command": "go", "args": []}]}
    _, lines = recorded(tmp_path, hello, replies)
    assert (lines[4]["args"], lines[5]["values"], lines[5]["events"]) == ({}, {}, [])


def test_only_an_empty_table_may_be_of_the_other_kind(tmp_path):
    wrong = recorded(tmp_path, {}, {**GO, "values": {}, "events": {"a": 1}}, code=3)
    assert "/events: expected an array" in wrong
    _, lines = recorded(tmp_path, {}, {**GO, "values": {"list": [], "table": {}}})
    assert lines[5]["values"] == {"list": [], "table": {}}


def test_a_whole_float_needs_the_hello_s_word(tmp_path):
    replies = {"commands": [{"command": "go", "args": {"n": 2.0}}], "values": {"x": [-0.0, 1e15]}}
    refused = recorded(tmp_path, {}, replies, code=3)
    assert all(words in refused for words in ["/values/x/0", "write 0, not 0.0", "whole_floats"])
    hello = {"whole_floats": True, "protocol": 1.0, "provenance": {"lua": 5.0}}
    _, lines = recorded(tmp_path, hello, replies)
    assert '"args":{"n":2}' in (tmp_path / "run.jsonl").read_text()
    assert lines[5]["state_hash"] == hashlib.sha256(b'{"x":[0,1000000000000000]}').hexdigest()


@pytest.mark.parametrize("number", [0.5, 2.0 ** 53])
def test_no_other_float_passes_for_an_integer(tmp_path, number):
    replies = {**GO, "values": {"x": number}}
    refused = recorded(tmp_path, {"whole_floats": True}, replies, code=3)
    assert "/values/x: not an integer" in refused


@pytest.mark.parametrize("x, code", [(3.0, 0), (4.0, 1)])
def test_a_script_s_own_trace_may_have_whole_floats(tmp_path, x, code):
    runtime, lines = recorded(tmp_path, {}, {**GO, "values": {"x": 3}})
    lines[1]["whole_floats"] = True
    lines[4] |= {"tick": 0.0, "args": []}
    lines[5] = {"ok": True, "tick": 1.0, "values": {"x": x}, "events": {}}
    trace = write_lines(tmp_path / "script.jsonl", lines)
    lockstep_json("replay", trace, "--runtime", runtime, "--allow-unhashed", code=code)


COMMANDS = [{"command": "press", "args": {"buttons": ["up"]}},
            {"command": "press", "args": {"buttons": {}, "ticks": 2}}]


def played(folder, text, code=0):
    (folder / "commands").write_text(text)
    result = lockstep("record", "efp", "--commands", folder / "commands", "-o", "-", code=code)
    return result.stdout if code == 0 else result.stderr


@pytest.mark.parametrize("indent", [None, 2])
def test_a_command_file_may_be_one_array(tmp_path, indent):
    by_lines = played(tmp_path, "\n".join(map(json.dumps, COMMANDS)))
    assert json.loads(by_lines.splitlines()[-1])["tick"] == 3
    assert played(tmp_path, "\n " + json.dumps(COMMANDS, indent=indent)) == by_lines


@pytest.mark.parametrize("text, words", [
    ("[]", "holds no command"),
    ('[\n\n{"args":{}}]', "commands:3: byte 1: /0/command: expected a string"),
    ('[{"command":"a",\n"args":{"n":1.0}}]', "commands:2: byte 8: /0/args: /n: not an integer"),
    ('[{"command":"a","args":[1]}]', "/0/args: expected an object"),
    ('[{"command":"press"},\n', "not valid JSON"),
    ('{"command":\u00a0"press"}', "no-break space"),
    ('{\u201ccommand\u201d:"press"}', "curly quote"),
])
def test_a_mistake_in_a_command_file_is_named(tmp_path, text, words):
    assert words in played(tmp_path, text, code=2)


LEDGER = (ROOT / "test/release/samples/claims.yaml").read_text()


@pytest.mark.parametrize("text, words", [
    (f"Here it is:\n\n```yaml\n{LEDGER}```\n", "claims.yaml:3: byte 1: remove the Markdown fence"),
    (LEDGER.replace("\n  ", "\n\u00a0\u00a0"), "no-break space"),
    (LEDGER.replace(": ", ":\u00a0", 1), "no-break space"),
    (LEDGER.replace("- ", "-\u00a0", 1), "no-break space"),
    (LEDGER.replace("\n", "\u00a0\n", 1), "no-break space"),
    (LEDGER.replace("The speed.", "The speed?"), "put quotes around text with a ?"),
], ids=["fence", "indent", "colon", "dash", "line end", "question"])
def test_a_pasted_ledger_is_told_what_is_wrong(tmp_path, text, words):
    (tmp_path / "claims.yaml").write_text(text)
    assert words in lockstep("claims", "check", tmp_path / "claims.yaml", code=2).stderr
