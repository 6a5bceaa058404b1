"""--device and --from: which devices and kernels are answered for, and the table."""

import json
import unittest

from harness import FAKE_DRIVER, ROOT, CommandTest, codes, ptxas

TWO_GPUS = "".join(
    json.dumps({"name": name, "cc": cc, "sm_count": sms}) + "\n"
    for name, cc, sms in (("Small", "7.5", 4), ("Large", "8.6", 60))
)
LOG = (
    ptxas("_Z5lightPf", regs=16)
    + ptxas("_Z5heavyPf", regs=128)
    + ptxas("_Z4twinPf", regs=16)
    + ptxas("_Z6spillsPf", regs=128, spills=24)
    + ptxas("_Z5lightPf", arch="sm_75", regs=20, smem=512)
)
FIXED_BLOCK = ROOT / "tests/data/cli/fixed_block.ptx"


class Devices(CommandTest):
    def test_each_gpu_of_a_dump_or_the_one_chosen(self):
        answers = self.lines("--device - --regs 32", input=TWO_GPUS)
        self.assertEqual([answer["device"]["name"] for answer in answers], ["Small", "Large"])
        self.assertEqual(self.answer("--device - --regs 32 --index 1", input=TWO_GPUS), answers[1])
        self.assertRegex(
            self.prose("--device - --regs 32", input=TWO_GPUS), "0: Small.*1: Large.*--index"
        )
        self.refused("--device - --regs 32 --index 2", "last --index is 1", input=TWO_GPUS)

    def test_sms_overrides_the_dump(self):
        answer = self.answer("--device - --index 1 --sms 7 --regs 32", input=TWO_GPUS)
        self.assertEqual(answer["device"]["sm_count"], 7)

    def test_an_invented_gpu_needs_no_registers_under_textbook(self):
        toy = json.dumps({"name": "Toy", "max_threads_per_sm": 768, "max_blocks_per_sm": 5})
        for threads, blocks in ((64, 5), (256, 3), (512, 1)):
            arguments = f"--device - --textbook --block {threads}"
            self.assertEqual(self.answer(arguments, input=toy)["blocks_per_sm"], blocks)
            self.assertIn(f"(textbook): {blocks} block", self.text(arguments, input=toy))


class Kernels(CommandTest):
    def test_each_is_judged_on_its_own_architecture_even_beside_a_gpu(self):
        answers = self.lines("--from - --kernel light", input=LOG, env=FAKE_DRIVER)
        found = {(a["kernel"]["arch"], a["device"]["cc"], a["kernel"]["regs"]) for a in answers}
        self.assertEqual(found, {("sm_80", "8.0", 16), ("sm_75", "7.5", 20)})

    def test_a_named_gpu_gets_the_code_that_it_would_run(self):
        answer = self.answer("--from - --kernel light --gpu t4", input=LOG)
        kernel = answer["kernel"]
        self.assertEqual((kernel["name"], kernel["demangled"]), ("_Z5lightPf", "light(float*)"))
        self.assertEqual((kernel["static_smem"], kernel["spill_stores"]), (512, 0))
        self.assertIn("sizes_only", codes(answer))
        text = self.text("--from - --kernel light --gpu t4", input=LOG)
        self.assertTrue(text.startswith("light<<<"), text)

    def test_a_gpu_that_runs_none_of_the_code(self):
        answer = self.answer(f"--from {FIXED_BLOCK} --gpu 1080ti", 1)
        self.assertEqual(answer["error"]["code"], "no_code_for_gpu")
        self.assertIn("Cannot run", self.text(f"--from {FIXED_BLOCK} --gpu 1080ti", 1))

    def test_numbers_override_the_file(self):
        kernel = self.answer("--from - --kernel heavy --regs 40 --smem 8", input=LOG)["kernel"]
        self.assertEqual((kernel["regs"], kernel["static_smem"]), (40, 8))

    def test_the_code_is_kept_to(self):
        answer = self.answer(f"--from {FIXED_BLOCK} --gpu a100 --regs 12 --size 100000")
        self.assertEqual((answer["block"], answer["grid"]), ([160, 1, 1], [625, 1, 1]))
        self.assertNotIn("regs_unknown", codes(answer))
        answer = self.answer(f"--from {FIXED_BLOCK}")
        self.assertEqual((answer["block"], answer["kernel"]["regs"]), ([160, 1, 1], None))
        self.assertIn("regs_unknown", codes(answer))

    def test_a_grid_that_would_miss_elements_is_not_offered(self):
        text = self.text(f"--from {FIXED_BLOCK} --gpu a100")
        self.assertRegex(text, r"(?s)\AUnproved: .*\n\nfill<<<grid, 160>>>")

    def test_the_table_is_worst_first(self):
        table = self.text("--from - --gpu a100 --block 256", input=LOG).split("\n\n")[0]
        names = [row.split()[-1].split("(")[0] for row in table.splitlines()[1:]]
        self.assertEqual(names, ["spills", "heavy", "light", "twin"])

    def test_one_kernel_that_cannot_run_fails_the_table(self):
        text = self.text("--from - --gpu a100 --block 1024", 1, input=LOG)
        self.assertTrue(text.splitlines()[1].startswith("cannot run"), text)
        self.assertIn("spills(float*) (and 1 more like it):", text)

    def test_only_like_remarks_are_merged(self):
        ptx = FIXED_BLOCK.read_text()
        entry = ptx[ptx.index(".visible") :].replace("fill", "bounded").replace("160", "64")
        text = self.prose("--from - --regs 16", input=ptx + entry.replace("{", ".maxntid 96\n{", 1))
        self.assertIn("- bounded: launch bounds keep the block to 96", text)
        self.assertRegex(text, r"\(and 1 more like it\): [^-]*, so block.x is 160")

    def test_occupancy_is_called_exact_only_with_the_real_registers(self):
        self.assertIn("(at most)", self.text(f"--from {FIXED_BLOCK}"))
        self.assertIn("% (estimated)", self.text("--from - --kernel heavy --gpu h100", input=LOG))
        self.assertIn("(exact)", self.text("--from - --kernel heavy --gpu a100", input=LOG))

    def test_kernels_that_share_figures_keep_their_own_names_and_answers(self):
        figures = [(f"k{i}", 16 + i % 7 * 20, i % 5 * 9000) for i in range(600)]
        log = "".join(ptxas(name, regs=regs, smem=smem) for name, regs, smem in figures)
        answers = {a["kernel"]["name"]: a for a in self.lines("--from - --block 128", input=log)}
        self.assertEqual(len(answers), len(figures))
        for name, regs, smem in figures[-35:]:
            alone = self.answer(f"--gpu sm_80 --regs {regs} --smem {smem} --block 128")
            self.assertEqual(answers[name]["kernel"]["regs"], regs)
            self.assertEqual(answers[name]["spare"], alone["spare"])
            self.assertEqual(answers[name]["blocks_per_sm"], alone["blocks_per_sm"])

    def test_what_is_not_there(self):
        self.refused("--from - --kernel lihgt", "lihgt", input=LOG)
        self.refused("--from no-such-file", "no-such-file")
        self.refused("--from -", "standard input", input="")
        self.refused(f"--from {ROOT}", str(ROOT))


if __name__ == "__main__":
    unittest.main()
