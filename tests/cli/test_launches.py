"""Launch files, as the main command and the gate read them."""

import json
import unittest

from harness import ROOT, CommandTest, ptxas

PTX = ROOT / "tests/data/run/kernels.ptx"
FIRST_VERSION = ROOT / "tests/data/run/version-1.json"
BLUR = {"kernel": "blur", "grid": [120, 135], "block": [16, 8]}
SAXPY = {"kernel": "saxpy", "grid": [3907], "block": [256]}


def document(*launches):
    return json.dumps({"format": "lcadvise-launches", "version": 1, "launches": launches}, indent=1)


class Launches(CommandTest):
    def setUp(self):
        self.log = self.file(ptxas("_Z5saxpyPf") + ptxas("_Z4blurPf", regs=96) + ptxas("idle"))

    def asking(self, *launches):
        return f"--from {self.log} --launches {self.file(document(*launches), 'launches.json')}"

    def test_one_answer_a_launch_in_the_files_order(self):
        asked = self.asking(BLUR, SAXPY, {**BLUR, "block": 64, "dynamic_smem": 4096})
        self.assertEqual(
            [(a["grid"], a["block"], a["dynamic_smem"]) for a in self.lines(asked)],
            [
                ([120, 135, 1], [16, 8, 1], 0),
                ([3907, 1, 1], [256, 1, 1], 0),
                ([120, 135, 1], [64, 1, 1], 4096),
            ],
        )
        self.assertRegex(self.prose(asked), r"blur.*saxpy.*blur.*3 launches")
        self.assertEqual(len(self.lines(f"{asked} --kernel blur")), 2)

    def test_a_launch_that_cannot_run_fails_and_the_rest_are_answered(self):
        first, second = self.lines(self.asking({**BLUR, "block": [32, 32]}, SAXPY), 1)
        self.assertIn("registers", first["error"]["message"])
        self.assertEqual(second["block"], [256, 1, 1])

    def test_the_gate_judges_each_kernel_at_its_own_launch(self):
        self.text(f"check {self.asking(BLUR, SAXPY)} --min-occupancy 25")
        failure = self.text(f"check {self.asking(BLUR, {**BLUR, 'block': [32, 32]})}", 1)
        self.assertRegex(failure, "failed: .*blur")
        narrow = self.asking({**SAXPY, "dynamic_smem": 100000})
        self.assertRegex(self.text(f"check {narrow} --min-occupancy 25", 1), "failed: .*saxpy")

    def test_the_gate_finds_kernels_in_any_of_its_files(self):
        other = self.file(ptxas("tiles"))
        self.text(f"check {self.asking(SAXPY, {**BLUR, 'kernel': 'tiles'})} {other}")

    def test_a_misspelt_kernel_is_refused_but_one_of_a_library_is_passed_over(self):
        for command in ["", "check"]:
            self.refused(f"{command} {self.asking(BLUR, {**SAXPY, 'kernel': 'saxpi'})}", "launch 2")
            self.refused(f"{command} {self.asking()}", "no launch")
            self.text(f"{command} {self.asking(BLUR, {**SAXPY, 'kernel': 'x', 'library': 'y'})}")

    def test_a_file_as_an_editor_saves_it_gives_the_same(self):
        clean = self.lines(self.asking(BLUR))
        text = document(BLUR).replace("\n", "\r\n")
        for encoding in ["utf-8-sig", "utf-16"]:
            path = self.file(text.encode(encoding))
            self.assertEqual(self.lines(f"--from {self.log} --launches {path}"), clean)
        self.assertEqual(self.lines(f"--from {self.log} --launches -", input=text), clean)

    def test_a_bad_entry_is_named(self):
        for key, value in [
            ("kernel", 7),
            ("grid", None),
            ("grid", [0]),
            ("grid", [1 << 32]),
            ("block", [1, 1, 1, 1]),
            ("block", "32x8"),
            ("block", [-32]),
            ("dynamic_smem", 1.5),
        ]:
            self.refused(self.asking(BLUR, {**SAXPY, key: value}), "launch 2", f'"{key}"')

    def test_options_that_contradict_the_file_are_refused(self):
        self.refused(f"--regs 32 --launches {FIRST_VERSION}", "needs --from")
        self.refused(f"{self.asking(BLUR)} --block 64", "--block")
        self.refused("--from - --launches -", "standard input")

    def test_version_1_opens_and_is_judged_on_the_gpu_that_it_was_recorded_on(self):
        answers = self.lines(f"--from {PTX} --launches {FIRST_VERSION}")
        self.assertEqual([a["kernel"]["name"] for a in answers][:2], ["guarded", "strided"])
        self.assertIn("H100", json.dumps(answers[0]))


if __name__ == "__main__":
    unittest.main()
