import json
import random

import pytest
from harness import lockstep, lockstep_json, write_lines


def objects(count):
    chance = random.Random(1)
    return [{"id": n, "type": chance.randrange(9), "x": chance.randrange(999), "y": n % 7}
            for n in range(count)]


@pytest.fixture
def compare(tmp_path):
    def run(expected, actual, *options, code=1):
        paths = [write_lines(tmp_path / name, [{"list": side}])
                 for name, side in (("a", expected), ("b", actual))]
        return lockstep_json("diff", *paths, *options, code=code)[0]["divergence"]
    return run


def told(divergence):
    return [(field["path"], field.get("absent") or field.get("actual_path"))
            for field in divergence["fields"]]


def test_one_more_object_is_one_difference(compare):
    expected, actual = objects(400), objects(400)
    actual[40]["x"] += 1
    del actual[300]
    actual.insert(17, {"id": 999, "type": 37, "x": 1, "y": 2})
    assert told(compare(expected, actual)) == [
        ("/list/17", "expected"), ("/list/40/x", "/list/41/x"), ("/list/300", "actual")]


def test_a_field_that_is_left_out_does_not_hinder_alignment(compare):
    actual = [{**item, "x": -1, "y": -1} for item in objects(60)]
    del actual[5]
    assert told(compare(objects(60), actual, "--ignore", "/list/*/x", "--ignore", "/list/*/y")) == [
        ("/list/5", "actual")]


def test_a_table_goes_by_position(compare):
    assert told(compare([1, 0, 0, 0], [0, 0, 0, 1])) == [("/list/0", None), ("/list/3", None)]


def test_a_mask_with_an_index_hides_no_shift(compare):
    found = compare([1, 2, 3, 4, 5, 6, 7], [9, 1, 2, 3, 4, 5, 6], "--only", "/list/1")
    assert told(found) == [("/list/1", None)]


def test_a_key_pairs_elements_in_any_order(compare):
    actual = objects(30)[::-1]
    key = ["--key", "/list/*/id"]
    assert told(compare(objects(30), actual, *key)) == [("/list/@order", None)]
    compare(objects(30), actual, *key, "--ignore", "/list/@order", code=0)
    actual[0]["x"] = -1
    assert told(compare(objects(30), actual, *key, "--ignore", "/list/@order")) == [
        ("/list/29/x", "/list/0/x")]


def test_the_differences_turn_one_list_into_the_other(compare):
    chance = random.Random(2)
    for _ in range(25):
        expected = [chance.randrange(6) for _ in range(chance.randrange(25))]
        actual = [n for item in expected
                  for n in chance.choices([[item], [], [7], [8, item]], [12, 1, 1, 1])[0]] + [9]
        fields = {(f.get("absent"), int(f["path"][6:])): f["actual"]
                  for f in compare(expected, actual)["fields"]}
        built = [fields.get((None, at), item) for at, item in enumerate(expected)
                 if ("actual", at) not in fields]
        for (absent, at), item in fields.items():
            built[at:at] = [item] * (absent == "expected")
        assert built == actual


def test_a_long_list_of_fields_is_summarised(compare):
    expected, actual = [[n] for n in range(3000)], [[-n - 1] for n in range(3000)]
    actual[0] = "x" * 100_000
    brief = compare(expected, actual)
    assert len(json.dumps(brief)) < 200_000 and brief["fields"][0]["shortened"] == ["actual"]
    assert len(brief["fields"]) + brief["fields_not_listed"] == 3000
    assert brief["fields_summary"][0] == {"path": "/list/*/*", "count": 2999}
    full = compare(expected, actual, "--full")["fields"]
    assert (len(full), full[0]["actual"]) == (3000, actual[0])


def test_many_diverging_traces_make_a_short_report(hanoi_lines, tmp_path):
    hanoi_lines[9]["values"]["pegs"][0] = 9
    (tmp_path / "all").mkdir()
    for number in range(60):
        write_lines(tmp_path / f"all/{number}.jsonl", hanoi_lines[:12])
    report = lockstep("replay", tmp_path / "all", "--html", tmp_path / "page", code=1).stdout
    assert report.count("diverged at") == 60 and report.count("lockstep explain") == 20
    assert "/pegs/*: 60 traces" in report
    assert (tmp_path / "page").read_text().count('"steps":[{') == 20
