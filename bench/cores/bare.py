"""Escape from Pong on Nestopia, without Lockstep."""

import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from measuring import BUILD, EFP_ROMS

BARE_CORE = BUILD / "test/oracle/libretro/bare_core"
JOYPAD_IDS = {"b": 0, "select": 2, "start": 3, "up": 4, "down": 5, "left": 6, "right": 7, "a": 8}


def play_bare(folder: Path, frames: Sequence[Sequence[str]]) -> tuple[float, bytes]:
    """The seconds that the bare core takes for these buttons, and its RAM afterwards."""
    words = [sum(1 << JOYPAD_IDS[name] for name in held) for held in frames]
    (folder / "input").write_bytes(struct.pack(f"={len(words)}H", *words))
    [core] = Path("/usr/lib").glob("*/libretro/nestopia_libretro.so")
    command = [BARE_CORE, core, EFP_ROMS[0], folder]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return float(output.split()[-1]), (folder / "ram").read_bytes()
