"""The commands of docs/port.md, as they stand there."""

import os
import shutil
from pathlib import Path

import yaml

import manual
from harness import BUILD
from oracle.target.programs import WARREN


def test_the_page_leads_from_a_build_to_a_passing_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}:{os.environ['PATH']}")
    shutil.copy(WARREN / "warren.c", tmp_path)
    [profile], [job] = manual.blocks("port.md", "json"), manual.blocks("port.md", "yaml")
    Path("warren.json").write_text(profile)
    steps = list(manual.steps("port.md"))
    assert [code for _, code, _ in steps].count(1) == 1
    for step in steps:
        manual.run_step(*step)
    for command in yaml.safe_load(job)["verify"]["script"]:
        manual.run_step(command)
    assert 'failures="0"' in Path("replay.xml").read_text()
