"""The value map, on a page of RAM in a real emulator. Python's struct gives the expected values."""

import json
import random
import struct

import pytest

from oracle.libretro.playing import press, record
from oracle.libretro.roms import byte_at, nes_runtime

PAGE = 0x200


def snapshot(folder, data, **profile):
    return record(folder, nes_runtime(folder, data, **profile), [press()])[0]


def decoded(data, order, form):
    """By the description of the types in stable-retro's manual."""
    if form in "ui":
        return int.from_bytes(data, "big" if order == ">" else "little", signed=form == "i")
    nibbles = (data if order == ">" else data[::-1]).hex()
    return int("".join(str(int(n, 16) % 10) for n in (nibbles if form == "d" else nibbles[1::2])))


def test_every_type_of_a_stable_retro_file(tmp_path):
    data = b"\xff" * 8 + random.Random(1).randbytes(64) + bytes([2, 1, 4, 3, 3, 4, 1, 2])
    info, expected = {}, {}
    for order in "<>=|":
        for form in "uidn":
            for width in range(1, 2 if order == "|" else 9):
                for at in (0, 8, 21, 40):
                    name = f"{order}{form}{width} at {at}"
                    info[name] = {"address": PAGE + at, "type": f"{order}{form}{width}"}
                    expected[name] = decoded(data[at:at + width], order, form)
    for kind, at, mask, value in [
        ("><u4", 72, -1, 0x01020304),
        (">=u4", 72, -1, 0x01020304),
        ("<>u4", 76, -1, 0x01020304),
        ("<=u4", 76, -1, 0x02010403),
        ("><d4", 72, -1, 1020304),
        ("|u1", 0, 0x30, 0x30),
        ("<i2", 0, -16, -16),
    ]:
        info[kind] = {"address": PAGE + at, "type": kind, "mask": mask}
        expected[kind] = value
    (tmp_path / "data.json").write_text(json.dumps({"info": info}))
    reply = snapshot(tmp_path, data, stable_retro="data.json", values={"boots": byte_at(10)})
    assert reply["values"] == {**expected, "boots": 1}


def test_floats_tables_and_arithmetic(tmp_path):
    data = struct.pack("<f", -1.625) + struct.pack(">d", 0.1) + struct.pack("<fB", 1e999, 0xA7)
    last = byte_at(PAGE + 16)
    values = {
        "scaled": {**byte_at(PAGE, "<f4"), "scale": 4},
        "bits": {**byte_at(PAGE + 4, ">f8"), "as": "bits"},
        "endless": {**byte_at(PAGE + 12, "<f4"), "scale": 1},
        "nibble": {**last, "mask": "0xF0", "shift": 4, "add": -1},
        "flag": {**last, "mask": 8, "as": "boolean"},
        "é\n": {**last, "table": {"0xA7": "door", "1": 5}},
        "type": {"address": {**last, "table": {"1": 5}, "otherwise": None}},
    }
    assert snapshot(tmp_path, data, values=values)["values"] == {
        "scaled": -7,
        "bits": 0x3FB999999999999A,
        "endless": "inf",
        "nibble": 9,
        "flag": False,
        "é\n": "door",
        "type": {"address": None},
    }


# A head pointer, a null pointer, a count, then three nodes of (next, kind, health) in a ring.
NODES = struct.pack("<HHBx" + "HBb" * 3, 0x20A, 0, 2, 0x20E, 1, -5, 0x206, 2, 20, 0x20A, 1, 30)
FIELDS = {"kind": {"offset": 2, "type": "|u1"}, "health": {"offset": 3, "type": "|i1"}}
ARRAY = {"address": "head+6", "count": 3, "stride": 4, "fields": FIELDS}
LIST = {"address": "[head]", "next": "[@]", "fields": FIELDS}


def test_pointers_arrays_and_lists(tmp_path):
    first, second, third = ({"kind": k, "health": h} for k, h in [(1, -5), (2, 20), (1, 30)])
    column = {"health": {"address": "head + 9 + 4*#", "type": "|i1"}}
    cases = {
        "chain": ({"address": "[[head]]+3", "type": "|i1"}, -5),
        "null": ({"address": "[[head+2]]+3", "type": "|i1"}, None),
        "record": ({"address": "[head]", "fields": FIELDS}, second),
        "absent": ({"address": "[head+2]", "fields": FIELDS}, None),
        "words": ({"address": "head", "type": "pointer", "count": 2}, [0x20A, 0]),
        "array": (ARRAY, [first, second, third]),
        "counted": ({**ARRAY, "count": byte_at(PAGE + 4)}, [first, second]),
        "alive": ({**ARRAY, "where": {"path": "/health", "min": 0}}, [second, third]),
        "column": ({**ARRAY, "count": 2, "fields": column}, [{"health": -5}, {"health": 20}]),
        "ring": (LIST, [second, first, third]),
        "until": ({**LIST, "until": "head+14"}, [second, first]),
        "empty": ({**LIST, "address": "[head+2]"}, []),
        "kept": ({**LIST, "where": {"offset": 0, "type": "pointer", "not": "head+6"}},
                 [first, third]),
    }
    values = {name: value for name, (value, _) in cases.items()}
    reply = snapshot(tmp_path, NODES, symbols={"head": "0x200"}, values=values)
    assert reply["values"] == {name: expected for name, (_, expected) in cases.items()}


def test_conditions(tmp_path):
    yes, no = {"path": "/all/2/health", "equals": 30}, {"path": "/one/kind", "equals": 1}
    true = [yes, {"none": [no]}, {"any": [no, yes]}, {"all": [yes, yes]}]
    false = [no, {"none": [no, yes]}, {"any": [no]}, {"all": [yes, no]}]
    for tests, good, bad in [("not", 1, 20), ("in", [3, "0x14"], [3]), ("bit", 4, 3),
                             ("min", 20, 21), ("max", 20, 19)]:
        true.append({"path": "/one/health", tests: good})
        false.append({"path": "/one/health", tests: bad})
    true += [{"path": "/name", "equals": "two"}, {"address": "[head+2]", "type": "|u1", "not": 0}]
    false += [{"path": "/name", "not": "two"}, {"address": "[head+2]", "type": "|u1", "max": 9}]
    named = {f"true{at:02}": test for at, test in enumerate(true)}
    named |= {f"false{at:02}": test for at, test in enumerate(false)}
    values = {"all": ARRAY, "one": {"address": "[head]", "fields": FIELDS}}
    values["name"] = {**byte_at(PAGE + 4), "table": {"2": "two"}}
    reply = snapshot(
        tmp_path, NODES, symbols={"head": PAGE}, values=values, content=named, invariants=named
    )
    assert reply["reached"] == sorted(name for name in named if name.startswith("true"))
    assert reply["broken"] == sorted(name for name in named if name.startswith("false"))


@pytest.mark.parametrize(
    "value, words",
    [
        (byte_at(0, "<u9"), "unknown type"),
        (byte_at(0, "><u2"), "unknown type"),
        (byte_at(0, "<f4"), '"as":"bits" or a "scale"'),
        ({"address": "[0x10", "type": "|u1"}, "expected ] at character 6"),
        ({"address": "[" * 9999, "type": "|u1"}, "too long"),
        ({"address": "lives", "type": "|u1"}, "'lives' is neither"),
        ({"offset": 1, "type": "|u1"}, "only within a record"),
        ({**byte_at(0), "maks": 1}, "did you mean 'mask'"),
        ({**byte_at(PAGE + 4), "table": {"1": 1}}, "no entry for 2"),
        ({**byte_at(0), "count": byte_at(PAGE + 4), "limit": 1}, "from 0 to 1, found 2"),
        ({**LIST, "limit": 2}, "does not end"),
        ({**ARRAY, "where": {"path": "/helth", "min": 0}}, "/helth"),
        ({**ARRAY, "where": {"path": "/health"}}, "needs one of"),
    ],
)
def test_a_mistake_names_its_place(tmp_path, value, words):
    runtime = nes_runtime(tmp_path, NODES, symbols={"head": PAGE}, values={"v": value})
    error = record(tmp_path, runtime, [press()], code=2)
    assert words in error and "walk.nes.json:" in error and "/values/v" in error
