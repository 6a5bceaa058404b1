"""How warps lie on the data, as the command tells it: against Nsight Compute's counts on an H100,
which record_sectors.py took."""

import csv
import json
import random
import unittest
from itertools import product
from operator import lt

from support import ROOT, CommandTest, run

DATA = ROOT / "tests/data/sectors"


def recorded(name):
    with open(DATA / name, encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def drawn_access(draw):
    element = draw.choice([("char", 1), ("short", 2), ("float", 4), ("double", 8), ("float4", 16)])
    block = draw.choice([(256, 1, 1), (20, 1, 1), (16, 16, 1), (12, 12, 1), (3, 40, 1), (4, 4, 4)])
    size = [draw.choice([side * 3, side * 3, draw.randint(1, side)]) for side in block]
    factors = [[0, 1, 1, -1, 2, 3, 7, 8, 33, 1001], [0, 1, 76, 1001, 1024], [4, 5000], range(64)]
    return *element, block, size, [draw.choice(each) for each in factors]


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

    def test_a_transposes_sectors_are_those_that_nsight_compute_counted(self):
        rows = recorded("transpose.tsv")
        self.assertEqual(len(rows), 6)
        for row in rows:
            question = ["--size", "4000x4000", "--block", row["block"], "--explain"]
            for code in [[], ["--from", DATA / "transpose.ptx", "--gpu", "h100"]]:
                answer = self.ask(*question, *code)
                working = answer["warps"]["launched"] - answer["warps"]["idle"]
                load, store = (working * access["sectors"] for access in answer["sectors"])
                counted = [row[key] for key in ["loads", "load_sectors", "stores", "store_sectors"]]
                self.assertEqual([working, load, working, store], list(map(int, counted)), row)

    def test_seeded_accesses_against_a_visit_to_every_lane(self):
        draw = random.Random(2)
        for _ in range(200):
            name, width, block, size, (a, b, c, d) = drawn_access(draw)
            threads = [(x, y, z) for z, y, x in product(*map(range, reversed(block)))][:32]
            inside = [thread for thread in threads if all(map(lt, thread, size))]
            sectors = {(a * x + b * y + c * z + d) * width // 32 for x, y, z in inside}
            question = ["--block", "x".join(map(str, block)), "--size", "x".join(map(str, size))]
            question += ["--access", f"{name} a[{a}*x + {b}*y + {c}*z + {d}]"]
            self.assertEqual(self.ask(*question)["sectors"][0]["sectors"], len(sectors), question)

    def test_an_access_may_be_written_as_people_write_it(self):
        for access, sectors in [
            *[("a[2*i+1]", 8), ("2x + 1", 8), ("A[ (threadIdx.x + 1) * 2 - 1 ]", 8)],
            *[("double a[x]", 8), ("char [x]", 1), ("a[0]", 1), ("a[31 - x]", 4), ("a[x-1]", 5)],
            *[("a[x/2]", 2), ("a[x % 8]", 1), ("a[x*x]", 30), ("unsigned char img[3*i]", 3)],
            ("b[blockIdx.x*blockDim.x + threadIdx.x + 1]", 5),
        ]:
            self.assertEqual(self.ask("--access", access)["sectors"][0]["sectors"], sectors, access)

    def test_an_access_that_cannot_be_counted_says_why(self):
        for access, message in [
            ("a[y*width + x]", "write its value"),
            ("a[8/x]", "divides by zero"),
            ("a[x<<1]", "+ - * / %"),
            ("a[1000000*1000000*x]", "over 10^12"),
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
