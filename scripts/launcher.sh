#!/bin/sh
# Runs the bundle with the checkout's own Node where there is one. This is shell because the Node on PATH may be too old.
home=$(dirname "$(readlink -f "$0")")/..
node=$home/.toolchain/env/bin/node
if [ ! -x "$node" ]; then
  node=node
  version=$(node --version 2>/dev/null)
  case $version in
    v2[4-9].* | v[3-9][0-9].*) ;;
    *) echo "deadwood needs Node 24 or later, but PATH has ${version:-none}." >&2; exit 1 ;;
  esac
fi
# For the package's `prepare` script, which runs before there is a bundle.
[ "$1" = --check-node ] && exit 0
# The checkout, the package and the image all start here, so this is the one place for Node's flags.
# glibc would give each of V8's threads an arena, and keep what was freed in it.
export MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX:-1}"
# One optimizing compiler is enough. It needs less room without inlining, and if it takes on only the hottest code.
exec "$node" --optimize-for-size --no-maglev --no-turbo-inlining --invocation-count-for-turbofan=30000 \
  "$home/dist/deadwood.cjs" "$@"
