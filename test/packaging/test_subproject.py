"""Lockstep as a Meson subproject, fetched from a git URL with the wrap file in the docs."""

import json
import re
import shutil

from harness import ROOT, lockstep


def test_a_game_builds_against_a_subproject(tmp_path, run):
    origin, project = tmp_path / "origin", tmp_path / "vault"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build*", "dist"))
    run("git", "init", "--initial-branch=main", cwd=origin)
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=origin)

    lockstep("new", project, "--lang", "c")
    wrap = re.search(r"```ini\n(.*?)```", (ROOT / "docs/installing.md").read_text(), re.S)[1]
    (project / "subprojects").mkdir()
    (project / "subprojects/lockstep.wrap").write_text(wrap.replace("URL", origin.as_uri()))
    run("meson", "setup", "build", "--force-fallback-for=lockstep", "-Dauto_features=disabled",
        cwd=project)

    # The whole program would take minutes; one source shows that the subproject's flags are right.
    sources = "subprojects/lockstep"
    run("ninja", "-C", "build", "vault.so", f"../{sources}/canonical/sha256.cc^", cwd=project)
    lockstep("replay", "traces", "--runtime", "build/vault.so", cwd=project)
    tests = json.loads(run("meson", "introspect", "--tests", "build", cwd=project))
    assert {test["cmd"][0] for test in tests} == {str(project / "build" / sources / "lockstep")}
