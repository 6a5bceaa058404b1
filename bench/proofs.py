#!/usr/bin/env python3
"""Times proof and profile beside nvcc and at ten times the code, or counts what is proved.

With no FILE.ptx it fails unless they take under a hundredth of nvcc's time, and grow linearly.
"""

import argparse
import collections
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MOST_OF_NVCC = 0.01
MOST_GROWTH = 1.5  # Of the time for each instruction. Larger code leaves the caches.
LENGTHS = (100, 1000)
LOOP_LENGTHS = (30, 300)  # nvcc takes minutes over a thousand loops.
NVCC_FLAGS = ["-w", "-O3", "-arch=sm_90", "--expt-relaxed-constexpr", "--extended-lambda"]
SOURCES = ["bench/sweeps/kernels.cu", "tests/data/proofs/kernels.cu"]

# A kernel's head, and the statement that is repeated in it with a new number for each @.
INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
SHAPES = {
    "straight": (f"{INDEX} if (i < n)", "v = v * in[i + @] + @;"),
    "branches": (f"{INDEX} if (i < n)", "if (in[i + @] > v) out[i + n * @] = v++;"),
    "loops": (f"{INDEX} if (i < n)", "for (int j = 0; j < in[@]; j++) v = v * 3 + in[i + j];"),
    "stride": (
        f"{INDEX} for (; i < n; i += gridDim.x * blockDim.x)",
        "atomicAdd(out + n + @, in[i + @]);",
    ),
    "shared": (
        f"{INDEX} __shared__ int s[256];",
        "s[threadIdx.x] = v; __syncthreads(); v += s[@ % 256]; __syncthreads();",
    ),
}


class Kernel(NamedTuple):
    name: str
    instructions: int
    seconds: float
    verdict: str
    reason: str


def read(program: str, *files: Path) -> list[Kernel]:
    lines = subprocess.check_output([program, *files], text=True).splitlines()
    rows = (line.split("\t") for line in lines)
    return [Kernel(name, int(count), float(time), *rest) for name, count, time, *rest in rows]


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def beside_nvcc(program: str, nvcc: str, source: Path, scratch: Path) -> bool:
    """nvcc stops at the cubin, so that the host's code costs it nothing."""
    ptx = scratch / "kernels.ptx"
    theirs = cpu_seconds(nvcc, *NVCC_FLAGS, "-ptx", source, "-o", ptx)
    theirs += cpu_seconds(nvcc, *NVCC_FLAGS, "-cubin", ptx, "-o", scratch / "kernels.cubin")
    kernels = read(program, ptx)
    ours = sum(kernel.seconds for kernel in kernels)
    print(
        f"{source.parent.name}/{source.name}, {len(kernels)} kernels: {ours * 1e3:.1f} ms;",
        f"nvcc: {theirs * 1e3:.0f} ms; ratio {ours / theirs:.4f}",
    )
    return ours < MOST_OF_NVCC * theirs


def grows_linearly(program: str, nvcc: str, shape: str, scratch: Path) -> bool:
    head, statement = SHAPES[shape]
    source, ptx = scratch / "long.cu", scratch / "long.ptx"
    with source.open("w") as file:
        for length in LOOP_LENGTHS if shape == "loops" else LENGTHS:
            body = "".join(statement.replace("@", str(i)) for i in range(length))
            file.write(f"__global__ void k{length}(const int *in, int *out, int n)")
            file.write(f"{{ {head} {{ int v = 1; {body} out[i] = v; }} }}\n")
    subprocess.run([nvcc, *NVCC_FLAGS, "-ptx", source, "-o", ptx], check=True)
    short, long = sorted(read(program, ptx), key=lambda kernel: kernel.instructions)
    growth = long.seconds / long.instructions / (short.seconds / short.instructions)
    print(
        f"{shape:9}",
        *(f"{k.instructions:6} instructions {k.seconds * 1e3:6.2f} ms," for k in (short, long)),
        f"{growth:.2f} times as long for each; {long.verdict}",
    )
    return growth < MOST_GROWTH and long.verdict == short.verdict


def obstacle(reason: str) -> str:
    reason = re.sub(r" \(\S+:\d+\)|, so only .*", "", reason)
    return re.sub(r"\b(thread|block|grid)(Idx|Dim)\.[xyz]", "a part of the launch", reason)


def count(kernels: list[Kernel]) -> None:
    for verdict in ("proved", "counted", "unproved"):
        found = [kernel for kernel in kernels if kernel.verdict == verdict]
        print(f"{len(found):5} {verdict} of {len(kernels)}, {len(found) / len(kernels):.0%}")
        obstacles = collections.Counter(obstacle(kernel.reason) for kernel in found)
        for words, times in obstacles.most_common() if verdict != "proved" else []:
            print(f"{times:9} {words}")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="bench/proofs, as built")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE.ptx")
    parser.add_argument("--nvcc", default="nvcc")
    given = parser.parse_args()
    if given.files:
        count(read(given.program, *given.files))
        return True
    root = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        tools = given.program, given.nvcc
        passed = [beside_nvcc(*tools, root / source, Path(folder)) for source in SOURCES]
        passed += [grows_linearly(*tools, shape, Path(folder)) for shape in SHAPES]
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main())
