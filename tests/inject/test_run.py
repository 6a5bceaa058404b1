"""lcadvise run, on program.c and its fake GPU."""

import json
import os
import pty
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import ENVIRONMENT, LCADVISE, ROOT, CommandTest

BUILT = Path(os.environ.get("top_builddir", ROOT / "build")).resolve() / "tests/inject"
PROGRAM = BUILT / "program"
PTX = ROOT / "tests/data/run/kernels.ptx"
FAKE_GPU = {
    "LD_LIBRARY_PATH": str(BUILT),
    "LCADVISE_CUPTI": str(BUILT / "libcuda.so.1"),
    "FAKE_PTX": str(PTX),
}
N = 1 << 15


def threads(launch):
    return launch["grid"][0] * launch["block"][0]


class RunTest(CommandTest):
    def call(self, *command, given="", **variables):
        environment = {**ENVIRONMENT, **FAKE_GPU, "TMPDIR": str(self.folder), **variables}
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            input=given,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def report(self, steps, *options, **variables):
        """What lcadvise said, after a check that the program did as it does alone."""
        alone = self.call(PROGRAM, *steps.split(), **variables)
        watched = self.call(LCADVISE, "run", *options, "--", PROGRAM, *steps.split(), **variables)
        self.assertEqual(
            (watched.returncode, watched.stdout), (alone.returncode, alone.stdout), watched.stderr
        )
        self.assertFalse(list(self.folder.glob("lcadvise-*")))
        return watched.stderr

    def rows(self, steps, *options, **variables):
        self.report(steps, "--json", "-o", "report", *options, **variables)
        return self.rows_written()

    def rows_written(self):
        return list(map(json.loads, (self.folder / "report").read_text().splitlines()))

    def row(self, steps, *options, **variables):
        (only,) = self.rows(steps, *options, **variables)
        return only

    def by_kernel(self, steps, *options):
        return {row["kernel"]: row for row in self.rows(steps, *options)}


class Recording(RunTest):
    def test_a_launch_has_its_count_line_time_and_occupancy(self):
        source = (ROOT / "tests/inject/program.c").read_text().splitlines()
        line = next(i for i, text in enumerate(source, 1) if "The site." in text)
        row = self.row("repeated", "--trials", "none")
        self.assertEqual((row["kernel"], row["site"]), ("guarded", f"program.c:{line}"))
        self.assertEqual((row["count"], row["share"], row["instead"]), (5, 1, None))
        self.assertEqual((row["yours"]["grid"], row["yours"]["block"]), ([1024, 1, 1], [32, 1, 1]))
        self.assertAlmostEqual(row["yours"]["nanoseconds"], 112400, delta=1)
        self.assertEqual((row["occupancy"], row["limited_by"]), (0.5, ["blocks"]))

    def test_a_numba_kernel_goes_by_its_own_name(self):
        self.assertEqual(self.row("numba")["kernel"], "__main__::scale")

    def test_nearby_sizes_make_one_row_and_distant_ones_do_not(self):
        self.assertEqual(self.row("level")["count"], 20)
        rows = self.rows("many", "--trials", "none")
        self.assertEqual(sorted(row["count"] for row in rows), [6667, 13333])

    def test_a_graph_is_counted_as_it_runs_and_its_capture_is_left_alone(self):
        row = self.row("graph")
        self.assertEqual((row["count"], row["trial"]), (20, "in_graph"))

    def test_each_kind_of_gpu_has_its_own_row(self):
        rows = self.rows("repeated second_gpu repeated")
        self.assertEqual(len({row["gpu"] for row in rows}), 2)
        self.assertEqual([row["trial"] for row in rows], ["faster", "faster"])

    def test_child_processes_add_up(self):
        script = f"{PROGRAM} repeated & {PROGRAM} repeated; wait"
        self.call(LCADVISE, "run", "--json", "-o", "report", "--", "sh", "-c", script)
        self.assertEqual([row["count"] for row in self.rows_written()], [10])

    def test_a_full_record_says_what_it_left_out(self):
        self.assertIn("904 calls came after the first 4096", self.report("endless"))

    def test_refused_launches_are_reported_with_their_cause(self):
        rows = self.by_kernel("refused")
        self.assertIn("1024", rows["guarded"]["refused"])
        self.assertIn("a side of its grid is 0", rows["flat"]["refused"])
        self.assertIn("cudaFuncAttributeMaxDynamicSharedMemorySize", rows["strided"]["refused"])
        self.assertRegex(
            self.report("refused"), r"refused 1 call of guarded<<<16, 2048>>> at program.c:\d+"
        )


class Trials(RunTest):
    def test_a_faster_launch_is_found_and_measured(self):
        row = self.row("repeated")
        self.assertEqual((row["safety"], row["trial"]), ("proved", "faster"))
        instead = row["instead"]
        self.assertGreaterEqual(threads(instead), N)
        self.assertAlmostEqual(instead["nanoseconds"], 10000 + 100 * instead["grid"][0], delta=2)
        self.assertAlmostEqual(instead["gain"], 112400 / instead["nanoseconds"], delta=0.01)
        self.assertAlmostEqual(
            row["saved_nanoseconds"], 5 * (112400 - instead["nanoseconds"]), delta=20
        )

    def test_the_report_gives_the_line_to_paste_and_the_share_saved(self):
        text = self.report("level repeated")
        self.assertRegex(text, r"program.c:\d+: guarded<<<\d+, \d+>>>  for a size of 32768")
        self.assertRegex(text, r"save \d+ µs, which is \d+% of the kernels' time")
        self.assertRegex(text, r"(?s)guarded .*proved, measured\nflat .* keep ")

    def test_a_gain_within_the_noise_is_none(self):
        self.assertIn("Nothing to gain: no alternative was clearly faster", self.report("level"))

    def test_a_grid_that_stops_short_keeps_its_threads(self):
        self.assertEqual(threads(self.row("half")["instead"]), 3 * N // 4)
        row = self.row("short")
        self.assertEqual(threads(row["instead"] or row["yours"]), 1021 * 32)

    def test_by_default_only_what_is_proved_and_can_be_undone_is_tried(self):
        rows = self.by_kernel("others")
        self.assertEqual(
            {kernel: (row["safety"], row["trial"]) for kernel, row in rows.items()},
            {
                "strided": ("proved", "faster"),
                "unguarded": ("proved", "faster"),
                "per_block": ("unproved", "not_proved"),
                "puzzling": ("unproved", "not_proved"),
                "prints": ("proved", "has_effects"),
                "races": ("proved", "output_differs"),
                "closed": ("unread", "not_proved"),
            },
        )
        self.assertEqual(threads(rows["unguarded"]["instead"]), 32000)

    def test_all_trials_warn_first_and_mark_equal_output_as_tested(self):
        self.assertRegex(self.report("level", "--trials", "all"), r"\Alcadvise: .*if one faults")
        rows = self.by_kernel("others", "--trials", "all")
        self.assertEqual(rows["puzzling"]["safety"], "tested")
        self.assertEqual(rows["per_block"]["trial"], "output_differs")
        self.assertEqual(rows["prints"]["trial"], "has_effects")

    def test_a_fault_happens_only_under_all_trials_and_is_owned_up_to(self):
        self.assertEqual(self.row("faults")["trial"], "not_proved")
        done = self.call(LCADVISE, "run", "--trials", "all", "--", PROGRAM, "faults")
        self.assertEqual(done.returncode, 1)
        self.assertIn("went wrong during the trial of per_block", done.stderr)

    def test_arguments_in_one_buffer_are_read(self):
        self.assertEqual(self.row("ex")["trial"], "faster")

    def test_what_stands_in_the_way_of_a_replay(self):
        for steps, outcome in {
            "cooperative": "fixed",
            "share ex": "shared_memory",
            "pinned thread ex": "shared_memory",
            "thread ex": "faster",
            "stuck ex": "busy",
        }.items():
            with self.subTest(steps):
                self.assertEqual(self.row(steps)["trial"], outcome)


class Applying(RunTest):
    def setUp(self):
        super().setUp()
        self.saved = self.folder / "saved.json"
        self.report("repeated", "--save", self.saved)

    def applied(self, steps, **variables):
        return sum(row["applied"] for row in self.rows(steps, "--apply", self.saved, **variables))

    def edit(self, change):
        document = json.loads(self.saved.read_text())
        change(document["launches"][0])
        self.saved.write_text(json.dumps(document))

    def test_each_call_is_replaced_and_is_faster(self):
        row = self.row("repeated", "--apply", self.saved)
        self.assertEqual(row["applied"], 5)
        self.assertLess(row["total_nanoseconds"], 112400 * 5 / 2)
        self.assertEqual(self.applied("ex"), 1)

    def test_each_call_is_checked_against_its_own_arguments(self):
        self.edit(lambda launch: launch["instead"].update(block=[256]))
        self.assertEqual(self.applied("half"), 1)
        self.assertEqual(self.applied("short"), 0)

    def test_not_in_a_graph_nor_a_cooperative_launch_nor_on_another_gpu(self):
        for steps in ["graph", "cooperative", "second_gpu repeated"]:
            self.assertEqual(self.applied(steps), 0, steps)

    def test_not_to_other_code(self):
        changed = self.folder / "changed.ptx"
        changed.write_text(PTX.read_text().replace(", 3, ", ", 5, ", 1))
        self.assertNotEqual(changed.read_text(), PTX.read_text())
        text = self.report("repeated", "--apply", self.saved, FAKE_PTX=str(changed))
        self.assertIn("changed nothing: it is for other code", text)

    def test_an_edited_file_cannot_change_the_work(self):
        self.edit(lambda launch: launch["instead"].update(grid=[1]))
        self.assertEqual(self.applied("repeated"), 5)
        self.edit(lambda launch: launch["instead"].update(block=[2048]))
        self.assertEqual(self.applied("repeated"), 0)

    def test_calling_a_kernel_proved_does_not_make_it_so(self):
        self.report("others", "--trials", "all", "--save", self.saved)
        self.saved.write_text(self.saved.read_text().replace('"tested"', '"proved"'))
        rows = self.by_kernel("others", "--apply", self.saved)
        self.assertEqual((rows["puzzling"]["applied"], rows["strided"]["applied"]), (0, 1))

    def test_a_damaged_or_newer_file_is_refused_and_left_alone(self):
        whole = self.saved.read_text()
        for text, message in [
            (whole[:100], "saved.json:5"),
            (whole.replace('"version": 1', '"version": 2'), "version 2"),
            ('{"name": "H100"}', "a launch file"),
        ]:
            self.saved.write_text(text)
            for option in ["--save", "--apply"]:
                self.assert_refused(["run", option, self.saved, "--", "echo", "ran"], message)
            self.assertEqual(self.saved.read_text(), text)

    def test_a_run_that_saw_nothing_keeps_the_saved_file(self):
        before = self.saved.read_text()
        self.call(LCADVISE, "run", "--save", self.saved, "--", "true")
        self.assertEqual(self.saved.read_text(), before)

    def test_the_saved_file_is_judged_with_no_gpu(self):
        answer = json.loads(self.output("--from", PTX, "--launches", self.saved, "--json"))
        self.assertEqual((answer["block"], answer["grid"]), ([32, 1, 1], [1024, 1, 1]))


class Surroundings(RunTest):
    def test_input_output_arguments_and_status_are_the_programs(self):
        script = 'cat; echo "$@" >&2; exit 7'
        done = self.call(LCADVISE, "run", "sh", "-c", script, "sh", "-o", "--json", given="in")
        self.assertEqual((done.returncode, done.stdout), (7, "in"))
        self.assertTrue(done.stderr.startswith("-o --json\n"), done.stderr)

    def test_signal_settings_and_open_files_are_as_without(self):
        for command in [["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]]:
            watched = self.call(LCADVISE, "run", "--", *command)
            self.assertEqual(watched.stdout, self.call(*command).stdout)

    def test_a_signal_reaches_the_program(self):
        script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
        with subprocess.Popen(
            [LCADVISE, "run", "--", "sh", "-c", script],
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(60), 9)

    def test_a_program_that_is_killed_still_gets_its_report(self):
        self.assertRegex(self.report("repeated dies"), r"(?s)by a signal \(Killed\).*guarded<<<")

    def test_it_says_why_a_program_is_not_watched(self):
        for variables, message in [
            ({"FAKE_PROFILER": "1"}, "another profiler is attached"),
            ({"NV_NSIGHT_INJECTION_PORT_BASE": "1"}, "another profiler is attached"),
            ({"LCADVISE_CUPTI": "missing.so"}, "no CUPTI loads from missing.so"),
            ({"TMPDIR": "missing"}, "set TMPDIR"),
        ]:
            self.assertIn(message, self.report("repeated", **variables))
        self.assertIn("no GPU", self.call(LCADVISE, "run", "true", FAKE_CUDA="none").stderr)
        self.assertIn("did not use CUDA", self.call(LCADVISE, "run", "true").stderr)

    def test_long_work_shows_progress_on_a_terminal(self):
        command = [LCADVISE, "run", "--", "sh", "-c", f"{PROGRAM} repeated; read line"]
        child, terminal = pty.fork()
        if not child:
            os.execve(LCADVISE, command, {**ENVIRONMENT, **FAKE_GPU})
        with open(terminal, "r+b", buffering=0) as screen:
            signal.alarm(60)
            line = next(line for line in screen if b"so far" in line)
            screen.write(b"\n")
            os.waitpid(child, 0)
            signal.alarm(0)
        self.assertIn(b"of 1 kernel", line)

    def test_an_install_that_was_moved_finds_its_libraries(self):
        for name, folder in {"lcadvise": "bin", "lcadvise-inject.so": "libexec/lcadvise"}.items():
            (self.folder / folder).mkdir(parents=True)
            shutil.copy(LCADVISE.parent / name, self.folder / folder)
        (self.folder / "link").symlink_to("bin/lcadvise")
        self.assertIn("guarded<<<", self.call("./link", "run", PROGRAM, "repeated").stderr)

    def test_mistakes_are_refused_before_the_program_runs(self):
        for options, message in [
            (["--trials", "some"], "proved, all or none"),
            (["--apply", "a", "--save", "b"], "one run for each"),
            (["--apply", "missing.json"], "missing.json"),
            (["-o", "missing/report"], "cannot write"),
            (["--save", "."], "cannot write"),
        ]:
            self.assert_refused(["run", *options, "--", "echo", "ran"], message)
        self.assert_refused(["run"], "needs a program")
        self.assertEqual(self.call(LCADVISE, "run", "--", "./missing").returncode, 127)


if __name__ == "__main__":
    unittest.main()
