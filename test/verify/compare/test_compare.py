"""`lockstep compare`, on runtimes whose differences are known because the tests put them there."""

import os
import shlex
import subprocess
import sys

import pytest

from harness import BUILD, LOCKSTEP, ROOT, lockstep, lockstep_json, read_lines, write_lines

FAULTY_EFP = BUILD / "test/verify/compare/faulty_efp.so"
CLIMB = [{"command": "climb", "args": {"rung": floor % 4}} for floor in range(12)]
SHORTEST_TAXED = CLIMB + [{"command": "pay", "args": {"coins": 1}}]


def tower(*quirks):
    return "exec:" + shlex.join([sys.executable, "-S", f"{ROOT}/test/verify/compare/tower.py",
                                 *quirks])


def compare(model, oracle, *options, code, workers=1, **more):
    [report] = lockstep_json("compare", model, oracle, "--workers", workers, *options, code=code,
                             **more)
    return report


def with_fault(name):
    return {**os.environ, "LOCKSTEP_FAULT": name}


@pytest.fixture
def top(tmp_path):
    """A trace that ends on the top floor."""
    trace = tmp_path / "top.jsonl"
    lockstep("record", tower(), "--commands", write_lines(tmp_path / "climb", CLIMB), "-o", trace)
    return trace


def test_a_deep_divergence_is_found_shrunk_and_recorded_from_the_oracle(tmp_path):
    trace = tmp_path / "found.jsonl"
    report = compare(tower("tax"), tower(), "--steps", 4000, "--explore", 3, "-o", trace, code=1)
    assert report["shrunk"]["commands"] == SHORTEST_TAXED
    assert report["shrunk"]["minimal"]
    assert report["divergence"]["fields"] == [
        {"path": "/paid", "expected": 1, "actual": 2, "previous": 0}]
    lockstep("replay", trace, "--runtime", tower())
    lockstep("replay", trace, "--runtime", tower("tax"), code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["found.jsonl"]


def test_plain_random_play_misses_it_and_says_what_it_did_not_cover(tmp_path):
    trace = tmp_path / "found.jsonl"
    report = compare(tower("tax"), tower(), "--steps", 1000, "--unguided", "-o", trace, code=0)
    assert (report["verdict"], report["frames"], report["explored_steps"]) == ("match", 1000, 0)
    assert {"cellar", "floor12"} <= set(report["coverage"]["content"]["missed"])
    assert "floor01" in report["coverage"]["content"]["seen"]
    assert report["coverage"]["ranges"]["/paid"][1] == 40
    assert not trace.exists()


@pytest.mark.parametrize("quirks", [[], ["no-save"]])
def test_the_search_goes_on_from_the_end_of_a_trace(top, quirks):
    report = compare(tower("tax", *quirks), tower(*quirks), "--from", top, "--steps", 3000, code=1,
                     workers=2)
    assert report["shrunk"]["commands"] == SHORTEST_TAXED


def test_a_command_that_only_the_oracle_allows_is_a_divergence():
    report = compare(tower(), tower("generous"), "--steps", 1500, code=1)
    assert report["shrunk"]["commands"] == CLIMB[:2] + [{"command": "pay", "args": {"coins": 77}}]
    assert report["divergence"]["fields"][0]["path"] == "/@error"


def test_a_command_that_only_one_side_lists_is_a_warning():
    [warning] = compare(tower(), tower("lists-more"), "--steps", 100, code=0)["warnings"]
    assert 'only the oracle lists pay {"coins":5}' in warning


def test_runtimes_without_legal_need_an_alphabet(tmp_path):
    sides = tower("tip", "no-legal"), tower("no-legal")
    assert "--alphabet" in lockstep("compare", *sides, "--workers", 1, code=2).stderr
    alphabet = write_lines(tmp_path / "alphabet", [{"command": "fly", "args": {}}] + SHORTEST_TAXED)
    report = compare(*sides, "--alphabet", alphabet, "--steps", 100, code=1)
    assert report["shrunk"]["commands"] == [{"command": "pay", "args": {"coins": 0}}]


def test_a_divergence_at_the_reset_gives_a_trace_too(tmp_path):
    trace = tmp_path / "found.jsonl"
    report = compare(tower("starts-high"), tower(), "-o", trace, code=1)
    assert report["divergence"]["command_sequence"] == 0
    lockstep("replay", trace, "--runtime", tower())


def test_masks_and_the_oracles_volatile_fields_apply():
    report = compare(tower("tip"), tower(), "--steps", 100, "--ignore", "/paid", code=0)
    assert report["ignored"] == ["/paid"]
    assert "/paid" not in report["coverage"]["ranges"]
    compare(tower("tip"), tower("volatile"), "--steps", 100, code=0)
    compare(tower("tip"), tower(), "--steps", 100, "--only", "/nothing", code=2)


@pytest.mark.parametrize("model, oracle, words", [
    ([], ["noisy"], ["the oracle", "does not repeat itself", "/paid"]),
    (["noisy"], [], ["the model", "does not repeat itself"]),
    ([], ["crash"], ["the tower fell"]),
])
def test_a_runtime_that_fails_is_no_divergence(model, oracle, words, tmp_path):
    report = compare(tower(*model), tower(*oracle), "--steps", 100, "-o", tmp_path / "t", code=3)
    assert (report["verdict"], report["divergence"]) == ("error", None)
    assert all(word in report["error"] for word in words)
    assert not list(tmp_path.iterdir())


def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    def run(seed, workers):
        return compare(FAULTY_EFP, "efp", "--seed", seed, "--explore", 1, code=1, workers=workers,
                       env=with_fault("short-paddle"))

    assert run(1, 1) == run(1, 3) != run(2, 1)


def test_guided_play_wins_every_level_of_three_laps():
    report = compare("efp", "efp", "--steps", 5000, code=0)
    assert len(report["coverage"]["content"]["seen"]) == 39
    assert report["frames"] == report["hashed_frames"] == 5000


def test_a_time_budget_ends_the_search():
    assert compare("hanoi", "hanoi", "--scenario", "4x9", "--max-time", "2s", "--explore", 0,
                   code=0, timeout=60)["frames"] > 0


def test_both_sides_may_serve_one_connection_at_a_time():
    servers = [subprocess.Popen([LOCKSTEP, "serve", side, "--listen", "0"], text=True,
                                stderr=subprocess.PIPE) for side in (tower("tip"), tower())]
    try:
        addresses = ["tcp:" + server.stderr.readline().split()[-1] for server in servers]
        [report] = lockstep_json("compare", *addresses, "--steps", 50, code=1)
        assert report["shrunk"]["steps"] == 1
    finally:
        for server in servers:
            server.terminate()
            server.communicate()


def test_only_the_listed_other_outcome_is_let_pass(tmp_path):
    commands = read_lines(ROOT / "test/games/efp/race.commands")
    commands[-1]["args"]["ticks"] -= 1
    brink = tmp_path / "brink.jsonl"
    lockstep("record", "efp", "--commands", write_lines(tmp_path / "c", commands), "-o", brink)
    script = f"sed -u 's/\"power-on\"/\"power-on~escape-wins\"/' | {LOCKSTEP} serve efp"
    oracle = "exec:" + shlex.join(["sh", "-c", script])
    options = ["--from", brink, "--unguided", "--steps", 1, "--no-shrink"]
    report = compare("efp", oracle, *options, code=0)
    assert report["alternative_steps"] == {"power-on~escape-wins": 1}
    compare("efp", oracle, *options, "--no-alternatives", code=1)


def test_the_text_and_the_page_show_the_divergence(tmp_path):
    page, trace = tmp_path / "page.html", tmp_path / "found.jsonl"
    text = lockstep("compare", tower("tip"), tower(), "--steps", 50, "--workers", 1, "--html", page,
                    "-o", trace, code=1).stdout
    assert "no single command can be removed" in text and f"lockstep replay {trace}" in text
    assert "/paid" in page.read_text() and "confirmed from a blank start" in page.read_text()


@pytest.mark.parametrize("fault", ["short-paddle", "draw-order", "last-round"])
def test_a_planted_fault_is_found_against_the_real_oracle(fault):
    done = subprocess.run([sys.executable, ROOT / "bench/run.py", "faults", "--", fault, "--verify",
                           "--steps", "1000", "--limit", "600", "--workers", "1"],
                          capture_output=True, text=True)
    assert done.returncode == 0 and f"| {fault} | yes |" in done.stdout, done.stdout + done.stderr
