# shellcheck shell=bash disable=SC2154 # Part of .ci/run, which sets root, work and jobs.
# What users made with each earlier release, run against this one.

releases=(ad03d2d)

# install_in PREFIX SOURCE-FOLDER
install_in() {
    mkdir "$1.build"
    (cd "$1.build" && "$2/configure" --without-cuda --prefix="$1" && make -j"$jobs" install)
}

check_release() {
    git cat-file -e "$1" || return 77 # A shallow clone lacks it.
    enter_scratch
    git -C "$root" archive --prefix=old/ "$1" | tar -x
    autoreconf -fi old
    install_in "$scratch/prefix" "$scratch/old"
    local flags=(-Iprefix/include -Lprefix/lib "-Wl,-rpath,$scratch/prefix/lib")
    local apps=old/tests/package/app cubin
    cubin=$(find old/tests/data/binaries/cubin -type f | sort | head -n 1)
    cc $apps/core.c "${flags[@]}" -llcadvise -o core
    cc $apps/reader.c "${flags[@]}" -llcadvise-io -llcadvise -o reader
    { ./core && ./reader; } >before
    prefix/bin/lcadvise devices --device old/tests/data/devices/query-modern.txt --json >gpu.json
    prefix/bin/lcadvise check --from "$cubin" --baseline baseline.json --update

    rm -r prefix prefix.build
    install_in "$scratch/prefix" "$root"
    { ./core && ./reader; } | cmp - before
    cc $apps/reader.c "${flags[@]}" -llcadvise-io -llcadvise -o reader
    cc $apps/core.c -Iprefix/include prefix/lib/liblcadvise.a -pthread -o core
    { ./core && ./reader; } | cmp - before
    prefix/bin/lcadvise --device gpu.json --regs 32
    prefix/bin/lcadvise check --from "$cubin" --baseline baseline.json
}

stage_compatibility() {
    for release in "${releases[@]}"; do
        step "release-$release" check_release "$release"
    done
}
