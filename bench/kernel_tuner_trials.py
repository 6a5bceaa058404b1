#!/usr/bin/env python3
"""Scores Kernel Tuner's strategies given eight trials, in its simulation mode on a recorded set.

It needs `pip install kernel_tuner`, and no GPU.
"""

import argparse
import functools
import json
import pathlib
import random
import tempfile
import warnings

import kernel_tuner
import numpy as np
import score

NAMES = ("block_size_x", "block_size_y", "block_size_z", "blocks")
TRIALS = 8


def trials(strategy: str, case: score.Case) -> score.Launches:
    strides = case["mapping"] == "stride"
    times = {(*launch[:3], launch[3] * strides): us for launch, us in case["times"].items()}
    if len(times) <= TRIALS:
        return [(launch[:3], launch[3]) for launch in case["times"]]
    values = {name: sorted(set(column)) for name, column in zip(NAMES, zip(*times))}
    recording = {
        "device_name": case["card"],
        "kernel_name": "k",
        "problem_size": 1,
        "tune_params_keys": NAMES,
        "tune_params": values,
        "objective": "time",
        "cache": {
            ",".join(map(str, launch)): dict(zip(NAMES, launch))
            | {"time": us, "compile_time": 0, "verification_time": 0, "benchmark_time": 0}
            for launch, us in times.items()
        },
    }
    random.seed(case["case"])
    np.random.seed(case["case"])
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(recording, file)
        file.flush()
        results, _ = kernel_tuner.tune_kernel(
            "k",
            "__global__ void k() {}",
            1,
            [],
            values,
            restrictions=[f"({', '.join(NAMES)}) in {set(times)}"],
            strategy=strategy,
            strategy_options={"max_fevals": TRIALS},
            cache=file.name,
            simulation_mode=True,
            quiet=True,
        )
    tried = dict.fromkeys(tuple(result[name] for name in NAMES) for result in results)
    return [(launch[:3], launch[3]) for launch in tried if launch in times][:TRIALS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=pathlib.Path, help="the folder of a set of kernels")
    parser.add_argument("--gpu", default="h100", choices=score.GPUS)
    parser.add_argument(
        "--strategies",
        nargs="+",
        default=[
            "random_sample",
            "greedy_ils",
            "pso",
            "simulated_annealing",
            "dual_annealing",
            "genetic_algorithm",
        ],
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for strategy in args.strategies:
        score.report(strategy, functools.partial(trials, strategy), score.load(args.data, args.gpu))


if __name__ == "__main__":
    main()
