#!/usr/bin/env bash
# Writes the made half of samples/ with the given lockstep program. See README.md.
set -euo pipefail
lockstep=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$here/samples"
cp walk.py map.json plan.yaml ./*-profile.json "$scratch"
cd "$scratch"

# Runs lockstep, and requires the exit code that is given first.
expect() {
  local code=0
  "$lockstep" "${@:2}" || code=$?
  ((code == $1))
}

# Prints the replies to a reset, the steps of a trace and a save.
save() {
  { grep '^{"op"' "$2" && echo '{"op":"save"}'; } | "$lockstep" serve "$1" | tail -n 2
}

cc -shared -fPIC -I"$here/include" -o stairs.so "$here/stairs.c"
PYTHONPATH=$here/.. python3 -c 'from oracle.libretro.roms import nes_rom
open("walk.nes", "wb").write(nes_rom())'
mkdir pc
"$here/../../profiles/pc/build.sh" "$scratch/pc"

expect 0 record hanoi --scenario 4x6 --random 8 -o hanoi.jsonl
for game in pegs tactics efp; do
  expect 0 record "$game" --random 4 -o "$game.jsonl"
done
for game in hanoi pegs tactics efp; do
  save "$game" "$game.jsonl" >"$game.save"
done
expect 0 record hanoi --random 4 --hash-only -o hash-only.jsonl
gzip -n hash-only.jsonl
expect 0 record tactics --scenario map.json --random 3 -o map.jsonl
expect 0 record exec:./walk.py --random 8 -o walk.jsonl
printf '{"command":"climb","args":{"by":%d}}\n' 1 2 2 >commands
expect 0 record ./stairs.so --commands commands -o stairs.jsonl
save ./stairs.so stairs.jsonl >stairs.save
expect 0 record libretro:libretro-profile.json --random 4 -o libretro.jsonl
save libretro:libretro-profile.json libretro.jsonl >libretro.save
expect 0 record gdb:gdb-profile.json --random 4 -o gdb.jsonl

sed 's/"y": y}/"y": 2 * y}/' walk.py >tall.py
"$lockstep" replay walk.jsonl --runtime 'exec:python3 tall.py' \
  --write-baseline replay-baseline.json || test -s replay-baseline.json
"$lockstep" traverse tactics --scenario map.json --baseline traversal-baseline.json \
  --update-baseline || test -s traversal-baseline.json
expect 1 traverse tactics --scenario map.json --json >map-report.json
expect 4 traverse exec:./walk.py --max-depth 2 --work-dir work

mkdir original
printf '\004\001' >original/table.bin
expect 0 inventory create original -o vault
chmod -R u+w vault
cat >claims.yaml <<END
version: 1
claims:
  - {id: speed, class: source, statement: The speed., source_path: table.bin, offset: 0, value: 4,
     source_hash: $(sha256sum original/table.bin | cut -c1-64)}
  - {id: stride, class: derived, statement: Two ticks., from: [speed], formula: speed * 2, value: 8}
  - {id: goal, class: observed, statement: The goal is in the east., source_path: walk.jsonl,
     source_hash: $(sha256sum walk.jsonl | cut -c1-64),
     scenario: default, tick: 8, field: /x, value: 4}
  - {id: music, class: source, statement: The tune., blocked: The disk is unreadable.}
  - {id: colour, class: design, statement: The walker is green.}
END
expect 0 claims check claims.yaml --media vault

tar --owner=0 --group=0 --numeric-owner --mtime=@0 -cf - walk.py | gzip -n >package.tar.gz
expect 4 certify run plan.yaml --package package.tar.gz -o manifest.yaml
# Two records name the scratch folder. Take that out, and have the program approve the result.
for record in manifest.evidence/*/record.json; do
  before=$(sha256sum "$record" | cut -c1-64)
  sed -i "s|$scratch/||g" "$record"
  sed -i "s/$before/$(sha256sum "$record" | cut -c1-64)/" manifest.yaml
done
expect 4 certify verify manifest.yaml package.tar.gz

rm -r stairs.so walk.nes pc commands tall.py original
cp -r . "$here/samples"
