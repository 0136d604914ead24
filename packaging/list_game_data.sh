#!/bin/sh
# Lists what the built-in games hold beside their code: profiles, scenarios, claims and references.
set -eu
cd "$(dirname "$0")/.."
find games \( -name starter -o -name __pycache__ \) -prune -o \
  -type f ! -name '*.cc' ! -name '*.h' ! -name meson.build -print
