"""What a traversal says about faults of the runtime, its inputs and its limits."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from harness import lockstep, write_lines
from traverse import maze_runtime
from traverse.runs import MAPS, command_line, maze, on_ranks, traverse


def caveats(report, prevents_pass=False):
    chosen = [caveat for caveat in report["caveats"] if caveat["prevents_pass"] == prevents_pass]
    return "\n".join(caveat["text"] for caveat in chosen)


def alphabet(folder, *extra, without=None):
    commands = [{"command": name} for name in maze_runtime.COMMANDS if name != without]
    return "--alphabet", write_lines(folder / "a.jsonl", [*commands, *extra])


def test_a_misspelt_command_is_named_by_any_number_of_ranks(tmp_path):
    run = maze("no-legal"), *alphabet(tmp_path, {"command": "dvie"}, without="dive")
    report = traverse(*run, code=4)
    assert report["incomplete_because"] == "alphabet" and "dvie" in caveats(report, True)
    assert json.loads(on_ranks(2, *run, code=4).stdout) == report


def test_a_declared_command_that_is_never_accepted_is_named(tmp_path):
    report = traverse(maze("describe"), code=1)
    assert report["complete"] and "no state accepts these commands: swim" in caveats(report)
    run = maze("describe", "no-legal"), *alphabet(tmp_path, without="jump")
    assert "jump" in caveats(traverse(*run, code=4), True)


def test_a_command_that_is_accepted_and_not_listed_is_a_contradiction():
    result = lockstep("traverse", maze("describe", "unlisted=jump"), code=3)
    assert "jump" in result.stderr and "not listed" in result.stderr


@pytest.mark.parametrize("key", ["reached", "status"])
def test_a_key_that_is_never_given_proves_nothing(key):
    report = traverse(maze("goal", f"without={key}"), code=4)
    assert (report["incomplete_because"], report["findings"]) == ("missing_key", [])
    assert f'no "{key}"' in caveats(report, True)


def test_undeclared_content_is_named_after_a_resume_too(tmp_path):
    whole = traverse(maze("cellar"), code=1)
    assert "'cellar', which it did not declare" in caveats(whole, prevents_pass=True)
    traverse(maze("cellar"), "--work-dir", tmp_path, "--max-depth", 5, code=None)
    assert traverse(maze("cellar"), "--work-dir", tmp_path, code=1) == whole


def test_a_crash_in_a_probe_is_a_caveat(tmp_path):
    (tmp_path / "crashes").write_text("1")
    report = traverse(maze(f"crash={tmp_path}/crashes"), code=1)
    assert "failed in a test of its restore" in caveats(report)


@pytest.mark.parametrize("op", ["hello", "save"])
def test_the_time_limit_ends_a_runtime_that_hangs_before_the_search(tmp_path, op):
    run = maze(f"hangs={op}"), "--max-time", "0.5", "--html", "a.html"
    report = traverse(*run, code=4, cwd=tmp_path, timeout=15)
    assert report["incomplete_because"] == "max_time" and "--max-time" in caveats(report, True)
    assert "--max-time ended the run" in (tmp_path / "a.html").read_text()


def test_one_signal_ends_a_runtime_that_hangs_in_a_probe(tmp_path):
    command = command_line(maze("hangs=legal"))
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not (tmp_path / "hanging").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        report = json.loads(process.communicate(timeout=15)[0])
    assert (process.returncode, report["incomplete_because"]) == (4, "interrupted")


def test_a_baseline_that_cannot_be_written_is_refused_before_the_search(tmp_path):
    (tmp_path / "file").touch()
    run = "hanoi", "--baseline", tmp_path / "file/b.json", "--update-baseline"
    assert lockstep("traverse", *run, code=2).stdout == ""


def test_a_bare_name_in_a_baseline_works_until_an_update_gives_it_a_path(tmp_path):
    path = tmp_path / "b.json"

    def run(folder, *more, code=0):
        (tmp_path / folder).mkdir(exist_ok=True)
        scenario = shutil.copy(MAPS / "one-way-drop.json", tmp_path / folder / "map.json")
        return traverse("tactics", "--scenario", scenario, "--baseline", path, *more, code=code)

    run("a", "--update-baseline")
    path.write_text(path.read_text().replace("a/map", "map").replace('""', '"meant"'))
    said = caveats(run("b"))
    assert "only the bare name map.json" in said and "the baseline excuses" in said
    assert "bare name" not in caveats(run("b", "--update-baseline"))
    entries = json.loads(path.read_text())["findings"]
    assert {(entry["scenario"], entry["reason"]) for entry in entries} == {("b/map.json", "meant")}
    run("a", code=1)
    run(".", code=1)


def test_the_launcher_of_another_mpi_is_refused():
    launched = {"PMI_SIZE": "2", "LSAN_OPTIONS": "detect_leaks=0"}  # Open MPI keeps memory.
    result = lockstep("traverse", "hanoi", env={**os.environ, **launched}, code=2)
    assert "each rank would search alone" in result.stderr
