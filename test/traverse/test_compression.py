"""Large states are compressed, and their edges kept, and no report or witness shows it."""

import json
import shutil

import pytest
from harness import ROOT, build_plugin, lockstep
from traverse.runs import capped, least_mebibytes, on_ranks, outcome, plugin

SIDE, CRATES = 5, 3


def build_crates(folder, *flags):
    return build_plugin(ROOT / "bench/plugin/crates.c", folder / "crates.so", "-O2", *flags)


@pytest.fixture(scope="module", name="crates")
def crates_arguments(tmp_path_factory):
    flags = ("-DGOAL", f"-DSIDE={SIDE}", f"-DCRATES={CRATES}")
    return build_crates(tmp_path_factory.mktemp("crates"), *flags), "--witnesses", "found"


def run(folder, *arguments, code=1):
    return lockstep("traverse", *arguments, "--json", cwd=folder, code=code)


@pytest.fixture(scope="module", name="expected")
def uncompressed(tmp_path_factory, crates):
    folder = tmp_path_factory.mktemp("expected")
    return outcome(run(folder, *crates, "--threads", 1, "--no-compression").stdout, folder)


def naive_counts():
    """States and softlocks, from the rules as crates.c states them."""
    floor = {complex(x, y) for x in range(1, SIDE + 1) for y in range(1, SIDE + 1)}
    start = 1 + 1j, frozenset(complex(2 + n // 2 + n % 2, 2 + n // 2) for n in range(CRATES))
    sources, queue, can_win = {start: []}, [start], []
    for state in queue:
        porter, crates = state
        if all(crate.imag == SIDE for crate in crates):
            can_win.append(state)
            continue
        for step in (1, -1, 1j, -1j):
            to, moved = porter + step, crates
            if to in crates:
                moved = crates - {to} | {to + step}
            if to in floor and moved <= floor and len(moved) == CRATES:
                if (to, moved) not in sources:
                    queue.append((to, moved))
                sources.setdefault((to, moved), []).append(state)
    states = len(sources)
    for state in can_win:
        can_win += sources.pop(state, [])
    return states, len(sources)


def test_the_counts_are_those_of_a_naive_search(expected):
    assert (expected[0]["states"], expected[0]["softlocks"]) == naive_counts()


@pytest.mark.parametrize("threads", [1, 5])
def test_compression_changes_nothing(tmp_path, crates, expected, threads):
    assert outcome(run(tmp_path, *crates, "--threads", threads).stdout, tmp_path) == expected


def test_ranks_and_one_process_resume_each_other_s_compressed_states(tmp_path, crates, expected):
    arguments = (*crates, "--work-dir", "work")
    run(tmp_path, *arguments, "--max-depth", 9, code=None)
    cut = json.loads(on_ranks(3, *arguments, "--max-depth", 20, cwd=tmp_path, code=1).stdout)
    stored = sum(path.stat().st_size for path in tmp_path.glob("work/*/states-*"))
    assert stored < 80 * cut["states"]
    shutil.copytree(tmp_path / "work", tmp_path / "copy")
    for result in (
        on_ranks(2, *arguments, cwd=tmp_path, code=1),
        run(tmp_path, *crates, "--work-dir", "copy", "--no-compression"),
    ):
        assert "resuming from depth 20" in result.stderr
        assert outcome(result.stdout, tmp_path) == expected


def test_ranks_keep_their_edges(tmp_path, crates, expected):
    assert outcome(on_ranks(3, *crates, cwd=tmp_path, code=1).stdout, tmp_path) == expected


def test_a_checkpoint_of_uncompressed_states_resumes(tmp_path, crates, expected):
    arguments = (*crates, "--work-dir", "work")
    run(tmp_path, *arguments, "--max-depth", 12, "--no-compression", code=None)
    assert outcome(run(tmp_path, *arguments).stdout, tmp_path) == expected


@pytest.mark.unsanitized
def test_states_and_nodes_go_to_disk_under_a_cap(tmp_path, crates, expected):
    least = least_mebibytes(crates[0])
    tight = capped(least - 2, *crates, "--threads", 1, cwd=tmp_path)
    assert "going on from disk" in tight.stderr
    assert outcome(tight.stdout, tmp_path) == expected
    assert expected[0]["states"] * 1024 > 30 << 20
    assert "disk" not in capped(least + 15, *crates, "--threads", 1, cwd=tmp_path).stderr


# Small states are expanded again in a sweep. Larger ones only are at the points of no return.
@pytest.mark.parametrize("size, stop, damaged", [(8, 150, False), (8, 150, True), (32, 298, False)])
def test_an_interrupted_analysis_resumes(tmp_path, size, stop, damaged):
    game = plugin(tmp_path, "corridor", DEPTH=300, WIDTH=8, BACK=1, SIZE=size, STOP=stop)
    arguments = (game, "--threads", 1, "--witnesses", "found")
    whole = outcome(run(tmp_path, *arguments).stdout, tmp_path)
    (tmp_path / "stop").touch()
    stopped = json.loads(run(tmp_path, *arguments, "--work-dir", "work", code=4).stdout)
    assert any("finding softlocks" in caveat["text"] for caveat in stopped["caveats"])
    folder = tmp_path / "work/search-1-0"
    if damaged:
        saved = min(folder.glob("analysis-*"))
        saved.write_bytes(b"\x7f" * saved.stat().st_size)
    result = run(tmp_path, *arguments, "--work-dir", "work")
    assert ("analysis again" if damaged else "resuming the softlock analysis") in result.stderr
    assert outcome(result.stdout, tmp_path) == whole and whole[0]["softlocks"] == 1
    assert [path.name for path in folder.iterdir()] == ["checkpoint"]
