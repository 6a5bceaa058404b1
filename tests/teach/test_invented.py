"""A GPU that is invented on the command line, as a textbook's exercises do."""

import json
import unittest

from support import CommandTest

WHOLE = "--threads-per-sm 1536 --max-blocks-per-sm 8 --regs-per-sm 16K --smem-per-sm 16KB"


class InventedTest(CommandTest):
    def ask(self, options, status=0):
        return json.loads(self.output(*options.split(), "--json", status=status))

    def prose(self, options, status=0):
        return " ".join(self.output(*options.split(), status=status).split())

    def test_each_limit_can_bind(self):
        for kernel, blocks, limit in [
            ("--regs 8 --block 512", 3, "warps"),
            ("--regs 8 --block 64", 8, "blocks"),
            ("--regs 11 --block 512", 2, "registers"),
            ("--regs 8 --smem 5K --block 128", 3, "shared_memory"),
        ]:
            for rules in ["", "--textbook"]:
                answer = self.ask(f"{WHOLE} {kernel} {rules}")
                self.assertEqual((answer["blocks_per_sm"], answer["limited_by"]), (blocks, [limit]))

    def test_a_limit_that_is_not_given_does_not_bind_and_the_working_says_so(self):
        options = "--threads-per-sm 1536 --textbook --regs 200 --smem 40K --block 128"
        answer = self.ask(options)
        self.assertEqual(answer["blocks_per_sm"], 12)
        self.assertFalse([step for step in answer["steps"] if "hardware" in step])
        for limit in ["block slots", "registers", "shared memory"]:
            working = f"Limit by {limit} not given, so it does not bind"
            self.assertIn(working, self.prose(f"{options} --explain"))

    def test_without_threads_there_are_blocks_but_no_percentage(self):
        shown = self.prose("--regs-per-sm 16384 --textbook --regs 11 --block 512")
        self.assertIn("2 blocks per SM Limited by registers", shown)
        self.assertNotIn("%", shown)

    def test_without_textbook_a_missing_limit_is_named(self):
        self.assert_refused(["--threads-per-sm", 1536, "--regs", 32], "no --max-blocks-per-sm")

    def test_a_named_gpu_keeps_its_other_limits(self):
        named = self.ask("--gpu a100 --regs 32 --block 256")["device"]
        changed = self.ask("--gpu a100 --regs-per-sm 32K --regs 32 --block 256")
        self.assertEqual(changed["blocks_per_sm"], 4)
        name = named["name"] + " (changed)"
        self.assertEqual(changed["device"], dict(named, regs_per_sm=32768, name=name))


if __name__ == "__main__":
    unittest.main()
