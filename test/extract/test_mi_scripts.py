"""Expected text is worked out from the opcode table in docs/mission-impossible.md."""

import resource

import pytest

from extract import mi_files as files
from harness import lockstep, lockstep_json


@pytest.fixture
def sool(tmp_path):
    def run(data, *options, command=lockstep, **checks):
        (tmp_path / "a.sool").write_bytes(data)
        return command("extract", "mi", "sool", tmp_path / "a.sool", *options, **checks)
    return run


def first_method(pseudocode):
    body = pseudocode.split("method_0() {")[1].split("\n  }\n")[0]
    return " ".join(line.strip() for line in body.splitlines()[1:])


def test_the_example_decodes_as_stated(sool):
    [section] = sool(files.EXAMPLE_SCRIPT, command=lockstep_json)[0]["data"]["sections"]
    assert (section["variables"], section["elements"]) == ([5], [[1, 0x12]])
    assert [
        (item["opcode"], *item["operands"]) for item in section["methods"][0]["instructions"]] == [
        (7, 0x12), (5, 3), (0x1E,), (3, 0x26), (5, 7), (9, 0x12), (0x28,), (0x3B,),
        (5, 1), (5, 2), (5, 0x10), (0x3E,), (2,)]
    listing = sool(files.EXAMPLE_SCRIPT).stdout
    assert "    001B  03 2600       jump_if label_26\n" in listing and "  label_26:\n" in listing
    text = sool(files.EXAMPLE_SCRIPT, "--decompile").stdout
    assert "variable var_12 = 5;\n  element 1 = 0x12;" in text
    assert first_method(text) == "if (!(var_12 < 3)) { var_12 = 7; } native_10(1, 2); return;"


@pytest.mark.parametrize("code, expected", [
    ("074000 050100 074200 19 19 094000 28 3B", "var_40 = var_40 - (1 - var_42);"),
    ("050100 094000 28 094200 28 3B", "var_40 = 1; var_42 = 1;"),
    ("074000 094000 2A 094200 28 3B", "s0 = var_40; var_40++; var_42 = s0;"),
    ("050900 50 094000 28 094200 28 3B", "s0 = native_9(); var_40 = s0; var_42 = s0;"),
    ("050100 050900 51 3B 074000 3B", "native_9(1); discard(var_40);"),
    ("050700 0A03004000 29 3B", "object_3.var_40 = 7;  // opcode 29: its effect is inferred"),
    ("0803004200 0A04004000 2F 0A03004000 2D",
     "object_4.var_40 += object_3.var_42; object_3.var_40--;"),
    ("074000 050100 0C 2B", "s0 = var_40; object[s0].var[object[s0].element(1)]++;"),
    ("0A01000200 2E 01 0A01000200 3A 050000 39",
     "op_2E(1, 2); op_01(); object_2.method_1(); method_0();"),
    ("02 10 00 11", "return; set_flag2(); exit; clear_flag2();"),
    ("074000 034E00 10 044F00 11 02",
     "if (!var_40) { set_flag2(); } else { clear_flag2(); } return;"),
    ("074000 14 035200 094000 2C 044400 02", "while (!(var_40 <= 0)) { var_40--; } return;"),
    ("074000 034D00 044E00 10 02", "if (var_40) { set_flag2(); } return;"),
    ("10 074000 034400", "label_44: set_flag2(); if (var_40) goto label_44;"),
    ("074000 035000 050100 045300 050200 094200 28 3B",
     "if (!var_40) { s0 = 1; } else { s0 = 2; } var_42 = s0;"),
])
def test_pseudocode(sool, code, expected):
    assert first_method(sool(files.script(files.section(code)), "--decompile").stdout) == expected


@pytest.mark.parametrize("code, reason", [
    ("10 27 050100", "unknown opcode 0x27"),
    ("10 0501", "the method ends inside an instruction"),
    ("050100 1A", "stack underflow at 0x47"),
    ("0E01000200", "the stack effect of op_0E is unknown at 0x44"),
    ("050100 044500", "a jump's target is not an instruction"),
    ("050100 044400", "the paths to label_44 may differ in stack depth at 0x47"),
])
def test_a_doubtful_method_is_left_raw_and_the_next_is_decompiled(sool, code, reason):
    text = sool(files.script(files.section(code, "32 02")), "--decompile").stdout
    assert first_method(text).startswith(f"// Not decompiled: {reason} ")
    assert f"0044  {code[:2]}" in first_method(text)
    assert "    clear_flag3();\n    return;\n" in text


def test_every_opcode_has_its_length_or_is_unknown(sool):
    data = files.script(*(files.section(f"{opcode:02X} 4400 0000") for opcode in range(256)))
    sections = sool(data, command=lockstep_json)[0]["data"]["sections"]
    undefined = {0x27, 0x33, *range(0x4B, 0x50), *range(0x5F, 0x100)}
    for opcode, [method] in enumerate(section["methods"] for section in sections):
        if opcode in undefined:
            assert (method["instructions"], method["undecoded"]) == ([], f"{opcode:02x}44000000")
        else:
            operands = 2 if opcode in (8, 10, 14) else 1 if opcode in (3, 4, 5, 6, 7, 9) else 0
            assert method["instructions"][0]["operands"] == [0x44, 0][:operands]
    assert sool(data,
                "--decompile").stdout.count("Not decompiled: unknown opcode") == len(undefined)


@pytest.mark.parametrize("at, value, message", [
    (0x0F, 0x4A, "offset 0xC: section offset 0x4A is out of range"),
    (0x17, 0x10, "offset 0x16: the variables cannot run from 0x12 to 0x10"),
    (0x1B, 2, "offset 0x18: the element table is out of range"),
    (0x21, 0x40, "offset 0x20: the code is out of range"),
    (0x25, 0x32, "offset 0x24: expected a method offset from 0x12 to 0x31, found 0x32"),
])
def test_a_bad_container_is_refused(sool, at, value, message):
    data = bytearray(files.EXAMPLE_SCRIPT)
    data[at] = value
    assert message in sool(data, code=2).stderr


@pytest.mark.parametrize("options", [[], ["--decompile"]])
@pytest.mark.parametrize("code", ["074000 050100 1A 094000 28 3B" * 4200, "074000" + "22" * 25000],
                         ids=["assignments", "one expression"])
def test_50000_instructions_take_under_a_second(sool, code, options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    text = sool(files.script(*[files.section(code)] * 2), *options).stdout
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 1
    assert text.count("negate") == 50000 or text.count("var_40") >= 8400
    assert "Not decompiled" not in text


def test_a_folder_of_scripts_converts(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.sool").write_bytes(files.EXAMPLE_SCRIPT)
    lockstep("extract", "mi", "sool", tmp_path, "--decompile", "-o", tmp_path / "out")
    assert all("var_12 = 7;" in (tmp_path / "out" / f"{name}.txt").read_text() for name in "ab")
