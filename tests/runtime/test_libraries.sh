#!/bin/sh
# Finding a kernel's code in shared libraries that nvcc builds. Needs no GPU.
set -eu

probe=${top_builddir:?}/tests/runtime/probe
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >kernel.cu <<'END'
#ifdef NEIGHBOUR
extern "C" __global__ void neighbour(int *a) { *a = 1; }
#endif
extern "C" __global__ void scale(float *a) { a[blockIdx.x * 192 + threadIdx.x] *= FACTOR; }
const void *kernel_stub = (const void *)scale;
END

# Prints what the probe finds in a library built with these options.
found() {
    "$NVCC" -shared -Xcompiler -fPIC "$@" kernel.cu -o kernel.so
    "$probe" ./kernel.so scale
}

check() {
    test "$@" || {
        echo "expected: $*" >&2
        exit 1
    }
}

usual=$(found -arch=sm_90 -DFACTOR=3)
check "${usual% *}" = 192

# The same machine code has the same digest, with no PTX, packed, and beside another kernel.
check "$(found -gencode arch=compute_90,code=sm_90 -Xfatbin -compress-all -DFACTOR=3 -DNEIGHBOUR)" \
    = "none ${usual#* }"

edited=$(found -arch=sm_90 -rdc=true -DFACTOR=5)
check "${edited% *}" = 192
check "${edited#* }" != "${usual#* }"
check "${edited#* }" != 0000000000000000
