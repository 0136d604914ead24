"""Vaults, checked against Python's hashlib and coreutils' sha256sum."""

import hashlib
import json
import os
import random
import subprocess

import pytest
from harness import lockstep, lockstep_json

MIB = 1 << 20
FILES = {
    b"GAME.EXE": b"MZ",
    b"empty": b"",
    b"data/level 1.map": b"walls",
    b"data-2": b"sorts between data and data/",
    b"new\nline": b"1",
    b"back\\slash": b"2",
    b"return\r": b"3",
    b"-dash": b"4",
    b"caf\xc3\xa9": b"5",
    b"CAF\x90.DOS": b"6",
    b"\x1b[31mred": b"7",
}


@pytest.fixture
def media(tmp_path):
    folder = tmp_path / "disc"
    (folder / "data").mkdir(parents=True)
    (folder / "saves").mkdir()
    for name, content in FILES.items():
        (folder / os.fsdecode(name)).write_bytes(content)
    (folder / "start").symlink_to("GAME.EXE")
    (folder / "data" / "loop").symlink_to("..")
    return folder


@pytest.fixture
def vault(media, tmp_path):
    lockstep("inventory", "create", media, "-o", tmp_path / "vault")
    return tmp_path / "vault"


def entries(vault, kind):
    listed = json.loads((vault / "inventory.json").read_text())["entries"]
    return [entry for entry in listed if entry["kind"] == kind]


def unlock(vault):
    subprocess.run(["chmod", "-R", "u+w", vault], check=True)


def test_every_file_is_copied_and_listed_in_byte_order(vault):
    listed = entries(vault, "file")
    names = [bytes.fromhex(e.get("path_hex", e["path"].encode().hex())) for e in listed]
    assert names == sorted(FILES)
    for name, entry in zip(names, listed):
        digest = hashlib.sha256(FILES[name]).hexdigest()
        assert (entry["size"], entry["sha256"]) == (len(FILES[name]), digest)
        assert entry["id"] == "sha256:" + digest
        assert (vault / "media" / os.fsdecode(name)).read_bytes() == FILES[name]
    assert [(e["path"], e["target"]) for e in entries(vault, "link")] == [
        ("data/loop", ".."),
        ("start", "GAME.EXE"),
    ]
    assert [e["path"] for e in entries(vault, "folder")] == ["data", "saves"]
    lockstep("inventory", "verify", vault)


def test_sha256sum_reads_the_list(vault):
    checked = subprocess.run(
        ["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=vault, capture_output=True, check=True
    )
    assert checked.stdout.count(b": OK\n") == len(FILES)


def test_nothing_is_writable(vault):
    for path in [vault, *vault.glob("*"), *vault.glob("media/*"), vault / "media/data/level 1.map"]:
        assert path.is_symlink() or path.stat().st_mode & 0o222 == 0


def test_the_inventory_depends_on_content_alone(media, vault, tmp_path):
    os.utime(media / "GAME.EXE", (0, 0))
    [again] = lockstep_json("inventory", "create", f"{media}/", "-o", f"{tmp_path}/new/again/")
    stored = (vault / "inventory.json").read_bytes()
    assert again["inventory_sha256"] == hashlib.sha256(stored).hexdigest()


def test_verify_names_each_difference(vault):
    unlock(vault)
    (vault / "media/GAME.EXE").write_bytes(b"ZM")
    (vault / "media/start").unlink()
    (vault / "media/start").symlink_to("empty")
    (vault / "media/\x1b[31mred").unlink()
    (vault / "media/saves/slot1").write_bytes(b"")
    (vault / "SHA256SUMS").write_bytes(b"")
    [report] = lockstep_json("inventory", "verify", vault, code=1)
    assert report["changed"] == ["SHA256SUMS", "media/GAME.EXE", "media/start"]
    assert report["missing"] == ["media/\x1b[31mred"]
    assert report["added"] == ["media/saves/slot1"]
    text = lockstep("inventory", "verify", vault, code=1).stdout
    assert "added: media/saves/slot1\n" in text and "\x1b" not in text


@pytest.mark.parametrize("tail", [b"", b"end"])
def test_a_long_file_with_holes(tmp_path, tail):
    content = random.Random(1).randbytes(5 * MIB) + bytes(7 * MIB) + tail
    (tmp_path / "disc.iso").write_bytes(content)
    lockstep("inventory", "create", tmp_path / "disc.iso", "-o", tmp_path / "vault")
    assert entries(tmp_path / "vault", "file")[0]["sha256"] == hashlib.sha256(content).hexdigest()
    assert (tmp_path / "vault/media/disc.iso").read_bytes() == content


def test_a_link_to_outside_is_followed_only_on_request(media, tmp_path):
    (tmp_path / "rom").write_bytes(b"rom")
    (media / "rom").symlink_to("../rom")
    assert "outside" in lockstep("inventory", "create", media, "-o", tmp_path / "a").stderr
    assert (tmp_path / "a/media/rom").is_symlink()
    lockstep("inventory", "create", media, "-o", tmp_path / "b", "--follow-links")
    (tmp_path / "rom").unlink()
    assert (tmp_path / "b/media/rom").read_bytes() == b"rom"
    lockstep("inventory", "verify", tmp_path / "b")


def test_refusals_leave_nothing_behind(media, vault, tmp_path):
    def refusal(source, target):
        return lockstep("inventory", "create", source, "-o", target, code=2).stderr

    assert "never replaces" in refusal(media, vault)
    assert "inside the media" in refusal(media, media / "vault")
    assert "holds no file" in refusal(media / "saves", tmp_path / "other")
    assert "No such file" in refusal(tmp_path / "absent", tmp_path / "other")
    os.mkfifo(media / "pipe")
    assert "pipe or socket" in refusal(media, tmp_path / "other")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["disc", "vault"]


@pytest.mark.parametrize(
    "old, new, line",
    [('"version":1', '"version":2', 1), ('"-dash"', '"../x"', 3), ('"-dash"', '"z"', 4)],
)
def test_a_damaged_inventory_names_its_line(vault, old, new, line):
    unlock(vault)
    stored = vault / "inventory.json"
    stored.write_text(stored.read_text().replace(old, new))
    assert f"inventory.json:{line}: " in lockstep("inventory", "verify", vault, code=2).stderr
