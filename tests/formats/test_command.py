"""lcadvise devices, on dumps and through the real dlopen of a fake driver."""

import json
import pathlib
import random
import resource
import sys
import unittest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "cli"))

from harness import FAKE_DRIVER, ROOT, CommandTest, run

SAMPLES = ROOT / "tests/data/devices"
QUESTION = "--regs 40 --smem 6000 --size 3000x2000 --top 3 --explain"


def driver(kind=""):
    return {**FAKE_DRIVER, "FAKE_CUDA": kind}


class Dumps(CommandTest):
    def test_shows_the_facts_their_origin_and_their_meaning(self):
        shown = self.prose(f"devices --device {SAMPLES}/query-modern.txt --index 0")
        for part in (
            "Device 0: NVIDIA A100-SXM4-40GB MIG 2g.10gb",
            "CUDA runtime version 12.2 Clock rate 1410 MHz Copy overlap yes Copy engines 2",
            "Compute mode exclusive process",
            "Global memory 10468982784 bytes (9.75 GB)",
            "Maximum threads per SM 2048 Maximum blocks per SM 32 *",
            "Threads resident at once 57344 (28 SMs x 2048)",
            "Blocks resident at once, at most 896",
            " 256 8 224 100% 32 19968 ",
        ):
            self.assertIn(part, shown)
        self.assertNotIn("L4", shown)

    def test_says_what_a_dump_lacks(self):
        shown = self.prose(f"devices --device {SAMPLES}/bug-report.txt --index 1")
        self.assertIn("Multiprocessors (SMs) not given", shown)
        self.assertIn("1024 on each SM", shown)
        self.assertIn("--textbook", self.prose(f"devices --device {SAMPLES}/toy.json"))
        self.refused(f"devices --device {SAMPLES}/accelinfo.txt --index 2", "--index")

    def test_answers_once_for_gpus_that_are_only_listed(self):
        def names(sample, more=""):
            answers = self.lines(f"--device {SAMPLES}/{sample} --regs 32 {more}")
            return [answer["device"]["name"] for answer in answers]

        self.assertEqual(names("trtexec.txt"), ["NVIDIA A10G"])
        self.assertEqual(names("trtexec.txt", "--index 2"), ["NVIDIA A2"])
        self.assertEqual(names("smi-query.txt"), ["NVIDIA RTX A4500", "NVIDIA A100-PCIE-40GB MIG"])

    def test_warns_of_a_name_that_two_chips_share(self):
        self.assertIn("may have 16; then pass --gpu", run("--gpu 1650 --regs 32").stderr)
        for settled in ("gtx1650-16sm", "rtx3080-10gb", "agx-orin", "1650 --sms 16"):
            self.assertEqual(run(f"--gpu {settled} --regs 32").stderr, "")

    def test_json_says_what_the_architecture_filled(self):
        device = self.answer(f"devices --device {SAMPLES}/python-dict.txt")
        self.assertEqual((device["version"], device["cc"], device["sm_count"]), (1, "7.5", 40))
        self.assertIn("smem_per_sm", device["from_architecture"])
        self.assertNotIn("smem_per_block", device["from_architecture"])

    def test_both_outputs_can_be_read_again(self):
        for name in ("query-modern.txt", "course-programs.txt", "pytorch.txt", "textbook.txt"):
            saved = self.text(f"devices --device {SAMPLES}/{name} --json")
            self.assertEqual(self.text("devices --device - --json", input=saved), saved)
            advice = self.lines(f"--device {SAMPLES}/{name} {QUESTION}")
            for output in (saved, self.text(f"devices --device {SAMPLES}/{name}")):
                self.assertEqual(self.lines(f"--device - {QUESTION}", input=output), advice)

    def test_the_frozen_first_version_keeps_every_value(self):
        frozen = (SAMPLES / "version-1.json").read_text().splitlines()
        for line, now in zip(frozen, self.lines(f"devices --device {SAMPLES}/version-1.json")):
            then = json.loads(line)
            self.assertEqual({key: now[key] for key in then}, then)

    def test_noise_is_refused_under_a_memory_cap(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        # The address sanitizer reserves far more than the cap.
        limit = {"preexec_fn": cap} if run("version", preexec_fn=cap).returncode == 0 else {}
        for path, cause in (
            ("/dev/zero", "MiB"),
            (self.file(random.Random(1).randbytes(1 << 20)), "not text"),
            (self.file("[" * 100000), "depth"),
            (self.file('{"a":' * 100000), "depth"),
        ):
            self.refused(f"--device {path} --regs 32", cause, **limit)


class Live(CommandTest):
    def test_lists_every_gpu(self):
        first, second = self.lines("devices", env=driver())
        self.assertEqual(
            [first[key] for key in ("name", "cc", "sm_count", "memory_gb_per_s", "clock_khz")],
            ["NVIDIA H100 80GB HBM3", "9.0", 132, 3352, 1590000],
        )
        self.assertEqual((second["name"], second["max_threads_per_sm"]), ("Tesla T4", 1024))
        self.assertIn("the driver gave the rest", self.prose("devices", env=driver()))

    def test_believes_the_driver_over_the_name(self):
        self.assertEqual(self.answer("devices", env=driver("mps"))["sm_count"], 26)
        self.assertEqual(self.answer("devices", env=driver("mig"))["sm_count"], 16)
        self.assertEqual(self.answer("devices", env=driver("future"))["smem_per_sm"], 335872)
        self.assertIsNone(self.answer("devices", env=driver("integrated"))["memory_gb_per_s"])

    def test_a_saved_file_gives_the_same_advice(self):
        for kind in ("one", "mps", "mig", "integrated", "future"):
            saved = self.text("devices --json", env=driver(kind))
            self.assertEqual(
                self.answer(f"--device - {QUESTION}", input=saved),
                self.answer(QUESTION, env=driver(kind)),
            )

    def test_says_why_there_is_no_gpu(self):
        self.refused("devices", "no CUDA-capable device", "--device FILE", env=driver("none"))


if __name__ == "__main__":
    unittest.main()
