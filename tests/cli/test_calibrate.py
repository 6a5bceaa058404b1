#!/usr/bin/env python3
"""lcadvise calibrate, on a simulated GPU whose timing is known."""

import json
import shutil
import subprocess
import unittest

from harness import BUILD, CommandTest

TIMED_GPU = {"LD_LIBRARY_PATH": str(BUILD / "tests/cli/timed")}
TIMING = {
    "sm_clock_mhz": 1500,
    "block_starts_per_us": 500,
    "l1_bytes": 65536,
    "fp64_lanes": 2,
    "special_lanes": 32,
    "alu_cycles": 6,
    "shared_cycles": 21,
    "l1_cycles": 44,
    "l2_cycles": 190,
    "dram_cycles": 520,
}


class Calibrate(CommandTest):
    def test_writes_a_device_file_with_the_timing(self):
        path = self.file("")
        self.assertEqual(self.text(f"calibrate -o {path}", env=TIMED_GPU), "")
        device = self.answer(f"devices --device {path}")
        self.assertEqual({key: device[key] for key in TIMING}, TIMING)
        self.assertEqual((device["version"], device["sm_count"]), (1, 132))
        self.assertIn(
            "Timing Clock under load, in MHz 1500", self.prose(f"devices --device {path}")
        )

    def test_a_device_that_was_not_measured_shows_no_timing(self):
        self.assertFalse(TIMING.keys() & self.answer("devices", env=TIMED_GPU).keys())

    def test_advice_uses_the_timing(self):
        def threads(**timing):
            path = self.file(json.dumps({"cc": "9.0", "sm_count": 132, **timing}))
            return self.answer(f"--device {path} --regs 16 --size 1e7")["block"][0]

        self.assertGreater(threads(block_starts_per_us=100), threads())

    def test_any_timing_in_range_gives_advice(self):
        for key in TIMING:
            for value in (1, 1000000):
                path = self.file(json.dumps({"cc": "9.0", "sm_count": 132, key: value}))
                answer = self.answer(f"--device {path} --regs 32 --size 900x900")
                self.assertGreater(answer["occupancy"], 0, key)

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_its_ptx_compiles(self):
        path = self.file("", "probes.ptx")
        self.text("calibrate", env={**TIMED_GPU, "KEEP_PTX": path})
        subprocess.run(["ptxas", "-arch=sm_75", path, "-o", f"{path}.cubin"], check=True)

    def test_says_why_it_cannot_measure(self):
        self.refused("calibrate", "GPU 0", "out of memory", env={**TIMED_GPU, "NO_MEMORY": "1"})
        self.refused("calibrate --index 1", "index", env=TIMED_GPU)
        self.refused("calibrate", "the machine that has the GPU")


if __name__ == "__main__":
    unittest.main()
