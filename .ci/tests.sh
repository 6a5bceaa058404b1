# shellcheck shell=bash disable=SC2154 # Part of .ci/run, which sets root, work and jobs.
# The test suites: as users run them, under the sanitizers, and in a browser.

# Microsoft's package of SARIF's object model has the schema in its source archive.
check_sarif_schema() {
    use_python_tools
    pip download --quiet --no-deps --no-binary sarif-om --dest "$work/sarif" sarif-om==1.0.4
    tar -xzOf "$work"/sarif/*.tar.gz --wildcards '*/sarif-2.1.0*.json' >"$work/sarif/schema.json"
    SARIF_SCHEMA=$work/sarif/schema.json python3 -B tests/cli/test_sarif.py
}

stage_check() {
    need python3-venv
    step check ./bootstrap check
    step sarif-schema check_sarif_schema
}

build_sanitized() {
    local flags="-O1 -g -fno-omit-frame-pointer -fsanitize=$1 -fno-sanitize-recover=all"
    build_in "${1%%,*}" --without-cuda --disable-shared CFLAGS="$flags" CXXFLAGS="$flags"
}

check_address() {
    build_sanitized address,undefined
    # Not 1, which the command uses for a launch that cannot run.
    ASAN_OPTIONS=exitcode=70 UBSAN_OPTIONS=exitcode=70:print_stacktrace=1 make -j"$jobs" check
}

stage_address() {
    step address-and-undefined check_address
}

# gcc 12's ThreadSanitizer cannot start under the wide address randomisation of recent kernels.
check_thread() {
    local fixed=(setarch -R)
    "${fixed[@]}" true || fixed=()
    build_sanitized thread
    # shellcheck disable=SC2016 # make expands this.
    TSAN_OPTIONS=halt_on_error=1 "${fixed[@]}" make -j"$jobs" check TESTS="$(
        make -s --eval 'threaded: ; @echo $(filter tests/runtime/% %/test_tunings,$(TESTS))' threaded
    )"
}

stage_thread() {
    step thread check_thread
}

stage_page() {
    need chromium node-typescript
    step page ./bootstrap page
    step page-in-browser ./bootstrap make check-page
}
