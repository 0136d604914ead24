"""What a package may hold. Python's tarfile, zipfile, gzip and lzma make the archives."""

import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
from harness import lockstep
from verify.certify.candidate import SUCCEEDS, tar_of

ROM = b"NES\x1a" + random.Random(1).randbytes(2000)
DISC = tar_of([("track", b"music")])
RULES = {"allow": ["*.py", "data/**"], "inventories": ["vault"]}


def zip_of(name, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.fixture
def contents(candidate):
    media = candidate.folder / "media"
    media.mkdir()
    for name, content in {"game.nes": ROM, "disc.tar": DISC, "empty": b""}.items():
        (media / name).write_bytes(content)
    lockstep("inventory", "create", media, "-o", candidate.folder / "vault")

    def check(files, status, top=None, **rules):
        candidate.pack(files)
        return candidate.gate("package_contents", {**RULES, **rules}, status, **(top or {}))

    return check


def test_only_what_is_allowed(contents):
    harmless = {"data/é/a.zip": zip_of("é", b"x"), "data/empty": b"", "data/z": bytes(2000) + ROM}
    contents(harmless, "pass", require=["counter_game.py"])
    assert "tools/a.py is not allowed" in contents({"tools/a.py": b""}, "fail")
    assert "lacks LICENSE" in contents({}, "fail", require="LICENSE")
    assert "no original was looked for" in contents({}, "pass", inventories=[])
    contents({}, "fail", inventories="absent")


@pytest.mark.parametrize(
    "content",
    [
        ROM,
        gzip.compress(ROM),
        zip_of("notes.txt", lzma.compress(tar_of([("a", zip_of("b", ROM))]))),
        b"\x7fELF" + bytes(500) + zip_of("a", ROM),
        tar_of([("a", b"x")]) + tar_of([("b", ROM)]),
        gzip.compress(DISC),
    ],
    ids=["renamed", "gzip", "nested", "appended zip", "appended tar", "compressed disc"],
)
def test_a_smuggled_rom_is_found(contents, content):
    limits = contents({"data/font.bin": content}, "fail")
    assert "data/font.bin" in limits and "is the original's" in limits


def test_what_cannot_be_searched_does_not_pass(contents):
    cut = {"data/cut.gz": gzip.compress(ROM)[:900]}
    assert "cannot look inside" in contents(cut, "fail")
    assert "cannot look inside" in contents(cut, "pass", opaque="cut.gz")
    flipped = b"b" + tar_of([("a", b"x"), ("rom", ROM)])[1:]
    commented = b"stub" + zip_of("a", ROM)[:-2] + b"\x00\x60" + bytes(0x6000)
    for odd in flipped, commented:
        assert "cannot look inside" in contents({"data/odd": odd}, "fail")
    nested = b"x"
    for _ in range(20):
        nested = zip_of("a", nested)
    assert "too deeply" in contents({"data/deep": nested}, "fail")
    bomb = {"data/bomb": gzip.compress(bytes(3 << 20))}
    assert "max_unpacked" in contents(bomb, "fail", top={"max_unpacked": "1M"})


def link(target):
    return tarfile.SYMTYPE, target


@pytest.mark.parametrize(
    "entries, message",
    [
        ([("../../../escaped", b"x")], "leaves"),
        ([("a/../../../../escaped", b"x")], "leaves"),
        ([("{here}/escaped", b"x")], "leaves"),
        ([("..\\escaped", b"x")], "leaves"),
        ([("a", link("{here}")), ("a/escaped", b"x")], "link 'a'"),
        ([("a", link("{here}/plan.yaml"))], "leaves"),
        ([("top/a", link(".."))], "leaves"),
        ([("a/b", link("..")), ("c", link("a/b/.."))], "leaves"),
        ([("a", (tarfile.LNKTYPE, "../../../plan.yaml"))], "leaves"),
        ([("a", b"first"), ("./a", b"second")], "twice"),
        ([("a", (tarfile.FIFOTYPE, ""))], "not a file"),
    ],
)
def test_no_path_leaves_its_folder(candidate, entries, message):
    def placed(item):
        if isinstance(item, tuple):
            return tuple(map(placed, item))
        return item.format(here=candidate.folder) if isinstance(item, str) else item

    candidate.package.write_bytes(tar_of(map(placed, entries)))
    candidate.write_plan({"smoke": SUCCEEDS})
    assert message in candidate.run(code=2).stderr
    left = sorted(path.name for path in candidate.folder.rglob("*"))
    assert left == ["game.tar.gz", "out", "plan.yaml"]


def test_links_within_the_package_and_zips_work(candidate):
    candidate.pack({"lib/a": b"x", "b": link("lib/a"), "c": (tarfile.LNKTYPE, "game-1.0/lib/a")})
    candidate.gate("smoke", {"command": ["cmp", "{package}/b", "{package}/c"]}, "pass")
    candidate.package.write_bytes(zip_of("é", b"x"))
    candidate.gate("smoke", {"command": ["test", "-s", "{package}/é"]}, "pass")


@pytest.mark.parametrize("content", [b"", b"text", tar_of([("a", ROM)], "w:gz")[:999]], ids=len)
def test_a_damaged_package_is_bad_input(candidate, content):
    candidate.package.write_bytes(content)
    candidate.write_plan({"smoke": SUCCEEDS})
    assert "game.tar.gz: " in candidate.run(code=2).stderr
