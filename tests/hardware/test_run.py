#!/usr/bin/env python3
"""lcadvise run on a real GPU, with the programs in watched/. Exits 77 if there is none."""

import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WATCHED = Path(__file__).resolve().parent / "watched"
LCADVISE = Path(os.environ.get("LCADVISE", "lcadvise")).resolve()
NVCC = shutil.which(os.environ.get("NVCC", "nvcc"))
SKIPPED = 77
FOLDER = tempfile.TemporaryDirectory()


def output_of(*command, status=0):
    done = subprocess.run(
        command, cwd=FOLDER.name, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == status, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def build(source, name, *flags):
    """With PTX, which -arch=native would leave out."""
    cc = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").split()[0]
    output_of(NVCC, "-O3", "-g", f"-arch=sm_{cc.replace('.', '')}", *flags, source, "-o", name)
    return f"./{name}"


def watch(*words, status=0):
    """What the program printed, and the report's rows by kernel."""
    printed = output_of(LCADVISE, "run", "--json", "-o", "report", *words, status=status)
    rows = map(json.loads, Path(FOLDER.name, "report").read_text().splitlines())
    return printed, {row["kernel"]: row for row in rows}


def site_in(path, mark):
    lines = path.read_text().splitlines()
    return f"{path.name}:{next(i for i, line in enumerate(lines, 1) if mark in line)}"


def threads(launch):
    return launch["grid"][0] * launch["block"][0]


class App(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = build(WATCHED / "app.cu", "app")
        cls.expected = output_of(cls.program)
        cls.printed, cls.rows = watch("--save", "launches.json", "--", cls.program)

    def test_it_prints_the_same(self):
        self.assertIn("calls 20\n", self.expected)
        self.assertEqual(self.printed, self.expected)

    def test_slow_launches_get_much_faster_ones(self):
        for kernel in ["small_blocks", "down_columns", "few_blocks"]:
            row = self.rows[kernel]
            self.assertEqual((row["count"], row["safety"]), (20, "proved"), row)
            self.assertEqual(row["site"], site_in(WATCHED / "app.cu", f"{kernel}<<<"))
            self.assertGreater(row["instead"]["gain"], 2, row)

    def test_a_good_launch_is_kept_and_its_sizes_make_one_row(self):
        row = self.rows["already_good"]
        self.assertEqual((row["count"], row["trial"], row["instead"]), (20, "kept", None))

    def test_an_unguarded_kernel_keeps_its_threads(self):
        row = self.rows["unguarded"]
        self.assertEqual(threads(row["instead"] or row["yours"]), threads(row["yours"]))

    def test_unproved_kernels_are_not_tried(self):
        for kernel in ["per_block", "faults_if_changed"]:
            row = self.rows[kernel]
            self.assertEqual((row["trial"], row["instead"]), ("not_proved", None))

    def test_each_kind_of_memory_is_replayed(self):
        for where in range(3):
            self.assertIn(self.rows[f"in_memory<{where}>"]["trial"], ["faster", "kept"])

    def test_a_graph_is_counted_but_not_replayed(self):
        row = self.rows["in_graph"]
        self.assertEqual((row["count"], row["trial"]), (20, "in_graph"))

    def test_apply_replaces_every_call_and_prints_the_same(self):
        printed, rows = watch("--apply", "launches.json", "--", self.program)
        self.assertEqual(printed, self.expected)
        for kernel, row in self.rows.items():
            self.assertEqual(rows[kernel]["applied"], row["count"] if row["instead"] else 0, kernel)

    def test_editing_the_source_gives_each_gain(self):
        gains = {kernel: row["instead"] for kernel, row in self.rows.items() if row["instead"]}
        self.assertGreaterEqual(len(gains), 3)
        source = (WATCHED / "app.cu").read_text()
        for kernel, new in gains.items():
            launch = f"{kernel}<<<dim3{tuple(new['grid'])}, dim3{tuple(new['block'])}>>>"
            source = re.sub(f"{kernel}<<<.*?>>>", launch, source)
        Path(FOLDER.name, "edited.cu").write_text(source)
        _, before = watch("--trials", "none", "--", self.program)
        printed, after = watch("--trials", "none", "--", build("edited.cu", "edited"))
        self.assertEqual(printed, self.expected)
        for kernel, new in gains.items():
            times = [rows[kernel]["yours"]["nanoseconds"] for rows in (before, after)]
            print(f"{kernel}: reported {new['gain']}, edited {times[0] / times[1]:.3f} {times}")
            with self.subTest(kernel):
                self.assertAlmostEqual(new["gain"] / (times[0] / times[1]), 1, delta=0.1)


class Hazards(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = build(WATCHED / "hazards.cu", "hazards")
        steps = ["refused", "short", "prints", "threads", "waits", "other_calls", "unproved"]
        cls.command = [cls.program, *steps]
        cls.expected = output_of(*cls.command)
        cls.printed, cls.rows = watch("--save", "hazards.json", "--", *cls.command)

    def test_it_prints_the_same(self):
        self.assertEqual(self.printed, self.expected)
        self.assertEqual(watch("--apply", "hazards.json", "--", *self.command)[0], self.expected)

    def test_each_launch_is_counted_and_tried_or_left_alone(self):
        for kernel, count, trial in [
            ("stops_short", 1, "faster"),
            ("prints", 1, "has_effects"),
            ("in_threads", 100, "faster"),
            ("awaits", 1, "not_proved"),
            ("while_awaited", 1, "busy"),
            ("as_node", 3, "in_graph"),
            ("cooperative", 1, "fixed"),
            ("extended", 1, "faster"),
            ("follows", 1, "follows_pointers"),
            ("through_shared", 1, "not_proved"),
        ]:
            with self.subTest(kernel):
                row = self.rows[kernel]
                self.assertEqual((row["count"], row["trial"]), (count, trial), row)

    def test_refused_launches_have_their_cause_and_line(self):
        for kernel, cause in {
            "too_wide": "1024",
            "no_blocks": "is 0",
            "too_much_smem": "60000",
        }.items():
            with self.subTest(kernel):
                row = self.rows[kernel]
                self.assertIn(cause, row["refused"])
                self.assertEqual(row["site"], site_in(WATCHED / "hazards.cu", f"{kernel}<<<"))

    def test_all_trials_put_back_what_unproved_kernels_wrote(self):
        command = [self.program, "prints", "unproved"]
        printed, rows = watch("--trials", "all", "--", *command)
        self.assertEqual(printed, output_of(*command))
        self.assertEqual(rows["follows"]["trial"], "faster")
        self.assertEqual(rows["through_shared"]["safety"], "tested")

    def test_children_add_up(self):
        _, rows = watch("--", "sh", "-c", "$0 threads & $0 threads; wait", self.program)
        self.assertEqual(rows["in_threads"]["count"], 200)

    def test_a_program_that_dies_gets_its_report(self):
        _, rows = watch("--", self.program, "short", "dies", status=-signal.SIGABRT)
        self.assertEqual(rows["stops_short"]["trial"], "faster")

    def test_a_kernel_that_faults_by_itself_does_so_as_without(self):
        # CUDA may report a fault at any later call, so only the synchronisation is compared.
        for printed in (watch("--", self.program, "faults")[0], output_of(self.program, "faults")):
            self.assertEqual(printed.split()[-1], "cudaErrorIllegalAddress")


class Python(unittest.TestCase):
    def check(self, package, kernel, *arguments):
        if not importlib.util.find_spec(package):
            self.skipTest(f"{package} is not installed")
        script = WATCHED / f"with_{package}.py"
        printed, rows = watch("--", sys.executable, script, *arguments)
        self.assertEqual(printed, "passed\n")
        row = next(row for name, row in rows.items() if kernel in name)
        self.assertEqual((row["count"], row["trial"]), (10, "faster"), row)
        self.assertEqual(row["site"], site_in(script, "# The site."))

    def test_cupy(self):
        self.check("cupy", "scale")

    def test_numba(self):
        self.check("numba", "scale")

    def test_a_pytorch_extension(self):
        library = build(WATCHED / "extension.cu", "extension.so", "-shared", "-Xcompiler=-fPIC")
        self.check("torch", "scale", library)


if __name__ == "__main__":
    devices = subprocess.run([LCADVISE, "devices"], capture_output=True, check=False)
    if devices.returncode or not NVCC:
        print("SKIP: this needs a GPU and nvcc")
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
