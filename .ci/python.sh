# shellcheck shell=bash disable=SC2154 # Part of .ci/run, which sets root, work and jobs.
# The Python package, as pip installs it: in new environments outside the checkout.

# Leaves the shell with that environment first on the path.
enter_environment() {
    enter_scratch
    python3 -m venv venv
    PATH=$scratch/venv/bin:$PATH
}

check_first_use() {
    lcadvise --regs 32 --smem 4096
    python -c 'import lcadvise; assert lcadvise.advise(gpu="a100", regs=34).occupancy == 0.75'
}

check_wheel() {
    use_python_tools
    rm -rf "$work/wheel"
    pip wheel --no-deps --wheel-dir "$work/wheel" "$root"
    auditwheel show "$work"/wheel/*manylinux*.whl
    enter_environment
    pip install --no-index "$work"/wheel/*.whl
    check_first_use
    pip install --quiet --constraint "$root/.ci/requirements.txt" pytest nbclient ipykernel
    pytest -p no:cacheprovider "$root/python/tests"
}

install_from_git() {
    enter_environment
    pip install "git+file://$root"
    check_first_use
}

stage_python() {
    need python3-venv
    step wheel check_wheel
    step pip-from-git install_from_git
}
