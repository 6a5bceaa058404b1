#!/usr/bin/env python3
"""Runs the generated kernels on this machine's GPU: record.py [FOLDER]

Writes their PTX, and which launches gave equal output, for test_generated.py to replay.
"""

import lzma
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grammar
import trials

DEBUG_EVERY = 8  # Files. Code built with -G has other shapes, and uses the stack.
NOT_CODE = re.compile(
    r"//.*|^\s*\.(loc|file)\s.*|^\s*\.section[^}]*}|^\$L__(tmp|func)\w+:", re.MULTILINE
)


def output(*command: str | Path, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else trials.RECORD
    kernels = [grammar.kernel(seed) for seed in range(trials.KERNEL_COUNT)]
    groups = trials.groups(kernels)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(16) as pool:

        def build(group: list[grammar.Kernel]) -> Path:
            stem = Path(scratch, group[0].name)
            stem.with_suffix(".cu").write_text(grammar.source(group))
            nvcc = ["nvcc", "-w", "-arch=native", *["-G"] * (group in groups[::DEBUG_EVERY])]
            output(*nvcc, "-ptx", f"{stem}.cu", "-o", f"{stem}.ptx")
            output(*nvcc, "-cubin", f"{stem}.ptx", "-o", f"{stem}.cubin")
            return stem

        launch = Path(scratch, "launch")
        built = pool.map(build, groups)
        output(
            "nvcc", "-arch=native", Path(__file__).with_name("launch.cu"), "-lcuda", "-o", launch
        )
        stems = list(built)
        ptx = "".join(NOT_CODE.sub("", stem.with_suffix(".ptx").read_text()) for stem in stems)
        packed = pool.submit(lzma.compress, re.sub(r"\n\s*\n", "\n", ptx).encode())
        results = pool.map(
            lambda stem, group: output(launch, f"{stem}.cubin", given=trials.questions(group)),
            stems,
            groups,
        )
    gpu = output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()[0]
    header = f"{trials.digest(kernels)} {gpu}, {output('nvcc', '--version').splitlines()[-2]}\n"
    folder.mkdir(exist_ok=True)
    (folder / "kernels.ptx.xz").write_bytes(packed.result())
    (folder / "outputs.txt.xz").write_bytes(lzma.compress("".join([header, *results]).encode()))


if __name__ == "__main__":
    main()
