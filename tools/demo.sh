#!/usr/bin/env bash
# The main jobs from end to end: on a C port, and on Escape from Pong and the Nestopia core.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
out=build/demo
mkdir -p $out

# Arguments: the exit code to expect, a caption, then lockstep's arguments.
show() {
  local expected=$1 caption=$2 code=0
  shift 2
  printf '\n== %s\n$ lockstep %s\n' "$caption" "$*"
  build/lockstep "$@" || code=$?
  if ((code != expected)); then
    echo "demo: expected exit code $expected, got $code" >&2
    exit 1
  fi
}

printf '== Find the line on which a port differs from its original\n'
tools/demo_port.sh build/lockstep $out
show 0 "Record a real NES game, live on the emulator" \
  record libretro:games/efp/nestopia.json --scenario power-on --random 2000 -o $out/efp.jsonl
show 0 "Replay it on the rebuilt rules: every tick has the same SHA-256" \
  replay $out/efp.jsonl
show 1 "Replay it on the rules of the other ROM, whose thrust is reversed" \
  replay $out/efp.jsonl --media /usr/share/nes/efpbw.nes --html $out/divergence.html
show 0 "Search for a way through the first three levels" \
  traverse efp --campaign --coarse --stages 3 --witnesses $out/witnesses
show 0 "Play that solution on the real game" \
  replay $out/witnesses/campaign.jsonl --runtime libretro:games/efp/nestopia.json
show 0 "Visit every position of a puzzle" \
  traverse hanoi --scenario 4x11
printf '\nThe traces, and both divergences as pages, are in %s/\n' $out
