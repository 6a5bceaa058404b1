#!/usr/bin/env python3
"""Fits the constants of src/model/constants.def to the recorded sweeps.

It needs gcc, nvcc and NumPy. The held-out kernels are never loaded. See docs/model.md.
"""

import argparse
import ctypes
import dataclasses
import math
import pathlib
import re
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))
import score

Vector = NDArray[np.float64]
TABLE = ROOT / "src/model/constants.def"
ROW = re.compile(r"^CONSTANT\((\w+), ([\d.e+-]+), ([\d.e+-]+)\)", re.MULTILINE)
SETS = ("sweeps", "training")
# The training set seeks out awkward layouts, so it says less about what is typical.
TYPICAL_SETS = ("sweeps",) * 4 + ("training",)
FIT_GPUS = ("h100", "h100-40sm")
MAPPINGS = {"each": 1, "stride": 2, "rows": 3}
COLUMNS = ("dims", "nx", "ny", "nz", "regs", "static_smem", "smem_per_thread", "halo", "pow2")

SOFTNESS = 0.012  # launches predicted this close, in log time, are about equally likely to win
SHAPE_WEIGHT = 0.25  # of predicting how the good launches of a case compare, beside choosing well
PRIOR_WEIGHT = 0.0002  # of staying near each physical estimate


@dataclasses.dataclass
class Model:
    """The harness, and the PTX of each set."""

    library: ctypes.CDLL
    ptx: dict[str, bytes]

    @staticmethod
    def build(folder: pathlib.Path) -> "Model":
        folder.mkdir(parents=True, exist_ok=True)
        folders = ("base", "gpu", "ptx/*", "model", "advise")
        patterns = [f"src/{name}/*.c" for name in folders] + ["bench/fit/harness.c"]
        sources = [str(path) for pattern in patterns for path in ROOT.glob(pattern)]
        flags = "-O2 -shared -fPIC -Wl,-Bsymbolic -ffp-contract=off -D_GNU_SOURCE -DLCA_FITTING"
        includes = [f"-I{ROOT}/include", f"-I{ROOT}/src"]
        harness = folder / "harness.so"
        subprocess.run(["gcc", *flags.split(), *includes, *sources, "-o", harness], check=True)
        ptx = {}
        for name in SETS:
            source, code = ROOT / "bench" / name / "kernels.cu", folder / f"{name}.ptx"
            edited = max(path.stat().st_mtime for path in source.parent.glob("*.cu*"))
            if not code.exists() or code.stat().st_mtime < edited:
                nvcc = "nvcc -std=c++17 -O3 -arch=sm_90 --expt-relaxed-constexpr -ptx"
                subprocess.run([*nvcc.split(), source, "-o", code], check=True)
            ptx[name] = code.read_bytes()
        library = ctypes.CDLL(str(harness))
        library.fit_open.restype = ctypes.c_void_p
        library.lca_error.restype = ctypes.c_char_p
        return Model(library, ptx)

    def set_constants(self, logs: Vector) -> None:
        (ctypes.c_float * len(logs)).in_dll(self.library, "lca_fit")[:] = np.exp(logs).tolist()

    def open(self, case: score.Case, gpu: str, ptx: bytes | None) -> ctypes.c_void_p:
        row = [case["sms"], MAPPINGS[case["mapping"]], *(case[column] for column in COLUMNS)]
        handle = self.library.fit_open(
            score.GPUS[gpu][0].encode(),
            (ctypes.c_uint64 * len(row))(*row),
            ptx,
            ctypes.c_size_t(len(ptx or b"")),
            case["kernel"].encode(),
        )
        if not handle:
            raise SystemExit(f"{case['kernel']}: {self.library.lca_error().decode()}")
        return ctypes.c_void_p(handle)

    def launches(self, function: str, handle: ctypes.c_void_p) -> NDArray[np.uint32]:
        rows = np.zeros((1024, 4), np.uint32)
        return rows[: self.library[function](handle, rows.ctypes.data_as(ctypes.c_void_p))]


def slowdowns(case: score.Case, launches: NDArray[np.uint32]) -> Vector:
    """The log of each launch's time over the best one's, by the rule of score.time_of()."""
    times = np.array(list(case["times"].values()))
    weights = np.array([4, 4, 4, case["mapping"] == "stride"])
    recorded = np.log2(np.array(list(case["times"]), float))
    apart = (np.abs(np.log2(launches.astype(float))[:, None] - recorded) @ weights).round(6)
    nearest = np.where(apart == apart.min(axis=1, keepdims=True), times, 0).max(axis=1)
    return np.asarray(np.log(nearest / times.min()))


class Trial:
    """Every candidate of many cases, end to end, beside its recorded slowdown."""

    def __init__(self, model: Model, sets: tuple[str, ...], gpus: tuple[str, ...], code: bool):
        self.model, self.code = model, code
        self.cases: list[score.Case] = []
        self.handles: list[ctypes.c_void_p] = []
        for name in sets:
            for gpu in gpus:
                for case in score.load(ROOT / "bench" / name, gpu):
                    self.cases.append(case)
                    self.handles.append(model.open(case, gpu, model.ptx[name] if code else None))
        candidates = [model.launches("fit_candidates", handle) for handle in self.handles]
        parts = [slowdowns(case, rows) for case, rows in zip(self.cases, candidates)]
        self.known = [
            {row.tobytes(): slow for row, slow in zip(rows, part)}
            for rows, part in zip(candidates, parts)
        ]
        self.truth = np.concatenate(parts)
        self.owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self.starts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        self.array = (ctypes.c_void_p * len(parts))(*self.handles)
        self.relevance = self.shares(np.exp(-1.5 * self.truth))

    def shares(self, weights: Vector) -> Vector:
        return np.asarray(weights / np.add.reduceat(weights, self.starts)[self.owner])

    def predict(self) -> Vector:
        times = np.empty(len(self.truth), np.float32)
        count = ctypes.c_size_t(len(self.cases))
        self.model.library.fit_predict(self.array, count, times.ctypes.data_as(ctypes.c_void_p))
        return np.asarray(np.log(times.astype(float)))

    def loss(self) -> float:
        """The expected regret of the choice and, with traits, the error in each case's shape."""
        predicted = self.predict()
        behind = predicted - np.minimum.reduceat(predicted, self.starts)[self.owner]
        # Bad outliers count extra only where the code could have shown them.
        cost = self.truth * (1 + self.truth) if self.code else self.truth
        regret = self.shares(np.exp(-behind / SOFTNESS)) @ cost
        error = behind - self.truth
        error -= np.add.reduceat(self.relevance * error, self.starts)[self.owner]
        shape = self.relevance @ np.sqrt(error**2 + 0.0004) if self.code else 0
        return float(regret + SHAPE_WEIGHT * shape) / len(self.cases)

    def choices(self) -> list[Vector]:
        """The slowdowns of each case's first eight choices."""
        return [
            np.array([known[row.tobytes()] for row in self.model.launches("fit_choices", handle)])
            for known, handle in zip(self.known, self.handles)
        ]

    def trial_loss(self) -> float:
        """The regret after four trials and after eight."""
        return float(np.mean([slow[:4].min() + 3 * slow.min() for slow in self.choices()]))

    def summary(self) -> str:
        choices = self.choices()
        first = np.sort(np.exp([-slow[0] for slow in choices]))
        eight = math.exp(-np.mean([slow.min() for slow in choices]))
        return (
            f"geomean {math.exp(np.log(first).mean()):.3f}  p10 {first[len(first) // 10]:.3f}  "
            f"worst {first[0]:.3f}  best of eight {eight:.3f}"
        )


def descend(loss: Callable[[Vector], float], logs: Vector, free: list[int], rounds: int) -> Vector:
    """A search along one constant at a time, whose step grows while it helps."""
    steps = np.full(len(logs), 0.25)
    best = loss(logs)
    for _ in range(rounds):
        for index in free:
            for sign in (1, -1):
                tried = logs.copy()
                tried[index] += sign * steps[index]
                if (value := loss(tried)) < best:
                    logs, best = tried, value
                    steps[index] *= 1.4 * sign
                    break
            else:
                steps[index] = math.copysign(max(abs(steps[index]) / 2, 0.03), steps[index])
    return logs


def fit(model: Model, names: list[str], logs: Vector, estimates: Vector, rounds: int) -> Vector:
    """The hardware's constants with traits, typical kernels' without, then the model's doubts."""
    with_code, sizes = (
        Trial(model, SETS, FIT_GPUS, True),
        Trial(model, TYPICAL_SETS, FIT_GPUS, False),
    )
    typical = [i for i, name in enumerate(names) if name.startswith("typical_")]
    doubts = [i for i, name in enumerate(names) if name.startswith("doubt_")]
    hardware = [i for i in range(len(names)) if i not in typical + doubts]

    def drawn_to_estimates(error: Callable[[], float]) -> Callable[[Vector], float]:
        def loss(tried: Vector) -> float:
            model.set_constants(tried)
            return error() + PRIOR_WEIGHT * float(np.sum((tried - estimates) ** 2))

        return loss

    logs = descend(drawn_to_estimates(with_code.loss), logs, hardware, rounds)
    logs = descend(drawn_to_estimates(sizes.loss), logs, typical, rounds)
    return descend(drawn_to_estimates(with_code.trial_loss), logs, doubts, rounds // 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25, help="0 only scores today's constants")
    parser.add_argument("--fresh", action="store_true", help="start from the physical estimates")
    parser.add_argument("--write", action="store_true", help="rewrite constants.def")
    parser.add_argument("--build", type=pathlib.Path, default=ROOT / "build/fit")
    args = parser.parse_args()

    names, values, guesses = zip(*ROW.findall(TABLE.read_text()))
    estimates = np.log(np.array(guesses, float))
    logs = estimates if args.fresh else np.log(np.array(values, float))
    model = Model.build(args.build)
    model.set_constants(logs)
    logs = fit(model, list(names), logs, estimates, args.rounds)

    fitted = {name: f"{float(f'{value:.3g}'):g}" for name, value in zip(names, np.exp(logs))}
    model.set_constants(np.log(np.array(list(fitted.values()), float)))
    for code in (True, False):
        for name in SETS:
            for gpu in score.GPUS:
                summary = Trial(model, (name,), (gpu,), code).summary()
                print(f"{'code' if code else 'sizes':6}{name:9}{gpu:10} {summary}")
    if args.write:
        text = ROW.sub(lambda m: f"CONSTANT({m[1]}, {fitted[m[1]]}, {m[3]})", TABLE.read_text())
        TABLE.write_text(text)


if __name__ == "__main__":
    main()
