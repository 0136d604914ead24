"""Ledgers over a made-up original, whose bytes Python's struct module packs."""

import hashlib
import json
import struct

import pytest
import yaml
from harness import lockstep, lockstep_json, write_lines
from verify.certify.signing import new_key, on_terminal

ROM = struct.pack("<BhB", 7, -300, 200) + struct.pack(">IH", 0xDEADBEEF, 513)
HEIGHTS = [100, 103, 106, 109, 50]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def claim(name, grade, **keys):
    return {"id": name, "class": grade, "statement": f"About {name}.", **keys}


def source(name="lives", **keys):
    cited = {"source_path": "game.rom", "source_hash": sha256(ROM), "offset": 0, "value": 7}
    return claim(name, "source", **{**cited, **keys})


def derived(name, value, formula, *bases):
    return claim(name, "derived", value=value, formula=formula, **{"from": list(bases)})


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.ledger = folder / "claims.yaml"
        (folder / "game.rom").write_bytes(ROM)

    def trace(self, engine="emulator", hello={}, **first_reply):
        lines = [
            {"op": "hello", "protocol": 1, "client": "test"},
            {"ok": True, "engine": engine, "build": "1", "capabilities": ["reset", "step"],
             **hello},
            {"op": "reset", "scenario": "cave", "seed": 0},
            {"ok": True, "tick": 0, "values": {"ys": [HEIGHTS[0]]}, **first_reply},
        ]
        for tick, height in enumerate(HEIGHTS[1:], 1):
            events = [{"type": "hit", "damage": tick}]
            lines += [
                {"op": "step", "sequence": tick, "tick": tick - 1, "command": "wait", "args": {}},
                {"ok": True, "tick": tick, "values": {"ys": [height]}, "events": events},
            ]
        content = write_lines(self.folder / "fall.jsonl", lines).read_bytes()
        return {"source_path": "fall.jsonl", "source_hash": sha256(content), "scenario": "cave"}

    def write(self, *claims, name="claims.yaml", **top):
        path = self.folder / name
        path.write_text(yaml.safe_dump({"version": 1, **top, "claims": claims}, sort_keys=False))
        return path

    def check(self, *claims, code=0, options=(), **top):
        ledger = self.write(*claims, **top)
        return lockstep_json("claims", "check", ledger, *options, code=code)[0]

    def fault(self, *claims, **keys):
        """Why the last claim fails."""
        last = self.check(*claims, code=1, **keys)["claims"][-1]
        assert last["status"] == "failed" and not last["supports_parity"]
        return "\n".join(last["faults"])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_cited_bytes_are_read(project):
    project.check(
        source("a", offset=1, type="s16le", value=-300),
        source("b", offset=3, type="s8", value=200 - 256),
        source("c", offset=4, type="u32be", value=0xDEADBEEF),
        source("d", offset=6, type="u16be", value=[0xBEEF, 513]),
        source("e", offset=[3, 0], value=[200, 7]),
    )
    assert "offset 0x0: expected 8, found 7" in project.fault(source(value=8))
    assert "past the end" in project.fault(source(offset=9, type="u16le"))
    assert f"found {sha256(ROM)}" in project.fault(source(source_hash="0" * 64))


def test_an_absent_original_is_no_pass(project, tmp_path):
    claims = source(), derived("twice", 14, "lives * 2", "lives")
    moved = (tmp_path / "game.rom").rename(tmp_path / "renamed.bin")
    report = project.check(*claims, code=4)
    assert [(c["status"], c["supports_parity"]) for c in report["claims"]] == [
        ("unchecked", False)
    ] * 2
    lockstep("inventory", "create", moved, "-o", tmp_path / "vault")
    for place in moved, tmp_path / "vault":
        project.check(*claims, options=["--media", place])


def test_a_source_must_be_in_the_vault_if_there_is_one(project, tmp_path):
    (tmp_path / "real.rom").write_bytes(b"\x03")
    lockstep("inventory", "create", tmp_path / "real.rom", "-o", tmp_path / "vault")
    assert "not in the vault" in project.fault(source(), options=["--media", tmp_path / "vault"])


def test_an_observation_is_found_at_its_tick(project):
    seen = claim("fall", "observed", **project.trace(), tick=2, field="/ys/0", value=106)
    project.check(seen, {**seen, "id": "hit", "event": "hit", "field": "/damage", "value": 2})
    assert "fall.jsonl:7: " in project.fault({**seen, "value": 109})
    assert "no reply at tick 9" in project.fault({**seen, "tick": 9})
    assert "no field /ys/1" in project.fault({**seen, "field": "/ys/1"})
    assert "no run of the scenario" in project.fault({**seen, "scenario": "sky"})
    assert "no event of type miss" in project.fault({**seen, "event": "miss"})
    assert "no such file" in project.fault({**seen, "source_path": "gone.jsonl"})


def test_a_trace_must_be_evidence_of_the_original(project):
    seen = claim("fall", "observed", tick=0, field="/ys/0", value=100)
    assert "recorded hash" in project.fault({**seen, **project.trace(state_hash="1" * 64)})
    own = project.folder / "own.jsonl"
    lockstep("record", "hanoi", "--random", 1, "-o", own)
    cited = {"source_path": own.name, "source_hash": sha256(own.read_bytes()), "scenario": "4x1"}
    assert "recorded from a model" in project.fault({**seen, **cited})


def test_a_value_chosen_by_taste_does_not_pass_for_a_measured_one(project):
    speed = claim("speed", "measured", procedure="Fall.", units="pixels a tick", value=3)
    assert "source_path: is missing" in lockstep(
        "claims", "check", project.write(speed), code=2
    ).stderr
    rate = {**speed, **project.trace(), "field": "/ys/0", "ticks": [0, 3]}
    project.check(rate)
    assert "found 100 at tick 0 and then 103" in project.fault({**rate, "value": 4})
    assert "found 109 at tick 3 and then 50" in project.fault({**rate, "ticks": [1, 4]})
    assert "no reply" in project.fault({**rate, "ticks": [4, 5]})
    (project.folder / "runs.json").write_bytes(b'{"mean": 2.50}')
    cited = {"source_path": "runs.json", "source_hash": sha256(b'{"mean": 2.50}'), "field": "/mean"}
    project.check({**speed, **cited, "value": 2.5})
    assert "expected 3, found 2.50" in project.fault({**speed, **cited})


@pytest.mark.parametrize(
    "formula, value",
    [("a-b - a * -2", 214), ("(a-b + 1) / a % 5", 3), ("1 << a | a & 0x3 ^ 1", 130), ("l[1]", 7)],
)
def test_formulas_agree_with_c(project, formula, value):
    listed = source("l", offset=[3, 0], value=[200, 7])
    bases = source("a"), source("a-b", offset=3, value=200), listed
    project.check(*bases, derived("d", value, formula, "a", "a-b", "l"))


@pytest.mark.parametrize(
    "formula, message",
    [
        ("lives + 1", "expected 9, found 8"),
        ("9", "uses none"),
        ("lives / 0", "divides by zero"),
        ("lives << 62", "overflows"),
        ("lives +", "found the end"),
        ("lives 2", "expected an operator"),
        ("lives[1]", "holds 1 integer"),
        ("(" * 5000, "too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_formula(project, formula, message):
    assert message in project.fault(source(), derived("d", 9, formula, "lives"))


@pytest.mark.parametrize(
    "basis",
    [
        claim("lives", "inferred", confidence=0.99, value=7),
        claim("lives", "hypothesis", test="Die.", value=7),
        claim("lives", "design", value=7),
        source(blocked="The disc is protected."),
        source(offset=1),
    ],
)
def test_nothing_is_derived_from_a_guess(project, basis):
    chain = derived("once", 7, "lives", "lives"), derived("again", 7, "once", "once")
    assert "derived from 'once', which fails" in project.fault(basis, *chain)


def test_a_cycle_is_named(project):
    assert "b <- a <- b" in project.fault(derived("a", 1, "b", "b"), derived("b", 1, "a", "a"))


@pytest.mark.parametrize("word", [
    "no", "No", "NO", "n", "off", "yes", "FALSE", '"false"', "none", "N/A", "~", "", '" "', "0",
    "0.0", "007", "[]", '"-"', ".nan", "not blocked",
])
def test_a_mere_answer_is_no_reason_to_be_blocked(project, word):
    text = yaml.safe_dump({"version": 1, "claims": [source(value=99, blocked="WORD")]})
    project.ledger.write_text(text.replace("WORD", word))
    assert "blocked" in lockstep("claims", "check", project.ledger, code=2).stderr


def test_a_ledger_of_only_blocked_claims_does_not_pass(project):
    project.ledger.write_text(yaml.safe_dump({"version": 1, "claims": [source(blocked="Lost.")]}))
    lockstep("claims", "check", project.ledger, code=4)


def test_shares_and_blocked_claims(project):
    blocked = claim("boss", "observed", blocked="The disc is protected.")
    report = project.check(source(), blocked, claim("a", "design"), claim("b", "design"))
    assert [c["supports_parity"] for c in report["claims"]] == [True, False, False, False]
    rows = [line.split() for line in lockstep("claims", "check", project.ledger).stdout.split("\n")]
    for row in ["source", "1", "25.0%"], ["design", "2", "50.0%"], ["blocked", "1", "25.0%"]:
        assert row in rows


def test_a_grade_rises_only_with_new_evidence(project):
    def since(*claims):
        return {"options": ["--since", project.write(*claims, name="earlier.yaml")]}

    guess = {**source(), "class": "inferred", "confidence": "low"}
    assert "rose from inferred to source" in project.fault(source(), **since(guess))
    assert "rose from inferred to source" in project.fault(source(id="renamed"), **since(guess))
    assert "rose from blocked" in project.fault(source(), **since(source(blocked="No disc.")))
    assert "confidence rose" in project.fault({**guess, "confidence": 0.9}, **since(guess))
    hunch = claim("lives", "hypothesis", test="Die.")
    bare = claim("lives", "inferred", confidence="low")
    assert "rose from hypothesis" in project.fault(bare, **since(hunch))
    assert "rose from inferred" in project.fault(source(scenario="any"), **since(guess))
    unread = source("a", blocked="No disc.")
    assert "rose from hypothesis" in project.fault(unread, {**bare, "from": ["a"]}, **since(hunch))
    project.check(source(), **since(hunch))
    project.check(hunch, **since(source()))
    project.check(source("a"), {**bare, "from": ["a"]}, **since(source("a"), hunch))


def test_only_an_original_that_the_model_accepts_is_evidence(project):
    assert "neither an original" in project.fault(source(), model="efp")
    cited = project.trace(hello={"provenance": {"media": {"name": "a", "sha256": sha256(ROM)}}})
    seen = claim("y", "observed", tick=0, field="/ys/0", value=100, **cited)
    project.check(seen)
    assert "was recorded from" in project.fault(seen, model="efp")


def test_constants_are_held_against_the_model(project):
    levels = claim("levels", "design", constant="levels", value=13)
    report = project.check(levels, model="efp", code=1)
    assert "speed_limit" in report["uncovered"] and "levels" not in report["uncovered"]
    assert report["claims"][0]["status"] == "stated"
    assert "constant speed_limit" in lockstep("claims", "check", project.ledger, code=1).stdout
    assert "levels = 13" in project.fault(source(constant="levels"), model="efp")
    assert "declares no constant" in project.fault({**levels, "constant": "x"}, model="efp")
    project.check(levels, code=4)


def test_a_human_verdict_needs_its_own_signature(project):
    key, signers = new_key(project.folder, "fixture")
    verdict = claim("feel", "human_verdict", signature="feel.sig")
    top = {"allowed_signers": signers.name}
    assert "nobody has signed" in project.fault(verdict, **top)
    signing = "claims", "sign", project.ledger, "feel", "--key", key
    assert "only a person" in lockstep(*signing, code=2).stderr
    assert on_terminal(*signing)[0] == 0
    assert project.check(verdict, **top)["claims"][0]["status"] == "verified"
    assert "not an allowed" in project.fault({**verdict, "statement": "It is perfect."}, **top)
    others = ["--allowed-signers", new_key(project.folder, "other")[1]]
    assert "not an allowed" in project.fault(verdict, options=others, **top)


START = "version: 1\nclaims:\n  - id: a\n    statement: s\n"
BOMB = "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}0]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    "text, line, message",
    [
        (START + "    class: sorce\n", 5, "expected one of"),
        (START + "    class: design\n    vaule: 1\n", 6, "did you mean 'value'"),
        (START + "    class: design\n    class: source\n", 6, "duplicate key"),
        (START + "    class: inferred\n", 3, "confidence: is missing"),
        (START + "    class: inferred\n    confidence: 90\n", 6, "from 0 to 1"),
        (START + "    class: derived\n    from: [b]\n", 6, "no claim has the id"),
        (START + "    class: design\n  - {id: a}\n", 6, "earlier claim"),
        (START + "    class: design\n---\nversion: 1\n", 6, "second"),
        (START + "    class: [design\n", 5, "ends inside"),
        (START + '    class: "design\n', 5, "ends inside"),
        (START + "    class: !!python/object design\n", 5, "tags"),
        (START + "    class: de\x01sign\n", 5, "control"),
        (START + "    class: design\n   x: 1\n", 6, ""),
        (START + "\tclass: design\n", 5, "tabs"),
        (START + "    class: design\nmodel: ./game.so\n", 6, "not built in"),
        ("version: 2\n", 1, "newer Lockstep"),
        ("version: 1\nclaims: []\n", 2, "holds no claim"),
        ("", 1, ""),
        (",\n", 1, ""),
        ("a: &a [*a]\n", 1, "alias"),
        ("[" * 1000, 1, ""),
        ("k0: &k0 0\n" + BOMB, None, "too large"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_malformed_ledger_names_its_line(project, text, line, message):
    project.ledger.write_text(text)
    error = lockstep("claims", "check", project.ledger, code=2, timeout=60).stderr
    assert (f"claims.yaml:{line}: " if line else "claims.yaml:") in error and message in error


def test_any_spelling_of_a_ledger_reads_the_same(project):
    ledger = {"version": 1, "claims": [source("\U0001f3b2", source_hash=sha256(ROM).upper())]}
    as_yaml = yaml.safe_dump(ledger, allow_unicode=True).replace("offset: 0", "offset: 0x00")
    for content in (
        json.dumps(ledger, indent="\t").encode(),
        as_yaml.replace("\n", "\r\n").encode("utf-16"),
        f"---\n{as_yaml}...\n".encode("utf-8-sig"),
        as_yaml.rstrip().encode(),
        as_yaml.replace("\n", "\r").encode(),
    ):
        project.ledger.write_bytes(content)
        [found] = lockstep_json("claims", "check", project.ledger)[0]["claims"]
        assert (found["id"], found["status"]) == ("\U0001f3b2", "verified")
