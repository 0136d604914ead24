"""The README's first screen is what the demo prints."""

import subprocess

import pytest

from docs.pages import examples
from harness import LOCKSTEP, ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/explain.md"])
def test_the_explanation_that_a_page_shows_is_the_demo_s(tmp_path, page):
    printed = subprocess.run([ROOT / "tools/demo_port.sh", LOCKSTEP, tmp_path], check=True,
                             capture_output=True, text=True).stdout
    [shown] = [example.text for example in examples(page) if "suspects:" in example.text]
    lines = [line.strip() for line in shown.splitlines() if line.strip() not in ("", "...")]
    assert len(lines) > 5 and [line for line in lines if line not in printed] == []
