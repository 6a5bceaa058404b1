#!/bin/sh
# Remakes the binaries beside this script, and prints the compilers' own figures for the tests.
# Usage: remake.sh NVCC-13.0 NVCC-12.4 PTXAS-12.9 NVCC-13.5
set -eu
nvcc13=$1 nvcc12=$2 ptxas12=$3 nvcc135=$4
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$nvcc13" -Xptxas -v -cubin -arch=sm_90 kernels.cu -o cubin/13.0-sm_90.cubin
"$nvcc13" -Xptxas -v -cubin -arch=sm_120a other.cu -o cubin/13.0-sm_120a.cubin
"$nvcc13" -Xptxas -v -cubin -arch=sm_90 -rdc=true kernels.cu -o cubin/13.0-rdc.cubin
"$nvcc12" -Xptxas -v -cubin -arch=sm_90a kernels.cu -o cubin/12.4-sm_90a.cubin
"$nvcc12" -ptx -arch=sm_52 kernels.cu -o "$scratch/kernels.ptx"
"$ptxas12" -v -arch=sm_52 "$scratch/kernels.ptx" -o cubin/12.9-sm_52.cubin
"$nvcc13" -cubin -arch=sm_100a launches.ptx -o cubin/13.0-launches.cubin
"$nvcc13" -cubin -arch=sm_80 -lineinfo staged.cu -o cubin/13.0-staged.cubin
"$nvcc13" -cubin -arch=sm_87 staged.cu -o cubin/13.0-sm_87.cubin

"$nvcc13" -fatbin --compress-mode=size kernels.cu -o fatbin/13.0-zstd.fatbin \
    -gencode 'arch=compute_80,code=[sm_80,compute_80]' -gencode arch=compute_86,code=sm_86 \
    -gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=sm_100f
"$nvcc13" -fatbin --compress-mode=none -arch=compute_80 kernels.cu -o fatbin/13.0-ptx.fatbin
"$nvcc12" -fatbin -Xfatbin -compress-all -gencode arch=compute_70,code=sm_70 kernels.cu \
    -o fatbin/12.4-lz4.fatbin

# Only the device code is kept, which also drops the names of temporary files.
object() {
    output=$1
    shift
    "$nvcc13" -c --compress-mode=size "$@" -o "$scratch/whole.o"
    objcopy -S -j .nv_fatbin -j __nv_relfatbin "$scratch/whole.o" "$output"
}
object host/rdc.o -arch=sm_90 -rdc=true kernels.cu
object "$scratch/kernels.o" -gencode arch=compute_80,code=sm_80 kernels.cu
object "$scratch/other-with-a-long-name.o" -gencode arch=compute_90,code=sm_90 other.cu
object host/lto.o -dc -gencode arch=compute_90,code=lto_90 staged.cu
"$nvcc135" -c -std=c++20 --enable-tile --compress-mode=size -arch=sm_90 tile.cu -o "$scratch/whole.o"
objcopy -S -j .nv_fatbin "$scratch/whole.o" host/tile.o
echo 'int plain;' | cc -x c -c - -o host/plain.o
rm -f host/library.a
ar rcD host/library.a "$scratch/kernels.o" host/plain.o "$scratch/other-with-a-long-name.o"
