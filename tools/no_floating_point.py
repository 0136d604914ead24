"""Proves that a source of rules holds no floating point.

Usage: no_floating_point.py SOURCE OBJECT COMPILER_AND_FLAGS...

Without floating-point registers the compiler either refuses the code or calls software routines,
which then show as undefined symbols. It must really generate code, and without optimisation, or
it would not see everything.
"""

import os
import re
import subprocess
import sys

SOFT_FLOAT = re.compile(r"__[a-z]+[sdtxhb][fc](?:[23]|[sdt]i|[sdtxhb]f2)?|__aeabi_[df]\w+")
MATH = re.compile(r"(?:a?(?:sin|cos|tan)h?|atan2|sqrt|pow|exp|log|floor|ceil|l*round|fmod)[fl]?")


def floating_point_symbols(target: str) -> list[str]:
    listing = subprocess.check_output([os.environ.get("NM", "nm"), "-u", target], text=True)
    names = [line.split()[-1] for line in listing.splitlines()]
    return [name for name in names if SOFT_FLOAT.fullmatch(name) or MATH.fullmatch(name)]


def no_float_flags(compiler: tuple[str, ...]) -> list[str]:
    macros = subprocess.check_output([*compiler, "-dM", "-E", "-x", "c++", os.devnull], text=True)
    if {"__clang__", "__x86_64__"} <= set(macros.split()):
        # Without x87 Clang refuses the standard headers. Soft float keeps it from using x87.
        return ["-mgeneral-regs-only", "-mx87", "-Xclang", "-target-feature", "-Xclang",
                "+soft-float"]
    return ["-mgeneral-regs-only"]


def main(source: str, target: str, *compiler: str) -> int:
    flags = ["-std=c++20", "-O0", "-c", "-MD", "-MF", f"{target}.d", *no_float_flags(compiler)]
    if subprocess.run([*compiler, *flags, source, "-o", target]).returncode != 0:
        print(f"{source}: does not compile without floating point", file=sys.stderr)
        return 1
    symbols = floating_point_symbols(target)
    if symbols:
        os.remove(target)
        print(f"{source}: uses floating point through {', '.join(symbols)}", file=sys.stderr)
    return 1 if symbols else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
