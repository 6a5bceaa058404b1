"""The model as a library, and its predictions beside the recorded times."""

import ctypes
import math
import os
import pathlib
import subprocess
import zlib
from typing import Any

import numpy as np
import score
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Pairs = NDArray[np.int64]  # of candidates of one case, the faster first
MAPPINGS = {"each": 1, "stride": 2, "rows": 3, "warps": 4}
COLUMNS = ("dims", "nx", "ny", "nz", "regs", "static_smem", "smem_per_thread", "halo", "pow2")
USUAL = ((128, 1, 1), (256, 1, 1), (1024, 1, 1), (32, 8, 1), (16, 16, 1), (32, 32, 1), (8, 8, 8))


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return array.ctypes.data_as(ctypes.c_void_p)


class Model:
    def __init__(self, folder: pathlib.Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        makefile = pathlib.Path(__file__).resolve().with_name("harness.mk")
        subprocess.run(["make", f"-sj{os.cpu_count()}", "-C", folder, "-f", makefile], check=True)
        self.library = ctypes.CDLL(str(folder / "harness.so"))
        self.library.fit_open.restype = ctypes.c_void_p
        self.library.lca_error.restype = ctypes.c_char_p
        self.code_bytes = ctypes.c_size_t.in_dll(self.library, "fit_code_bytes").value

    def set_constants(self, logs: Vector) -> None:
        self.logs = logs
        (ctypes.c_float * len(logs)).in_dll(self.library, "lca_fit")[:] = np.exp(logs).tolist()

    def failure(self, kernel: str) -> SystemExit:
        return SystemExit(f"{kernel}: {self.library.lca_error().decode()}")

    def read(self, ptx: bytes, kernel: str) -> bytes:
        """The kernel's lca_code, compressed."""
        code = ctypes.create_string_buffer(self.code_bytes)
        if self.library.lca_ptx_parse_code(ptx, ctypes.c_size_t(len(ptx)), kernel.encode(), code):
            raise self.failure(kernel)
        return zlib.compress(code.raw, 1)

    def open(self, case: score.Case, code: bool) -> tuple[ctypes.c_void_p, Vector, Vector]:
        """Gives the candidates that were recorded, with the log of each one's slowdown."""
        row = [case["sms"], MAPPINGS[case["mapping"]], *(case[column] for column in COLUMNS)]
        rows = np.zeros((1024, 4), np.uint32)
        handle = ctypes.c_void_p(
            self.library.fit_open(
                case["card"].encode(),
                (ctypes.c_uint64 * len(row))(*row),
                zlib.decompress(case["code"]) if code else None,
                address(rows),
            )
        )
        if not handle:
            raise self.failure(case["kernel"])
        launches = rows[rows[:, 0] > 0].astype(float)
        times = np.array(list(case["times"].values()))
        weights = np.array([64, 64, 64, case["mapping"] == "stride"])
        apart = np.abs(np.log2(launches)[:, None] - np.log2(list(case["times"]))) @ weights
        kept = np.flatnonzero(apart.min(axis=1) < 0.45)
        self.library.fit_keep(handle, address(kept), ctypes.c_size_t(len(kept)))
        return handle, launches[kept], np.log(times[apart.argmin(axis=1)[kept]] / times.min())


class Trial:
    """Every candidate of many cases, end to end, beside its recorded slowdown."""

    def __init__(self, model: Model, cases: list[score.Case], code: bool) -> None:
        opened = [(case, *model.open(case, code)) for case in cases]
        self.cases, handles, launches, parts = zip(*(each for each in opened if len(each[3])))
        self.model, self.code = model, code
        self.launches, self.truth = np.concatenate(launches), np.concatenate(parts)
        self.owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self.starts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        self.handles = (ctypes.c_void_p * len(parts))(*handles), ctypes.c_size_t(len(parts))

    def total(self, values: Vector) -> Vector:
        """The sum over each candidate's case."""
        return np.asarray(np.add.reduceat(values, self.starts)[self.owner])

    def predict(self) -> Vector:
        """The log of each candidate's microseconds."""
        times = np.empty(len(self.truth), np.float32)
        self.model.library.fit_predict(*self.handles, address(times))
        return np.asarray(np.log(times))

    def choices(self) -> NDArray[np.int64]:
        """Each case's first eight choices."""
        indices = np.zeros((len(self.cases), 8), np.int32)
        self.model.library.fit_choose(*self.handles, address(indices))
        return np.asarray(indices + self.starts[:, None])

    def usual_pairs(self) -> Pairs:
        """Each case's first choice, and one of the blocks that people write, if it looks slower."""
        predicted = self.predict()
        usual = (self.launches[:, None, :3] == np.array(USUAL)).all(axis=2).any(axis=1)
        first = self.choices()[self.owner, 0]
        rivals = np.flatnonzero(usual & (predicted > predicted[first] + 0.01))
        rivals = np.random.default_rng(1).permutation(rivals)
        rivals = rivals[np.unique(self.owner[rivals], return_index=True)[1]]
        return np.column_stack([first[rivals], rivals])

    def gains(self, pairs: Pairs) -> tuple[Vector, Vector]:
        """The log of each true gain, and of its estimate, low end and high end."""
        owners = self.owner[pairs[:, :1]]
        rows, gains = (
            np.hstack([owners, pairs - self.starts[owners]]),
            np.empty((len(pairs), 3), "f"),
        )
        count = ctypes.c_size_t(len(pairs))
        self.model.library.fit_gains(self.handles[0], address(rows), count, address(gains))
        return self.truth[pairs[:, 1]] - self.truth[pairs[:, 0]], np.log(gains)

    def summary(self) -> str:
        best_of = np.minimum.accumulate(self.truth[self.choices()], axis=1)
        first, means = np.sort(np.exp(-best_of[:, 0])), np.exp(-best_of.mean(axis=0))
        truth, gains = self.gains(self.usual_pairs())
        covered = np.mean((gains[:, 1] <= truth) & (truth <= gains[:, 2]))
        return (
            f"{len(first):5} cases  geomean {means[0]:.3f}  p10 {first[len(first) // 10]:.3f}  "
            f"worst {math.floor(first[0] * 100) / 100:.2f}  of 3 {means[2]:.3f}  of 8 {means[7]:.3f}"
            f"  gain in range {covered:.2f}"
        )
