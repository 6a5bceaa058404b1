"""What a proof, a guess, a witness and a compiled-in attribute each do to a launch."""

import json
import math
import unittest

from cases import NVCC, Answer, ask, compiled, notes, offered
from support import ROOT, run

ATTRIBUTES = ROOT / "tests/data/binaries/launches.ptx"


@unittest.skipUnless(NVCC, "needs nvcc")
class Code(unittest.TestCase):
    def setUp(self) -> None:
        self.ptx = compiled("idioms", "-lineinfo")

    def ask(self, kernel: str, options: str = "") -> Answer:
        return ask(self.ptx, kernel, options)

    def test_an_unproved_kernel_says_so_before_its_launch(self) -> None:
        options = ["--gpu=h100", "--regs=32", "--size=1000", "--kernel"]
        warning, launch, _ = run("--from", self.ptx, *options, "halo_of_128").stdout.split(
            "\n\n", 2
        )
        self.assertRegex(warning, r"(?s)^Unproved: .*idioms\.cu:\d+.*--block")
        self.assertEqual(launch, "halo_of_128<<<8, 128>>>(...);")
        self.assertRegex(run("--from", self.ptx, *options, "gather").stdout, r"^gather<<<")

    def test_a_guess_warns_of_your_launch_and_never_refuses_it(self) -> None:
        answer = self.ask("row_step_of_256", "--block 128 --grid 200")
        self.assertNotIn("error", answer)
        self.assertRegex(notes(answer)["breaks_code"], r"block\.x of 256.*idioms\.cu:\d+")
        self.assertTrue(answer["reason"].startswith("keep yours"))
        dropped = self.ask("row_step_of_256", "--block 128 --grid 200 --any-block")
        self.assertNotIn("breaks_code", notes(dropped))
        self.assertEqual((dropped["safety"], dropped["instead"]), ("unproved", None))

    def test_a_witness_refuses_a_launch_whatever_the_caller_vouches(self) -> None:
        answer = self.ask("small_array", "--block 128 --any-block")
        self.assertIn("thread 96 writes past `tile`", answer["error"]["message"])
        self.assertEqual(answer["safety"], "unproved")
        self.assertIn("error", self.ask("asserts_one_block", "--block 256 --grid 2"))

    def test_check_agrees_with_the_command(self) -> None:
        for kernel in ("small_array", "row_step_of_256", "asserts_its_block", "gather"):
            for block in (96, 128, 256):
                answer = self.ask(kernel, f"--block {block}")
                options = f"--gpu h100 --kernel {kernel} --block {block}".split()
                check = run("check", "--from", self.ptx, *options)
                self.assertEqual(check.returncode, "error" in answer, (kernel, block))
                said = answer.get("error", {}).get("message") or notes(answer).get("breaks_code")
                self.assertIn(said or "Passed: 1 kernel.", check.stdout)

    def test_instead_is_proved_and_clearly_faster(self) -> None:
        for options in ("--grid 1M", "--size 32M"):
            answer = self.ask("last_index", f"--block 32 {options}")
            instead = answer["instead"]
            self.assertEqual(answer["safety"], "proved")
            self.assertTrue(1 < instead["gain_low"] < instead["gain"] < instead["gain_high"])
            self.assertGreaterEqual(instead["block"][0] * instead["grid"][0], 32 << 20)
            good = self.ask("last_index", f"--block {instead['block'][0]} --size 32M")
            self.assertIsNone(good["instead"])
            self.assertIn("it is good", good["reason"])
        self.assertIsNone(self.ask("seed_by_thread", "--block 32 --size 32M")["instead"])

    def test_a_kernel_with_no_bounds_check_gets_an_exact_cover(self) -> None:
        for size in (61440, 1000, 7 * 11 * 13):
            launches = offered(self.ask("else_writes", f"--size {size} --top 20"))
            self.assertEqual({block[0] * grid[0] for block, grid in launches}, {size})
        own = self.ask("else_writes", "--size 1000 --block 256")
        self.assertEqual((own["safety"], "inexact_cover" in notes(own)), ("unproved", True))
        stated = self.ask("gather", "--size 1000 --block 256 --exact")
        self.assertEqual(stated["error"]["code"], "inexact_cover")

    def test_a_count_of_threads_is_not_made_up(self) -> None:
        error = self.ask("two_halves", "--size 70001")["error"]
        self.assertIn("depends on the number of threads", error["message"])

    def test_elements_for_each_thread(self) -> None:
        launches = offered(self.ask("eight_a_thread", "--size 61440 --per-thread 8"))
        self.assertEqual({block[0] * grid[0] for block, grid in launches}, {61440 // 8})
        self.assertIn("error", self.ask("eight_a_thread", "--size 61441 --per-thread 8"))
        inferred = self.ask("guarded_eight", "--size 80000")
        self.assertIn("inferred_per_thread", notes(inferred))
        self.assertEqual(inferred["grid"][0], math.ceil(10000 / inferred["block"][0]))
        tiles = self.ask("transpose_two_rows", "--size 256x128 --per-thread 1x2")
        self.assertEqual(offered(tiles), [((32, 16, 1), (8, 4, 1))])

    def test_a_warp_for_each_row_is_inferred(self) -> None:
        answer = self.ask("row_max_by_warp", "--size 77x500 --top 20")
        self.assertEqual((answer["mapping"], answer["safety"]), ("warps", "proved"))
        for block, grid in offered(answer):
            self.assertEqual((block[0] % 32, grid[0]), (0, math.ceil(500 * 32 / block[0])))

    def test_a_reduction_by_atomics_is_unproved_but_free(self) -> None:
        answer = self.ask("stride_then_atomic", "--size 64M --mapping stride")
        self.assertEqual((answer["safety"], len(offered(answer))), ("unproved", 4))
        self.assertEqual(len(offered(self.ask("counts_trips", "--size 64M --mapping stride"))), 1)

    def test_your_own_grid_is_weighed_too(self) -> None:
        sparse = self.ask("stride_while", "--block 256 --grid 8 --size 64M")
        self.assertTrue(4 < sparse["instead"]["gain"] < 200, sparse["instead"])
        self.assertIn("as 8 blocks of 256 threads", sparse["reason"])
        unsized = self.ask("stride_while", "--block 256 --grid 8")
        self.assertIsNone(unsized["instead"])
        self.assertIn("give --size", unsized["reason"])
        self.assertIsNone(self.ask("stride_while", "--block 256 --grid 8 --size 2K")["instead"])
        oversized = self.ask("gather", "--block 256 --grid 1M --size 1000")
        self.assertIn("1048576 blocks of 256 threads", oversized["reason"])

    def test_one_block_is_inferred(self) -> None:
        answer = self.ask("never_reads_its_block", "--size 70001 --top 20")
        self.assertEqual({grid for _, grid in offered(answer)}, {(1, 1, 1)})

    def test_a_stride_that_the_code_lacks_shrinks_no_grid(self) -> None:
        answer = self.ask("gather", "--size 64M --mapping stride --top 20")
        self.assertIn("mapping_mismatch", notes(answer))
        self.assertTrue(all(block[0] * grid[0] >= 64 << 20 for block, grid in offered(answer)))

    def test_a_size_that_misfits_some_kernels_leaves_the_table_whole(self) -> None:
        done = run("--gpu", "h100", "--regs", 32, "--from", self.ptx, "--size", 61440, "--json")
        self.assertEqual(len(done.stdout.splitlines()), self.ptx.read_text().count(".entry"))
        self.assertIn("the size is left out", done.stdout)


class Attributes(unittest.TestCase):
    def ask(self, kernel: str, options: str = "") -> Answer:
        return ask(ATTRIBUTES, kernel, options, gpu="b200")

    def test_a_kernel_that_needs_a_cluster_asks_for_its_size(self) -> None:
        self.assertEqual(self.ask("any_cluster")["error"]["code"], "cluster_needed")
        self.assertEqual(self.ask("any_cluster", "--cluster 4")["cluster"], [4, 1, 1])
        self.assertEqual(self.ask("fixed_cluster")["cluster"], [2, 1, 1])

    def test_a_grid_may_count_clusters(self) -> None:
        self.assertNotIn("error", self.ask("counted", "--block 64 --grid 3x5"))
        self.assertEqual(offered(self.ask("counted", "--size 1280")), [((64, 1, 1), (10, 1, 1))])

    def test_a_tile_kernel_takes_a_block_of_one(self) -> None:
        tile = ROOT / "tests/data/binaries/host/tile.o"
        answer = ask(tile, "copy_tile", "--size 4096 --per-thread 16")
        self.assertEqual(offered(answer), [((1, 1, 1), (256, 1, 1))])
        self.assertEqual(answer["occupancy"], answer["blocks_per_sm"] * 128 / 2048)
        self.assertEqual(ask(tile, "copy_tile", "--block 128")["error"]["code"], "required_block")

    def test_with_no_code_and_no_size_other_launches_keep_the_threads(self) -> None:
        options = ["--gpu=h100", "--regs=32", "--block=16x16", "--grid=128x96", "--top=9", "--json"]
        answer = json.loads(run(*options).stdout)
        self.assertEqual((answer["safety"], answer["instead"]), ("unread", None))
        threads = [tuple(map(math.prod, zip(*launch))) for launch in offered(answer)]
        self.assertEqual(threads, [(2048, 1536, 1)] * 9)


if __name__ == "__main__":
    unittest.main()
