"""The canonical form against Python's json and hashlib, which define it."""

import gzip
import hashlib
import json
import random

import pytest
from harness import lockstep

LETTERS = "aAzZ_0 ~/\"\\\x00\x08\t\n\x0b\x1f\x7f\x80é\u2028\ud7ff\ue000\uffff\U00010000😀"
EDGES = [0, -1, 9, 10, 9999, 10000, 10**8 - 1, 10**8, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1,
         -2**63]


def canonical(values):
    return json.dumps(values, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def random_text(rng):
    return "".join(rng.choices(LETTERS, k=rng.randrange(4)))


def random_value(rng, depth):
    kind = rng.randrange(7 if depth else 5)
    if kind == 5:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(5))]
    if kind == 6:
        return {random_text(rng): random_value(rng, depth - 1) for _ in range(rng.randrange(7))}
    number = rng.randrange(-2**63, 2**64) >> rng.randrange(64)
    return [rng.choice(EDGES), number, random_text(rng), rng.random() < 0.5, None][kind]


@pytest.mark.parametrize("seed", range(20))
def test_random_states_hash_as_in_python(seed, tmp_path):
    rng = random.Random(seed)
    values = {f"{random_text(rng)}{index}": random_value(rng, 4) for index in range(300)}
    path = tmp_path / "state.json"
    path.write_bytes(json.dumps(values, ensure_ascii=seed % 2, indent=seed % 3 or None).encode())
    assert lockstep("hash", path, "--canonical").stdout == canonical(values)
    expected = hashlib.sha256(canonical(values).encode()).hexdigest()
    assert lockstep("hash", path).stdout == expected + "\n"


def test_volatile_fields_are_dropped():
    text = json.dumps({
        "wall_clock": 1.5, "render_time_ms": 2e3, "window_handle": {"a": 0.1},
        "inner": {"wall_clock": 3}, "units": [{"hp": 1, "t": 0.5}, {"hp": 2}], "a/b": 0.5,
    })
    result = lockstep(
        "hash", "--canonical", "--volatile", "/units/*/t", "--volatile", "/a~1b", stdin=text)
    assert result.stdout == '{"inner":{"wall_clock":3},"units":[{"hp":1},{"hp":2}]}'


@pytest.mark.parametrize("text, message", [
    (b'{"a":{"b":[0,1.0]}}', ":1: byte 14: /a/b/1: not an integer"),
    (b'{\n "a": 1e2}', ":2: byte 7: /a: not an integer"),
    (b'{"a":[18446744073709551616]}', ":1: byte 7: /a/0: outside the 64-bit range"),
    (b'{"a":-9223372036854775809}', ":1: byte 6: /a: outside the 64-bit range"),
    (b'{"a":{"b":1,"\\u0062":1}}', ":1: byte 13: /a/b: duplicate key"),
    (b'{"wall_clock":{"b":1,"b":1}}', "/wall_clock/b: duplicate key"),
    (b'{"a":"\\ud800"}', "/a: invalid Unicode"),
    (b'{"a":"\\udc00"}', "/a: invalid Unicode"),
    (b'{"a":"\xff"}', ":1: byte 7: /a: invalid Unicode"),
    (b'{"a":NaN}', ":1: byte 6: /a: not valid JSON"),
    (b'{"a":1}\0{', ":1: byte 8: a zero byte"),
    (b'{"a":1} {}', ":1: byte 9: not valid JSON"),
    (b"[1]", "expected an object"),
    (b"", ":1: byte 1: not valid JSON"),
    (b'{"a":' + b"[" * 100_000, "nested deeper than the limit of 256"),
], ids=lambda value: str(value)[:30])
def test_what_has_no_canonical_form_is_refused_with_its_place(text, message, tmp_path):
    path = tmp_path / "state.json"
    path.write_bytes(text)
    assert message in lockstep("hash", path, code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_encodings_give_the_same_bytes(encoding, wrap, tmp_path):
    values = {"é": "😀" * 20_000}
    path = tmp_path / "état 1.json"
    path.write_bytes(wrap(json.dumps(values, ensure_ascii=False).encode(encoding)))
    assert lockstep("hash", path, "--canonical").stdout == canonical(values)
