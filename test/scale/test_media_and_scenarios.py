import json
import shutil
from pathlib import Path

import pytest
from harness import ROOT, build_plugin, lockstep, lockstep_json, parse_lines, read_lines, served


def record(game, scenario, *options, output="run.jsonl", code=0):
    return lockstep("record", game, "--scenario", scenario, "--random", 99, "-o", output, *options,
                    code=code)


def test_scenarios_are_listed_from_the_media_and_loaded_only_when_asked(caves, inventory_hash):
    record(caves, "easy.pack:2")
    lines = read_lines("run.jsonl")
    assert lines[1]["scenarios"] == ["easy.pack:1", "easy.pack:2", "easy.pack:deep",
                                     "more/odd.pack:broken", "more/odd.pack:stuck"]
    assert lines[1]["provenance"]["media"] == {"name": "packs", "sha256": inventory_hash}
    assert (lines[-1]["tick"], lines[-1]["status"]) == (4, "won")
    assert ("more/odd.pack:2: byte 9: /broken/depth: expected an integer from 1 to 255, found 300"
            in record(caves, "more/odd.pack:broken", code=2).stderr)
    assert "did you mean 'easy.pack:deep'" in record(caves, "easy.pack:depp", code=2).stderr


def test_a_folder_is_pinned_by_the_hash_of_its_inventory(caves, inventory_hash):
    [made] = lockstep_json("inventory", "create", "packs", "-o", "vault")
    assert made["inventory_sha256"] == inventory_hash
    record(caves, "easy.pack:1", "--media", "vault")
    Path("packs/scores.dat").write_text("not one of the files that count")
    record(caves, "easy.pack:1", "--media", "packs/")
    Path("packs/easy.pack").write_text('{"1":{"depth":4}}')
    assert f"expected {inventory_hash}" in record(caves, "easy.pack:1", code=2).stderr
    assert "is a folder, not a file" in record(caves, "", "--media", "run.jsonl", code=2).stderr
    shutil.rmtree("packs")
    assert "it is not at packs" in record(caves, "", code=2).stderr


def test_a_stored_inventory_names_the_files_that_differ(caves, tmp_path):
    lockstep("inventory", "create", "packs", "-o", "vault")
    media = json.dumps({"inventory": "vault/inventory.json", "places": ["packs"]})
    game = build_plugin(ROOT / "test/scale/caves.cc", tmp_path / "pinned.so",
                        f"-DMEDIA={json.dumps(media)}")
    Path("packs/unlisted.pack").write_text("not JSON, and never shown to the game")
    record(game, "easy.pack:1")
    Path("packs/easy.pack").write_text("{}")
    Path("packs/more/odd.pack").unlink()
    assert "easy.pack has changed, more/odd.pack is missing" in record(game, "", code=2).stderr


@pytest.mark.parametrize("name, content", [
    ("a.bin", b"\0\x05\xff\r\n"),
    ("a.lvl", b"depth\n5\n"),
    ("windows.lvl", "depth\r\n5".encode("utf-16")),
    ("a.json", b'\xef\xbb\xbf{"depth":\r\n5}'),
])
@pytest.mark.parametrize("through", [str, served])
def test_a_scenario_file_of_any_type_is_pinned_by_its_trace(caves, name, content, through):
    Path(name).write_bytes(content)
    record(through(caves), name, output="traces/run.jsonl")
    lines = read_lines("traces/run.jsonl")
    assert (lines[2]["scenario"], lines[-1]["tick"]) == (f"../{name}", 5)
    lockstep("replay", "traces", "--runtime", through(caves))
    Path(name).write_bytes(content + b" ")
    assert "has changed" in lockstep("replay", "traces", "--runtime", caves, code=2).stderr


@pytest.mark.parametrize("text, message", [
    ('{"depth":5,}', "a.json:1: byte 12"),
    ('{"depht":5}', "/depht: unknown key; did you mean 'depth'?"),
    ('{"depth":"5"}', '/depth: expected an integer from 1 to 255, found "5"'),
    ('{"depth":5,"rules":"wild"}', "/rules: expected one of [fair, endless]"),
    ("[]", "expected an object"),
])
def test_a_wrong_read_of_json_refuses_the_scenario_with_its_place(caves, text, message):
    Path("a.json").write_text(text)
    assert message in record(caves, "a.json", code=2).stderr


def test_a_save_holds_only_what_is_in_use(caves):
    reset = {"op": "reset", "scenario": "easy.pack:deep"}
    steps = [{"op": "step", "sequence": n + 1, "tick": n, "command": "drop",
              "args": {"black": n == 1}} for n in range(4)]

    def serve(*requests):
        text = "".join(json.dumps(request) + "\n" for request in requests)
        return parse_lines(lockstep("serve", caves, stdin=text).stdout)

    *_, before, saved = serve(reset, *steps, {"op": "save"})
    key, unkeyed = saved["state"].split(".")[3:5]
    # The notes: a bit for each id, 3, and "two". Then four stones, of which one has a colour.
    assert (len(key) // 2, len(unkeyed) // 2) == (2 + 2 + 5 + 2 + 4 * 9 + 1, 2 + 4 * 4)
    assert serve(reset, {"op": "restore", "state": saved["state"]})[-1] == before
    lockstep("check", caves, "--scenario", "easy.pack:deep", "--steps", 40)


def test_a_search_stores_only_what_is_in_use_while_states_grow(caves):
    search = ("traverse", caves, "--scenario", "easy.pack:deep", "--threads", 2)
    [narrow] = lockstep_json(*search)
    [whole] = lockstep_json(*search, "--work-dir", "work")
    # A full binary tree of depth 6, and a chain of 14 below each leaf.
    assert narrow["states"] == whole["states"] == 2**7 - 1 + 2**6 * 14
    assert narrow["complete"]
