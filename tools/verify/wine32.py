"""The tests of wine: on 32-bit programs.

Installing Debian's 32-bit Wine would upgrade libc6 and much else, so its packages are only
unpacked, in a folder of the build, with package lists of their own.
"""

import shutil
import sys
from pathlib import Path

from builds import FOLDER, run

I386_PACKAGES = """
    wine32 libwine zlib1g liblzma5 libgcc-s1 libbrotli1 libmd0 libbsd0 libexpat1 libpng16-16
    libfreetype6 libfontconfig1 libxau6 libxdmcp6 libxcb1 libx11-6 libunwind8 libxext6
""".split()


def unpack_wine(root: Path) -> None:
    downloads = root.with_name("wine32-packages")
    for folder in (root, downloads):
        shutil.rmtree(folder, ignore_errors=True)
    (downloads / "lists/partial").mkdir(parents=True)
    apt = ("apt-get", "-qq", "-o", f"Dir::State::Lists={downloads}/lists",
           "-o", f"Dir::Cache={downloads}", "-o", "APT::Architectures::=i386")
    run(*apt, "update")
    run(*apt, "download", "libz-mingw-w64", "wine", *(f"{name}:i386" for name in I386_PACKAGES),
        cwd=downloads)
    for package in downloads.glob("*.deb"):
        run("dpkg", "-x", package, root)
    shutil.rmtree(downloads)
    # Wine takes zlib1.dll for one of its own by this mark, which Debian adds when it installs.
    library = bytearray((root / "usr/i686-w64-mingw32/lib/zlib1.dll").read_bytes())
    library[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (root / "usr/lib/i386-linux-gnu/wine/i386-windows/zlib1.dll").write_bytes(library)
    (root / "complete").touch()


def wine32() -> None:
    root = FOLDER / "wine32"
    if not (root / "complete").exists():
        unpack_wine(root)
    libraries = (root / "lib/i386-linux-gnu", root / "usr/lib/i386-linux-gnu")
    run(sys.executable, "-m", "pytest", "-q", "test/oracle/target/wine", environment={
        "LOCKSTEP_TEST_WINE_BITS": "32", "LOCKSTEP_WINE": str(root / "usr/lib/wine"),
        "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
    })
