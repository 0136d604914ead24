"""Hashes come from hashlib and deflate streams from Python's zlib."""

import hashlib
import json

import pytest

from extract import mi_files as files
from extract.mi_files import burp, deflated, rom, stored
from harness import lockstep, lockstep_json


def unpack(tmp_path, image, *options, code=0):
    (tmp_path / "game").write_bytes(image)
    result = lockstep("extract", "mi", "rom", tmp_path / "game", "-o", tmp_path / "out", *options,
                      code=code)
    index = json.loads((tmp_path / "out" / "index.json").read_text())
    return index, [e for a in index["data"]["archives"] for e in a["entries"]], result.stderr


@pytest.mark.parametrize("order, unit", [("z64", 1), ("v64", 2), ("n64", 4)])
def test_a_rom_unpacks_in_any_byte_order(tmp_path, order, unit):
    assets = [files.EXAMPLE_SCRIPT, files.static_model(), files.animated_model(),
              files.level_model(), b"\4 only starts like a level", files.EXAMPLE_SCRIPT]
    packed = [*map(deflated, assets[:4]), *map(stored, assets[4:])]
    image = rom(burp(*packed[:3]), b"Burp by chance, Burp", burp(*packed[3:]), b" Burp\0\0\0")
    given = files.in_order(image, unit)
    index, entries, _ = unpack(tmp_path, given)
    assert (index["data"]["byte_order"], index["data"]["title"]) == (order, "A TEST")
    assert index["data"]["md5"] == hashlib.md5(image).hexdigest()
    assert set(index["evidence"]) == {
        "sha256:" + hashlib.sha256(x).hexdigest() for x in (image, given)}
    assert [entry["kind"] for entry in entries] == [
        "script", "static", "animated", "level", "unknown", "script"]
    assert entries[0]["file"] == "scripts/00000084.sool"
    for entry, asset, (_, _, data) in zip(entries, assets, packed):
        assert (tmp_path / "out" / entry["file"]).read_bytes() == asset
        assert entry["sha256"] == hashlib.sha256(asset).hexdigest()
        assert image[entry["offset"]:][:entry["stored_size"]] == data


@pytest.mark.parametrize("header, release, how", [
    ({}, "USA", "check_codes"),
    ({"code": b"NMIS", "check_codes": "5F6DDEA24DD9E759"}, "Spain 1.1", "check_codes"),
    ({"code": b"NMID", "check_codes": "00" * 8}, "Germany", "game_code"),
    ({"code": b"NXXE", "check_codes": "00" * 8}, None, None),
])
def test_a_header_alone_names_a_release_with_a_warning(tmp_path, header, release, how):
    index, _, errors = unpack(tmp_path, rom(burp(stored(b"data")), **header))
    assert (index["data"]["release"], index["data"]["identified_by"]) == (release, how)
    assert ("the MD5 is not" if release else "not a known release") in errors


@pytest.mark.parametrize("entry, message", [
    ((100, 4, deflated(bytes(100_000))[2]),
     "0x70: the deflate stream holds more than the 100 bytes"),
    ((100, 4, deflated(b"short")[2]), "0x70: the deflate stream ends after 5 of the 100 bytes"),
    ((256, 4, deflated(bytes(range(256)))[2][:50]), "0x70: the deflate stream is cut off"),
    ((100, 4, b"\xff\xff"), "0x70: the deflate stream is damaged"),
    (deflated(bytes(2000)), "0x48: the entry for the data at 0x70 would unpack to 2,000 bytes"),
    ((5, 0, b"four"), "0x48: the entry for the data at 0x70 is stored, but its sizes differ"),
    ((4, 9, b"four"), "0x48: the entry for the data at 0x70 has the unknown method 9"),
], ids=range(7))
def test_a_bad_entry_is_reported_and_the_rest_go_on(tmp_path, entry, message):
    size, method, data = deflated(b"good")
    image = rom(burp(entry, (size, method, data + b"unused")))
    _, (bad, good), errors = unpack(tmp_path, image, "--max-size", "1K", code=2)
    assert "game: offset " + message in errors
    assert bad["error"].startswith("offset " + message)
    assert (tmp_path / "out" / good["file"]).read_bytes() == b"good"


def test_stored_entries_that_overstate_their_size_leave_room_for_the_rest(tmp_path):
    liar = (16 << 20, *stored(b"four")[1:])
    unpack(tmp_path, rom(burp(*[liar] * 17, stored(b"good"))), code=2)
    assert b"good" in [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]


def test_entries_at_one_offset_do_not_overwrite_each_other(tmp_path):
    image = bytearray(rom(burp(stored(b""), stored(b"abcd"), stored(b"ab"))))
    image[0x7C:0x80] = image[0x68:0x6C]
    _, (empty, *entries), _ = unpack(tmp_path, image)
    assert empty["file"] is None
    assert [(tmp_path / "out" / entry["file"]).read_bytes() for entry in entries] == [b"abcd",
                                                                                      b"ab"]


@pytest.mark.parametrize("image, message", [
    (b"PK\3\4" + bytes(99), "offset 0x0: not a Nintendo 64 ROM"),
    (files.in_order(rom(), 4) + b"xy", "offset 0x40: the size of a ROM in n64 order"),
    (rom(bytes(16)), "offset 0x50: no 'Burp' archive found"),
], ids=range(3))
def test_a_wrong_file_is_refused(tmp_path, image, message):
    (tmp_path / "game").write_bytes(image)
    assert message in lockstep("extract", "mi", "rom", tmp_path / "game", code=2).stderr


def test_symbols(tmp_path):
    lockstep("extract", "mi", "symbols", "-o", tmp_path / "game.sym")
    assert (tmp_path / "game.sym").read_text().splitlines() == [
        "8006C9A0 set_text_rgb", "8006C9BC set_text_alpha", "8006C9C8 set_text_bg_rgba",
        "8006C9EC set_text_bg_margins", "8006DB84 print_text"]
    assert "print_text = 0x8006DB84;" in lockstep("extract", "mi", "symbols", "--format",
                                                  "ld").stdout
    assert lockstep_json("extract", "mi",
                         "symbols")[0]["data"]["symbols"][1]["address"] == 0x8006C9BC
