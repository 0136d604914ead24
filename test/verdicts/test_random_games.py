"""No command passes a planted fault that it answers for, and all pass the sound game.

Each kind of fault gets its own random game. LOCKSTEP_FAULT_ROUNDS=N tries N games for each, and
LOCKSTEP_FAULT_SEED=N starts from another seed. A test's name holds its seed.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import lockstep, python_runtime
from verdicts.random_games import FAULTS, Game, as_text, expected_report
from verdicts.support import HERE, command_file, said

FIRST_SEED = int(os.environ.get("LOCKSTEP_FAULT_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LOCKSTEP_FAULT_ROUNDS", 1)))


def served_table(game, fault):
    return python_runtime(HERE / "table_runtime.py", fault, as_text(game.rooms))


def judge(plugin, sound, game, fault, forms, commands):
    """Runs each command on each form of `game`, all at once since `check` mostly sleeps."""
    oracle = served_table(sound, "none")
    lockstep("record", oracle, "--commands", command_file(*sound.covering_commands()),
             "-o", "sound.jsonl")
    runtimes = {"C++": plugin("table.cc"), "C": plugin("table.c"),
                "served": served_table(game, fault)}
    environment = {**os.environ, "TABLE": as_text(game.rooms), "FAULT": fault}

    def run(job):
        command, runtime = job[0], runtimes[job[1]]
        arguments = {
            "replay": ["sound.jsonl", "--runtime", runtime],
            "compare": [runtime, oracle, "--steps", 600, "--explore", 2, "--workers", 1],
            "check": [runtime, "--steps", 300],
            "traverse": [runtime, "--threads", 1, "--max-restarts", 1],
        }
        return lockstep(command, *arguments[command], "--timeout", 1 if fault == "hang" else 30,
                        "--json", code=None, env=environment, timeout=15 if fault == "hang" else 90)

    jobs = [(command, form) for command in commands for form in forms]
    with ThreadPoolExecutor(len(jobs)) as pool:
        return dict(zip(jobs, pool.map(run, jobs)))


def describe(results, jobs):
    return "\n".join(f"{command} of the {form} form gave {results[command, form].returncode}: "
                     f"{said(results[command, form])[-600:]}" for command, form in jobs)


@pytest.mark.parametrize("number", range(2))
@pytest.mark.parametrize("seed", SEEDS)
def test_a_sound_game_passes(plugin, seed, number):
    game = Game(f"{seed} {number}")
    forms = "C++", "C", "served"
    results = judge(plugin, game, game, "none", forms, ["replay", "compare", "check", "traverse"])
    wrong = [job for job, result in results.items() if result.returncode != 0]
    assert not wrong, f"LOCKSTEP_FAULT_SEED={seed}\n{describe(results, wrong)}"
    expected = expected_report(game.rooms)
    for form in forms:
        report = json.loads(results["traverse", form].stdout)
        assert {key: report[key] for key in expected} == expected, f"LOCKSTEP_FAULT_SEED={seed}"


@pytest.mark.parametrize("kind", FAULTS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_fault_does_not_pass(plugin, seed, kind):
    sound, fault = Game(f"{seed} {kind}"), FAULTS[kind]
    faulty = sound.changed(fault.part, fault.changes)
    results = judge(plugin, sound, faulty, kind, fault.forms, fault.codes)
    wrong = [job for job, result in results.items() if result.returncode not in fault.codes[job[0]]]
    assert not wrong, f"LOCKSTEP_FAULT_SEED={seed}\n{describe(results, wrong)}"
    alike = ("C++", "C") if fault.is_nameless_in_a_plugin else fault.forms
    for command in fault.codes:
        jobs = [(command, form) for form in alike]
        assert len({results[job].returncode for job in jobs}) == 1, (
            f"LOCKSTEP_FAULT_SEED={seed}: the forms disagree\n{describe(results, jobs)}")
