import gzip
import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from harness import LOCKSTEP, ROOT, lockstep, lockstep_json, read_lines, write_lines


def text_of(lines, **options):
    options = {"separators": (",", ":"), **options}
    return "".join(json.dumps(line, **options) + "\n" for line in lines)


def changed(lines, index, **members):
    return text_of(lines[:index] + [{**lines[index], **members}] + lines[index + 1:])


@pytest.mark.parametrize("damage, message", [
    (lambda lines: "", ":1: byte 1: the trace is empty"),
    (lambda lines: text_of(lines[:4]), ":3: byte 1: the trace has no step"),
    (lambda lines: text_of(lines[:8])[:-len(text_of([lines[7]])) + 30],
     ":8: byte 31: the last line is cut off"),
    (lambda lines: text_of(lines[:7]),
     ":7: byte 1: the trace is cut off: this request has no reply"),
    (lambda lines: text_of(lines[:6] + lines[7:]), ":7: byte 1: expected a request, found a reply"),
    (lambda lines: text_of(lines[:7] + lines[8:]), ":8: byte 1: expected the reply to line 7"),
    (lambda lines: text_of(lines[:6] + lines[8:]),
     ":7: byte 25: /sequence: expected sequence 2, found 3"),
    (lambda lines: text_of(lines[:-4] + lines[-2:]),
     ":81: byte 25: /sequence: expected sequence 39"),
    (lambda lines: text_of(lines[2:]), ":1: byte 1: a trace starts with hello, not reset"),
    (lambda lines: text_of(lines[:2] + lines[4:]), ":3: byte 1: a step before any accepted reset"),
    (lambda lines: changed(lines, 0, protocol=2), ":1: byte 26: /protocol: expected protocol 1"),
    (lambda lines: changed(lines, 1, protocol=2), "/protocol: this Lockstep speaks protocol 1"),
    (lambda lines: changed(lines, 2, scenario="4x55"), "unknown scenario '4x55'; did you mean"),
    (lambda lines: changed(lines, 6, op="stpe"), ":7: byte 7: /op: unknown op 'stpe'"),
    (lambda lines: changed(lines, 7, tick=-1), ":8: byte 19: /tick: expected an integer"),
    (lambda lines: changed(lines, 7, state_hash="abc"), "/state_hash: expected 64 hex digits"),
    (lambda lines: changed(lines, 7, values={"x": 1.5}), "/values/x: not an integer"),
    (lambda lines: text_of(lines).replace('"sequence":39', '"sequence":039'), ":81: byte"),
    (lambda lines: changed(lines, 7, tick=5) + "rubbish\n", ":85: byte 1: not valid JSON"),
    (lambda lines: text_of(lines).replace("\n", "\r"), "the lines end in a bare CR"),
    (lambda lines: json.dumps(lines, indent=1), ":1: byte 1: expected one JSON object a line"),
    (lambda lines: "```\n" + text_of(lines), ":1: byte 1: not valid JSON (remove the Markdown"),
    (lambda lines: "// mine\n" + text_of(lines), ":1: byte 1: not valid JSON (it cannot hold a"),
    (lambda lines: text_of(lines).replace("}\n", ",}\n", 1), "remove the comma"),
    (lambda lines: text_of(lines[:6]) + "x" * (65 << 20), ":7: byte 67108865: the line is longer"),
])
def test_a_damaged_trace_is_refused_with_its_place(damage, message, hanoi_lines, tmp_path):
    (tmp_path / "t.jsonl").write_text(damage(hanoi_lines))
    errors = lockstep("replay", "t.jsonl", "--runtime", "hanoi", cwd=tmp_path, code=2).stderr
    assert errors.startswith("lockstep: error: t.jsonl:") and errors.count("\n") == 1
    assert message in errors


def upper_case_hashes(lines):
    return [{key: value.upper() if key == "state_hash" else value for key, value in line.items()}
            for line in lines]


@pytest.mark.parametrize("save", [
    lambda lines: text_of(lines).replace("\n", "\r\n").encode(),
    lambda lines: text_of(lines).encode("utf-8-sig"),
    lambda lines: text_of(lines).replace("\n", "\r\n").encode("utf-16"),
    lambda lines: ("\n" + text_of(lines).replace("\n", "\n \t\n\n")).encode(),
    lambda lines: text_of(lines).rstrip().encode(),
    lambda lines: text_of(lines, separators=(", ", ": "), sort_keys=True).encode(),
    lambda lines: text_of(lines).replace("e", "\\u0065").replace("tru\\u0065", "true").encode(),
    lambda lines: text_of(upper_case_hashes(lines)).encode(),
    lambda lines: gzip.compress(text_of(lines).encode()),
])
def test_a_trace_reads_the_same_however_it_was_saved(save, hanoi_lines, tmp_path):
    path = tmp_path / "mes parties" / "été.jsonl"
    path.parent.mkdir()
    path.write_bytes(save(hanoi_lines))
    assert lockstep_json("replay", path.parent)[0]["hashed_frames"] == 40
    hanoi_lines[23]["values"]["pegs"][0] = 9
    piped = subprocess.run(
        [LOCKSTEP, "replay", "-", "--json"], input=save(hanoi_lines), capture_output=True)
    assert json.loads(piped.stdout)["divergence"]["command_sequence"] == 10


def test_a_cut_off_gzip_is_no_pass(hanoi_lines, tmp_path):
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(text_of(hanoi_lines).encode())[:-6])
    assert "gzip data is cut off" in lockstep("replay", tmp_path, code=2).stderr


def test_a_folder_without_traces_is_bad_input(tmp_path):
    assert "holds no trace" in lockstep("replay", tmp_path, code=2).stderr


def test_a_folder_gives_ordered_results_junit_and_the_worst_code(hanoi_lines, tmp_path):
    folder, junit = tmp_path / "traces", tmp_path / "out.xml"
    (folder / "sub").mkdir(parents=True)
    write_lines(folder / "a.jsonl", hanoi_lines)
    write_lines(folder / "b.jsonl", hanoi_lines[:-1] + [{"ok": True, "tick": 40}])
    lockstep("replay", folder, code=4)
    hanoi_lines[9]["values"]["pegs"] = '</failure>]]>&"\x1b[2J\x9b\uffff\u202e'
    write_lines(folder / "c <&\x1b>.jsonl", hanoi_lines)
    assert not set(lockstep("replay", folder, code=1).stdout) & set("\x1b\x9b\u202e")
    (folder / "sub" / "d.jsonl").write_text("\n")
    results = lockstep_json("replay", folder, "--junit", junit, "--threads", 4, code=2)
    assert [result["verdict"] for result in results] == ["match", "unverified", "diverged", "error"]
    suite = ElementTree.parse(junit).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert "</failure>]]>&" in suite[2].find("failure").text


def test_a_scenario_file_is_named_by_hash_and_moves_with_its_trace(tmp_path):
    (tmp_path / "old/maps").mkdir(parents=True)
    shutil.copy(ROOT / "games/tactics/maps/map01-north-east.json", tmp_path / "old/maps/m.json")
    lockstep("record", "tactics", "--scenario", tmp_path / "old/maps/m.json", "--random", 5,
             "-o", tmp_path / "old/traces/t.jsonl")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert read_lines(moved / "traces/t.jsonl")[2]["scenario"] == "../maps/m.json"
    lockstep("replay", moved / "traces")
    (moved / "maps/m.json").write_text("{}")
    assert "has changed" in lockstep("replay", moved / "traces", code=2).stderr


def peak_kib_of_replay(steps):
    record = [LOCKSTEP, "record", "hanoi", "--scenario", "4x9", "--random", str(steps), "-o", "-"]
    with subprocess.Popen(record, stdout=subprocess.PIPE) as recorder:
        timed = ["/usr/bin/time", "-f", "%M", LOCKSTEP, "replay", "-"]
        result = subprocess.run(timed, stdin=recorder.stdout, capture_output=True, check=True)
    return int(result.stderr.split()[-1])


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_the_trace():
    assert peak_kib_of_replay(400_000) < peak_kib_of_replay(2_000) + 2048


def test_a_full_disk_is_reported():
    result = lockstep("record", "hanoi", "--random", 9, "-o", "/dev/full", code=2)
    assert os.strerror(28) in result.stderr
