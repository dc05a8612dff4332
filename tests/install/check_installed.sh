#!/usr/bin/env bash
# Uses an installed pairloop as a stranger would, with nothing from the source or the build.
# Arguments: the folders of its libraries and of its programs, and its manual's folder.
# shellcheck disable=SC2046 # pkg-config's flags are meant to split into words
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
libraries=$1 pairloop=$2/pairloop page=$3/man1/pairloop.1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/client.c" "$work"
cd "$work"
export PKG_CONFIG_PATH=$libraries/pkgconfig PAIRLOOP_CACHE=$work/cache LC_ALL=C
read -ra cc <<<"${CC:-cc} ${CFLAGS:-}"

gives_the_energy() {
    "$@" | grep -x 'energy per particle -6\.773368'
}

echo "== The shared and the static library, through pkg-config"
"${cc[@]}" client.c -o shared $(pkg-config --cflags --libs pairloop) "-Wl,-rpath,$libraries"
readelf -d shared | grep 'NEEDED.*libpairloop\.so\.[0-9]'
gives_the_energy ./shared
"${cc[@]}" client.c -o static \
    $(pkg-config --cflags --static --libs pairloop | sed 's/-lpairloop/-l:libpairloop.a/')
[[ $(readelf -d static) != *NEEDED*libpairloop* ]]
gives_the_energy ./static
if [[ -f ${PAIRLOOP_TEST_SHARED:-}/acceptance/first_loop.c ]]; then
    "${cc[@]}" "$PAIRLOOP_TEST_SHARED/acceptance/first_loop.c" -o first_loop \
        $(pkg-config --cflags --libs pairloop) "-Wl,-rpath,$libraries"
    gives_the_energy ./first_loop
else
    echo "skipped: first_loop.c is absent"
fi

echo "== The command, and its profile"
"$pairloop" bench melt --cells 3 --steps 1 --profile --json 2>profile >/dev/null
python3 -m json.tool profile | grep -w kernel >/dev/null

echo "== The cache: enough without a compiler, listed, and cleared"
gives_the_energy env PATH=/nonexistent PAIRLOOP_CC= ./shared
"$pairloop" cache | grep " code  *$PAIRLOOP_CACHE/" >/dev/null
"$pairloop" cache --json | python3 -c 'import json, sys; assert json.load(sys.stdin)["entries"]'
"$pairloop" cache clear | grep '^0 entries'
(env PATH=/nonexistent PAIRLOOP_CC= ./shared 2>&1 || true) | grep 'not in the cache'
gives_the_energy env -u PAIRLOOP_CACHE -u XDG_CACHE_HOME HOME=/nonexistent TMPDIR="$work" ./shared

echo "== Each header alone, as C and as C++"
module=$(pkg-config --variable=fortran_module pairloop)
headers=$(dirname "$module")/..
for header in "$headers"/pairloop*.h "$headers"/pairloop/*.h; do
    c=cc cxx=c++
    [[ $header != */pairloop_mpi.h ]] || c=mpicc cxx="mpicxx -DOMPI_SKIP_MPICXX"
    for compile in "$c -std=c99 -x c" "$cxx -std=c++11 -x c++"; do
        $compile -Wall -Wextra -pedantic -Werror -fsyntax-only -I"$headers" - <<<"#include \"$header\""
    done
done

echo "== The exported symbols, from C++ and from Fortran too"
cat "$headers"/pairloop*.h "$headers"/pairloop/*.h | tr '\n' ' ' | grep -oP '(?<!define )PL_API [^(]*' |
    grep -oP '\w+$' | sort >public
grep -qx pl_loop_run public
nm -D --defined-only --format=just-symbols "$libraries/libpairloop.so" | sort | diff public -
# Names with two underscores are the compiler's own.
nm -g --defined-only "$libraries/libpairloop.a" | awk 'NF == 3 && $3 !~ /^(pl_|__)/' | diff /dev/null -
grep -vx pl_system_create_on public >portable
{
    echo '#include <pairloop.h>'
    sed 's/.*/auto *address_of_& = \&&;/' portable
} | c++ -x c++ -shared -fPIC -Wl,-z,defs - -o from_cxx.so $(pkg-config --cflags --libs pairloop)
grep -oP 'bind\(C,\s*(&\s*)?name="\Kpl_\w+' <(tr '\n' ' ' <"$module") | sort -u | diff portable -

echo "== The man page has every command and flag"
for command in $("$pairloop" --help | grep -oP '^  \K(?!pairloop)[a-z]+'); do
    grep -qE "^\.B[IR]? $command\b" "$page"
    for flag in $("$pairloop" "$command" --help | grep -oP '(?<![\w-])--[a-z][a-z-]*'); do
        grep -qF -e "${flag//-/\\-}" "$page" || { echo "$flag is not in the man page"; false; }
    done
done
