#!/usr/bin/env bash
# The README's first example: a small C game, a port of it with one wrong line, and `explain`.
# Arguments: the program, and a folder to work in.
set -euo pipefail
lockstep=$(realpath "$1")
game=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../test/oracle/target/warren")
mkdir -p "$2"/{original,port}
cd "$2"

cp "$game"/warren.{c,json} original
cp "$game"/warren.json port
sed 's/^    free(carrot);/&\n    animals[1].heading = -animals[1].heading;/' "$game"/warren.c >port/warren.c
for side in original port; do (cd $side && cc -g -pthread warren.c -o warren); done
printf '{"command":"hop","args":{"direction":"%s"}}\n' DOWN DOWN STAY UP UP >route.jsonl

show() {
  printf '\n$ lockstep %s\n' "$*"
  "$lockstep" "$@"
}

show record native:original/warren.json --commands route.jsonl -o run.jsonl
code=0
show explain run.jsonl --runtime native:port/warren.json --oracle native:original/warren.json \
  --html explained.html || code=$?
((code == 1))
