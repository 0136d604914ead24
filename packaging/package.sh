#!/bin/bash
# Builds the release archive in OUTDIR and prints its path. The same sources and tools give the
# same bytes, wherever and whenever they are built.
set -euo pipefail

if [ $# -eq 0 ] || [[ $1 == -* ]]; then
  echo "usage: packaging/package.sh OUTDIR [MESON_OPTION...]" >&2
  exit 2
fi
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022
# A fixed date and not the commit's, so that committing a gate's record leaves the hash alone.
date=${SOURCE_DATE_EPOCH:-946684800}

# In a checkout, only files that git tracks: an untracked ROM or trace must not be shipped.
list_sources() {
  if [ -e .git ]; then
    git ls-files -z
  else
    find . \( -path './build*' -o -path ./dist \) -prune -o ! -type d -print0
  fi
}

# The compiler sees the same relative paths in a copy, so none of this machine's gets in.
mkdir "$work/source"
(cd "$root" && list_sources | tar --null --files-from=- --create) | tar --extract -C "$work/source"
cd "$work/source"
# The locale orders the sources. The compiler keeps the user's, or ccache would miss every time.
LC_ALL=C.UTF-8 meson setup build --prefix=/ --libdir=lib --strip -Dpkgconfig.relocatable=true \
  -Dtests=disabled -Dbenchmarks=disabled "$@" >&2
ninja -C build ${JOBS:+"-j$JOBS"} >&2

version=$(sed -n 's/^Version: //p' build/packaging/lockstep-plugin.pc)
name=lockstep-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
meson install -C build --no-rebuild --quiet --destdir "$work/$name" >&2

tar --create -C "$work" --sort=name --format=gnu --mtime="@$date" \
  --owner=0 --group=0 --numeric-owner --mode='u=rwX,go=rX,a-st' "$name" |
  gzip --no-name --best >"$work/$name.tar.gz"
cp "$work/$name.tar.gz" "$out/.$name.partial"
mv "$out/.$name.partial" "$out/$name.tar.gz"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
