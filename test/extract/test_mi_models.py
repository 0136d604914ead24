"""Expected values are worked out from the layouts in docs/mission-impossible.md."""

import io

import pytest
from PIL import Image

from extract import mi_files as files
from extract.exports import Glb, Obj, assimp_faces, normal
from extract.mi_files import CI, IA, INTENSITY, RGBA, Asset, command
from harness import lockstep, lockstep_json


@pytest.fixture
def convert(tmp_path):
    """Writes tmp_path/out.* and returns the normal form."""
    def run(data, *options):
        (tmp_path / "in.bin").write_bytes(data)
        return lockstep_json("extract", "mi", "model", tmp_path / "in.bin", "-o", tmp_path / "out",
                             *options)[0]
    return run


def pixels(source):
    return ["%02X%02X%02X%02X" % pixel for pixel in Image.open(source).getdata()]


@pytest.mark.parametrize("data, kind, count", [
    (files.static_model(), "static", 5),
    (files.animated_model(), "animated", 4),
    (files.level_model(), "level", 8),
], ids=["static", "animated", "level"])
@pytest.mark.parametrize("extension", ["obj", "glb"])
def test_assimp_finds_every_triangle(convert, tmp_path, data, kind, count, extension):
    result = convert(data, "--format", extension)
    assert (result["data"]["kind"], result["data"]["triangle_count"]) == (kind, count)
    assert result["warnings"] == []
    assert assimp_faces(tmp_path / f"out.{extension}") == count


def test_faces_are_reversed_and_keep_their_colours_and_coordinates(convert, tmp_path):
    convert(files.static_model())
    mesh = Obj(tmp_path / "out.obj")
    assert mesh.corners(mesh.faces[0]) == [(10, 10, 0), (0, 10, 0), (0, 0, 0)]
    assert normal(mesh.corners(mesh.faces[0])) == [0, 0, 100]
    assert mesh.records("v")[2][3:] == ["1", "0", "0"]
    assert mesh.records("vt")[:3] == [["1", "1"], ["0", "1"], ["0", "0"]]
    assert mesh.corners(mesh.faces[2]) == [(0, 10, 0), (5, 5, 20), (0, 0, 0)]
    assert (99, 99, 99) not in mesh.vertices


def test_every_frame_is_written_and_one_is_shown(convert, tmp_path):
    convert(files.static_model(), "--frame", "1")
    assert pixels(tmp_path / "out-texture0-frame0.png") == ["FF0000FF"] * 15 + ["FFFFFFFF"]
    assert Obj(tmp_path / "out.mtl").records("map_Kd") == [["out-texture0-frame1.png"]]
    assert pixels(tmp_path / "out-texture0-frame1.png")[0] == "0000FFFF"
    error = lockstep("extract", "mi", "model", tmp_path / "in.bin", "--frame", 2, code=2).stderr
    assert "the last is 1" in error


def test_gltf_has_mirrors_and_vertex_colours(convert, tmp_path):
    convert(files.static_model(), "--format", "glb")
    glb = Glb(tmp_path / "out.glb")
    attributes = glb.json["meshes"][0]["primitives"][0]["attributes"]
    assert glb.json["samplers"] == [{"wrapS": 33648, "wrapT": 33648}]
    assert glb.values(attributes["COLOR_0"])[2] == (1, 0, 0, 1)
    assert glb.values(attributes["TEXCOORD_0"])[:3] == [(1, 0), (0, 0), (0, 1)]
    assert pixels(io.BytesIO(glb.view(glb.json["images"][0]["bufferView"])))[0] == "FF0000FF"


def test_mirrors_can_be_baked_for_obj(convert, tmp_path):
    convert(files.textured_model(INTENSITY, 8, bytes([1, 2, 3, 4]), 2, 2, mirror=True),
            "--bake-mirrors")
    [[name]] = Obj(tmp_path / "out.mtl").records("map_Kd")
    assert "".join(pixel[1] for pixel in pixels(tmp_path / name)) == "1221" "3443" "3443" "1221"
    assert Obj(tmp_path / "out.obj").records("vt")[:3] == [["1", "1"], ["0", "1"], ["0", "0"]]


def with_palette(colors, mode, first=0):
    return lambda asset: files.palette(asset.add(bytes.fromhex(colors)), len(colors) // 4, mode,
                                       first)


@pytest.mark.parametrize("kind, bits, texels, extras, expected", [
    (RGBA, 16, "FFFF 8000 0421 0006", {}, "FFFFFFFF 84000000 008484FF 00001800"),
    (RGBA, 32, "01020304 05060708 090A0B0C FFFEFDFC", {}, "01020304 05060708 090A0B0C FFFEFDFC"),
    (INTENSITY, 8, "00 7F 80 FF", {}, "00000000 7F7F7F7F 80808080 FFFFFFFF"),
    (INTENSITY, 4, "1F A0", {}, "11111111 FFFFFFFF AAAAAAAA 00000000"),
    (IA, 16, "1020 3040 FF00 00FF", {}, "10101020 30303040 FFFFFF00 000000FF"),
    (IA, 8, "12 F0 0F A5", {}, "11111122 FFFFFF00 000000FF AAAAAA55"),
    (IA, 4, "F2 9A", {}, "FFFFFFFF 24242400 929292FF B6B6B600"),
    (CI, 8, "00 01 80 FF", {}, "00000000 01010101 80808080 FFFFFFFF"),
    (CI, 8, "01 00 00 01", {"before": with_palette("F80107C0", 2)},
     "00FF0000 FF0000FF FF0000FF 00FF0000"),
    (CI, 4, "10 01", {"before": with_palette("10203040", 3, first=32), "palette": 2},
     "30303040 10101020 10101020 30303040"),
])
def test_texel_formats(convert, tmp_path, kind, bits, texels, extras, expected):
    convert(files.textured_model(kind, bits, bytes.fromhex(texels), 2, 2, **extras))
    assert Image.open(tmp_path / "out-texture0.png").size == (2, 2)
    assert pixels(tmp_path / "out-texture0.png") == expected.split()


def test_loadtile_takes_a_window_of_a_wider_image(convert, tmp_path):
    asset = Asset()
    window = (4 << 12 | 4, 8 << 12 | 8)
    convert(asset.static(
        files.TEXTURED + command(0xFD880003, asset.add(bytes(range(16))))
        + command(0xF5880000, 7 << 24) + command(0xF4000000 | window[0], 7 << 24 | window[1])
        + command(0xF5880000) + command(0xF2000000 | window[0], window[1])
        + files.draw_quad(asset.quad)))
    assert [pixel[:2] for pixel in pixels(tmp_path / "out-texture0.png")] == ["05", "06", "09",
                                                                              "0A"]
    assert Obj(tmp_path / "out.obj").records("vt")[1] == ["-0.5", "1.5"]
    assert Obj(tmp_path / "out.mtl").records("map_Kd")[0][:2] == ["-clamp", "on"]


def test_two_textures_keep_their_own_size_and_shift(convert, tmp_path):
    asset = Asset()
    result = convert(asset.static(
        command(0xFC20FE80, 0xFFFFF3F9) + command(0xBB000001, 0x80008000)
        + files.texture(asset.add(bytes(16)), INTENSITY, 8, 8, 2, tile=1, shift=14)
        + files.texture(asset.add(bytes(32)), RGBA, 16, 4, 4, shift=1)
        + files.draw_quad(asset.quad)), "--format", "glb")
    assert [(t["format"], t["width"], t["height"]) for t in result["data"]["textures"]] == [
        ("RGBA16", 4, 4), ("I8", 8, 2)]
    glb = Glb(tmp_path / "out.glb")
    attributes = glb.json["meshes"][0]["primitives"][0]["attributes"]
    # s = 128 is 4 texels, and the scale makes it 2.
    assert glb.values(attributes["TEXCOORD_0"])[0] == (2 / 2 / 4, 0)
    assert glb.values(attributes["TEXCOORD_1"])[0] == (2 * 4 / 8, 0)
    assert assimp_faces(tmp_path / "out.glb") == 2


@pytest.mark.parametrize("mode, alpha", [
    (0x00504570, "blend"), (0xC8113078, "cutout"), (0x0C192078, "opaque")])
def test_render_mode_and_primitive_alpha(convert, mode, alpha):
    asset = Asset()
    result = convert(asset.static(
        command(0xB900031D, 0x00505570) + command(0xB900031D, mode) + command(0xFA000000,
                                                                              0x11223380)
        + command(0xFCFFFFFF, 0xFFFE773B) + files.draw_quad(asset.quad)))
    assert result["data"]["materials"] == [{
        "color": [255, 255, 255, 128], "uses_vertex_color": True, "uses_vertex_alpha": False,
        "alpha": alpha, "layers": []}]


def test_a_lit_vertex_has_a_normal_and_no_colour(convert, tmp_path):
    asset = Asset()
    result = convert(asset.static(command(0xB7000000, 0x00060205) + files.draw_quad(asset.quad)))
    assert result["data"]["vertices"][0]["normal"] == [-1, 0, 0]
    assert {tuple(words[3:]) for words in Obj(tmp_path / "out.obj").records("v")} == {("1",) * 3}


@pytest.mark.parametrize("earlier_state", [
    b"", files.SHADED, command(0xBB000000), command(0xFC40FE81, 0xFFFFF3F9)])
def test_an_animated_model_has_a_part_for_each_joint(convert, tmp_path, earlier_state):
    data = convert(files.animated_model(earlier_state))["data"]
    assert [data["vertices"][index]["joint"] for index in data["triangles"][3]["vertices"]] == [
        0, 21, 21]
    assert [len(material["layers"]) for material in data["materials"]] == [1, 0]
    assert data["joints"][0] == {"length": 7, "first_child": 1, "next_sibling": 14}
    lines = [line for line in Obj(tmp_path / "out.obj").lines if line[:2] in ("o ", "f ")]
    assert [line if line[0] == "o" else "f" for line in lines] == [
        "o joint0", "f", "f", "o joint21", "f", "f"]


def test_a_level_has_positioned_groups_and_placements(convert, tmp_path):
    data = convert(files.level_model())["data"]
    assert [(group["number"], len(group["lists"])) for group in data["groups"]] == [
        (1, 1), (2, 1), (9, 0), (3, 2)]
    mesh = Obj(tmp_path / "out.obj")
    assert mesh.corners(mesh.faces[2]) == [(110, -190, 300), (100, -190, 300), (100, -200, 300)]
    assert mesh.corners(mesh.faces[4]) == mesh.corners(mesh.faces[0])
    assert [(p["name"], p["position"], p["rotation"]) for p in data["placements"]] == [
        ("A_NAME_OF_TWENTY.DOF", [0x41000000, -2, 3], [0, 90, -0.5]),
        ("DOOR.DOF", [4, 5, 6], [0, None, 0])]
    assert "marker DOOR.DOF at 4 5 6" in mesh.comments


def test_a_level_may_be_empty(convert, tmp_path):
    result = convert(Asset(4).level(0, [(b"A.DOF", 1, 2, 3, 0, 0, 0)]), "--format", "glb")
    assert result["data"]["triangle_count"] == 0
    assert Glb(tmp_path / "out.glb").json["nodes"] == [{"name": "A.DOF", "translation": [1, 2, 3]}]


def test_what_cannot_be_interpreted_is_reported_and_skipped(convert):
    asset = Asset()
    result = convert(asset.static(
        command(0xE4000000) * 2 + files.call(0x0C000000) + files.TEXTURED
        + files.texture(0x09000000, RGBA, 16, 4, 4) + files.draw_quad(asset.quad)))
    assert [warning["message"] for warning in result["warnings"]] == [
        "command 0xE4 is not interpreted", "a list in segment 12 is not in this file",
        "a texture in segment 9 is not in this file"]
    assert result["data"]["triangle_count"] == 2


def test_a_list_may_set_a_segment(convert):
    asset = Asset()
    data = asset.static(command(0xBC001406, asset.quad) + files.draw_quad(0x05000000))
    assert convert(data)["data"]["vertices"][1]["position"] == [0, 10, 0]


def test_a_folder_converts_and_goes_on_after_a_bad_model(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for name, data in {"a.bin": files.static_model()[:99], "b.1": files.level_model(),
                       "b.2": files.level_model(), "deep/c": files.level_model(),
                       "notes.txt": b"text"}.items():
        (tmp_path / "in" / name).write_bytes(data)
    result = lockstep("extract", "mi", "model", tmp_path / "in", "-o", tmp_path / "out", code=2)
    assert "a.bin: offset 0x" in result.stderr and "passed over 1 file" in result.stderr
    assert sorted(path.name for path in tmp_path.rglob("*.obj")) == ["b.1.obj", "b.2.obj", "c.obj"]


def test_an_export_never_replaces_its_input(tmp_path):
    (tmp_path / "a.obj").write_bytes(files.static_model())
    assert "replace the input" in lockstep("extract", "mi", "model", tmp_path / "a.obj",
                                           code=2).stderr
    assert (tmp_path / "a.obj").read_bytes() == files.static_model()


@pytest.mark.parametrize("unit", [1, 2])
def test_the_font_sheet(tmp_path, unit):
    sheet = b"\xf2" + bytes(3198) + b"\x09"
    (tmp_path / "in").write_bytes(files.in_order(files.rom(sheet), unit))
    arguments = ["extract", "mi", "font", tmp_path / "in", "-o", tmp_path / "font.png", "--offset"]
    lockstep(*arguments, "0x40")
    assert Image.open(tmp_path / "font.png").size == (800, 8)
    assert pixels(tmp_path / "font.png") == ["FFFFFFFF", "24242400", *["00000000"] * 6397,
                                             "929292FF"]
    assert "offset 0x41: an image of 800x8 IA4" in lockstep(*arguments, 65, code=2).stderr
