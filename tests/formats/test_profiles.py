"""Nsight Compute's output and a Triton cache, against what each tool reported on an H100."""

import csv
import io
import json
import pathlib
import re
import shutil
import sys
import tempfile
import unittest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "cli"))

from harness import ROOT, CommandTest, codes, run

NCU = ROOT / "tests/data/profiles/ncu"
TRITON = ROOT / "tests/data/profiles/triton"
# Those of app.cu, whose first two are the same: the kernel, grid, block and dynamic shared memory.
LAUNCHES = [
    ("scale(float *, int)", [4096, 1, 1], [256, 1, 1], 0),
    ("scale(float *, int)", [32768, 1, 1], [32, 1, 1], 0),
    ("flip<float, 16>(T1 *, int)", [64, 64, 1], [16, 16, 1], 0),
    ("stage", [1000, 1, 1], [128, 1, 1], 45568),
    ("stage", [1000, 1, 1], [128, 1, 1], 45569),
    ("stage", [1000, 1, 1], [128, 1, 1], 115712),
    ("stage", [1000, 1, 1], [64, 1, 1], 16384),
    ("paired(float *)", [264, 1, 1], [128, 1, 1], 0),
]


def launch(answer):
    return answer["kernel"]["name"], answer["grid"], answer["block"], answer["dynamic_smem"]


def as_spreadsheet(text, delimiter, point):
    """With no needless quotes or zeros."""

    def cell(value):
        if not re.fullmatch(r"[\d,]+(\.\d+)?", value):
            return value
        return f"{float(value.replace(',', '')):.15g}".replace(".", point)

    saved = io.StringIO()
    rows = csv.reader(text.splitlines())
    csv.writer(saved, delimiter=delimiter).writerows([map(cell, row) for row in rows])
    return saved.getvalue()


class NsightCompute(CommandTest):
    def read(self, content):
        return self.lines(f"--from {self.file(content)}")

    def test_every_page_gives_the_occupancy_that_it_reports(self):
        reported = re.findall(r"Theoretical Occupancy +% +(\S+)", (NCU / "details.txt").read_text())
        for page, count in [("details.txt", 8), ("details.csv", 8), ("raw.csv", 8), ("raw.txt", 3)]:
            answers = self.lines(f"--from {NCU / page}")
            self.assertEqual(len(answers), count, page)
            for answer, launched, percent in zip(answers, LAUNCHES, reported[1:]):
                self.assertEqual(launch(answer)[:3], launched[:3], page)
                self.assertAlmostEqual(answer["dynamic_smem"], launched[3], delta=10)
                self.assertAlmostEqual(100 * answer["occupancy"], float(percent), delta=0.01)
                self.assertEqual(answer["device"]["sm_count"], 132)

    def test_the_raw_page_names_the_gpu_and_csv_has_whole_bytes(self):
        self.assertEqual(list(map(launch, self.lines(f"--from {NCU}/raw.csv"))), LAUNCHES)
        for page in ("raw.csv", "raw.txt"):
            names = {answer["device"]["name"] for answer in self.lines(f"--from {NCU / page}")}
            self.assertEqual(names, {"NVIDIA H100 80GB HBM3"})

    def test_a_summary_is_judged_at_its_largest(self):
        answers = self.lines(f"--from {NCU}/summary.txt --kernel stage")
        self.assertCountEqual(map(launch, answers), LAUNCHES[5:7])

    def test_as_windows_a_spreadsheet_or_a_log_saves_it(self):
        for page in sorted(NCU.iterdir()):
            text = page.read_text()
            windows = text.replace("\n", "\r\n")
            copies = [windows.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")]
            copies.append(f"==PROF== Connected to process 7\nsum = 1,2\n```\n{text}```\n")
            quoted = text.replace('"', '""').splitlines()
            copies.append("".join(f'"{line}"\r\n' for line in quoted))  # All in one column.
            if page.suffix == ".csv":
                copies += [as_spreadsheet(text, *signs) for signs in (",.", ";,", "\t.")]
            clean = self.read(text)
            for number, copy in enumerate(copies):
                self.assertEqual(self.read(copy), clean, f"{page.name}, copy {number}")

    def test_options_and_another_gpu_override_the_record(self):
        flip = f"--from {NCU}/details.txt --kernel flip"
        self.assertEqual(self.answer(f"{flip} --block 8x8")["block"], [8, 8, 1])
        self.assertEqual(self.answer(f"{flip} --gpu h100-pcie")["device"]["sm_count"], 114)

    def test_the_gate_judges_each_launch(self):
        verdict = self.answer(f"check --from {NCU}/details.txt --min-occupancy 20", 1)
        self.assertEqual([each["code"] for each in verdict["findings"]], ["low_occupancy"] * 2)

    def test_a_launch_that_is_cut_short_is_not_guessed_at(self):
        text = (NCU / "details.txt").read_text()
        first = text.index("Static Shared Memory Per Block")
        self.refused("--from -", "Launch Statistics", input=text[:first])
        cut = text[: text.rindex("Static Shared Memory Per Block")]
        self.assertIn("left out", run("--from -", input=cut).stderr)
        self.assertIn("unchecked", self.text("check --from -", 2, input=cut))

    def test_a_failed_run_and_a_binary_report_say_what_to_do(self):
        self.refused("--from -", "ERR_NVGPUCTRPERM", input="==ERROR== ERR_NVGPUCTRPERM - denied\n")
        report = self.file(b"NVR\0\x07\0\0\0")
        self.refused(f"--from {report}", "ncu --import")


class Triton(CommandTest):
    def copy(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        cache = pathlib.Path(
            shutil.copytree(TRITON, f"{folder.name}/triton/0", copy_function=shutil.copyfile)
        )
        for path in [cache, *cache.iterdir()]:
            path.chmod(0o700)
        return folder.name, next(cache.rglob("square.json"))

    def test_each_kernel_has_the_drivers_blocks_per_sm(self):
        found = [
            [
                a["kernel"]["name"],
                a["block"][0],
                a["kernel"]["regs"],
                a["dynamic_smem"],
                a["blocks_per_sm"],
            ]
            for a in self.lines(f"--from {TRITON}")
        ]
        rows = TRITON.with_suffix(".tsv").read_text().splitlines()[1:]
        self.assertCountEqual(["\t".join(map(str, row)) for row in found], rows)

    def test_a_cubin_alone_is_not_exact(self):
        cubin = next(TRITON.rglob("square.cubin"))
        self.assertIn("dynamic_smem_missing", codes(self.answer(f"--from {cubin}")))
        self.assertNotIn("(exact)", self.text(f"--from {cubin}"))
        self.assertIn("(exact)", self.text(f"--from {cubin.parent}"))
        self.refused(f"--from {cubin.with_suffix('.json')}", "name the folder")

    def test_a_folder_above_and_json_as_windows_saves_it(self):
        folder, record = self.copy()
        text = json.dumps(json.loads(record.read_text()), indent=2).replace("\n", "\r\n")
        record.write_text(text, encoding="utf-16")
        self.assertEqual(self.answer(f"--from {folder}/ --kernel square")["dynamic_smem"], 40960)

    def test_a_damaged_entry_is_named_and_the_gate_does_not_pass(self):
        folder, record = self.copy()
        for damage in ('{"num_warps": 4', '{"num_warps": 4, "shared": -1}', "{}"):
            record.write_text(damage)
            self.assertEqual(len(self.lines(f"--from {folder}")), 2)
            self.assertIn("square.", self.text(f"check --from {folder}", 2))

    def test_another_folder_is_refused(self):
        self.refused(f"--from {NCU}", "no Triton cache")


if __name__ == "__main__":
    unittest.main()
