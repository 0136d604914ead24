"""A long replay on a compiled game goes in blocks. It must say what the plain replay says."""

import json
import random
import re

import pytest
from harness import lockstep, served

STEPS = 45_000


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.jsonl"
    lockstep("record", "hanoi", "--scenario", "4x12", "--random", STEPS, "-o", path)
    return path.read_text().splitlines()


def other_digit(label):
    def change(line):
        at = line.index(label) + len(label)
        return line[:at] + ("2" if line[at] == "1" else "1") + line[at + 1:]
    return change


# Each with the line of the step that it changes: 0 for the request and 1 for the reply.
DAMAGE = {
    "hash": (1, other_digit('"state_hash":"')),
    "value": (1, lambda line: re.sub(r'("values":\D*)(\d)', r"\g<1>7", line, count=1)),
    "reply tick": (1, other_digit('"tick":')),
    "status": (1, lambda line: line.replace('"running"', '"won"')),
    "trailing text": (1, lambda line: line + "x"),
    "no reply": (1, lambda line: ""),
    "request tick": (0, other_digit('"tick":')),
    "sequence": (0, other_digit('"sequence":')),
    "command": (0, lambda line: line.replace('"command":"', '"command":"x')),
}


def verdict(trace, runtime, *options):
    result = lockstep("replay", trace, "--runtime", runtime, "--json", *options, code=None)
    report = json.loads(result.stdout)
    divergence = report.get("divergence") or {}
    return (result.returncode, *(report.get(key) for key in ("frames", "hashed_frames", "error")),
            *(divergence.get(key) for key in ("tick", "command_sequence", "recent_commands")))


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_anywhere_is_found_as_on_a_served_game(lines, tmp_path, name):
    part, change = DAMAGE[name]
    seeded = random.Random(name)
    for step in (seeded.randrange(300, 5_000), seeded.randrange(33_000, STEPS)):
        at = 2 + 2 * step + part
        trace = tmp_path / "damaged.jsonl"
        trace.write_text("\n".join([*lines[:at], change(lines[at]), *lines[at + 1:], ""]))
        expected = verdict(trace, served("hanoi"))
        assert expected[0] != 0
        assert verdict(trace, "hanoi", "--threads", 1) == expected
        assert verdict(trace, "hanoi", "--threads", 3) == expected


def test_other_lines_between_blocks_lose_no_step(lines, tmp_path):
    mixed = list(lines)
    mixed[81_001] = json.dumps(json.loads(mixed[81_001]))
    mixed.insert(70_000, "")
    trace = tmp_path / "joined.jsonl"
    trace.write_bytes("\r\n".join(mixed + lines).encode())
    for threads in (1, 2, 5):
        assert verdict(trace, "hanoi", "--threads", threads)[:3] == (0, 2 * STEPS, 2 * STEPS)


@pytest.mark.parametrize("spelling", [(), ("--hash-only",), ("--values-only",)])
def test_each_byte_of_a_reply_counts_as_it_does_for_the_parser(tmp_path, spelling):
    lines = lockstep("record", "efp", "--random", 90, "-o", "-", *spelling).stdout.splitlines()
    verdicts = {}
    # A space after each line keeps replay from comparing bytes.
    for name, ending in {"blocks": "\n", "parsed": " \n"}.items():
        traces = []
        for byte in range(min(map(len, lines[5::2]))):
            at = 2 * (60 + byte % 9) + 3  # Any place in a batch of steps.
            line = lines[at][:byte] + chr(ord(lines[at][byte]) ^ 1) + lines[at][byte + 1:]
            traces.append(tmp_path / f"{name}-{byte:03}.jsonl")
            traces[-1].write_text(ending.join([*lines[:at], line, *lines[at + 1:], ""]))
        reports = lockstep("replay", *traces, "--json", code=None).stdout.splitlines()
        verdicts[name] = [(report["verdict"], report.get("hashed_frames"), report.get("caveats"))
                          for report in map(json.loads, reports)]
    assert verdicts["blocks"] == verdicts["parsed"]
    assert sum(verdict[0] == "diverged" for verdict in verdicts["blocks"]) > 10
