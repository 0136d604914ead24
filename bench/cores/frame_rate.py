"""The libretro runtime's frame rate against the bare core's, with no lag detection.

Lockstep records one command a frame, so its time includes the pipe, the values, the hash and the
trace. Neither time includes starting up.
"""

import argparse
import json
import random
import struct
import tempfile
from pathlib import Path

from bare import JOYPAD_IDS, play_bare
from measuring import EFP_PROFILE, Run, interleaved, lockstep, report_ratio, require


def measure(folder: Path, count: int, rounds: int) -> dict[str, Run]:
    profile = json.loads(EFP_PROFILE.read_text())
    del profile["tick"]
    (folder / "profile.json").write_text(json.dumps(profile))
    chance = random.Random(1)
    frames = [[name for name in JOYPAD_IDS if chance.random() < 0.3] for _ in range(count)]
    presses = ({"command": "press", "args": {"buttons": held}} for held in frames)
    (folder / "commands").write_text("".join(json.dumps(press) + "\n" for press in presses))

    def bare() -> Run:
        seconds, ram = play_bare(folder, frames)
        return Run(seconds, 0, str(struct.unpack_from("<4h", ram, 0x15)))

    def recorded() -> Run:
        record = ("record", f"libretro:{folder}/profile.json", "-o", folder / "trace")
        start_up = lockstep(*record, "--random", 1).seconds
        return Run(lockstep(*record, "--commands", folder / "commands").seconds - start_up, 0, "")

    runs = interleaved({"bare core": bare, "lockstep record": recorded}, rounds)
    ball = json.loads((folder / "trace").read_text().splitlines()[-1])["values"]["ball"]
    ending = str((ball["x"], ball["y"], ball["vx"], ball["vy"]))
    require(ending == runs["bare core"].output, "the two runs ended in different states")
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=2_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = measure(Path(folder), options.frames, options.rounds)
    for name, result in runs.items():
        print(f"  {name:16}{options.frames / result.seconds:7,.0f} frames a second")
    share = runs["bare core"].seconds / runs["lockstep record"].seconds
    report_ratio("share of the bare core's rate", share, 0.9)


if __name__ == "__main__":
    main()
