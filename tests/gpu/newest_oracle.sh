#!/bin/sh
# Runs test_oracle.c against the newest cuda_occupancy.h, which it fetches from NVIDIA's PyPI
# packages. A failure after a new CUDA release means that NVIDIA has changed a rule.
#
#   newest_oracle.sh LIBCORE.A FOLDER-FOR-THE-PACKAGES
set -eu

library=$1 folder=$2/newest
top=$(cd "$(dirname "$0")/../.." && pwd)
python3 -m pip install --quiet --no-deps --upgrade --target "$folder" nvidia-cuda-runtime nvidia-cuda-crt
# shellcheck disable=SC2046 # A list of flags.
cc -std=c11 -O1 -D_GNU_SOURCE -I"$top/include" -I"$top/src" -I"$top/tests" \
    -isystem "$folder"/nvidia/cu*/include "$top/tests/gpu/test_oracle.c" "$library" \
    $(pkg-config --cflags --libs check) -lm -o "$folder/test_oracle"
"$folder/test_oracle"
