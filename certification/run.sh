#!/bin/bash
# Certifies the last commit's package into dist/. Arguments go to `lockstep certify run`.
# Exits 4 while a gate is open, which the Windows gate and the human one are.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
version=$(git -C "$root" show HEAD:meson.build | sed -n "s/^  version: '\(.*\)',$/\1/p")
exec "${LOCKSTEP_BUILD:-$root/build}/lockstep" certify run "$root/certification/plan.yaml" \
  --engine-version "$version" --output "$root/dist/manifest.yaml" "$@"
