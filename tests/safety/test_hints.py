"""Advice about the kernel itself: its costliest access, and __launch_bounds__."""

import os
import re
import shutil
import unittest

from cases import HERE, NVCC, ask, compiled, notes
from support import run

ACCESS_NOTES = {"uncoalesced", "bank_conflicts"}
TOOLKIT = os.path.dirname(shutil.which(NVCC) or "") + os.pathsep + os.environ["PATH"]
CRAMPED = "--regs 42 --block 768 --size 16M"  # One block fits an SM, and two would at 40 registers.


@unittest.skipUnless(NVCC, "needs nvcc")
class Hints(unittest.TestCase):
    def setUp(self) -> None:
        self.ptx = compiled("hints", "-lineinfo")

    def report(self, kernel: str, path: str) -> str:
        options = f"--gpu h100 --kernel {kernel} {CRAMPED}".split()
        return " ".join(run("--from", self.ptx, *options, PATH=path).stdout.split())

    def test_only_an_access_that_no_launch_mends_is_named_with_its_line(self) -> None:
        expected: dict[str, dict[str, int]] = {}
        for number, line in enumerate((HERE / "hints.cu").read_text().splitlines(), 1):
            if kernel := re.match(r"KERNEL\((\w+)", line):
                marked = expected[kernel[1]] = {}
            if mark := re.search(r"; // (\w+)$", line):
                marked[mark[1]] = number
        self.assertEqual(sum(map(len, expected.values())), 3)
        for name, marks in expected.items():
            found = notes(ask(self.ptx, name))
            self.assertEqual(ACCESS_NOTES & set(found), set(marks), name)
            for code, number in marks.items():
                self.assertIn(f"(hints.cu:{number})", found[code])
        self.assertIn("32-way", notes(ask(self.ptx, "unpadded_tile"))["bank_conflicts"])

    def test_bounds_are_offered_only_for_an_expected_gain(self) -> None:
        idle = ask(self.ptx, "few_values", CRAMPED.replace("16M", "768"))
        self.assertEqual((idle["cut"]["regs"], idle["bounds"]), (2, None))
        steep = ask(self.ptx, "few_values", CRAMPED.replace("42", "80"))
        self.assertEqual((steep["cut"]["regs"], steep["bounds"]), (40, None))

    def test_with_no_ptxas_the_bounds_come_with_a_warning(self) -> None:
        bounds = ask(self.ptx, "few_values", CRAMPED, PATH="")["bounds"]
        self.assertEqual(bounds["launch_bounds"], "__launch_bounds__(768, 2)")
        self.assertGreater(bounds["gain"], 1)
        self.assertIsNone(bounds["regs"])
        self.assertIn("unless it makes the kernel spill", self.report("few_values", ""))

    def test_ptxas_confirms_bounds_in_place_of_the_kernels_own(self) -> None:
        bounds = ask(self.ptx, "few_values", CRAMPED, PATH=TOOLKIT)["bounds"]
        self.assertTrue(0 < bounds["regs"] <= 40 and bounds["gain"] > 1, bounds)
        self.assertEqual(bounds["spill_stores"], 0)
        self.assertIn("registers with no spills", self.report("few_values", TOOLKIT))

    def test_bounds_that_spill_are_taken_back(self) -> None:
        bounds = ask(self.ptx, "many_values", CRAMPED, PATH=TOOLKIT)["bounds"]
        self.assertTrue(bounds["spill_stores"] and bounds["gain"] is None, bounds)
        self.assertIn("but not with __launch_bounds__(768, 2)", self.report("many_values", TOOLKIT))


if __name__ == "__main__":
    unittest.main()
