# shellcheck shell=bash disable=SC2154 # Part of .ci/run, which sets root, work and jobs.
# Formatting, static analysis and types.

check_format() {
    sources '*.c' '*.h' '*.cu' '*.cuh' '*.cpp' ':!tests/data' ':!tests/safety' | xargs clang-format --dry-run -Werror
}

# tidy FILE: with the headers that it is built against. Without a toolkit, its users are left out.
tidy() {
    local flags
    read -ra flags <<<"$(sed -n 's/^CUDA_CPPFLAGS = //p' build/Makefile)"
    case $1 in
    src/web/*) flags=(--target=wasm32-wasi) ;;
    bench/fit/*) flags=(-DLCA_FITTING) ;;
    tests/runtime/toolkit/* | tests/hardware/* | examples/* | */test_oracle.c | \
        */runtime_properties.c | */test_declarations.c)
        [ ${#flags[@]} -gt 0 ] || return 0
        ;;
    *) flags=(-Itests/runtime/fake) ;;
    esac
    clang-tidy --quiet "$1" -- -std=c11 -D_GNU_SOURCE -DTEST_DATA='""' -Iinclude -Isrc -Itests \
        "${flags[@]}" 2> >(grep -Ev 'warnings? generated' >&2)
}

check_tidy() {
    export -f tidy
    # shellcheck disable=SC2016 # The inner shell expands it.
    sources '*.c' ':!tests/data' | xargs -P "$jobs" -n 1 bash -c 'tidy "$0"'
}

check_shell() {
    {
        sources '*.sh' packaging/completion/lcadvise
        sources | xargs -d '\n' awk 'FNR == 1 && /^#!.*[\/ ](ba)?sh$/ { print FILENAME } { nextfile }'
    } | sort -u | xargs shellcheck --external-sources
}

check_python() {
    use_python_tools
    sources '*.py' '*.ipynb' | xargs ruff check
    sources '*.py' '*.ipynb' | xargs ruff format --diff
}

# Tools need type hints. Tests need none, nor do the helpers that a benchmark borrows from them.
check_python_types() {
    use_python_tools
    sources 'src/*.py' 'bench/*.py' 'tests/package/*.py' tests/layers.py 'examples/*.py' \
        'python/*.py' ':!python/tests' |
        xargs mypy --strict --follow-imports silent --untyped-calls-exclude web.browser \
            --cache-dir "$work/mypy"
}

check_warnings() {
    build_in warnings --without-cuda --disable-static CFLAGS='-O2 -Werror'
    make -j"$jobs"
}

stage_lint() {
    need clang-format clang-tidy shellcheck python3-venv mandoc wasi-libc
    step clang-format check_format
    step clang-tidy check_tidy
    step warnings check_warnings
    step shellcheck check_shell
    step ruff check_python
    step mypy check_python_types
    step man-pages mandoc -T lint -W warning packaging/man/*
}
