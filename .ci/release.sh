# shellcheck shell=bash disable=SC2154 # Part of .ci/run, which sets root, work and jobs.
# What users install: the ABI, the headers, the tarball and the Debian packages.

stage_abi() {
    need clang
    step abi ./bootstrap make check-abi
}

check_older_toolkits() {
    use_python_tools
    ./bootstrap make src/libcore.la
    tests/runtime/toolkit/check.sh build/src/.libs/libcore.a "$work/toolkits"
}

check_newest_calculator() {
    use_python_tools
    ./bootstrap make src/libcore.la
    tests/gpu/newest_oracle.sh build/src/.libs/libcore.a "$work/toolkits"
}

stage_headers() {
    need clang python3-venv
    step headers tests/package/headers.sh
    step older-toolkits check_older_toolkits
    step newest-calculator check_newest_calculator
}

# Leaves the shell in a new folder outside the checkout, which goes when the step ends.
enter_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || return
}

unpack_tarball() {
    ./bootstrap make dist
    enter_scratch
    tar -xzf "$root"/build/lcadvise-*.tar.gz --strip-components=1
}

install_from_clone() {
    enter_scratch
    git clone --quiet "$root" .
    ./bootstrap install "$scratch/prefix"
    tests/package/installed.sh "$scratch/prefix"
}

install_from_tarball() {
    unpack_tarball
    ./configure --without-cuda --prefix="$scratch/prefix"
    make -j"$jobs" install WASM_CC=false # The tarball has the page, so it needs no such compiler.
    tests/package/installed.sh "$scratch/prefix"
}

# As on a cluster node that has a compiler and little else.
install_core_alone() {
    unpack_tarball
    mkdir absent
    for tool in pkg-config pkgconf libtoolize aclocal automake autoconf python3; do
        ln -s "$(type -P false)" "absent/$tool"
    done
    PATH=$scratch/absent:$PATH
    ./configure --without-io --prefix="$scratch/prefix"
    make -j"$jobs" install
    cc tests/package/app/core.c -Iprefix/include prefix/lib/liblcadvise.a -pthread
    ./a.out
}

stage_install() {
    need cmake
    step install-from-clone install_from_clone
    step install-from-tarball install_from_tarball
    step install-core-alone install_core_alone
}

distcheck() {
    ./bootstrap make distcheck DISTCHECK_CONFIGURE_FLAGS="--disable-static $*"
}

stage_distcheck() {
    step distcheck distcheck
    step distcheck-without-cuda distcheck --without-cuda
    step distcheck-without-io distcheck --without-io
    step distcheck-without-either distcheck --without-cuda --without-io
}

# The suites have run already. Installing changes the machine, so that needs root and no lcadvise.
check_debian_packages() {
    local packages=(lcadvise liblcadvise-dev liblcadvise-io0 liblcadvise0)
    DEB_BUILD_OPTIONS='nocheck noautodbgsym' ./bootstrap deb
    if [ "$(id -u)" -ne 0 ] || dpkg --status "${packages[@]}" 2>/dev/null | grep -q 'ok installed'; then
        return 77
    fi
    # shellcheck disable=SC2064 # The list is local, so it is expanded now.
    trap "dpkg --purge ${packages[*]}" EXIT
    dpkg --install build/deb/*.deb
    tests/package/installed.sh /usr
}

stage_debian() {
    need cmake
    step debian check_debian_packages
}
