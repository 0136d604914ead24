"""Nothing that a game or its user declares is dropped."""

import hashlib
from pathlib import Path

import pytest

from harness import compile_source, lockstep, lockstep_json
from verdicts.support import HERE, bare, command_file, said


@pytest.mark.parametrize("method", ["status", "broken"])
def test_a_method_without_const_is_a_compile_error(method):
    result = compile_source(HERE / "counter.cc", "-fsyntax-only", f"-D{method.upper()}_QUALIFIER=")
    assert result.returncode != 0
    assert any("error" in line and method in line for line in result.stderr.splitlines())


def test_a_member_with_the_name_of_a_volatile_field_matches_itself_or_is_refused(plugin):
    try:
        game = plugin("counter.cc", "-DFIRST=wall_clock")
    except AssertionError as compile_error:
        assert any("error" in line and "wall_clock" in line
                   for line in str(compile_error).splitlines())
        return
    result = lockstep("record", game, "--random", 3, "-o", "trace.jsonl", code=None)
    if result.returncode == 0:
        lockstep("replay", "trace.jsonl", "--runtime", game)
    else:
        assert result.returncode == 2 and "wall_clock" in result.stderr


@pytest.mark.parametrize("options", [(), ("describe",)], ids=["hello", "hello and describe"])
def test_describe_adds_to_the_hello(options):
    [report] = lockstep_json("traverse", bare("loop", "secret", *options), code=1)
    assert {"no-win", "unreached:secret"} <= set(report["findings"])


def test_a_command_that_was_never_accepted_is_named():
    search = "traverse", bare("goal", "pit", "no-legal"), "--alphabet"
    [report] = lockstep_json(*search, command_file("go", "jump"), code=1)
    assert report["softlocks"] == 1
    result = lockstep(*search, command_file("go", "jmup"), code=None)
    assert result.returncode in (0, 4)
    assert "jmup" in said(result)


@pytest.mark.parametrize("word", ["no", "No", "false", "off"])
def test_a_claim_that_is_not_blocked_is_checked_or_refused(word):
    Path("rom.bin").write_bytes(b"\1")
    digest = hashlib.sha256(b"\1").hexdigest()
    claim = f"id: a, class: source, statement: s, source_path: rom.bin, source_hash: {digest}"
    ledger = Path("claims.yaml")
    ledger.write_text(f"version: 1\nclaims:\n  - {{{claim}, offset: 0, value: 1}}\n")
    lockstep("claims", "check", ledger)
    ledger.write_text(ledger.read_text().replace("value: 1", f"value: 99, blocked: {word}"))
    result = lockstep("claims", "check", ledger, code=None)
    assert result.returncode in (1, 2)
    assert "blocked" in said(result) or "99" in said(result)
