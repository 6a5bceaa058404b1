#!/usr/bin/env python3
"""Fits the constants of src/model/constants.def to the recorded sweeps, and scores the result.

It needs gcc, nvcc and NumPy. See docs/model.md.
"""

import argparse
import functools
import itertools
import math
import pathlib
import pickle
import re
import subprocess
import sys
from collections.abc import Callable

import numpy as np

BENCH = pathlib.Path(__file__).resolve().parents[1]
sys.path.insert(0, str(BENCH))
import generate
import score
from harness import Model, Pairs, Trial, Vector

TABLE = BENCH.parent / "src/model/constants.def"
ROW = re.compile(r"^CONSTANT\((\w+), ([\d.e+-]+), ([\d.e+-]+)\)", re.MULTILINE)
FIT_GPUS = ("h100", "h100-40sm")
# What a case of each set counts for. The training set seeks out awkward layouts, so it says less
# about what is typical.
WEIGHTS = {"generated": 1.0, "sweeps": 5.0, "training": 5.0}
TYPICAL_WEIGHTS = {"sweeps": 3.0, "training": 1.0}
SCORED = (*WEIGHTS, "generated-unseen", "held-out", "public-choice")

SOFTNESS = 0.012  # launches predicted this close, in log time, are about equally likely to win
SHAPE_WEIGHT = 0.15  # of predicting how the good launches of a case compare, beside choosing well
PRIOR_WEIGHT = 0.0001  # of staying near each physical estimate
COVERED = 0.84  # of gains in their range here, which leaves four in five on unseen kernels


def compiled(source: pathlib.Path, ptx: pathlib.Path) -> bytes:
    if not ptx.exists():
        nvcc = "nvcc -w -std=c++17 -O3 -arch=sm_90 --expt-relaxed-constexpr -ptx"
        subprocess.run([*nvcc.split(), source, "-o", ptx], check=True)
    return ptx.read_bytes()


class Recordings:
    """Cases with what their kernels' code tells, which is kept in the build folder once read."""

    def __init__(self, model: Model, folder: pathlib.Path, public: pathlib.Path | None) -> None:
        self.model, self.folder, self.public = model, folder, public
        self.file = folder / "code.pickle"
        reader = max(path.stat().st_mtime for path in folder.glob("src/ptx/*/*.o"))
        fresh = self.file.exists() and self.file.stat().st_mtime > reader
        self.code: dict[str, bytes] = pickle.loads(self.file.read_bytes()) if fresh else {}

    def ptx(self, name: str, case: score.Case) -> bytes:
        if self.public and "file" in case:
            return bytes((self.public / case["file"]).read_bytes())
        if name.startswith("generated"):
            source = generate.file_of(int(case["kernel"][1:]), self.folder / "generated")
            return compiled(source, source.with_suffix(".ptx"))
        return compiled(BENCH / name / "kernels.cu", self.folder / f"{name}.ptx")

    def load(self, name: str, gpu: str, weight: float = 1) -> list[score.Case]:
        cases, known = score.load(BENCH / name, gpu), len(self.code)
        cases = [case for case in cases if self.public or "file" not in case]
        for case in cases:
            key = f"{case.get('file', name)} {case['kernel']}"
            if key not in self.code:
                self.code[key] = self.model.read(self.ptx(name, case), case["kernel"])
            case.update(code=self.code[key], weight=weight)
        if len(self.code) > known:
            self.file.write_bytes(pickle.dumps(self.code))
        return cases

    def trial(self, weights: dict[str, float], code: bool) -> Trial:
        parts = [self.load(name, gpu, weights[name]) for name in weights for gpu in FIT_GPUS]
        return Trial(self.model, [case for part in parts for case in part], code)


class Objective:
    """The expected regret of the choice and, with traits, the error in each case's shape."""

    def __init__(self, trial: Trial, estimates: Vector) -> None:
        self.trial, self.estimates = trial, estimates
        weights = np.array([case["weight"] for case in trial.cases])
        self.weights = (weights / weights.sum())[trial.owner]
        self.relevance = np.exp(-2.5 * trial.truth)
        self.relevance /= trial.total(self.relevance)
        # Bad outliers count extra only where the code could have shown them.
        self.cost = trial.truth * (1 + np.minimum(trial.truth, 1) * trial.code)

    def centred(self, values: Vector) -> Vector:
        return values - self.trial.total(self.relevance * values)

    def at(self, logs: Vector) -> tuple[float, Vector, Vector]:
        """The loss, the predictions, and the loss's slope along each of them."""
        trial = self.trial
        trial.model.set_constants(logs)
        predicted = trial.predict()
        behind = predicted - np.minimum.reduceat(predicted, trial.starts)[trial.owner]
        chance = np.exp(-np.minimum(behind / SOFTNESS, 50))
        chance /= trial.total(chance)
        error = self.centred(behind - trial.truth)
        size, shape = np.sqrt(error**2 + 0.0004), SHAPE_WEIGHT * trial.code * self.relevance
        loss = self.weights @ (chance * self.cost + shape * size)
        slope = chance * (trial.total(chance * self.cost) - self.cost) / SOFTNESS
        slope += shape * self.centred(error / size)
        prior = PRIOR_WEIGHT * np.sum((logs - self.estimates) ** 2)
        return float(loss + prior), predicted, self.weights * slope

    def descend(self, logs: Vector, free: list[int], rounds: int) -> Vector:
        """Gauss-Newton steps, with the best of several dampings."""
        best, predicted, slope = self.at(logs)
        root = np.sqrt(self.weights * self.relevance)
        for turn in range(rounds):
            nudge = 0.04 * (-1) ** turn
            columns = np.empty((len(free), len(slope)), np.float32)
            gradient = 2 * PRIOR_WEIGHT * (logs - self.estimates)[free]
            for row, index in enumerate(free):
                self.trial.model.set_constants(logs + nudge * (np.arange(len(logs)) == index))
                column = (self.trial.predict() - predicted) / nudge
                gradient[row] += column @ slope
                columns[row] = root * self.centred(column)
            curvature = 6 * columns @ columns.T
            start = logs
            for reach, damping in ((1, 1), (3, 1), (8, 1), (3, 8), (0.3, 1), (1, 30)):
                damped = curvature + 4 * PRIOR_WEIGHT * damping * reach * np.eye(len(free))
                tried = start.copy()
                tried[free] -= np.clip(reach * np.linalg.solve(damped, gradient), -0.7, 0.7)
                if (found := self.at(tried))[0] < best:
                    logs, (best, predicted, slope) = tried, found
            print(f"loss {best:.5f}", file=sys.stderr)
        return logs


def search(loss: Callable[[Vector], float], logs: Vector, free: list[int], rounds: int) -> Vector:
    """For a loss with no slope: one constant at a time, with a step that grows while it helps."""
    steps = np.full(len(logs), 0.3)
    best = loss(logs)
    for index in free * rounds:
        for sign in (1, -1):
            tried = logs.copy()
            tried[index] += sign * steps[index]
            if (value := loss(tried)) < best:
                logs, best = tried, value
                steps[index] *= 1.4 * sign
                break
        else:
            steps[index] = math.copysign(max(abs(steps[index]) / 2, 0.05), steps[index])
    return logs


def gain_loss(trial: Trial, pairs: Pairs) -> float:
    """Least where a tenth of the true gains lie below the range, and a tenth above."""
    truth, gains = trial.gains(pairs)
    error, shares = truth[:, None] - gains, np.array([0.5, 0.5 - COVERED / 2, 0.5 + COVERED / 2])
    weights = np.array([trial.cases[n]["weight"] for n in trial.owner[pairs[:, 0]]])
    return float(np.average(np.maximum(shares * error, (shares - 1) * error).sum(1), 0, weights))


def fit(recordings: Recordings, names: list[str], logs: Vector, args: argparse.Namespace) -> Vector:
    """The hardware's constants with traits, typical kernels' without, then the model's errors."""
    estimates = np.log([float(row[2]) for row in ROW.findall(TABLE.read_text())])
    with_code, sizes = recordings.trial(WEIGHTS, True), recordings.trial(TYPICAL_WEIGHTS, False)
    kinds = ("typical", "doubt", "gain", "blind")
    groups = [name.split("_")[0] if name.startswith(kinds) else "hardware" for name in names]

    def free(group: str) -> list[int]:
        return [i for i, name in enumerate(groups) if name == group and group in args.groups]

    def searched(group: str, error: Callable[[], float]) -> Vector:
        def loss(tried: Vector) -> float:
            recordings.model.set_constants(tried)
            return error() + PRIOR_WEIGHT / 4 * float(np.sum((tried - estimates) ** 2))

        return search(loss, logs, free(group), args.rounds) if free(group) else logs

    def trials_loss() -> float:
        slow = with_code.truth[with_code.choices()]
        weights = [case["weight"] for case in with_code.cases]
        return float(np.average(3 * slow[:, :3].min(1) + 3 * slow.min(1), 0, weights))

    if free("hardware"):
        objective = Objective(with_code, estimates)
        logs = objective.descend(logs, free("hardware"), args.rounds // 2)
        # The slope misses constants that only matter past a threshold.
        logs = search(lambda at: objective.at(at)[0], logs, free("hardware"), args.rounds // 3)
    typical = Objective(sizes, estimates)
    logs = searched("typical", lambda: typical.at(recordings.model.logs)[0])
    logs = searched("doubt", trials_loss)
    for group, trial in (("gain", with_code), ("blind", recordings.trial(WEIGHTS, False))):
        recordings.model.set_constants(logs)
        logs = searched(group, functools.partial(gain_loss, trial, trial.usual_pairs()))
    return logs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="0 only scores today's constants")
    parser.add_argument("--groups", default="hardware typical doubt gain blind", help="to fit")
    parser.add_argument("--fresh", action="store_true", help="start from the physical estimates")
    parser.add_argument("--write", action="store_true", help="rewrite constants.def")
    parser.add_argument("--sets", nargs="*", default=SCORED, help="to score")
    parser.add_argument("--public", type=pathlib.Path, help="the public kernels' PTX files")
    parser.add_argument("--build", type=pathlib.Path, default=BENCH.parent / "build/fit")
    args = parser.parse_args()

    names, values, estimates = zip(*ROW.findall(TABLE.read_text()))
    logs = np.log(np.array(estimates if args.fresh else values, float))
    model = Model(args.build)
    model.set_constants(logs)
    recordings = Recordings(model, args.build, args.public)
    if args.rounds:
        logs = fit(recordings, list(names), logs, args)

    fitted = {name: f"{float(f'{value:.3g}'):g}" for name, value in zip(names, np.exp(logs))}
    model.set_constants(np.log(np.array(list(fitted.values()), float)))
    if args.write:
        text = ROW.sub(lambda m: f"CONSTANT({m[1]}, {fitted[m[1]]}, {m[3]})", TABLE.read_text())
        TABLE.write_text(text)
    for code, name, gpu in itertools.product((True, False), args.sets, score.GPUS):
        if cases := recordings.load(name, gpu):
            summary = Trial(model, cases, code).summary()
            print(f"{'code' if code else 'sizes':6}{name:17}{gpu:10}{summary}")


if __name__ == "__main__":
    main()
