#!/bin/sh
# Each public header compiles alone, twice over and without a warning, as C99 and as C++11 to 20.
# Headers that need CUDA are left out where there is no nvcc.
set -eu

include=$(cd "$(dirname "$0")/../../include" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
nvcc=$(command -v "${NVCC:-nvcc}" || true)
warnings='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror'
cuda=

if [ -n "$nvcc" ]; then
    cuda=$("$nvcc" --dryrun -c -x cu /dev/null 2>&1 | tr -d '"' |
        sed -n 's/^.. INCLUDES=-I/-isystem /p')
fi

cd "$include"
for header in lcadvise/*.h lcadvise/*/*.h; do
    case $header in
    */cuda.h | */driver.h | */launch.h) [ -n "$nvcc" ] || continue ;;
    esac
    printf '#include <%s>\n#include <%s>\ntypedef int not_empty;\n' "$header" "$header" \
        >"$work/$(echo "$header" | tr / _).c"
done
cd "$work"
# Macros are only checked where they are used.
cat >initialisers.c <<'END'
#include <lcadvise/lcadvise.h>
lca_device device = LCA_DEVICE_INIT;
lca_kernel kernel = LCA_KERNEL_INIT;
lca_problem problem = LCA_PROBLEM_INIT;
lca_traits traits = LCA_TRAITS_INIT;
END

# shellcheck disable=SC2086 # Lists of flags.
for compiler in gcc clang; do
    for standard in c99 c11 c17; do
        $compiler -x c -std=$standard $warnings -Wstrict-prototypes -I"$include" $cuda \
            -fsyntax-only ./*.c
    done
    for standard in c++11 c++14 c++17 c++20; do
        $compiler -x c++ -std=$standard $warnings -I"$include" $cuda -fsyntax-only ./*.c
    done
done

[ -n "$nvcc" ] || exit 0

# launch_compiles ARGUMENTS: whether lca_launch_kernel() takes them for a kernel of (int, float *).
launch_compiles() {
    # shellcheck disable=SC2086 # A list of flags.
    g++ -x c++ -std=c++11 $warnings -I"$include" $cuda -fsyntax-only - 2>/dev/null <<END
#include <lcadvise/cuda.h>
void kernel(const int, const float *__restrict__) noexcept;
float *floats;
double *doubles;
lca_status status = lca_launch_kernel(kernel, lca_each(1), $1);
END
}
launch_compiles "short(1), floats"
launch_compiles "1, nullptr"
for wrong in "1" "1, floats, 1" "1, doubles" "floats, 1"; do
    if launch_compiles "$wrong"; then
        echo "lca_launch_kernel() took the arguments $wrong" >&2
        exit 1
    fi
done

# nvcc takes a second a file, so the headers that users include stand for those that they pull in.
for standard in c++11 c++14 c++17 c++20; do
    "$nvcc" -x cu -std=$standard -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror \
        -I"$include" -c lcadvise_cuda.h.c lcadvise_driver.h.c lcadvise_io.h.c initialisers.c
done
