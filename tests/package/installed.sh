#!/bin/sh
# installed.sh PREFIX: Makefile, CMake and Autoconf projects outside the checkout build and run
# against the lcadvise installed there, shared and static, with no library path set.
set -eu

prefix=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
nvcc=$(command -v "${NVCC:-nvcc}" || true)
cp -R "$(dirname "$0")"/app/* "$(dirname "$0")/gated" "$work"
cd "$work"
unset LD_LIBRARY_PATH
if [ "$prefix" != /usr ]; then
    export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" CMAKE_PREFIX_PATH="$prefix"
fi

expect() {
    wanted=$1
    shift
    got=$("$@")
    case $got in
    *"$wanted"*) ;;
    *) echo "$* printed '$got', which lacks '$wanted'" >&2 && exit 1 ;;
    esac
}

check_apps() {
    for linkage in '' _static; do
        expect '6 blocks per SM' "$1/core$linkage"
        expect 'scale(float*) has 34 registers' "$1/reader$linkage"
    done
    expect liblcadvise-io.so.0 readelf -d "$1/reader"
    if readelf -d "$1/core_static" "$1/reader_static" | grep 'NEEDED.*lcadvise'; then
        exit 1
    fi
    [ -z "$nvcc" ] || expect linked "$1/app"
}

expect '"blocks_per_sm": 6' "$prefix/bin/lcadvise" --gpu a100 --regs 34 --block 256 --json
expect '<script type="application/gzip" id="core">H4sI' "$prefix/bin/lcadvise" page
ls "$prefix"/share/man/man1/lcadvise.1* "$prefix"/share/man/man3/advise_launch.3* \
    "$prefix"/share/bash-completion/completions/lcadvise "$prefix"/share/zsh/*/_lcadvise

make -f app.mk NVCC="$nvcc"
check_apps .

cmake -S . -B cmake ${nvcc:+"-DCMAKE_CUDA_COMPILER=$nvcc"}
cmake --build cmake
check_apps cmake

refused() {
    wanted=$1
    shift
    if "$@" >refusal 2>&1 || ! grep -qF -e "$wanted" refusal; then
        echo "$* did not fail with '$wanted':" >&2 && cat refusal >&2 && exit 1
    fi
}

aclocal -I "$prefix/share/aclocal"
autoconf
PKG_CONFIG_PATH='' ./configure --with-lcadvise="$prefix"
expect '6 blocks per SM' make -f found.mk
refused 'lcadvise 0.2 or later was not found' ./configure --without-lcadvise

[ -n "$nvcc" ] || exit 0
cmake -S gated -B 'gated build' "-DCMAKE_CUDA_COMPILER=$nvcc" -DTILE_BYTES=1024
refused 'add --update' cmake --build 'gated build'
cmake --build 'gated build' --target archive-accept-kernels
cmake --build 'gated build'
cmake 'gated build' -DTILE_BYTES=40000
for _ in first again; do
    refused 'occupancy fell' cmake --build 'gated build'
done
expect '"uri": "tiles.cu"' cat 'gated build/kernels.sarif'
cmake --build 'gated build' --target archive-accept-kernels
cmake --build 'gated build'
