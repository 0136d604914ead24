#!/bin/sh
# Assembles catch.s into CATCH.COM, CATCH32.EXE and FLAT32.EXE with GNU binutils for x86.
# Usage: build.sh [FOLDER]    (default: beside this script, where the profiles look for them)
set -eu
here=$(dirname "$0")
out=${1:-$here}

assemble() {
  name=$1
  shift
  "${AS:-as}" --32 -mx86-used-note=no "$@" -o "$out/$name.o" "$here/catch.s"
  "${LD:-ld}" -m elf_i386 -Ttext 0 -e 0 --oformat binary -o "$out/$name" "$out/$name.o"
  rm "$out/$name.o"
  chmod a-x "$out/$name"
}

assemble CATCH.COM
assemble FLAT32.EXE --defsym PROTECTED=1
assemble CATCH32.EXE --defsym PROTECTED=1 --defsym PAGED=1
