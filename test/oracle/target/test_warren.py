"""A C game with globals, a heap, a thread and a clock, through every command that goes back."""

import json

import pytest

from harness import lockstep, lockstep_json, parse_lines, read_lines, write_lines
from oracle.target.programs import WARREN, X86, build, build_warren, write_profile
from oracle.target.warren import rules

WAYS = rules.explore()
SHORTEST_WIN = next(way for state, way in WAYS.items() if rules.status(state) == "won")


@pytest.fixture(scope="module")
def warren(tmp_path_factory):
    return build_warren(tmp_path_factory.mktemp("warren"), "-O0")


def variant(profile, folder, **keys):
    path = folder / "variant.json"
    path.write_text(json.dumps({"version": 1, "extends": str(profile), **keys}))
    return f"native:{path}"


def checks_of(runtime, code=0):
    [report] = lockstep_json("check", runtime, "--steps", 150, code=code)
    return {check["name"]: check["outcome"] for check in report["checks"]}, report


def record_win(runtime, folder):
    commands = [{"command": "hop", "args": {"direction": name}} for name in SHORTEST_WIN]
    listed = write_lines(folder / "win.commands", commands)
    lockstep("record", runtime, "--commands", listed, "-o", folder / "win.jsonl")
    return folder / "win.jsonl"


def test_it_passes_check_with_rollback(warren):
    results, report = checks_of(f"native:{warren}")
    assert (results["repeatable"], results["rollback"]) == ("passed", "passed")
    assert "only the thread that ticks" in json.dumps(report["caveats"])


def test_it_is_traversed_to_the_counts_of_an_independent_search(warren):
    [report] = lockstep_json("traverse", f"native:{warren}", code=None)
    statuses = [rules.status(state) for state in WAYS]
    assert report["complete"] and "reset and replay" not in json.dumps(report)
    running, won = statuses.count("running"), statuses.count("won")
    assert (report["states"], report["wins"]) == (running + won, won)
    assert report["transitions"] == 5 * running
    assert report["shortest_win"] == len(SHORTEST_WIN)


@pytest.mark.parametrize("flags", [["-O2", "-DREORDERED"], ["-O2", *X86]], ids=["reordered", "x86"])
def test_another_build_still_matches(warren, tmp_path, flags):
    rebuilt = f"native:{build_warren(tmp_path / 'rebuilt', *flags)}"
    trace = record_win(f"native:{warren}", tmp_path)
    assert read_lines(trace)[-1]["status"] == "won"
    assert lockstep_json("replay", trace, "--runtime", rebuilt)[0]["verdict"] == "match"
    lockstep("compare", rebuilt, f"native:{warren}", "--steps", 300, "--workers", 1)


def test_compare_finds_and_shrinks_a_fault_in_a_port(warren, tmp_path):
    source = tmp_path / "faulty.c"
    source.write_text((WARREN / "warren.c").read_text().replace("++animal->eaten", ""))
    faulty = build_warren(tmp_path / "faulty", source=source)
    [report] = lockstep_json("compare", f"native:{faulty}", f"native:{warren}", "--workers", 1,
                             "-o", tmp_path / "found.jsonl", code=1)
    assert report["divergence"]["fields"][0]["path"] == "/animals/0/eaten"
    # The carrots are two and three hops away.
    assert len(read_lines(tmp_path / "found.jsonl")[5::2]) in (2, 3)


def test_state_that_a_lost_thread_keeps_is_noticed_and_replay_takes_over(warren, tmp_path):
    chimes = {"values": {"chimes": {"c": "chimes"}}, "whole_state": False}
    assert checks_of(variant(warren, tmp_path, **chimes), code=1)[0]["rollback"] == "failed"
    result = lockstep("traverse", variant(warren, tmp_path, **chimes), "--max-states", 12, code=4)
    assert "using reset and replay" in result.stderr


def serve(runtime, *requests):
    lines = [{"op": "hello", "protocol": 1}, {"op": "reset"}, *requests]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    return parse_lines(lockstep("serve", runtime, stdin=text).stdout)[2:]


def wait(sequence, tick):
    return {"op": "step", "sequence": sequence, "tick": tick, "command": "wait", "args": {}}


@pytest.mark.parametrize("copies, flags", [(64, []), (64, X86), (2, []), (0, [])])
def test_any_save_comes_back_with_its_place_in_a_file(tmp_path, copies, flags):
    program = build(tmp_path / "game", r"""#include <fcntl.h>
        #include <unistd.h>
        char letter;
        __attribute__((noipa)) void tick(void) {}
        int main(void) { for (int file = open("text", O_RDONLY);; read(file, &letter, 1)) tick(); }
        """, flags=["-g", *flags])
    profile = write_profile(program, copies=copies, files={"text": [{"text": "abcdefg"}]},
                            values={"letter": {"c": "letter"}})
    requests = [request for n in range(5) for request in (wait(n + 1, n), {"op": "save"})]
    order = [2, 5, 1, 4, 2]
    for tick in order:
        requests += [{"op": "restore", "state": f"copy-{tick}"}, wait(1, tick)]
    requests += [{"op": "reset"}, {"op": "restore", "state": "copy-3"}, wait(1, 3)]
    replies = serve(f"native:{profile}", *requests)
    letters = "".join(chr(reply["values"]["letter"]) for reply in replies[10:])
    assert letters == "bcefabdebc\0cd"


def test_a_copy_that_needs_its_lost_thread_is_replaced_by_a_replay(tmp_path):
    program = build(tmp_path / "game", r"""#include <pthread.h>
        #include <semaphore.h>
        sem_t asked, done;
        int jobs;
        void* work(void* unused) { for (;; sem_post(&done)) { sem_wait(&asked); ++jobs; } }
        __attribute__((noipa)) void tick(void) { sem_post(&asked); sem_wait(&done); }
        int main(void) {
          pthread_t worker;
          for (pthread_create(&worker, 0, work, 0);;) tick();
        }""")
    profile = write_profile(program, values={"jobs": {"c": "jobs"}})
    restore = {"op": "restore", "state": "copy-1"}
    replies = serve(f"native:{profile}", wait(1, 0), {"op": "save"}, wait(2, 1), restore,
                    wait(1, 1), wait(2, 2), restore, wait(1, 1))
    assert [reply["values"]["jobs"] for reply in replies[3:]] == [1, 2, 3, 1, 2]


def test_a_replay_that_ends_elsewhere_is_a_failure(tmp_path):
    program = build(tmp_path / "game", r"""#include <unistd.h>
        int id;
        __attribute__((noipa)) void tick(void) {}
        int main(void) { for (id = getpid();;) tick(); }""")
    profile = write_profile(program, copies=0, values={"id": {"c": "id"}})
    lines = [{"op": "hello", "protocol": 1}, {"op": "reset"}, {"op": "save"}, wait(1, 0),
             {"op": "restore", "state": "copy-1"}]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    assert "does not repeat" in lockstep("serve", f"native:{profile}", stdin=text, code=3).stderr


def test_a_long_recording_names_the_values_that_never_changed(warren, tmp_path):
    stay = write_lines(tmp_path / "stay", [{"command": "hop", "args": {}}] * 100)
    runtime = variant(warren, tmp_path, whole_state=False, values={"carrots": None})
    result = lockstep("record", runtime, "--commands", stay, "-o", tmp_path / "t.jsonl")
    assert "never changed, so check where they are read from: /animals/*/eaten, /door\n" in (
        result.stderr)
