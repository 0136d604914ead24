"""Escape from Pong on Nestopia, with and without Lockstep."""

import os
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build")).resolve()
BARE_CORE = BUILD / "test/oracle/libretro/bare_core"
PROFILE = ROOT / "games/efp/nestopia.json"
JOYPAD_IDS = {"b": 0, "select": 2, "start": 3, "up": 4, "down": 5, "left": 6, "right": 7, "a": 8}


def lockstep(*arguments: object) -> None:
    subprocess.run([str(word) for word in (BUILD / "lockstep", *arguments)], check=True)


def play_bare(folder: Path, frames: Sequence[Sequence[str]]) -> tuple[float, bytes]:
    """The seconds that the bare core takes for these buttons, and its RAM afterwards."""
    words = [sum(1 << JOYPAD_IDS[name] for name in held) for held in frames]
    (folder / "input").write_bytes(struct.pack(f"={len(words)}H", *words))
    [core] = Path("/usr/lib").glob("*/libretro/nestopia_libretro.so")
    command = [BARE_CORE, core, Path("/usr/share/nes/efp.nes"), folder]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return float(output.split()[-1]), (folder / "ram").read_bytes()
