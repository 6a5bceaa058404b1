"""Advice for a GPU by name and a kernel by numbers, as JSON and as text."""

import math
import os
import subprocess
import unittest

from harness import FAKE_DRIVER, CommandTest, codes

KEYS = {
    *("device", "kernel", "block", "grid", "dynamic_smem", "blocks_per_sm", "occupancy"),
    *("limited_by", "max_block_threads", "needs_opt_in", "empty", "resident_blocks"),
    *("alternatives", "notes", "cluster", "waves", "idle_threads", "estimated_speed"),
    *("mapping", "spare", "cut", "reason", "safety", "safety_reason", "instead", "bounds"),
    "warps",
}


class Json(CommandTest):
    def test_a_judged_launch(self):
        answer = self.answer("--gpu v100 --regs 41 --smem 2000 --block 16x16 --size 1000x500")
        self.assertEqual(set(answer), KEYS)
        expected = {
            "block": [16, 16, 1],
            "grid": [63, 32, 1],
            "blocks_per_sm": 5,
            "occupancy": 0.625,
            "limited_by": ["registers"],
            "resident_blocks": 400,
            "idle_threads": 63 * 32 * 256 - 1000 * 500,
            "max_block_threads": 1024,
            "needs_opt_in": False,
            "empty": False,
        }
        self.assertEqual({key: answer[key] for key in expected}, expected)
        self.assertEqual((answer["spare"]["regs"], answer["cut"]["regs"]), (7, 1))
        self.assertEqual((answer["device"]["cc"], answer["device"]["sm_count"]), ("7.0", 80))
        kernel = answer["kernel"]
        self.assertEqual((kernel["regs"], kernel["static_smem"], kernel["name"]), (41, 2000, None))

    def test_a_launch_that_cannot_run_has_every_key(self):
        for arguments in ("--regs 100 --block 1024", "--regs 32 --dynamic-smem 1M"):
            answer = self.answer(f"--gpu v100 {arguments}", 1)
            self.assertEqual(set(answer), KEYS | {"error"})
            self.assertEqual(answer["blocks_per_sm"], 0)
        answer = self.answer("--gpu v100 --regs 100 --block 1024", 1)
        self.assertEqual(answer["error"]["code"], "too_many_registers")
        self.assertEqual(answer["max_block_threads"], 512)

    def test_an_empty_problem(self):
        answer = self.answer("--gpu l4 --regs 20 --size 640x0")
        self.assertEqual((answer["empty"], answer["grid"]), (True, None))

    def test_the_grid_with_no_size(self):
        answer = self.answer("--gpu sm_86 --sms 10 --regs 20")
        self.assertEqual(answer["grid"], [10 * answer["blocks_per_sm"], 1, 1])
        self.assertIsNone(self.answer("--gpu sm_86 --regs 20")["grid"])

    def test_top_counts_the_first_choice(self):
        for top in (1, 2, 8):
            answer = self.answer(f"--gpu h100 --regs 24 --size 3000x3000 --top {top}")
            blocks = {tuple(launch["block"]) for launch in [answer, *answer["alternatives"]]}
            self.assertEqual((len(answer["alternatives"]), len(blocks)), (top - 1, top))

    def test_constraints(self):
        holds = {
            "--pow2": lambda block: math.prod(block) & (math.prod(block) - 1) == 0,
            "--square": lambda block: block[0] == block[1],
            "--max-block 50": lambda block: math.prod(block) <= 50,
            "--multiple 96": lambda block: math.prod(block) % 96 == 0,
        }
        for option, test in holds.items():
            answer = self.answer(f"--gpu a40 --regs 24 --size 999x777 --top 8 {option}")
            for launch in [answer, *answer["alternatives"]]:
                self.assertTrue(test(launch["block"]), (option, launch["block"]))

    def test_shared_memory(self):
        tile = self.answer("--gpu a40 --regs 24 --block 16x8 --smem-per-thread 4 --halo 2")
        self.assertEqual(tile["dynamic_smem"], 4 * 18 * 10)
        for smem, static, dynamic in ((49152, 49152, 0), (49153, 0, 49153)):
            answer = self.answer(f"--gpu a40 --regs 24 --smem {smem}")
            self.assertEqual(answer["kernel"]["static_smem"], static)
            self.assertEqual(answer["dynamic_smem"], dynamic)
            self.assertEqual(answer["needs_opt_in"], dynamic > 0)
            self.assertEqual("smem_taken_as_dynamic" in codes(answer), dynamic > 0)

    def test_carveout_and_barriers(self):
        common = "--gpu h100 --regs 16 --block 32"
        self.assertEqual(self.answer(f"{common} --smem 7K --carveout 25")["blocks_per_sm"], 8)
        self.assertEqual(self.answer(f"{common} --barriers 8")["limited_by"], ["barriers"])

    def test_cooperative_and_clusters(self):
        common = "--gpu h100 --regs 64 --mapping stride --block 256"
        self.assertLessEqual(self.answer(f"{common} --size 1G --cooperative")["grid"][0], 528)
        refused = self.answer(f"{common} --cooperative --grid 529", 1)
        self.assertIn("528", refused["error"]["message"])
        answer = self.answer(f"{common} --size 1G --cluster 16")
        self.assertEqual((answer["cluster"], answer["grid"][0] % 16), ([16, 1, 1], 0))
        self.assertIn("nonportable_cluster", codes(answer))

    def test_steps_show_where_the_hardware_parts_from_the_textbook(self):
        common = "--gpu v100 --regs 41 --block 256"
        self.assertFalse(
            [s for s in self.answer(f"{common} --explain")["steps"] if "hardware" in s]
        )
        answer = self.answer(f"{common} --textbook")
        parted = [(s["value"], s["hardware"]["value"]) for s in answer["steps"] if "hardware" in s]
        self.assertEqual(answer["blocks_per_sm"], 6)
        self.assertIn((6, 5), parted)

    def test_a_budget_is_tight(self):
        common = "--gpu a100 --block 128 --smem 1000"
        budget = self.answer(f"{common} --blocks-per-sm 5")["budget"]
        self.assertEqual(budget["launch_bounds"], "__launch_bounds__(128, 5)")
        regs, smem = budget["max_regs"], budget["max_dynamic_smem"]
        for more_regs, more_smem, blocks in ((0, 0, 5), (1, 0, 4), (0, 1, 4)):
            used = f"--regs {regs + more_regs} --dynamic-smem {smem + more_smem}"
            self.assertEqual(self.answer(f"{common} {used}")["blocks_per_sm"], blocks)
        self.assertEqual(
            self.answer(f"{common} --blocks-per-sm 17", 1)["error"]["code"], "no_budget"
        )


class Text(CommandTest):
    def launch(self, arguments):
        return self.text(f"--gpu h100 --regs 32 {arguments}").split("\n\n")[0].splitlines()

    def test_it_leads_with_the_launch(self):
        self.assertEqual(self.launch("--size 1000 --block 128"), ["kernel<<<8, 128>>>(...);"])
        self.assertEqual(
            self.launch("--size 64x64x4 --block 32x8 --dynamic-smem 512"),
            ["kernel<<<dim3(2, 8, 4), dim3(32, 8), 512>>>(...);"],
        )

    def test_the_launch_has_the_calls_that_it_needs(self):
        calls = {
            "--smem 64K": "(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);",
            "--carveout 50": "(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 50);",
            "--cooperative": "cudaLaunchCooperativeKernel((void *)kernel, 32, 128, args, 0);",
            "--cluster 4": "cudaLaunchConfig_t config = {32, 128, 0, 0, attributes, 1};",
            "--cluster 16": "(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);",
        }
        for option, call in calls.items():
            self.assertIn(call, "\n".join(self.launch(f"--size 4096 --block 128 {option}")))

    @unittest.skipUnless(os.environ.get("NVCC"), "needs nvcc")
    def test_what_is_pasted_compiles(self):
        options = ("--smem 64K --carveout 50", "--cooperative", "--cluster 16 --cooperative")
        bodies = ["\n".join(self.launch(f"--size 256x64 {option}")) for option in options]
        source = "__global__ void kernel(int *) {}\nvoid host(int *p) {\n"
        source += "".join(f"{{\n{body}\n}}\n" for body in bodies).replace("{...}", "{&p}")
        source = source.replace("...", "p") + "}\n#endif\n"
        path = self.file("#if CUDART_VERSION >= 11080\n" + source, "pasted.cu")
        compile_only = ["-Werror", "all-warnings", "-c", "-o", f"{path}.o", path]
        subprocess.run([os.environ["NVCC"], *compile_only], check=True)

    def test_it_says_what_is_exact_and_what_to_do_next(self):
        text = self.prose("--gpu v100 --regs 41 --block 256 --size 1e6")
        for phrase in (
            "62.5% (exact): 5 blocks per SM, 40 of 64 warps",
            "Limited by registers",
            "To spare 7 registers",
            "cut 1 register to fit 6 blocks",
            "Speed (estimated)",
            "< yours",
        ):
            self.assertIn(phrase, text)

    def test_no_launch_is_offered_where_none_should_be_made(self):
        for arguments, status, start in (("--block 2048", 1, "Cannot run"), ("--size 0", 0, "//")):
            text = self.text(f"--gpu t4 --regs 32 {arguments}", status)
            self.assertTrue(text.startswith(start), text)
            self.assertNotIn("<<<", text)

    def test_steps(self):
        common = "--gpu v100 --regs 41 --block 256"
        text = self.prose(f"{common} --explain")
        for step in self.answer(f"{common} --explain")["steps"]:
            self.assertIn(f"{step['title']} {step['working']}", text)
        self.assertIn("on the hardware", self.text(f"{common} --textbook"))

    def test_a_budget_leads_with_the_bounds(self):
        text = self.prose("--gpu a100 --block 16x16 --blocks-per-sm 4")
        self.assertTrue(text.startswith("__global__ void __launch_bounds__(256, 4) kernel"), text)
        self.assertIn("at most 64 per thread", text)


class WhichGpu(CommandTest):
    def test_with_none_each_generation_stands_in(self):
        answers = self.lines("--regs 32 --smem 4096")
        majors = {int(float(answer["device"]["cc"])) for answer in answers}
        self.assertEqual(majors, {3, 5, 6, 7, 8, 9, 10, 12})
        self.assertIn("no_gpu", codes(answers[0]))
        text = self.text("--regs 32 --smem 4096")
        self.assertEqual(text.count("<<<"), len(answers))
        self.assertIn("--gpu NAME", text)

    def test_stand_ins_fail_only_together(self):
        self.assertIn("cannot run", self.text("--regs 32 --smem 100K", 0))
        self.text("--regs 32 --smem 1M", 1)

    def test_the_live_gpu(self):
        for option, cc in (("", "9.0"), ("--index 1", "7.5")):
            self.assertEqual(
                self.answer(f"--regs 32 {option}", env=FAKE_DRIVER)["device"]["cc"], cc
            )
        self.refused("--regs 32 --index 2", "2 GPUs", env=FAKE_DRIVER)

    def test_every_listed_alias_finds_its_gpu(self):
        listed = self.lines("gpus")
        self.assertEqual(len(self.text("gpus").splitlines()), 1 + len(listed))
        for gpu in listed[::7]:
            self.assertEqual(self.answer(f"--gpu {gpu.pop('alias')} --regs 16")["device"], gpu)
        self.assertEqual({gpu["cc"] for gpu in self.lines("gpus SM_89")}, {"8.9"})


if __name__ == "__main__":
    unittest.main()
