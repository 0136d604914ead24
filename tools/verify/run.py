"""The checks that take too long for CI."""

import argparse
from collections.abc import Callable

from determinism import big_endian, compilers
from fuzzing import fuzz
from sanitizers import address, thread
from wine32 import wine32


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "compilers": compilers, "big-endian": big_endian, "address": address, "thread": thread,
        "fuzz": lambda: fuzz(options.seconds, options.target), "wine32": wine32,
    }
    parser = argparse.ArgumentParser(prog="./dev verify", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(parts)}")
    parser.add_argument("--seconds", type=int, default=180, help="for each fuzz target")
    parser.add_argument("--target", action="append", default=[], help="fuzz only this one")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {' '.join(unknown)}")
    for name in options.parts or parts:
        print(f"\n== {name}", flush=True)
        parts[name]()


if __name__ == "__main__":
    main()
