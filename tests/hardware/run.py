#!/usr/bin/env python3
"""Runs everything that needs a GPU, from the build folder. Exits 77 if there is no GPU.

GPU_EXAMPLES and GPU_TESTS list the programs. Examples run a second time under compute-sanitizer
where that is installed; SANITIZER names another, or none if it is empty.
"""

import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

SKIPPED = 77
BUILD = pathlib.Path(os.environ.get("top_builddir", ".")).resolve()
COMMAND = BUILD / "lcadvise"
EXAMPLES = [BUILD / name for name in os.environ["GPU_EXAMPLES"].split()]
TESTS = [BUILD / name for name in os.environ.get("GPU_TESTS", "").split()]
SANITIZER = shutil.which(os.environ.get("SANITIZER", "compute-sanitizer"))


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def output_of(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False
        )
        if done.returncode == SKIPPED:
            self.skipTest(done.stderr.strip())
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def objects_of(self, *command):
        return [json.loads(line) for line in self.output_of(*command).splitlines()]


class Programs(InScratchFolder):
    def test_examples_and_tests_pass(self):
        for program in EXAMPLES + TESTS:
            with self.subTest(program.name):
                print(f"== {program.name}\n{self.output_of(program)}", end="", flush=True)

    @unittest.skipUnless(SANITIZER, "compute-sanitizer was not found")
    def test_examples_are_clean_under_the_sanitizer(self):
        for program in EXAMPLES:
            with self.subTest(program.name):
                self.output_of(SANITIZER, "--error-exitcode=1", "--leak-check=full", program)


@unittest.skipUnless(BUILD / "examples/solver" in EXAMPLES, "built without io")
class WithFiles(InScratchFolder):
    def test_a_second_run_of_the_solver_starts_tuned(self):
        first, second = (self.output_of(BUILD / "examples/solver") for _ in range(2))
        self.assertFalse(first.startswith("0 of"), first)
        self.assertTrue(second.startswith("0 of"), second)
        self.assertEqual(first.splitlines()[-1], second.splitlines()[-1])

    def test_the_simplest_call_reads_the_code(self):
        self.assertIn("advised from its code", self.output_of(BUILD / "examples/saxpy"))

    def test_reading_the_code_turns_the_warps_of_a_transpose(self):
        output = self.output_of(BUILD / "examples/transpose")
        self.assertLess(int(re.search(r"from code *: block (\d+)", output)[1]), 32)

    def test_devices_agrees_with_the_runtime(self):
        expected = self.objects_of(BUILD / "tests/hardware/properties")
        found = self.objects_of(COMMAND, "devices", "--json")
        self.assertEqual(len(found), len(expected))
        for device, properties in zip(found, expected):
            self.assertEqual({key: device.get(key, 0) for key in properties}, properties)

    def test_the_command_finds_the_gpu(self):
        name = self.objects_of(BUILD / "tests/hardware/properties")[0]["name"]
        self.assertIn(name, self.output_of(COMMAND, "--regs", "32", "--smem", "4096"))

    def test_a_saved_device_file_gives_the_live_advice(self):
        saved = self.folder / "gpu.json"
        saved.write_text(self.output_of(COMMAND, "devices", "--json"))
        for question in [
            ["--regs", "32", "--smem", "4096"],
            ["--regs", "96", "--size", "1920x1080", "--top", "8"],
            ["--regs", "40", "--size", "5000000", "--mapping", "stride", "--cooperative"],
            ["--from", BUILD / "examples/transpose", "--size", "4000x3000", "--top", "8"],
        ]:
            live = ["--index", "0"] if "--from" in question else []
            with self.subTest(question):
                self.assertEqual(
                    self.objects_of(COMMAND, *question, "--json", *live),
                    self.objects_of(COMMAND, *question, "--json", *live, "--device", saved),
                )


if __name__ == "__main__":
    if (
        subprocess.run(
            [BUILD / "tests/hardware/properties"], stdout=subprocess.DEVNULL, check=False
        ).returncode
        == SKIPPED
    ):
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
