"""The morning's report: one table and page for a traversal of many levels."""

import html
import json
import re

from harness import lockstep, page_in_browser
from traverse.runs import MAPS


def rows_of(text):
    table = text[text.rindex("\nlevel  "):].strip().split("\n")
    return {line.split()[0]: line for line in table}


def write_maps(folder):
    (folder / "maps").mkdir()
    drop = json.loads((MAPS / "one-way-drop.json").read_text())
    (folder / "maps/one-way-drop.json").write_text(json.dumps(drop))
    sealed = {**drop, "tiles": [drop["tiles"][0], "#o.o#E#", *drop["tiles"][2:]]}
    (folder / "maps/sealed.json").write_text(json.dumps(sealed))


def test_the_table_and_its_pages(tmp_path):
    write_maps(tmp_path)
    (tmp_path / "maps/torn.json").write_text("{")
    rows = rows_of(lockstep("traverse", "tactics", "--scenario", "maps/*.json", "--max-time", "1h",
                            "--witnesses", "found", "--html", "night.html", cwd=tmp_path,
                            code=2).stdout)
    assert re.search(r"won: \d+ commands? .* found/one-way-drop/softlock.jsonl",
                     rows["maps/one-way-drop.json"])
    assert "proved unwinnable" in rows["maps/sealed.json"]
    assert "failed" in rows["maps/torn.json"]

    index = page_in_browser(tmp_path / "night.html", "")
    assert "3 levels: 1 won, 1 proved unwinnable, 1 failed; 2 with softlocks</h3>" in index
    links = re.findall(r'<a href="([^"]+)"', index)
    assert len(links) == 4 and all((tmp_path / link).exists() for link in links)

    level = page_in_browser(tmp_path / "night-one-way-drop.html", "")
    paths, crossings = re.search(r'data-paths="(\d+)" data-crossings="([^"]*)"', level).groups()
    # A cross is where a witness leaves its soldier, in the middle of a tile of 28 pixels.
    ends = [json.loads(witness.read_text().splitlines()[-1])["values"]["squad"][0]["at"]
            for witness in (tmp_path / "found/one-way-drop").glob("softlock-*.jsonl")]
    assert int(paths) == 1 and len(ends) == 2
    assert sorted(json.loads(html.unescape(crossings))) == sorted(
        [28 * at["x"] + 14, 28 * at["y"] + 14] for at in ends)


def test_a_seek_that_runs_dry_is_followed_by_a_proof(tmp_path):
    write_maps(tmp_path)
    rows = rows_of(lockstep("traverse", "tactics", "--scenario", "maps/*.json", "--scenario",
                            "map04-*", "--seek", cwd=tmp_path, code=1).stdout)
    assert "proved unwinnable" in rows["maps/sealed.json"]
    assert re.search(r"won: \d+ commands? .* unknown", rows["map04-pump-house"])
