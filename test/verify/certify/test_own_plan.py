"""Lockstep's own plan, on this build and the checkout's data instead of a release archive."""

import tarfile

import yaml
from harness import LOCKSTEP, ROOT, lockstep


def test_the_quick_gates_pass_and_the_open_ones_stay_open(tmp_path):
    package, manifest = tmp_path / "lockstep.tar", tmp_path / "manifest.yaml"
    with tarfile.open(package, "w") as archive:
        archive.add(LOCKSTEP, "bin/lockstep")
        for folder in "games", "traces":
            archive.add(ROOT / folder, f"share/lockstep/{folder}")
    skipped = ["clean_build", "campaign_traversal", "package_contents"]
    options = ["--package", package, "--commit", "test", "--engine-version", "0", "-o", manifest]
    options += [f"--skip={gate}" for gate in skipped]
    lockstep("certify", "run", ROOT / "certification" / "plan.yaml", *options, code=4)
    gates = yaml.safe_load(manifest.read_text())["gates"]
    still_open = {name for name, status in gates.items() if status != "pass"}
    assert still_open == {*skipped, "windows_native", "human_visual_acceptance"}
    records = list(tmp_path.glob("manifest.evidence/*/record.json"))
    assert len(records) > 5
    for record in records:
        assert str(tmp_path) not in record.read_text() and str(ROOT) not in record.read_text()
