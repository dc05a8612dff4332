#!/usr/bin/env bash
# A program from outside the repository builds against the installed library, and runs.
# Arguments: the build folder, and the configured library and program folders.
set -euo pipefail
build=$1 libraries=$2 programs=$3

program=$PAIRLOOP_TEST_SHARED/acceptance/first_loop.c
if [[ ! -f $program ]]; then
    echo "skipped: $program is absent"
    exit 77
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
meson install -C "$build" --no-rebuild --quiet --destdir "$stage"
test -x "$stage$programs/pairloop"

cd "$stage"
cp "$program" .
export PKG_CONFIG_PATH=$stage$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$stage
# shellcheck disable=SC2046 # the flags are meant to split into words
cc first_loop.c $(pkg-config --cflags --libs pairloop)
output=$(LD_LIBRARY_PATH=$stage$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./a.out)
echo "$output"
grep -qx 'energy per particle -6\.773368' <<<"$output"
