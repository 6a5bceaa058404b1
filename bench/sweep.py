#!/usr/bin/env python3
"""Times kernels under every sensible launch on this machine's GPU, and prints a JSON line a case.

The kernels are generated ones, or any others that a table of cases describes: see cases.py.
"""

import argparse
import concurrent.futures
import ctypes
import dataclasses
import json
import os
import pathlib
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import generate
from cases import FILLS, Case, Launch, launches

FACTS = ("regs", "static_smem", "local", "max_threads", "api_block", "api_grid")
SHOWN = ("kernel", "mapping", "size", "smem_per_thread", "halo", "pow2")
SCALARS: dict[str, Any] = {
    "int": ctypes.c_int64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}


@dataclasses.dataclass
class Effort:
    launches: int  # at most; 0 for all
    microseconds: float  # of repeats, for each launch and replay
    repeats: int  # at most
    replays: int
    slowest: float  # microseconds, past which a case is left out


QUICK, STEADY = Effort(72, 50, 10, 3, 900), Effort(0, 200, 40, 3, 5000)


class Gpu:
    def __init__(self, library: str, sms: int) -> None:
        self.library = ctypes.CDLL(library)
        self.library.sweep_error.restype = ctypes.c_char_p
        count, memory, size = ctypes.c_int(sms), ctypes.c_uint64(), ctypes.c_uint64()
        self.call("start", *map(ctypes.byref, (count, memory, size)))
        self.sms, self.memory, self.end = count.value, memory.value, memory.value + size.value
        self.cubin = b""

    def call(self, name: str, *arguments: Any) -> None:
        if error := self.library[f"sweep_{name}"](*arguments):
            raise RuntimeError(f"{name}: {self.library.sweep_error(error).decode()}")

    def choose(self, cubin: bytes, case: Case) -> dict[str, int]:
        facts = (ctypes.c_int * len(FACTS))()
        changed = cubin if cubin is not self.cubin else None
        self.call("choose", changed, case.kernel.encode(), case.smem_per_thread, facts)
        self.cubin = cubin
        return dict(zip(FACTS, facts))


class Trial:
    """A case with its buffers."""

    def __init__(self, gpu: Gpu, case: Case) -> None:
        self.gpu, self.case = gpu, case
        self.values = []
        address = gpu.memory
        for kind, number, *_ in case.arguments:
            self.values.append(
                SCALARS[kind](number) if kind in SCALARS else ctypes.c_uint64(address)
            )
            address += 0 if kind in SCALARS else (4 * number + 8191) // 4096 * 4096
        self.fits = address <= gpu.end
        self.pointers = (ctypes.c_void_p * len(self.values))(*map(ctypes.addressof, self.values))

    def fill(self) -> None:
        for value, (kind, words, *rest) in zip(self.values, self.case.arguments):
            if kind not in SCALARS:
                a, b = (*rest, 1, 1)[:2]
                self.gpu.call("fill", value, ctypes.c_uint64(words), FILLS.index(kind), a, b)

    def pack(self, tried: list[Launch], repeats: list[int]) -> Any:
        rows = [(*t.grid, *t.block, self.case.smem(t.block), n) for t, n in zip(tried, repeats)]
        return (ctypes.c_uint * (8 * len(rows)))(*(number for row in rows for number in row))

    def time(self, tried: list[Launch], repeats: list[int], replays: int) -> list[float]:
        us = (ctypes.c_double * len(tried))()
        self.gpu.call("time", self.pack(tried, repeats), len(tried), self.pointers, replays, us)
        return list(us)

    def output(self, launch: Launch) -> float:
        total = ctypes.c_double()
        self.fill()
        self.gpu.call("run", self.pack([launch], [1]), self.pointers)
        words = ctypes.c_uint64(self.case.arguments[self.case.output][1])
        self.gpu.call("sum", self.values[self.case.output], words, ctypes.byref(total))
        return total.value


def sweep(gpu: Gpu, cubin: bytes, case: Case, effort: Effort) -> dict[str, Any]:
    """Each launch is timed once, and those near the best are then timed with care."""
    result: dict[str, Any] = gpu.choose(cubin, case)
    tried = launches(case, result["regs"], result["max_threads"], gpu.sms, effort.launches)
    plain = case.covering({1: (128, 1, 1), 2: (16, 8, 1), 3: (8, 4, 4)}[case.block_dims])
    if case.authors:
        plain = case.covering((case.authors[0], case.authors[1], case.authors[2]))
        plain = Launch(plain.block, (case.authors[3] or plain.grid[0], *plain.grid[1:]))
        tried += [plain] * (plain not in tried)
    trial = Trial(gpu, case)
    if not trial.fits or not tried:
        return result
    if case.output >= 0:
        expected = trial.output(plain)
        right = [t for t in tried if abs(trial.output(t) - expected) <= 1e-3 * expected]
        result["wrong"], tried = len(tried) - len(right), right or [plain]
    trial.fill()
    if trial.time([plain], [1], 1)[0] > effort.slowest:
        return result
    times = dict(zip(tried, trial.time(tried, [1] * len(tried), 1)))
    best = max(min(times.values()), 1)
    near = [t for t in tried if times[t] < 1.7 * best + 2]
    repeats = min(max(round(effort.microseconds / best), 1 if best > 60 else 2), effort.repeats)
    replays = effort.replays - (best > effort.microseconds)
    times.update(zip(near, trial.time(near, [repeats] * len(near), replays)))
    result["launches"] = [[*each.block, each.grid[0]] for each in times]
    return result | {"us": [float(f"{us:.4g}") for us in times.values()]}


def compiled(source: pathlib.Path, arch: str) -> bytes:
    ptx, cubin = source.with_suffix(".ptx"), source.with_suffix(".cubin")
    if not ptx.exists():
        subprocess.run(["nvcc", "-w", f"-arch={arch}", "-ptx", source, "-o", ptx], check=True)
    if not cubin.exists():
        subprocess.run(["ptxas", f"-arch={arch}", ptx, "-o", cubin], check=True)
    return cubin.read_bytes()


def with_cubins(cases: list[Case], arch: str) -> Iterator[tuple[Case, bytes]]:
    """Compiles ahead on the other cores."""
    pool = concurrent.futures.ThreadPoolExecutor(max((os.cpu_count() or 1) - 3, 1))
    files = dict.fromkeys(case.file for case in cases)
    cubins = {file: pool.submit(compiled, pathlib.Path(file), arch) for file in files}
    try:
        for case in cases:
            if not cubins[case.file].exception():
                yield case, cubins[case.file].result()
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="sweep.cu, compiled as a shared library")
    parser.add_argument("--table", type=pathlib.Path, help="a JSON line for each case")
    parser.add_argument("--generate", type=int, nargs=2, metavar=("FIRST", "END"))
    parser.add_argument("--build", type=pathlib.Path, default="generated-kernels")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--sms", type=int, default=0, help="use only this many SMs")
    parser.add_argument("--skip", type=int, default=0, help="start after this many cases")
    parser.add_argument("--seconds", type=float, default=1e9, help="stop after this long")
    args = parser.parse_args()
    deadline = time.time() + args.seconds
    if args.table:
        cases = [Case(**json.loads(line)) for line in args.table.read_text().splitlines()]
    else:
        cases = generate.write(range(*args.generate), args.build)
    numbers = {id(case): number for number, case in enumerate(cases)}
    gpu = Gpu(args.library, args.sms)
    for case, cubin in with_cubins(cases[args.skip :], args.arch):
        if time.time() > deadline:
            break
        # A kernel that faults or hangs spoils the process: --skip goes on after it.
        print(numbers[id(case)] + 1, case.kernel, case.size, file=sys.stderr, flush=True)
        signal.alarm(6)
        result = sweep(gpu, cubin, case, STEADY if args.table else QUICK)
        signal.alarm(0)
        if "us" in result:
            shown = (*SHOWN, "file", "authors") if args.table else SHOWN
            print(json.dumps({key: getattr(case, key) for key in shown} | result), flush=True)


if __name__ == "__main__":
    main()
