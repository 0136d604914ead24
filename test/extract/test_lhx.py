"""Expected values are the format's examples in docs/lhx.md, or follow from geometry."""

import hashlib
import math

import pytest
from PIL import Image

from extract import lhx_files as files
from extract.exports import Glb, Obj, assimp_faces, normal
from harness import lockstep, lockstep_json


@pytest.fixture
def convert(tmp_path):
    def run(elements, *options, corners=files.CORNERS):
        level = files.level(elements, len(corners))
        lockstep("extract", "lhx", files.write_model(tmp_path / "m", files.pnt(corners), level),
                 *options)
        return Obj(tmp_path / "m.obj")
    return run


def test_the_example_decodes_as_stated_and_neither_axis_mode_mirrors(tmp_path):
    model = files.write_model(tmp_path / "m", files.EXAMPLE_PNT, files.EXAMPLE_BIN)
    assert lockstep("extract", "lhx", model, "-y", "-o", tmp_path / "y").stderr == ""
    y_up = Obj(tmp_path / "y.obj")
    assert [line for line in y_up.lines if line[:2] in ("v ", "f ")] == [
        "v 0 0 0", "v 0 10 0", "v 10 0 5", "f 3 2 1"]
    assert "Ka 0.666667 0 0\nKd 0.666667 0 0\nillum 1\nd 1\n" in (tmp_path / "y.mtl").read_text()
    assert not (tmp_path / "y-med.obj").exists()
    lockstep("extract", "lhx", model, "-o", tmp_path / "z.obj")
    z_up = Obj(tmp_path / "z.obj")
    assert z_up.vertices == [(x, -z, y) for x, y, z in y_up.vertices]  # A quarter turn about X.
    assert z_up.faces == y_up.faces


@pytest.mark.parametrize("options, faces, lines, points", [
    ([], 24, 2, 2),
    (["--preset", "original"], 4, 2, 2),
    (["--preset", "viewer"], 56, 0, 1),
    (["--preset", "compromise"], 55, 0, 1),
    (["-l", "line", "--preset", "viewer", "--inverted", "skip"], 43, 2, 1),
    (["-r", "S", "-d", "S", "-l", "G:2", "-s", "M", "-p", "G:0.5"], 34, 0, 1),
])
def test_options_give_the_expected_counts_in_assimp(tmp_path, options, faces, lines, points):
    model = files.write_model(tmp_path / "m", files.TWO_LEVEL_PNT, files.TWO_LEVEL_BIN)
    result = lockstep("extract", "lhx", model, "-o", tmp_path / "my model", *options)
    assert "effect has no geometry" in result.stderr
    fine = Obj(tmp_path / "my model-med.obj")
    assert [len(fine.records(keyword)) for keyword in "flp"] == [faces, lines, points]
    assert fine.vertices[:5] == [(a, c, b) for a, b, c in files.CORNERS]
    for subject in ("inverted", "two-sided", "invisible", "sphere", "effect"):
        assert subject in fine.comments
    # Assimp counts each of the invisible polygon's three points.
    assert assimp_faces(tmp_path / "my model-med.obj") == faces + lines + points + 2
    assert assimp_faces(tmp_path / "my model.obj") == 1


@pytest.mark.parametrize("end, length", [
    ((3, 4, 12), 13), ((0, 7, 0), 7), ((0, 0, -7), 7), ((-7, 0, 0), 7), ((0, 0, 0), 2)])
@pytest.mark.parametrize("axes", [[], ["-y"]])
def test_a_bar_is_closed_and_faces_outward(convert, end, length, axes):
    bar = convert([files.element(1, [0, 1])], "--lines", "bar:2", *axes, corners=[(0, 0, 0), end])
    assert len(bar.faces) == 6 and bar.is_closed()
    assert bar.volume() == pytest.approx(2 * 2 * length, rel=1e-5)


@pytest.mark.parametrize("element", [files.sphere(3, 4), files.element(2, [4])])
def test_an_icosahedron_is_regular_closed_and_faces_outward(convert, element):
    solid = convert([element], "--points", "icosahedron:3")
    assert len(solid.faces) == 20 and solid.is_closed()
    assert [math.dist(corner, (3, 12, 4)) for corner in solid.vertices[5:]] == pytest.approx(
        [3] * 12)
    edge = 3 / math.sin(2 * math.pi / 5)
    assert solid.volume() == pytest.approx(5 * (3 + math.sqrt(5)) / 12 * edge ** 3, rel=1e-5)


def test_two_sided_faces_move_along_their_own_normals_despite_a_straight_corner(convert):
    corners = [(0, 0, 0), (5, 0, 0), (10, 0, 0), (30, 7, 0)]
    mesh = convert([files.polygon(0, [0, 1, 2, 3])], "-y", "-d", "double:0.25", corners=corners)
    depths = []
    for face in map(mesh.corners, mesh.faces):
        facing = sum(normal([face[0], *face[at:at + 2]])[2] for at in (1, 2))
        assert {z for _, _, z in face} == {math.copysign(0.25, facing)}
        depths.append(face[0][2])
    assert sorted(depths) == [-0.25, 0.25]
    flat = convert([files.polygon(0, [0, 1, 2])], corners=corners)
    assert flat.faces == [[2, 1, 0], [0, 1, 2]]


@pytest.mark.parametrize("options, alpha", [([], "0.352941"), (["--opacity", "dither"], "0.5")])
def test_there_is_a_material_for_each_colour_and_opacity(convert, tmp_path, options, alpha):
    looks = [(6, 255), (6, 0x5A), (6, 255), (200, 255)]
    convert([files.polygon(0x10, [0, 1, 2], color=c, opacity=o) for c, o in looks], *options)
    materials = Obj(tmp_path / "m.mtl")
    assert materials.records("Kd") == [["0.666667", "0.333333", "0"]] * 2 + [["1", "0", "1"]]
    assert materials.records("d") == [["1"], [alpha], ["1"]]


def test_gltf_covers_a_concave_polygon_without_overlap(tmp_path):
    dart = [(0, 0, 0), (4, 8, 0), (8, 0, 0), (4, 2, 0)]
    level = files.level([files.polygon(0x10, [1, 2, 3, 0]), files.element(1, [0, 1])], 4)
    lockstep("extract", "lhx", files.write_model(tmp_path / "m", files.pnt(dart), level),
             "--format", "glb")
    glb = Glb(tmp_path / "m.glb")
    face = glb.json["meshes"][0]["primitives"][0]
    places = glb.values(face["attributes"]["POSITION"])
    corners = [places[index] for index, in glb.values(face["indices"])]
    assert [normal(corners[:3])[2], normal(corners[3:])[2]] == [24, 24]
    assert assimp_faces(tmp_path / "m.glb") == 3


@pytest.mark.parametrize("count", [0, 1, 3, 5, 7, 16, 24])
@pytest.mark.parametrize("nodes, node_count", [(b"", 0), (files.SPLIT + files.LEAF, 2)])
def test_level_1_is_found_when_its_header_starts_like_a_node(tmp_path, count, nodes, node_count):
    triangle = files.EVERY_ELEMENT[2:3]
    data = files.level(triangle, nodes=nodes) + files.level(triangle * count,
                                                            nodes=nodes * bool(count))
    [result] = lockstep_json("extract", "lhx",
                             files.write_model(tmp_path / "m", files.TWO_LEVEL_PNT, data))
    coarse, fine = result["data"]["levels"]
    assert (len(coarse["nodes"]), len(fine["elements"])) == (node_count, count)
    assert result["warnings"] == []


def test_the_normal_form_has_provenance_warnings_and_unknown_bytes(tmp_path):
    data = b"\1\4" + files.EXAMPLE_BIN[2:] + b"NAME\0"
    [result] = lockstep_json("extract", "lhx",
                             files.write_model(tmp_path / "m", files.EXAMPLE_PNT, data))
    assert result["evidence"] == [
        "sha256:" + hashlib.sha256(source).hexdigest() for source in (files.EXAMPLE_PNT, data)]
    assert [[tuple(gap.values()) for gap in source["unknown"]] for source in result["sources"]] == [
        [(0, 2), (14, 4), (36, 3)], [(19, 1), (24, 5)]]
    assert [warning["offset"] for warning in result["warnings"]] == [1, 24]
    assert result["data"]["levels"][0]["vertices"] == [[0, 0, 0], [0, 10, 0], [10, 0, -5]]
    assert not (tmp_path / "m.obj").exists()


@pytest.mark.parametrize("extension, at, value, message", [
    ("bin", 23, 3, "m.bin: offset 0x17: vertex index 3 is out of range"),
    ("bin", 20, 2, "m.bin: offset 0x14: expected at least 3 corners"),
    ("bin", 14, 0x15, "m.bin: offset 0xE: element type 0x15"),
    ("pnt", 2, 17, "m.pnt: offset 0x2: expected a section start"),
    ("pnt", 6, 40, "m.pnt: offset 0x6: expected a section start"),
    ("pnt", 10, 20, "m.pnt: offset 0xA: expected a section start"),
    ("pnt", 6, 35, "m.pnt: offset 0x12: the vertices of level 0 take 17 bytes"),
])
def test_a_bad_model_is_refused_and_nothing_is_written(tmp_path, extension, at, value, message):
    data = {"pnt": bytearray(files.EXAMPLE_PNT), "bin": bytearray(files.EXAMPLE_BIN)}
    data[extension][at] = value
    model = files.write_model(tmp_path / "m", data["pnt"], data["bin"])
    assert message in lockstep("extract", "lhx", model, code=2).stderr
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("word", ["bar:0", "bar:nan", "bar:", "bar:1x", "line:1", ":1", "tube"])
def test_a_bad_style_is_refused(word):
    assert "--lines: expected bar" in lockstep("extract", "lhx", "m", "-l", word, code=2).stderr


def test_a_folder_converts_in_any_letter_case_and_goes_on_after_a_bad_model(tmp_path):
    folder = tmp_path / "in"
    files.write_model(folder / "bad", files.EXAMPLE_PNT, b"")
    (folder / "HIND.PNT").write_bytes(files.EXAMPLE_PNT)
    (folder / "hind.bin").write_bytes(files.EXAMPLE_BIN)
    (folder / "LHX0.LIB").write_bytes(files.ARCHIVE)
    result = lockstep("extract", "lhx", folder, "-o", tmp_path / "out", code=2)
    assert "bad.bin: offset 0x0" in result.stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"HIND.obj", "HIND.mtl", "LHX0"}
    lockstep("extract", "lhx", folder / "Hind", "-o", tmp_path / "out")
    assert (tmp_path / "out" / "Hind.obj").exists()


@pytest.mark.parametrize("tail", [b"\0TANK\0", b"\x03", b"\x10\0"])
def test_bytes_after_a_level_without_a_tree_only_warn(tmp_path, tail):
    (tmp_path / "Tank.Pnt").write_bytes(files.EXAMPLE_PNT)
    (tmp_path / "Tank.Bin").write_bytes(files.EXAMPLE_BIN + tail)
    result = lockstep("extract", "lhx", "--infile", "TANK", "--outfile", "out", cwd=tmp_path)
    assert "trailing byte" in result.stderr and len(Obj(tmp_path / "out.obj").faces) == 1


def unpack(tmp_path, data, code=0):
    (tmp_path / "A.LIB").write_bytes(data)
    result = lockstep("extract", "lhx", tmp_path / "A.LIB", "-o", tmp_path / "out", code=code)
    return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}, result.stderr


def test_an_archive_lists_and_unpacks(tmp_path):
    members, _ = unpack(tmp_path, files.ARCHIVE)
    assert members.pop("A.PIC.indices.png")
    assert members == {
        "PLAIN.TXT": b"hello", "A.PIC": files.PICTURE, "EMPTY": b"", "PACKED.BIN": b"LHXLHXLH"}
    picture = Image.open(tmp_path / "out" / "A.PIC.indices.png").convert("L")
    assert (picture.size, list(picture.getdata())) == ((4, 2), [0, 85, 170, 255, 255, 0, 0, 0])
    listing = lockstep("extract", "lhx", tmp_path / "A.LIB", "--list").stdout
    assert listing.splitlines()[-1].split() == ["PACKED.BIN", "lzss", "0x7D", "10", "8"]


def test_the_lzss_ring_starts_as_stated_and_wraps(tmp_path):
    text = bytes(at * 7 % 251 for at in range(4200))
    start = files.lzss(7, (0xFFE, 4), (0xFEB, 3))
    wrapped = files.lzss(4218, *text, (0xFFA, 18))
    members, _ = unpack(tmp_path, files.archive((b"A", 1, start), (b"B", 1, wrapped)))
    assert members == {"A": b"\0\0     ", "B": text + text[4108:4126]}


@pytest.mark.parametrize("member, message", [
    ((b"../EVIL", 0, b"x"), "offset 0x7: its name is not a plain file name"),
    ((b"A\\B", 0, b"x"), "offset 0x7: its name is not a plain file name"),
    ((b"/ROOT", 0, b"x"), "offset 0x7: its name is not a plain file name"),
    ((b"GOOD", 0, b"ok"), "offset 0x19: an earlier member has the same name"),
    ((b"A", 4, b"x"), "offset 0x3D: packing method implode is not supported"),
    ((b"A", 1, files.EXAMPLE_LZSS[:-1]), "offset 0x45: the LZSS data ends after 3 of 8"),
    ((b"A", 1, files.EXAMPLE_LZSS + b"x"), "offset 0x47: 1 byte left after"),
    ((b"A", 1, files.lzss(2, (0, 3))), "offset 0x42: an LZSS copy runs past"),
    ((b"A", 1, files.lzss(0xFFFFFFFF, 65)), "offset 0x43: the LZSS data ends after 1 of"),
])
def test_a_bad_member_is_reported_and_the_rest_unpack(tmp_path, member, message):
    members, errors = unpack(tmp_path, files.archive(member, (b"GOOD", 0, b"ok")), code=2)
    assert message in errors
    assert members == {"GOOD": b"ok"}
    assert {path.name for path in tmp_path.iterdir()} == {"A.LIB", "out"}
