"""Runs the parsers under ASan and UBSan. parser_sweep aborts on a refusal without an offset."""

import subprocess

import pytest

from extract import lhx_files as lhx
from extract import mi_files as mi
from harness import BUILD

# The parser, the file, and the other file of an LHX model.
FIXTURES = {
    "example pnt": ("lhx-pnt", lhx.EXAMPLE_PNT, lhx.EXAMPLE_BIN),
    "example bin": ("lhx-bin", lhx.EXAMPLE_BIN, lhx.EXAMPLE_PNT),
    "two-level pnt": ("lhx-pnt", lhx.TWO_LEVEL_PNT, lhx.TWO_LEVEL_BIN),
    "two-level bin": ("lhx-bin", lhx.TWO_LEVEL_BIN, lhx.TWO_LEVEL_PNT),
    "archive": ("lhx-archive", lhx.ARCHIVE),
    "static": ("mi-model", mi.static_model()),
    "animated": ("mi-model", mi.animated_model()),
    "level": ("mi-model", mi.level_model()),
    "script": ("mi-script", mi.EXAMPLE_SCRIPT),
    "z64": ("mi-rom", mi.SMALL_ROM),
    "n64": ("mi-rom", mi.in_order(mi.SMALL_ROM, 4)),
    "font": ("mi-font", bytes(3200)),
}
# A .pnt ends in a section of unknown meaning and no stated length, so a cut there can only warn.
UNCHECKABLE_TAIL = {"example pnt": 3, "two-level pnt": 5}


@pytest.fixture
def sweep(tmp_path):
    def run(mode, parser, *contents):
        paths = [tmp_path / str(number) for number in range(len(contents))]
        for path, data in zip(paths, contents):
            path.write_bytes(data)
        result = subprocess.run([BUILD / "test/extract/parser_sweep", mode, parser, *paths],
                                capture_output=True, text=True, errors="replace", timeout=200)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.splitlines()
    return run


@pytest.mark.parametrize("name", FIXTURES)
def test_every_truncation_is_refused_with_an_offset(sweep, name):
    size = len(FIXTURES[name][1])
    assert sweep("whole", *FIXTURES[name]) == ["ok"]
    refused = [": offset 0x" in line for line in sweep("cut", *FIXTURES[name])]
    tail = UNCHECKABLE_TAIL.get(name, 0)
    assert refused == [True] * (size - tail) + [False] * tail


@pytest.mark.parametrize("name", [name for name in FIXTURES if name != "font"])
def test_every_changed_byte_is_accepted_or_refused_with_an_offset(sweep, name):
    outcomes = sweep("corrupt", *FIXTURES[name])
    assert len(outcomes) == len(FIXTURES[name][1])
    assert 0 < outcomes.count("ok") < len(outcomes)


def list_cycle(jump):
    asset = mi.Asset()
    return asset.static(mi.call(asset.add(mi.call(asset.here(), jump))))


def nested_lists(depth, calls=1):
    asset = mi.Asset()
    inner = asset.add(mi.END)
    for _ in range(depth - 1):
        inner = asset.add(mi.call(inner) * calls + mi.END)
    return asset.static(mi.call(inner))


def tree_cycle(is_inner):
    asset = mi.Asset(4)
    node = asset.node(asset.here(), kind=0)
    return asset.level(asset.group(node, 0) if is_inner else node)


def tall_tree(depth, shared):
    asset = mi.Asset(4)
    node = 0
    for _ in range(depth):
        node = asset.node(node, node if shared else 0, kind=0)
    return asset.level(node)


def bad_list(commands):
    return mi.Asset().static(commands)


HOSTILE_MODELS = [
    (list_cycle(False), "offset 0x54: pointer cycle"),
    (list_cycle(True), "offset 0x54: pointer cycle"),
    (tree_cycle(False), "offset 0x50: pointer cycle"),
    (tree_cycle(True), "offset 0x50: pointer cycle"),
    (nested_lists(19), "nest deeper than 18"),
    (nested_lists(17, calls=8), "far more work"),
    (tall_tree(300, False), "deeper than 256"),
    (tall_tree(60, True), "far more work"),
    (bad_list(mi.load(0x01000010, 4, slot=29)),
     "offset 0xD0: 4 vertices from slot 29 are out of range"),
    (bad_list(mi.triangles((32, 0, 0))), "offset 0xD5: vertex slot 32 is out of range"),
    (bad_list(mi.triangles((1, 0, 0))), "offset 0xD5: vertex slot 1 has not been loaded"),
    (bad_list(mi.load(0x01FFFFF0, 2)), "offset 0xD4: the pointer to vertices is out of range"),
    (bad_list(mi.load(0x04000010, 2)), "offset 0xD4: expected a pointer to vertices in segment 1"),
    (bad_list(mi.texture(0x01000010, mi.RGBA, 16, 32, 32)),
     "the pointer to a texture is out of range"),
    (mi.textured_model(mi.CI, 8, b"\0\0\2\0", 2, 2, lambda asset: mi.palette(asset.quad, 2, 2)),
     "offset 0x52: colour index 2 is out of range"),
]


@pytest.mark.parametrize("data, message", HOSTILE_MODELS, ids=range(len(HOSTILE_MODELS)))
def test_a_hostile_model_is_refused(sweep, data, message):
    assert message in sweep("whole", "mi-model", data)[0]


def test_the_deepest_nesting_of_the_microcode_is_accepted(sweep):
    assert sweep("whole", "mi-model", nested_lists(18)) == ["ok"]


@pytest.mark.parametrize("declared, message", [
    (64, "offset 0x5C: the deflate stream holds more than the 64 bytes"),
    (0xFFFFFFFF, "offset 0x48: the entry for the data at 0x5C would unpack to 4,294,967,295 bytes"),
])
def test_a_deflate_bomb_is_refused(sweep, declared, message):
    bomb = mi.deflated(bytes(20 << 20))[2]
    assert message in sweep("whole", "mi-rom", mi.rom(mi.burp((declared, 4, bomb))))[0]


def test_sections_that_repeat_one_another_are_refused(sweep):
    data = bytearray(mi.script(mi.section("10" * 5000), *[b""] * 200))
    data[16:16 + 4 * 200] = data[12:16] * 200
    assert "overlap many times over" in sweep("whole", "mi-script", data)[0]
