import pytest
from harness import ROOT, build_plugin, lockstep, lockstep_json, python_runtime, read_lines, served


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """The right one, one that is wrong on a tenth of the places, and one that samples too many."""
    folder = tmp_path_factory.mktemp("clicks")
    return [build_plugin(ROOT / "test/scale/clicks.c", folder / f"{n}.so", f"-DFAULT={n}")
            for n in range(3)]


def test_random_play_draws_from_the_sample_in_and_out_of_process(games, tmp_path):
    lockstep("record", games[0], "--random", 200, "-o", tmp_path / "a")
    lockstep("record", served(games[0]), "--random", 200, "-o", tmp_path / "b")
    lines = read_lines(tmp_path / "a")
    assert lines == read_lines(tmp_path / "b")
    assert len({line["args"]["at"] for line in lines if line.get("command") == "click"}) > 60
    assert lines[-1]["legal"] == ["click", "wait"]


def test_check_holds_the_sample_against_the_rules(games):
    lockstep("check", games[0], "--steps", 100)
    assert "listed as legal and then refused" in lockstep("check", games[2], code=1).stdout


@pytest.mark.parametrize("through", [str, served])
def test_compare_finds_a_fault_in_a_command_that_is_never_listed(games, through):
    lockstep("compare", through(games[0]), games[0], "--steps", 200, "--workers", 1)
    [report] = lockstep_json("compare", through(games[1]), games[0], "--workers", 1, code=1)
    [field] = report["divergence"]["fields"]
    assert (field["expected"] % 10, field["actual"]) == (7, 0)


@pytest.mark.parametrize("through", [str, served])
def test_a_traversal_of_a_sampling_game_is_never_complete(games, through):
    [report] = lockstep_json("traverse", through(games[0]), code=4)
    assert (report["complete"], report["incomplete_because"]) == (False, "sampled")


def test_a_python_game_samples_as_a_compiled_one_does(games, tmp_path):
    twin = python_runtime(ROOT / "test/scale/clicks.py")
    lockstep("record", twin, "--random", 50, "-o", tmp_path / "python")
    lockstep("record", games[0], "--random", 50, "-o", tmp_path / "c")
    assert read_lines(tmp_path / "python")[4::2] == read_lines(tmp_path / "c")[4::2]
    lockstep("replay", tmp_path / "python", "--runtime", games[0])
    (tmp_path / "far.START").write_text("77")
    lockstep("record", twin, "--scenario", tmp_path / "*", "--random", 1, "-o", tmp_path / "out")
    assert read_lines(tmp_path / "out/far.jsonl")[3]["values"] == {"at": 77}


def test_a_runtime_without_legal_is_played_with_the_sample_that_it_describes(tmp_path):
    right, wrong = (python_runtime(ROOT / "test/scale/clicks.py", "described", *more)
                    for more in [(), ("faulty",)])
    lockstep("record", right, "--random", 20, "-o", tmp_path / "run")
    assert {line["args"]["at"] for line in read_lines(tmp_path / "run")[4::2]} == {5, 7}
    assert lockstep_json("check", right, "--steps", 20)[0]["steps"] == 20
    lockstep("compare", wrong, right, "--steps", 50, "--workers", 1, code=1)
