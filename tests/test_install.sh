#!/usr/bin/env bash
# The build installs, and can be used from there. Another Meson project can take in the source.
# Arguments: the build folder, and the configured library and program folders.
set -euo pipefail
build=$1 libraries=$2 programs=$3
tests=$(cd "$(dirname "$0")" && pwd)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
meson install -C "$build" --no-rebuild --quiet --destdir "$stage"
sed -i "s|^prefix=|&$stage|" "$stage$libraries/pkgconfig/pairloop.pc"
"$tests/install/check_installed.sh" "$stage$libraries" "$stage$programs" \
    "$(dirname "$(find "$stage" -type d -name man1)")"

# Building it takes minutes, and is left to install/from_elsewhere.sh.
mkdir -p "$stage/parent/subprojects"
cp "$tests/install/client.c" "$stage/parent"
cp "$tests/install/parent.meson" "$stage/parent/meson.build"
ln -s "$tests/.." "$stage/parent/subprojects/pairloop"
meson setup --force-fallback-for=pairloop "$stage/parent/build" "$stage/parent" >/dev/null
ninja -C "$stage/parent/build" -n client | grep 'Linking target subprojects/pairloop/libpairloop.so'
