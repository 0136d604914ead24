"""`traverse --seek`: what it finds is real, and the same however it is run."""

import json

import pytest
from harness import lockstep, lockstep_json, read_lines, served
from traverse.runs import capped, least_mebibytes, maze, outcome, plugin, traverse

HINTS = ("--cell", "/hero/x", "--cell", "/hero/y", "--fewer", "/gold")


@pytest.fixture(scope="module", name="cave")
def cave_plugin(tmp_path_factory):
    return plugin(tmp_path_factory.mktemp("cave"), "cave")


def seek(folder, *arguments, code=0):
    result = lockstep("traverse", *arguments, "--seek", "--witnesses", "found", "--json",
                      cwd=folder, code=code)
    return outcome(result.stdout, folder)


def check_win(trace, runtime):
    lockstep("replay", trace, "--runtime", runtime)
    last = read_lines(trace)[-1]
    assert last["status"] == "won"
    return last["tick"]


@pytest.mark.parametrize("hints", [HINTS, ()])
def test_a_win_replays_and_is_shortened(tmp_path, cave, hints):
    report, _ = seek(tmp_path, cave, *hints)
    assert (report["key"], report["complete"], report["wins"]) == ("seek", False, 1)
    assert report["guided_by"] == " ".join(HINTS)
    # Each of the 10 rows takes 22 cells of 3 ticks, and 2 to the next.
    assert check_win(tmp_path / "found/win.jsonl", cave) < 3 * (10 * 24 * 3)


def test_open_space_is_cut_into_squares(tmp_path):
    report, _ = seek(tmp_path, plugin(tmp_path, "cave", SCALE=65536))
    _, across, _, down, *progress = report["guided_by"].split()
    assert (report["wins"], progress) == (1, ["--fewer", "/gold"])
    assert down == across.replace("/x:", "/y:") and int(down.split(":")[1]) >= 65536


@pytest.mark.parametrize("level", ["MAZ:34", "fd:12"])
def test_a_real_level_is_won_alike_on_any_threads_and_resumes(tmp_path, level):
    arguments = ("kgr", "--scenario", level, "--cell", "/hero/i", "--cell", "/hero/j",
                 "--fewer", "/gold")
    expected = seek(tmp_path, *arguments, "--threads", 1, "--max-states", 20_000)
    check_win(tmp_path / "found/win.jsonl", "kgr")
    arguments += ("--threads", 3, "--work-dir", "work")
    seek(tmp_path, *arguments, "--max-states", expected[0]["states"] // 2, code=4)
    assert seek(tmp_path, *arguments) == expected


def test_threads_and_resumes_change_nothing_but_the_seed_does(tmp_path, cave):
    expected = seek(tmp_path, cave, "--threads", 1)
    assert seek(tmp_path, cave, "--threads", 5) == expected
    for cells in (1, 150, expected[0]["states"] // 2):
        cut, _ = seek(tmp_path, cave, "--work-dir", "work", "--max-states", cells, code=4)
        assert cut["incomplete_because"] == "max_states"
    assert seek(tmp_path, cave, "--work-dir", "work") == expected
    assert seek(tmp_path, cave, "--seed", 1)[0]["transitions"] != expected[0]["transitions"]


def test_a_damaged_or_foreign_checkpoint_is_refused(tmp_path, cave):
    arguments = ("traverse", cave, "--seek", "--work-dir", tmp_path, "--max-states", 100)
    lockstep(*arguments, code=4)
    assert "another --fewer" in lockstep(*arguments, "--fewer", "/gold", code=2).stderr
    saved = tmp_path / "search-1-seek/seek"
    saved.write_bytes(saved.read_bytes()[:-20])
    assert "checksum is wrong" in lockstep(*arguments, code=2).stderr


def test_finding_nothing_proves_nothing(tmp_path):
    report = traverse(plugin(tmp_path, "cave", SIDE=7, SEALED=1), "--seek", code=4, timeout=60)
    assert (report["incomplete_because"], report["findings"], report["wins"]) == ("seek", [], 0)


@pytest.mark.unsanitized
def test_a_long_seek_keeps_its_cap_and_seldom_writes_json(tmp_path):
    game = plugin(tmp_path, "cave", SIDE=61, SEALED=1, WRITES=12_000)
    arguments = (game, "--seek", *HINTS, "--max-states", 60_000, "--work-dir", tmp_path / "work")
    report = json.loads(capped(least_mebibytes(game), *arguments).stdout)
    assert report["incomplete_because"] == "max_states" and report["transitions"] > 10 * 12_000


def test_a_runtime_behind_the_protocol(tmp_path):
    game = plugin(tmp_path, "cave", SIDE=9)
    report, _ = seek(tmp_path, served(game))
    assert report["wins"] == 1
    check_win(tmp_path / "found/win.jsonl", game)


@pytest.mark.parametrize("flags", [(), ("no-save",)])
def test_content_and_breaches_of_an_external_runtime(tmp_path, flags):
    report, _ = seek(tmp_path, maze("breach", *flags), "--max-states", 12, code=1)
    assert report["shortest_win"] == 4 and set(report["reached"]) == {"key", "exit"}
    assert (report["not_seen"], report["unreached"]) == (["treasure"], None)
    assert report["findings"] == ["invariant:undeclared"]


def test_a_campaign(tmp_path):
    reports = lockstep_json("traverse", "tactics", "--campaign", "--seek", "--witnesses", tmp_path)
    assert [report["wins"] for report in reports] == [1] * 5
    check_win(tmp_path / "campaign.jsonl", "tactics")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("--seek", "--cell", "/hero/xx"), "did you mean '/hero/x'"),
        (("--seek", "--cell", "hero"), "starts with /"),
        (("--seek", "--more", "/gold:0"), "a step of 1 or more"),
        (("--fewer", "/gold"), "--seek"),
        (("--seek", "--coarse"), "--coarse"),
    ],
)
def test_bad_hints(cave, arguments, message):
    assert message in lockstep("traverse", cave, *arguments, code=2).stderr
