"""The quick, seeded part of fuzzing. `./dev verify fuzz` is the long one."""

import random
import re
import subprocess

from fuzz.seeds import all_seeds, write_inputs
from harness import BUILD

MUTATIONS = 150
EDGES = [b"0", b"-1", b"255", b"65536", b"4294967296", b"-9223372036854775808", b"1e999", b"[]",
         b"null", b'""', b"18446744073709551616"]


def feed(target, paths):
    result = subprocess.run([BUILD / "test/fuzz/feed", target, *paths], capture_output=True,
                            text=True, timeout=200)
    outcomes = result.stdout.splitlines()
    assert result.returncode == 0, f"{paths[len(outcomes):][:1]}: {result.stderr}"
    return outcomes


def mutated(data, chance):
    at = chance.randrange(len(data))
    end = at + chance.randrange(1, 30)
    numbers = list(re.finditer(rb"\d+", data))
    number = chance.choice(numbers).span() if numbers else (at, at)
    return chance.choice([
        data[:at],
        data[:at] + data[end:],
        data[:end] + data[at:],
        data[:at] + chance.randbytes(1) + data[at + 1:],
        data[:number[0]] + chance.choice(EDGES) + data[number[1]:],
    ])


def test_every_target_accepts_its_seeds_and_survives_their_mutations(tmp_path):
    for target, seeds in all_seeds().items():
        assert feed(target, write_inputs(tmp_path / target, seeds)) == ["ok"] * len(seeds), target
        chance = random.Random(target)
        inputs = [mutated(chance.choice(seeds), chance) for _ in range(MUTATIONS)]
        outcomes = feed(target, write_inputs(tmp_path / target, inputs))
        assert len(outcomes) == MUTATIONS and outcomes.count("ok") < MUTATIONS, target
