#!/usr/bin/env python3
"""Checks lcadvise against `cuobjdump -res-usage` on whole libraries, and times the two.

Fails unless every kernel's figures agree, and lcadvise takes half the wall time within 256 MiB.
CPU time is shown too, since it is what a machine with no idle cores gets.
"""

import argparse
import collections
import json
import os
import re
import subprocess
import sys
import time
from typing import NamedTuple

MIB = 1 << 20
LEAST_SPEED_UP = 2
MOST_MEMORY = 256 * MIB
RESERVE = 1024
LISTING = re.compile(
    r"^arch = (?P<arch>sm_(?P<cc>\d+)\w*)$|^ Function (?P<name>\S+):\n"
    r" +REG:(?P<regs>\d+) STACK:(?P<stack>\w+) SHARED:(?P<shared>\d+) .*CONSTANT\[0\]",
    re.MULTILINE,
)


class Figures(NamedTuple):
    name: str
    arch: str
    regs: int
    static_smem: int
    stack_bytes: int


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: int


def output_of(command: list[str]) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout


def our_figures(command: list[str]) -> collections.Counter[Figures]:
    kernels = (json.loads(line)["kernel"] for line in output_of(command).splitlines())
    return collections.Counter(
        Figures._make(kernel[key] for key in Figures._fields)
        for kernel in kernels
        if kernel["arch"].startswith("sm_")
    )


def their_figures(command: list[str]) -> collections.Counter[Figures]:
    """Only kernels have a bank of parameters, CONSTANT[0]; device functions are passed over."""
    found: collections.Counter[Figures] = collections.Counter()
    arch, cc = "", 0
    for match in LISTING.finditer(output_of(command)):
        if match["arch"]:
            arch, cc = match["arch"], int(match["cc"])
            continue
        shared = int(match["shared"])
        shared -= RESERVE if cc >= 90 and shared >= RESERVE else 0
        stack = int(match["stack"]) if match["stack"].isdigit() else 0
        found[Figures(match["name"], arch, int(match["regs"]), shared, stack)] += 1
    return found


def cost_of(command: list[str]) -> Cost:
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, _, usage = os.wait4(
        os.posix_spawnp(command[0], command, os.environ, file_actions=discard), 0
    )
    wall = time.perf_counter() - start
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def least_costs(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """The commands take turns, so that a busy machine slows them alike."""
    rounds = [{label: cost_of(command) for label, command in commands.items()} for _ in range(runs)]
    return {
        label: Cost(
            min(costs[label].wall for costs in rounds),
            min(costs[label].cpu for costs in rounds),
            max(costs[label].memory for costs in rounds),
        )
        for label in commands
    }


def compare_costs(library: str, commands: dict[str, list[str]], runs: int) -> bool:
    size = os.path.getsize(library)
    costs = least_costs(commands, runs)
    peer = costs["cuobjdump"]
    print(f"{os.path.basename(library)}, {size / MIB:.0f} MiB")
    passed = True
    for label, cost in costs.items():
        print(
            f"  {label:16} wall {cost.wall:5.2f} s ({peer.wall / cost.wall:4.1f}x)  "
            f"CPU {cost.cpu:5.2f} s ({peer.cpu / cost.cpu:4.1f}x)  peak {cost.memory / MIB:.0f} MiB"
        )
        if cost is not peer:
            passed &= peer.wall / cost.wall >= LEAST_SPEED_UP
            passed &= cost.memory <= size + MOST_MEMORY
    return passed


def compare_figures(library: str, commands: dict[str, list[str]]) -> bool:
    ours = our_figures(commands["lcadvise --json"])
    theirs = their_figures(commands["cuobjdump"])
    agreeing, listed = sum((ours & theirs).values()), sum(theirs.values())
    print(f"{os.path.basename(library)}: {agreeing} of {listed} kernels agree")
    for label, extra in (("lcadvise", ours - theirs), ("cuobjdump", theirs - ours)):
        for figures in list(extra)[:5]:
            print(f"  only {label}: {figures}")
    return bool(ours) and ours == theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--lcadvise", default="build/lcadvise")
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    commands = {
        library: {
            "cuobjdump": [options.cuobjdump, "-res-usage", library],
            "lcadvise": [options.lcadvise, "--from", library],
            "lcadvise --json": [options.lcadvise, "--from", library, "--json"],
        }
        for library in options.libraries
    }
    # Costs come first: a child's peak memory counts this process's, which the listings raise.
    results = [compare_costs(library, each, options.runs) for library, each in commands.items()]
    results += [compare_figures(library, each) for library, each in commands.items()]
    print("PASS" if all(results) else "FAIL")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
