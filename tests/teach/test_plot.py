"""lcadvise plot: what the pictures say, and that they stay well formed on any input."""

import json
import random
import re
import unittest
from xml.etree import ElementTree

from support import ROOT, TOY, CommandTest, run

SVG = "{http://www.w3.org/2000/svg}"
KINDS = ["occupancy", "block", "regs", "smem", "sm", "waves", "compare"]
WARP_KINDS = ["edges", "memory"]
A100 = "--gpu a100 --regs 34 --smem 4096 --block 256"


def texts(picture):
    return [text.text for text in picture.iter(SVG + "text")]


class PlotTest(CommandTest):
    def plot(self, options, status=0):
        return ElementTree.fromstring(self.output("plot", *options.split(), status=status))

    def test_curves_have_title_axes_point_and_limit(self):
        shown = texts(self.plot(A100))
        self.assertRegex(shown[0], "^NVIDIA A100")
        for label in [
            *["Occupancy", "Threads per block", "Registers per thread"],
            *["256 threads: 75%", "34 registers: 75%", "4096 bytes: 75%"],
            "An SM holds 6 blocks: 75% occupancy, limited by registers.",
        ]:
            self.assertIn(label, shown)

    def test_marked_cliffs_are_where_the_command_loses_a_block(self):
        def blocks(regs):
            options = ["--gpu", "a100", "--regs", regs, "--block", 256, "--json"]
            return json.loads(self.output(*options))["blocks_per_sm"]

        picture = self.plot("--gpu a100 --regs 34 --block 256 --kind regs")
        marked = {int(t.text) for t in picture.iter(SVG + "text") if t.get("font-size") == "12"}
        held = {regs: blocks(regs) for regs in range(1, 256)}
        self.assertEqual(marked, {regs for regs in range(1, 255) if held[regs + 1] < held[regs]})

    def test_limits_differ_in_pattern_as_well_as_colour(self):
        patterns = list(self.plot(A100).iter(SVG + "pattern"))
        strokes = {tuple(path.get("d") for path in p.iter(SVG + "path")) for p in patterns}
        self.assertEqual((len(patterns), len(strokes)), (7, 7))

    def test_textbook_curve_stands_beside_the_hardware(self):
        shown = texts(self.plot("--gpu a100 --regs 34 --block 256 --textbook --kind regs"))
        self.assertIn("34 registers: 87.5%", shown)
        self.assertIn("on the hardware", shown)

    def test_sm_shows_each_resource_and_the_one_that_binds(self):
        shown = texts(self.plot(f"{A100} --kind sm"))
        for label in ["6 × 8 = 48 of 64 warps", "6 × 10240 = 61440 of 65536 registers"]:
            self.assertIn(label, shown)
        self.assertEqual([text for text in shown if text.startswith("limit")], ["limit: 6 blocks"])

    def test_sm_explains_registers_that_are_free_but_of_no_use(self):
        split = "parts of the register file"
        for options, explained in [
            ("--regs 92 --block 224", True),
            ("--regs 64 --block 256", False),
        ]:
            description = self.plot(f"--gpu a100 {options} --kind sm").findtext(SVG + "desc")
            self.assertEqual(split in description, explained)

    def test_waves_end_in_the_partial_one(self):
        options = "--gpu 1080ti --regs 32 --block 256 --kind waves --size"
        self.assertIn("11 of 224 blocks", texts(self.plot(f"{options} 60000")))
        self.assertIn("Waves 2 to 17438", texts(self.plot(f"{options} 1e9")))
        self.assertIn("empty", self.plot(f"{options} 0").findtext(SVG + "desc"))

    def test_edges_draw_each_warp_in_the_pattern_of_its_state(self):
        picture = self.plot("--size 76x62 --block 16x16")
        fills = {
            path.get("fill"): path.get("d").count("M") for path in picture.findall(SVG + "path")
        }
        keys = [key for key in picture.findall(SVG + "rect") if key.get("fill") in fills]
        self.assertEqual([fills[key.get("fill")] for key in keys], [124, 31, 5])
        self.assertTrue(all(fill.startswith("url(") for fill in fills))
        self.assertIn("124 full|31 divergent|5 idle", "|".join(texts(picture)))

    def test_edges_of_a_large_grid_keep_the_first_and_last_blocks(self):
        shown = texts(self.plot("--size 1000001x70001 --block 32x8 --kind edges"))
        self.assertLessEqual({"0", "31250", "8750"}, set(shown))
        shown = texts(self.plot("--size 20x20x10 --block 8x8x4 --kind edges"))
        self.assertIn("z = 10, past the edge", shown)

    def test_memory_outlines_each_sector_that_moves(self):
        for options, sectors in [
            ("--block 32x8 --kind memory", [4, 32]),
            ("--block 4x64 --kind memory", [8, 4]),
            ("--access a[x+1]", [5]),
            (
                f"--from {ROOT}/tests/data/sectors/transpose.ptx --block 16x16 --kind memory",
                [4, 16],
            ),
        ]:
            picture = self.plot(options)
            said = re.findall(r"(\d+) sectors, ", picture.findtext(SVG + "desc"))
            self.assertEqual(list(map(int, said)), sectors)
            outlines = [box for box in picture.findall(SVG + "rect") if box.get("fill") == "none"]
            self.assertEqual(len(outlines), sum(sectors))

    def test_warps_lie_inside_a_small_picture(self):
        draw = random.Random(6).choice
        blocks = [1, 100, 1024, "32x8", "12x12", "1x256", "3x7x5", "8x8x8", "64x64", "4Kx4Kx4K"]
        for case in range(120):
            options = ["--block", draw(blocks), "--kind", WARP_KINDS[case % 2]]
            options += ["--size", draw([0, 1, 1000, "2^60", "76x62", "5x1e9", "33x33x33"])]
            options += draw([[], [], ["--grid 9x9x2"], ["--mapping stride"], ["--access a[7-9x]"]])
            line = " ".join(map(str, options))
            with self.subTest(line):
                self.assert_inside(self.any_plot(line))

    def test_comparison_has_a_row_for_each_gpu(self):
        picture = self.plot("--gpu t4 --gpu a100 --gpu k80 --regs 64 --smem 60K --block 256")
        self.assertRegex(
            picture.findtext(SVG + "desc"),
            "T4: 25%, limited by shared memory. .*A100.*: 25%, .*K80: cannot run.$",
        )
        self.assertGreater(len(texts(self.plot("--regs 32 --kind compare"))), 40)

    def test_a_name_stays_text(self):
        toy = self.device_file(dict(TOY, sm_count=2))
        for kind in KINDS:
            picture = self.plot(f"--device {toy} --textbook --block 256 --kind {kind}")
            self.assertTrue(any(TOY["name"] in text for text in texts(picture)), kind)
            self.assertEqual(list(picture.iter(SVG + "b")), [])

    def test_a_launch_that_cannot_run_is_drawn_with_the_reason(self):
        for options in ["--regs 162 --block 512", "--regs 32 --dynamic-smem 1M", "--regs 999"]:
            for kind in KINDS:
                picture = self.plot(f"--gpu rtx4090 {options} --kind {kind}", status=1)
                self.assertTrue(any(text.startswith("Cannot run: ") for text in texts(picture)))

    def test_everything_lies_inside_a_small_picture(self):
        draw = random.Random(5).choice
        huge = {"max_threads_per_sm": 2**20, "max_blocks_per_sm": 4096, "sm_count": 4096}
        devices = ["--gpu 940mx", "--gpu h100", "--gpu 1.0 --sms 1", "--gpu gtx580", "--gpu b200"]
        devices += [f"--device {self.device_file(dict(huge, name='W' * 250))} --textbook"]
        for case in range(280):
            options = [draw(devices), "--regs", draw([1, 33, 255, 4000000000])]
            options += draw([[], ["--smem", draw([1, 49152, 200000, 4000000000])]])
            options += draw([[], ["--smem-per-thread 8 --halo 2"], ["--carveout 25"]])
            options += draw([[], ["--block", draw([1, 100, 1024, "32x8", "4Kx4Kx4K"])]])
            options += draw([[], ["--size", draw([0, 1, "1e12", "60000x60000x60000"])]])
            line = " ".join(map(str, [*options, "--kind", KINDS[case % len(KINDS)]]))
            with self.subTest(line):
                self.assert_inside(self.any_plot(line))

    def any_plot(self, options):
        result = run("plot", *options.split(), cwd=self.folder)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        self.assertLess(len(result.stdout), 200_000)
        return ElementTree.fromstring(result.stdout)

    def assert_inside(self, picture):
        width, height = float(picture.get("width")), float(picture.get("height"))
        self.assertLess(height, 800)
        for shape in picture:
            points = re.findall(r"[ML](\S+) ([^ML]+)", shape.get("d", ""))
            left, top = (float(shape.get(axis, shape.get("c" + axis, 0))) for axis in "xy")
            far = left + float(shape.get("width", 0)), top + float(shape.get("height", 0))
            for x, y in [(left, top), far, *points]:
                self.assertTrue(0 <= float(x) <= width and 0 <= float(y) <= height, shape.attrib)

    def test_a_failure_leaves_the_old_file(self):
        path = self.folder / "old.svg"
        path.write_text("old")
        self.assert_refused(
            ["plot", "--gpu", "sm_80", "--regs", "32", "--kind", "waves", "-o", "old.svg"], "--sms"
        )
        self.assertEqual(path.read_text(), "old")
        self.assertEqual(self.output("plot", *A100.split(), "-o", path), "")
        self.assertEqual(path.read_text(), self.output("plot", *A100.split()))
        self.assertEqual(list(self.folder.iterdir()), [path])

    def test_a_gpu_with_no_name_is_still_titled(self):
        bare = self.device_file({"max_threads_per_sm": 1536})
        self.assertRegex(texts(self.plot(f"--device {bare} --textbook"))[0], "^Unnamed GPU: ")

    def test_bad_usage(self):
        slots = self.device_file({"max_blocks_per_sm": 4})
        for options, message in [
            (f"--device {slots} --textbook --kind sm", "give it max_threads_per_sm"),
            (f"{A100} --kind pie", "there is no picture 'pie'"),
            (f"{A100} --gpu t4 --kind sm", "draws one GPU"),
            (f"{A100} -o plot.png", "the picture is SVG"),
            (f"{A100} -o nowhere/plot.svg", "nowhere/plot.svg"),
            (f"{A100} -o /dev/full", "/dev/full"),
            ("--block 16x16 --kind edges", "add --size"),
            ("--gpu a100", "no kernel is given"),
            ("--regs 32", "--gpu"),
        ]:
            self.assert_refused(["plot", *options.split()], message)


if __name__ == "__main__":
    unittest.main()
