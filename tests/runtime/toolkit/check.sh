#!/bin/sh
# Builds and runs an app against older CUDA runtimes, which it fetches from NVIDIA's PyPI packages,
# and against the installed one.
#
#   check.sh LIBLCADVISE.A FOLDER-FOR-THE-PACKAGES
set -eu

library=$1 packages=$2
here=$(cd "$(dirname "$0")" && pwd)
top=$here/../../..
flags="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I$top/include"
mkdir -p "$packages"

# check NAME RUNTIME-LIBRARY INCLUDE-FLAGS...
# shellcheck disable=SC2086 # Lists of flags.
check() {
    echo "CUDA $1"
    runtime=$2
    shift 2
    gcc -std=c11 $flags -I"$top/src" "$@" -fsyntax-only "$here/numbers.c"
    for compiler in 'gcc -x c -std=c99' 'clang -x c -std=c99' 'g++ -x c++ -std=c++11' \
        'clang++ -x c++ -std=c++20 -DCUDA_API_PER_THREAD_DEFAULT_STREAM'; do
        $compiler $flags -O2 "$@" "$here/app.c" -x none "$library" "$runtime" -pthread -ldl -lrt \
            -Wl,-rpath,"$(dirname "$runtime")" -o "$packages/app"
        CUDA_VISIBLE_DEVICES='' "$packages/app" >"$packages/said" || { cat "$packages/said" && exit 1; }
    done
}

# check_packaged RUNTIME-VERSION NVCC-VERSION FLAGS...: the second package has the crt/ headers.
check_packaged() {
    version=$1 folder=$packages/$1/nvidia major=${1%%.*}
    [ -d "$folder/cuda_nvcc" ] ||
        python3 -m pip install --quiet --no-deps --target "$packages/$1" \
            "nvidia-cuda-runtime-cu$major==$1" "nvidia-cuda-nvcc-cu$major==$2"
    shift 2
    check "$version $*" "$folder"/cuda_runtime/lib/libcudart.so.* \
        -isystem "$folder/cuda_runtime/include" -isystem "$folder/cuda_nvcc/include" "$@"
}

check_packaged 11.8.89 11.8.89
check_packaged 11.8.89 11.8.89 -include "$here/as_11_0.h"
check_packaged 12.0.146 12.0.140
check_packaged 12.4.127 12.4.131
check_packaged 12.9.79 12.9.86

if nvcc=$(command -v "${NVCC:-nvcc}"); then
    toolkit=$("$nvcc" --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p')
    check installed "$toolkit/lib64/libcudart_static.a" -isystem "$toolkit/include"
fi
