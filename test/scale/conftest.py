import hashlib
import json

import pytest
from harness import ROOT, build_plugin

PACKS = {
    "easy.pack": '{"1":{"depth":3},"2":{"depth":4},"deep":{"depth":20}}',
    "more/odd.pack": '{"broken":{\n"depth":300},"stuck":{"depth":2,"rules":"endless"}}',
}


def file_entry(path):
    digest = hashlib.sha256(PACKS[path].encode()).hexdigest()
    return {"path": path, "kind": "file", "size": len(PACKS[path]), "sha256": digest,
            "id": "sha256:" + digest}


@pytest.fixture(scope="session")
def inventory_hash():
    """Of the inventory as docs/evidence.md describes it."""
    entries = [file_entry("easy.pack"), {"path": "more", "kind": "folder"},
               file_entry("more/odd.pack")]
    lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
    return hashlib.sha256(f'{{"version":1,"entries":[\n{lines}\n]}}\n'.encode()).hexdigest()


@pytest.fixture(scope="session")
def caves_plugin(tmp_path_factory, inventory_hash):
    media = json.dumps({"files": ["*.pack"], "sha256": inventory_hash, "places": ["packs"]})
    return build_plugin(ROOT / "test/scale/caves.cc", tmp_path_factory.mktemp("caves") / "caves.so",
                        f"-DMEDIA={json.dumps(media)}")


@pytest.fixture
def caves(caves_plugin, tmp_path, monkeypatch):
    """The plug-in, with its packs in their usual place in the working folder."""
    (tmp_path / "packs/more").mkdir(parents=True)
    for path, text in PACKS.items():
        (tmp_path / "packs" / path).write_text(text)
    monkeypatch.chdir(tmp_path)
    return caves_plugin
