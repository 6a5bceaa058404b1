#!/usr/bin/env python3
"""Advice for kernels whose best launch has one plain cause, and the reason that it gives."""

import math
import unittest

from harness import ROOT, CommandTest

CODE = f"--gpu h100 --regs 20 --from {ROOT}/tests/data/ptx/speed.ptx --kernel"


class Causes(CommandTest):
    def test_a_closing_atomic_from_every_thread_asks_for_few_threads(self):
        answer = self.answer(f"{CODE} sum_by_fours --size 4e6 --mapping stride")
        self.assertLessEqual(answer["grid"][0] * answer["block"][0], 132 * 128)
        self.assertIn("atomics", answer["reason"])

    def test_a_few_long_rows_get_a_sector_of_threads(self):
        answer = self.answer(f"{CODE} long_rows --size 4096")
        self.assertEqual((answer["block"], answer["grid"]), ([8, 1, 1], [512, 1, 1]))
        self.assertIn("part of a warp", answer["reason"])

    def test_many_rows_get_whole_warps(self):
        self.assertEqual(self.answer(f"{CODE} long_rows --size 4e5")["block"][0] % 32, 0)

    def test_a_wide_struct_is_stored_by_few_warps_at_once(self):
        answer = self.answer(f"{CODE} wide_struct --size 8e6")
        self.assertLessEqual(answer["block"][0], 64)
        self.assertIn("fewer warps store at once", answer["reason"])

    def test_warps_that_walk_columns_share_a_block(self):
        answer = self.answer(f"{CODE} column_sums --size 1024x8192 --mapping warps --block 32")
        self.assertGreaterEqual(answer["instead"]["block"][0], 128)

    def test_a_large_problem_is_never_called_small(self):
        for kernel in ("index_widened --mapping stride", "wide_struct"):
            for block in ("", "--block 32", "--block 1024"):
                answer = self.answer(f"{CODE} {kernel} --size 52e6 {block}")
                self.assertNotIn("is small", answer["reason"])


class Gains(CommandTest):
    def test_a_gain_lies_within_its_range(self):
        better = self.answer(f"{CODE} long_rows --size 4096 --block 1024")["instead"]
        self.assertTrue(1 < better["gain_low"] < better["gain"] < better["gain_high"] < math.inf)

    def test_the_advised_launch_and_the_next_best_are_good(self):
        question = "--gpu h100 --regs 32 --size 3000x2000"
        advice = self.answer(question)
        near = max(advice["alternatives"], key=lambda launch: launch["estimated_speed"])
        for launch in (advice, near):
            block = "x".join(map(str, launch["block"]))
            self.assertIsNone(self.answer(f"{question} --block {block}")["instead"])


if __name__ == "__main__":
    unittest.main()
