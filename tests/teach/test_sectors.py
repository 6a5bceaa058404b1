"""How warps lie on the data, as the command tells it: against Nsight Compute's counts on an H100,
which record_sectors.py took."""

import csv
import json
import unittest

from support import ROOT, CommandTest, run

DATA = ROOT / "tests/data/sectors"


def recorded(name):
    with open(DATA / name, encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


class SectorTest(CommandTest):
    def ask(self, *options):
        return json.loads(run(*options, "--json").stdout)

    def test_warps_need_no_gpu_or_kernel_and_are_worked_by_edge_and_corner(self):
        question = ["--size", "76x62", "--block", "16x16"]
        counts = {"launched": 160, "idle": 5, "divergent": 31}
        for more in [[], ["--gpu", "t4", "--regs", 32], ["--threads-per-sm", 512, "--textbook"]]:
            self.assertEqual(self.ask(*question, *more)["warps"], counts)
            shown = " ".join(self.output(*question, *more, "--explain").split())
            self.assertIn("Edge in x 3 blocks with 12x16 of 16x16 threads inside: 8 diverg", shown)
            self.assertIn("Corner in x and y 1 block with 12x14", shown)
            self.assertIn("3 x 8 + 1 x 7 = 31", shown)
        self.assertIsNone(self.ask("--gpu", "t4", "--regs", 32)["warps"])

    def test_warps_stay_exact_past_what_a_double_holds(self):
        side = 2**30 + 1
        blocks = 2**26 + 1
        warps = self.ask("--size", f"{side}x{side}", "--block", "16x16")["warps"]
        divergent = 8 * (blocks - 1) + (blocks - 1) + 1
        self.assertEqual(
            warps, {"launched": 8 * blocks**2, "idle": 7 * blocks, "divergent": divergent}
        )

    def test_an_access_may_be_written_as_people_write_it(self):
        for access, sectors in [
            *[("a[2*i+1]", 8), ("2x + 1", 8), ("A[ (threadIdx.x + 1) * 2 - 1 ]", 8)],
            *[("double a[x]", 8), ("char [x]", 1), ("a[0]", 1), ("a[31 - x]", 4), ("a[x-1]", 5)],
        ]:
            self.assertEqual(self.ask("--access", access)["sectors"][0]["sectors"], sectors, access)

    def test_an_access_that_cannot_be_counted_says_why(self):
        for access, message in [
            ("a[y*width + x]", "write its value"),
            ("a[x*x]", "multiplies two thread indices"),
            ("a[x][y]", "give one index"),
            ("a[(x+1]", "not closed"),
            ("a[x", "']' is missing"),
            ("a[]", "is missing"),
            ("vec a[x]", "its type"),
            ("a[99999999999999*x]", "over 10^12"),
            ("x+" * 99, "too long"),
            ("a[100*y + x]", "such as --block 16x16"),
        ]:
            self.assert_refused(["--access", access], message)


if __name__ == "__main__":
    unittest.main()
