#!/bin/sh
# Assembles lander.s into real-mode.img and protected-mode.img with GNU binutils for x86.
# Usage: build.sh [FOLDER]    (default: beside this script, where the profiles look for them)
set -eu
here=$(dirname "$0")
out=${1:-$here}

assemble() {
  name=$1
  shift
  "${AS:-as}" --32 -mx86-used-note=no "$@" -o "$out/$name.o" "$here/lander.s"
  "${LD:-ld}" -m elf_i386 -Ttext 0x7C00 -e start --oformat binary -o "$out/$name.img" "$out/$name.o"
  rm "$out/$name.o"
}

assemble real-mode
assemble protected-mode --defsym PROTECTED=1
