#!/usr/bin/env python3
"""Times the gate on build logs of two sizes, with a waiver for each kernel and with none.

Fails if ten times the kernels and waivers cost over fifteen times as much.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from binaries import least_costs, output_of

COUNTS = (1_000, 10_000)
MOST_GROWTH = 15
RUNS = 9


def write_inputs(lcadvise: str, count: int) -> dict[str, list[str]]:
    """Every kernel spills, and the waivers name them in turn as compiled and as written."""
    names = [(f"_Z6reduceILi{i}EEvPKfPfi", f"reduce<{i}>") for i in range(count)]
    Path(f"{count}.log").write_text(
        "".join(
            f"ptxas info    : Compiling entry function '{name}' for 'sm_86'\n"
            f"ptxas info    : Function properties for {name}\n"
            "    8 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads\n"
            f"ptxas info    : Used {16 + i % 200} registers, {i % 97 * 256} bytes smem\n"
            for i, (name, _) in enumerate(names)
        )
    )
    check = [lcadvise, "check", "--from", f"{count}.log", "--baseline"]
    plain, waived = f"{count}.json", f"{count}-waived.json"
    output_of([*check, plain, "--update"])
    waivers = [{"kernel": name[i % 2], "allow": ["spills"]} for i, name in enumerate(names)]
    Path(waived).write_text(json.dumps({**json.loads(Path(plain).read_text()), "waivers": waivers}))
    if f"Passed: {count} kernels, {count} waived" not in output_of([*check, waived, "--no-spills"]):
        sys.exit("the waivers were not all applied")
    return {
        "advice for each kernel": [lcadvise, "--from", f"{count}.log"],
        "check against a baseline": [*check, plain],
        "with a waiver for each": [*check, waived, "--no-spills"],
    }


def main(lcadvise: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        few, many = (least_costs(write_inputs(lcadvise, count), RUNS) for count in COUNTS)
    print(f"{'CPU ms for kernels:':26}{COUNTS[0]:8}{COUNTS[1]:8}   ratio")
    growths = {label: many[label].cpu / few[label].cpu for label in few}
    for label, growth in growths.items():
        print(f"{label:26}{few[label].cpu * 1e3:8.1f}{many[label].cpu * 1e3:8.1f}{growth:8.1f}")
    return int(max(growths.values()) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "build/lcadvise")))
