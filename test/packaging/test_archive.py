"""The release archive, built with every optional feature off.

This is a second whole build. It takes the first one's options, so that ccache has most of it.
"""

import hashlib
import tarfile
from pathlib import Path

from harness import ROOT

SHARED_OPTIONS = ("werror", "optimization", "debug", "native")
OPTIONAL_LIBRARIES = ("libmpi", "libyaml", "libarchive", "libpng")


def test_the_archive_with_every_feature_off(tmp_path, run, build_options):
    options = [f"-D{name}={str(build_options[name]).lower()}" for name in SHARED_OPTIONS]
    script = ROOT / "packaging/package.sh"
    archive = Path(run(script, "out", "-Dauto_features=disabled", *options, cwd=tmp_path).strip())
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert Path(f"{archive}.sha256").read_text().split() == [digest, archive.name]

    assert archive.read_bytes()[4:8] == bytes(4), "RFC 1952: no time stamp"
    with tarfile.open(archive) as tar:
        assert {(m.mtime, m.uid, m.gid, m.uname) for m in tar} == {(946684800, 0, 0, "")}
        assert {member.mode for member in tar} == {0o644, 0o755}
        assert tar.getnames() == sorted(tar.getnames(), key=lambda name: name.split("/"))
        for member in filter(tarfile.TarInfo.isfile, tar):
            content = tar.extractfile(member).read()
            assert b"/source/" not in content and bytes(ROOT) + b"/" not in content, member.name
    run("tar", "-xf", archive, cwd=tmp_path)

    prefix = tmp_path / archive.name.removesuffix(".tar.gz")
    program = prefix / "bin/lockstep"
    assert not any(name in run("ldd", program) for name in OPTIONAL_LIBRARIES)
    assert "certify" not in run(program, "--help")
    run(program, "replay", prefix / "share/lockstep/traces/tactics", cwd=tmp_path)
    run(program, "traverse", "hanoi", "--scenario", "4x4", cwd=tmp_path)
    for description in ("lib/pkgconfig/lockstep.pc", "share/pkgconfig/lockstep-plugin.pc"):
        include = run("pkg-config", "--cflags-only-I", prefix / description).split()[0]
        assert Path(include.removeprefix("-I")).resolve() == prefix / "include/lockstep"
