"""Whatever the first release stored still works. README.md says how the samples were made."""

import json
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, lockstep, lockstep_json
from oracle.libretro.roms import nes_rom
from release.support import assert_save_restores

WALK = "exec:./walk.py"


@pytest.mark.parametrize("trace, steps", [
    ("hanoi.jsonl", 8), ("pegs.jsonl", 4), ("tactics.jsonl", 4), ("efp.jsonl", 4),
    ("map.jsonl", 3), ("hash-only.jsonl.gz", 4),
])
def test_traces_of_built_in_games(trace, steps):
    [report] = lockstep_json("replay", trace)
    assert (report["verdict"], report["hashed_frames"]) == ("match", steps)


@pytest.mark.parametrize("game", ["hanoi", "pegs", "tactics", "efp"])
def test_saves_of_built_in_games(game):
    assert_save_restores(game, game)


def test_a_libretro_profile_with_its_trace_and_save():
    Path("walk.nes").write_bytes(nes_rom())
    lockstep("replay", "libretro.jsonl", "--runtime", "libretro:libretro-profile.json")
    assert_save_restores("libretro:libretro-profile.json", "libretro")


def test_a_gdb_profile_with_its_trace():
    Path("pc").mkdir()
    subprocess.run([ROOT / "profiles/pc/build.sh", "pc"], check=True)
    lockstep("replay", "gdb.jsonl", "--runtime", "gdb:gdb-profile.json")


def test_a_replay_baseline_excuses_its_field_and_no_other():
    replay = "replay", "walk.jsonl", "--runtime", WALK
    lockstep(*replay)
    walk = Path("walk.py")
    walk.write_text(walk.read_text().replace('"y": y}', '"y": 2 * y}'))
    lockstep(*replay, code=1)
    lockstep(*replay, "--baseline", "replay-baseline.json")
    walk.write_text(walk.read_text().replace('{"x": x,', '{"x": -x,'))
    lockstep(*replay, "--baseline", "replay-baseline.json", code=1)


def test_a_map_gives_the_same_report_and_its_baseline_excuses_it():
    search = "traverse", "tactics", "--scenario", "map.json"
    [report] = lockstep_json(*search, code=1)
    stored = json.loads(Path("map-report.json").read_text())
    del stored["notes"]  # These are prose.
    assert {key: report[key] for key in stored} == stored
    [report] = lockstep_json(*search, "--baseline", "traversal-baseline.json")
    assert report["accepted"] == stored["findings"]


def test_a_checkpoint_resumes_to_the_report_of_a_fresh_search():
    result = lockstep("traverse", WALK, "--work-dir", "work", "--json")
    assert "resum" in result.stderr
    resumed = json.loads(result.stdout)
    [fresh] = lockstep_json("traverse", WALK)
    # A resume may add a remark about the older checkpoint.
    for key in fresh.keys() - {"caveats", "notes"}:
        assert resumed[key] == fresh[key], key
    assert (resumed["states"], resumed["transitions"]) == (5 * 5, 2 * 4 * 5)


def test_an_inventory_and_a_ledger():
    lockstep("inventory", "verify", "vault")
    check = "claims", "check", "claims.yaml", "--media", "vault"
    assert "5 claims, of which 3" in lockstep(*check).stdout


def test_a_manifest_verifies_with_its_evidence():
    [report] = lockstep_json("certify", "verify", "manifest.yaml", "package.tar.gz",
                             "--plan", "plan.yaml", code=4)
    assert report["faults"] == []
    assert list(report["manifest"]["gates"].values()) == ["pass"] * 5 + ["pending"] * 2


def test_a_plan_runs():
    [report] = lockstep_json("certify", "run", "plan.yaml", "--package", "package.tar.gz",
                             "-o", "again.yaml", code=4)
    assert list(report["manifest"]["gates"].values()) == ["pass"] * 5 + ["pending"] * 2
