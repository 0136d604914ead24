import resource

import pytest
from harness import ROOT, build_plugin, lockstep, lockstep_json, served


def canvas(folder, size, clicks):
    return build_plugin(ROOT / "test/scale/canvas.cc", folder / f"{size}.so", "-O1",
                        f"-DSIZE={size}", f"-DCLICKS={clicks}")


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    [report] = lockstep_json(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert report["hashed_frames"] == 50
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def test_compare_costs_no_more_than_the_size_of_the_state(tmp_path):
    games = [canvas(tmp_path, size, -1) for size in (5_000, 500_000)]
    small, large = (cpu_seconds("compare", game, game, "--steps", 50, "--workers", 1)
                    for game in games)
    # A hundred times the state. Most of the small one's cost is in exploring, which is cut back.
    assert large < 30 * small


@pytest.fixture(scope="module")
def largest(tmp_path_factory):
    """Its values take more than 64 MiB, and its one click wins."""
    return canvas(tmp_path_factory.mktemp("canvas"), 16 << 20, 1)


def test_the_largest_state_is_recorded_and_replayed_through_the_protocol(largest, tmp_path):
    trace = tmp_path / "run.jsonl.zst"
    lockstep("record", served(largest), "--random", 1, "-o", trace)
    assert lockstep_json("replay", trace, "--runtime", largest)[0]["hashed_frames"] == 1


def test_the_largest_state_is_searched_on_worker_threads(largest):
    [report] = lockstep_json("traverse", largest, "--threads", 2, "--memory", "3G", code=4)
    assert (report["states"], report["incomplete_because"]) == (2, "sampled")


def test_a_larger_state_is_refused(tmp_path):
    game = canvas(tmp_path, (16 << 20) + 4, 1)
    assert "a state is at most 16 MiB" in lockstep("check", game, code=2).stderr
