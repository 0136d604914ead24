"""The built-in games' ledgers, against the real ROMs and the emulator's recording."""

import pytest
from harness import ROOT, lockstep, lockstep_json


@pytest.mark.parametrize("game, has_original", [("efp", True), ("kgr", True), ("tactics", False)])
def test_every_claim_holds_and_every_constant_is_covered(game, has_original):
    [report] = lockstep_json("claims", "check", ROOT / "games" / game / "claims.yaml")
    assert report["constants"] > 0 and report["uncovered"] == []
    assert any(claim["supports_parity"] for claim in report["claims"]) == has_original


def test_the_emulator_repeats_the_cited_traces():
    efp = ROOT / "games" / "efp"
    traces = efp / "claims.jsonl", efp / "claims-lap.jsonl"
    lockstep("replay", *traces, "--runtime", f"libretro:{efp / 'nestopia.json'}")
