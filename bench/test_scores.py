#!/usr/bin/env python3
"""Holds the cost model to its scores on the recorded sweeps, with no GPU."""

import argparse
import os
import pathlib
import unittest

import score

# The least geomean on every recorded GPU: from sizes, from code, and from eight trials.
FLOORS = {
    "sweeps": (0.94, 0.975, 0.99),
    "held-out": (0.875, 0.965, 0.985),
}


class Scores(unittest.TestCase):
    def check_floors(self, column: int, top: int, read_code: bool) -> None:
        for name, floors in FLOORS.items():
            code = pathlib.Path(os.environ["top_builddir"], "bench", name, "kernels.o")
            if read_code and not code.exists():
                self.skipTest("the kernels need CUDA 12.4 or later")
            for gpu in score.GPUS:
                with self.subTest(name, gpu=gpu):
                    args = argparse.Namespace(
                        cli=os.environ["LCADVISE"],
                        gpu=gpu,
                        device=None,
                        top=top,
                        code=read_code and str(code),
                    )
                    cases = score.load(pathlib.Path(__file__).parent / name, gpu)
                    mean = score.report(f"{name} {gpu}", score.advisor(args), cases)
                    self.assertGreaterEqual(mean, floors[column])

    def test_from_sizes(self) -> None:
        self.check_floors(0, top=1, read_code=False)

    def test_from_code(self) -> None:
        self.check_floors(1, top=1, read_code=True)

    def test_from_eight_trials(self) -> None:
        self.check_floors(2, top=8, read_code=True)


if __name__ == "__main__":
    unittest.main(verbosity=2)
