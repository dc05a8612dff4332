#!/usr/bin/env bash
# Builds the latest commit three times: from a `meson dist` archive and from a git URL, each installed
# with its source and build then deleted, and as another project's subproject. Takes some minutes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
url=file://$(git -C "$here" rev-parse --show-toplevel)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PAIRLOOP_CACHE=$work/cache

install_and_run() {
    local source=$1 prefix=$work/$2
    meson setup build "$source" --prefix "$prefix" --libdir lib -Dtests=disabled >/dev/null
    meson install -C build >/dev/null
    rm -rf build "$source"
    "$here/check_installed.sh" "$prefix/lib" "$prefix/bin" "$prefix/share/man"
    "$prefix/bin/pairloop" bench melt --cells 10 | grep -E '^ +500 .* -4\.6[0-9]+$'
}

git clone --quiet "$url" clone
meson setup packing clone >/dev/null
meson dist -C packing --no-tests --formats gztar
tar xf packing/meson-dist/pairloop-*.tar.gz
rm -rf packing

echo "==== From a git URL"
install_and_run clone from-git
echo "==== From an archive"
install_and_run pairloop-*/ from-archive

echo "==== As a subproject"
mkdir -p parent/subprojects
cp "$here/client.c" parent
cp "$here/parent.meson" parent/meson.build
printf '[wrap-git]\nurl = %s\nrevision = head\n' "$url" >parent/subprojects/pairloop.wrap
meson setup --force-fallback-for=pairloop build parent >/dev/null
meson compile -C build >/dev/null
build/client | grep -x 'energy per particle -6\.773368'
echo "All three work."
