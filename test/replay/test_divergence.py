import hashlib
import json
import shlex

import pytest
from harness import counter, lockstep, lockstep_json, read_lines, record_counter, write_lines


def replay(tmp_path, lines, *options, code):
    trace = write_lines(tmp_path / "t.jsonl", lines)
    return lockstep_json("replay", trace, *options, code=code)[0]


def rehash(reply):
    text = json.dumps(reply["values"], sort_keys=True, separators=(",", ":"))
    reply["state_hash"] = hashlib.sha256(text.encode()).hexdigest()


def paths(result):
    return [field["path"] for field in result["divergence"]["fields"]]


@pytest.mark.parametrize("step", [0, 1, 20, 40])
@pytest.mark.parametrize("hash_only", [False, True])
def test_a_changed_hash_fails_at_exactly_its_step(step, hash_only, hanoi_lines, tmp_path):
    for reply in hanoi_lines[3::2] if hash_only else []:
        del reply["values"]
    reply = hanoi_lines[3 + 2 * step]
    true_hash, reply["state_hash"] = reply["state_hash"], "0" * 64
    found = replay(tmp_path, hanoi_lines, code=1)["divergence"]
    assert (found["tick"], found["command_sequence"]) == (step, step)
    assert (found["expected_hash"], found["actual_hash"]) == ("0" * 64, true_hash)
    assert ("--by-values" in found["notes"][0]) != hash_only
    replay(tmp_path, hanoi_lines, "--by-values", code=1 if hash_only else 0)


@pytest.mark.parametrize("step", [1, 20, 40])
@pytest.mark.parametrize("with_hash", [False, True])
def test_a_changed_value_is_named(step, with_hash, hanoi_lines, tmp_path):
    reply = hanoi_lines[3 + 2 * step]
    actual, previous = reply["values"]["pegs"][0], hanoi_lines[1 + 2 * step]["values"]["pegs"][0]
    reply["values"]["pegs"][0] = 9
    if with_hash:
        rehash(reply)
    result = replay(tmp_path, hanoi_lines, code=1)
    assert result["frames"] == result["divergence"]["command_sequence"] == step
    assert result["divergence"]["fields"] == [
        {"path": "/pegs/0", "expected": 9, "actual": actual, "previous": previous}]


@pytest.mark.parametrize("key, value", [
    ("tick", 99), ("status", "won"), ("legal", ["move", "jump"]), ("broken", ["order"]),
])
def test_everything_recorded_is_compared(key, value, hanoi_lines, tmp_path):
    hanoi_lines[13][key] = value
    result = replay(tmp_path, hanoi_lines, code=1)
    assert (result["divergence"]["command_sequence"], paths(result)) == (5, [f"/@{key}"])


@pytest.mark.parametrize("key, value", [
    ("scene", "menu"), ("reached", ["end"]), ("events", [{"type": "boom"}]),
])
def test_a_key_that_the_model_never_gives_is_a_caveat(key, value, hanoi_lines, tmp_path):
    hanoi_lines[13][key] = value
    [caveat] = replay(tmp_path, hanoi_lines, code=0)["caveats"]
    assert f'"{key}"' in caveat["text"] and "the runtime" in caveat["text"]


def test_an_extra_field_diverges_and_sets_ignore_repeats(hanoi_lines, tmp_path):
    hanoi_lines[11]["legal"] = ["move", "move"]
    hanoi_lines[13]["values"] = {}
    rehash(hanoi_lines[13])
    [field] = replay(tmp_path, hanoi_lines, code=1)["divergence"]["fields"]
    assert (field["path"], field["absent"]) == ("/pegs", "expected")


def test_a_refusal_on_one_side_diverges_under_any_mask(hanoi_lines, tmp_path):
    hanoi_lines[-1] = {"ok": False, "error": "illegal_command", "message": "no"}
    assert paths(replay(tmp_path, hanoi_lines, "--ignore", "/@error", code=1)) == ["/@error"]


def test_an_oracle_that_hashes_another_form_diverges_even_from_itself(tmp_path):
    record_counter(tmp_path / "t.jsonl", "bad-hash")
    arguments = ["replay", tmp_path / "t.jsonl", "--runtime", counter("bad-hash")]
    assert "not the hash of the recorded values" in lockstep(*arguments, code=1).stdout
    assert "left out: /@hash" in lockstep(*arguments, "--by-values").stdout


def test_the_report_gives_the_last_commands_and_a_line_that_reproduces_it(hanoi_lines, tmp_path):
    hanoi_lines[43]["values"]["pegs"][1] = 9
    trace = write_lines(tmp_path / "it's here.jsonl", hanoi_lines)
    report = lockstep("replay", trace, "--ignore", "/pegs/15", code=1).stdout
    assert [line.split()[0] for line in report.splitlines() if "#" in line] == [
        "#16", "#17", "#18", "#19", "#20"]
    again = shlex.split(report.split("reproduce: ")[1])
    assert lockstep(*again[1:], code=1).stdout == report


def test_a_last_step_without_state_is_unverified(hanoi_lines, tmp_path):
    snapshot = hanoi_lines[-1]
    hanoi_lines[-1] = {"ok": True, "tick": 40}
    result = replay(tmp_path, hanoi_lines, code=4)
    assert (result["verdict"], result["frames"], result["hashed_frames"]) == ("unverified", 40, 39)
    replay(tmp_path, hanoi_lines, "--allow-unhashed", code=0)
    replay(tmp_path, hanoi_lines + hanoi_lines[2:6], code=4)
    result = replay(tmp_path, hanoi_lines + [{"op": "snapshot"}, snapshot], code=0)
    assert result["hashed_frames"] == 40


@pytest.fixture
def counted(tmp_path):
    record_counter(tmp_path / "t.jsonl")
    return tmp_path / "t.jsonl"


@pytest.mark.parametrize("mask, code, ignored", [
    (["--ignore", "/total"], 0, ["/total"]),
    (["--only", "/units/*/hp"], 0, ["all but /units/*/hp"]),
    (["--ignore", "/units"], 1, ["/units"]),
    (["--ignore", "/tot"], 1, ["/tot"]),
    (["--only", "/total"], 1, ["all but /total"]),
    (["--only", "/typo"], 2, ["all but /typo"]),
    (["--only", "/units/0/hp/deeper"], 2, ["all but /units/0/hp/deeper"]),
    (["--ignore", "/*"], 2, ["/*"]),
    (["--only", "/@events"], 0, ["all but /@events"]),
    (["--only", "/@scene"], 2, ["all but /@scene"]),
])
def test_masks(mask, code, ignored, counted):
    [result] = lockstep_json("replay", counted, "--runtime", counter("wrong-from=3"), *mask,
                             code=code)
    assert result["ignored"] == ignored


def test_keep_going_lists_each_field_once(counted):
    runtime = counter("wrong-from=5", "event=other")
    [result] = lockstep_json("replay", counted, "--runtime", runtime, "--keep-going", code=1)
    assert result["frames"] == 12
    assert [(item["path"], item["frame"]) for item in result["field_divergences"]] == [
        ("/@events", 1), ("/total", 5)]


def test_a_baseline_allows_only_known_divergences(counted, tmp_path):
    def run(*options, flag="--baseline", code):
        runtime = counter(*options)
        return lockstep("replay", counted, "--runtime", runtime, flag, tmp_path / "b.json",
                        code=code)

    run("wrong-from=5", flag="--write-baseline", code=1)
    assert json.loads((tmp_path / "b.json").read_text()) == {
        "version": 1, "divergences": {"t.jsonl": {"/total": 5}}}
    run("wrong-from=5", code=0)
    run("wrong-from=8", code=0)
    assert "no longer diverges" in run(code=0).stderr
    assert "earlier than" in run("wrong-from=4", code=1).stderr
    assert "/@events diverges on frame 1" in run("wrong-from=5", "event=other", code=1).stderr


def test_a_baseline_does_not_pass_what_was_never_played(hanoi_lines, tmp_path):
    hanoi_lines[12]["args"] = {"from": 1, "to": 1}
    replay(tmp_path, hanoi_lines, "--write-baseline", tmp_path / "b.json", code=1)
    result = replay(tmp_path, hanoi_lines, "--baseline", tmp_path / "b.json", code=4)
    assert result["frames_not_played"] == 35


@pytest.mark.parametrize("recorded, replayed, note", [
    ((), ("late",), "one behind"), (("late",), (), "one ahead"), ((), ("wrong-from=1",), None)])
def test_a_shift_of_one_tick_is_named(recorded, replayed, note, tmp_path):
    record_counter(tmp_path / "t.jsonl", *recorded)
    report = lockstep(
        "replay", tmp_path, "--runtime", counter(*replayed), "--only", "/total", code=1).stdout
    assert note in report if note else "a shift" not in report


def test_the_model_is_chosen_by_scenario_only_if_the_reset_agrees(hanoi_lines, tmp_path):
    del hanoi_lines[1]["game"]
    assert replay(tmp_path, hanoi_lines, code=0)["runtime"] == "hanoi"
    hanoi_lines[3]["state_hash"] = "0" * 64
    assert "--runtime" in replay(tmp_path, hanoi_lines, code=2)["error"]


def test_a_trace_cannot_start_a_program(hanoi_lines, tmp_path):
    hanoi_lines[1]["game"] = hanoi_lines[2]["scenario"] = f"exec:touch {tmp_path}/ran"
    replay(tmp_path, hanoi_lines, code=2)
    assert not (tmp_path / "ran").exists()


def test_hash_only_traces_have_no_values(tmp_path):
    lockstep("record", "hanoi", "--random", 9, "--hash-only", "-o", tmp_path / "t.jsonl")
    assert not any("values" in line for line in read_lines(tmp_path / "t.jsonl"))
    assert lockstep_json("replay", tmp_path)[0]["hashed_frames"] == 9
