#!/usr/bin/env python3
"""Scores launch advice against exhaustive sweeps recorded on real GPUs.

A case's score is (fastest recorded time) / (time of the advised launch), so 1 is perfect.
With no --cli it scores the baselines alone. See docs/benchmarks.md.
"""

import argparse
import collections
import csv
import json
import lzma
import math
import pathlib
import subprocess
from collections.abc import Callable, Sequence
from typing import Any

from report import POLICIES, chart

Case = dict[str, Any]  # a row of cases.tsv, with its "times" and "sms"
Block = tuple[int, ...]
Launches = list[tuple[Block, int]]  # each with its grid width
Policy = Callable[[Case], Launches]

# table: (card, SMs in use)
GPUS = {"h100": ("h100", 132), "h200": ("h200", 132), "h100-40sm": ("h100", 40)}


def swept(line: str) -> Case:
    """A case as sweep.py prints it."""
    case: Case = json.loads(line)
    case |= dict(zip(("nx", "ny", "nz"), (*case["size"], 1, 1)), dims=len(case["size"]))
    return case | {"times": dict(zip(map(tuple, case.pop("launches")), case.pop("us")))}


def load(folder: pathlib.Path, gpu: str) -> list[Case]:
    """Gives no cases if the set was not recorded on this GPU."""
    where = {"card": GPUS[gpu][0], "sms": GPUS[gpu][1]}
    if (folder / f"{gpu}.jsonl.xz").exists():
        with lzma.open(folder / f"{gpu}.jsonl.xz", "rt") as lines:
            return [swept(line) | where | {"case": n} for n, line in enumerate(lines, 1)]
    if not (folder / f"{gpu}-times.tsv").exists():
        return []

    def table(name: str) -> list[dict[str, str]]:
        with open(folder / name, newline="") as f:
            return list(csv.DictReader(f, delimiter="\t"))

    times: dict[int, dict[Block, float]] = collections.defaultdict(dict)
    for r in table(f"{gpu}-times.tsv"):
        times[int(r["case"])][tuple(int(r[k]) for k in ("bx", "by", "bz", "gx"))] = float(r["us"])
    cases: list[Case] = [
        {k: int(v) if v.isdigit() else v for k, v in r.items()} for r in table("cases.tsv")
    ]
    return [dict(c, times=times[c["case"]], **where) for c in cases]


def check(case: Case, block: Sequence[int], grid: Sequence[int]) -> None:
    """Raises unless the launch computes the whole problem."""
    extent = (case["nx"], case["ny"], case["nz"])
    threads = math.prod(block)
    ok = 0 < threads <= 1024 and min(grid) > 0 and not (case["pow2"] and threads & (threads - 1))
    if case["mapping"] == "each":
        ok = ok and all(g == -(-n // b) for b, g, n in zip(block, grid, extent))
        ok = ok and all(b == 1 for b in block[case["dims"] :])
    else:
        ok = ok and threads == block[0] and threads % 32 == 0 and math.prod(grid) == grid[0]
        rows_per_block = threads // 32 if case["mapping"] == "warps" else 1
        ok = ok and (case["mapping"] == "stride" or grid[0] == -(-case["ny"] // rows_per_block))
    if not ok:
        raise SystemExit(f"case {case['case']}: block {block} grid {grid} is no valid launch")


def time_of(case: Case, block: Block, grid_x: int) -> float:
    """The recorded time of this launch, or of the slowest of its nearest recorded neighbours."""

    def distance(shape: Block) -> float:
        apart = sum(abs(math.log2(a / b)) for a, b in zip(shape, block))
        return round(
            4 * apart + (abs(math.log2(shape[3] / grid_x)) if case["mapping"] == "stride" else 0), 6
        )

    times: dict[Block, float] = case["times"]
    nearest = min(map(distance, times))
    return max(us for shape, us in times.items() if distance(shape) == nearest)


def block_dims(case: Case) -> int:
    return int(case["dims"]) if case["mapping"] == "each" else 1


def fixed(line: Block, plane: Block, cube: Block, blocks_per_sm: int = 0) -> Policy:
    def policy(case: Case) -> Launches:
        block = (line, plane, cube)[block_dims(case) - 1]
        cover = -(-case["nx"] // block[0])
        return [(block, min(cover, blocks_per_sm * case["sms"]) if blocks_per_sm else cover)]

    return policy


def nvidia(case: Case) -> Launches:
    """cudaOccupancyMaxPotentialBlockSize as recorded, folded to 32 x k for 2-D and 3-D."""
    threads = case["api_block"]
    block = (threads, 1, 1) if block_dims(case) == 1 else (32, threads // 32, 1)
    grid = case["api_grid"] // 132 * case["sms"]  # recorded for the whole card
    return [(block, min(grid, -(-case["nx"] // threads)))]


def authors(case: Case) -> Launches:
    return [(tuple(case["authors"][:3]), case["authors"][3])]


def advisor(args: argparse.Namespace) -> Policy:
    def policy(case: Case) -> Launches:
        size = "x".join(str(case[k]) for k in ("nx", "ny", "nz")[: case["dims"]])
        command = [
            args.cli,
            *(["--device", args.device] if args.device else ["--gpu", GPUS[args.gpu][0]]),
            "--sms",
            str(case["sms"]),
            "--size",
            size,
            "--mapping",
            case["mapping"],
            "--top",
            str(args.top),
            "--json",
        ]
        if args.code:
            code = pathlib.Path(args.code, case.get("file", ""))
            command += ["--from", str(code), "--kernel", case["kernel"]]
            command += ["--regs", str(case["regs"])] * (code.suffix == ".ptx")
        else:
            command += ["--regs", str(case["regs"]), "--smem", str(case["static_smem"])]
        if case["smem_per_thread"]:
            command += [
                "--smem-per-thread",
                str(case["smem_per_thread"]),
                "--halo",
                str(case["halo"]),
            ]
        if case["pow2"]:
            command.append("--pow2")
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)}: exit {done.returncode}: {done.stderr.strip()}")
        advice = json.loads(done.stdout)
        launches = ([advice] + advice.get("alternatives", []))[: args.top]
        for launch in launches:
            check(case, launch["block"], launch["grid"])
        return [(tuple(launch["block"]), launch["grid"][0]) for launch in launches]

    return policy


def report(name: str, policy: Policy, cases: list[Case], worst: int = 0) -> float:
    scores = sorted(
        (min(c["times"].values()) / min(time_of(c, *launch) for launch in policy(c)), c["case"])
        for c in cases
    )
    for score, number in scores[:worst]:
        c = cases[number - 1]
        print(
            f"  {score:.3f} {c['kernel']} {c['nx']}x{c['ny']}x{c['nz']}: advised {policy(c)[0]}, best {min(c['times'], key=c['times'].get)}"
        )
    mean = math.exp(sum(math.log(s) for s, _ in scores) / len(scores))
    print(
        f"{name:28} geomean {mean:.3f}  p10 {scores[len(scores) // 10][0]:.3f}  worst {scores[0][0]:.3f}"
    )
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", help="the lcadvise program")
    parser.add_argument(
        "--code", help="kernels.cu compiled for sm_90, or for a public set the folder of its PTX"
    )
    parser.add_argument("--device", help="advise for this device file, such as a calibrated one")
    parser.add_argument("--gpu", default="h100", choices=GPUS)
    parser.add_argument(
        "--top", type=int, default=1, help="score the best of the first TOP launches"
    )
    parser.add_argument("--worst", type=int, default=0, help="list this many of the worst cases")
    parser.add_argument("--chart", type=pathlib.Path, help="also draw the scores in this SVG file")
    parser.add_argument("--at-least", type=float, default=0, help="exit 1 below this geomean")
    parser.add_argument(
        "--data",
        type=pathlib.Path,
        default=pathlib.Path(__file__).parent / "sweeps",
        help="the folder of a set of kernels",
    )
    args = parser.parse_args()
    cases = load(args.data, args.gpu)
    policies = {
        POLICIES["nvidia"]: nvidia,
        POLICIES["textbook"]: fixed((256, 1, 1), (16, 16, 1), (8, 8, 8)),
        POLICIES["expert"]: fixed((256, 1, 1), (32, 8, 1), (32, 8, 1), 8),
    }
    if "authors" in cases[0]:
        policies["the authors' launches"] = authors
    means = {label: report(label, policy, cases) for label, policy in policies.items()}
    label = POLICIES["code" if args.code else "sizes"]
    if args.cli:
        means[label] = report(label, advisor(args), cases, args.worst)
    if args.chart:
        title = "Other authors' kernels" if "authors" in cases[0] else args.data.name
        args.chart.write_text(chart(args.gpu.upper(), {title: means}), encoding="utf-8")
    if args.cli and means[label] < args.at_least:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
