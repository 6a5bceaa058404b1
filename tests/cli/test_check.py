"""lcadvise check: its exit status, its output, and what it does to the baseline file."""

import concurrent.futures
import json
import os
import pathlib
import re
import resource
import shutil
import stat
import subprocess
import tempfile
import unittest

from harness import LCADVISE, ROOT, CommandTest, environment, ptxas

BINARIES = ROOT / "tests/data/binaries"


class GateTest(CommandTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.baseline = pathlib.Path("kernels.json")

    def check(self, log, options="", status=0):
        return self.text(f"check --from - --baseline kernels.json {options}", status, input=log)


class Verdicts(GateTest):
    def test_record_pass_fail_and_accept(self):
        self.assertIn("was written", self.check(ptxas("k", regs=33), "--update"))
        self.assertEqual(self.check(ptxas("k", regs=40)), "Passed: 1 kernel.\n")
        self.assertRegex(self.check(ptxas("k", regs=41), status=1), "failed: k .* cliff at 40")
        self.check(ptxas("k", regs=41), "--update")
        self.check(ptxas("k", regs=41))

    def test_json(self):
        self.check(ptxas("_Z1kPf"), "--update")
        verdict = self.answer(
            "check --from - --baseline kernels.json", 1, input=ptxas("_Z1kPf", spills=8)
        )
        (finding,) = verdict["findings"]
        self.assertEqual((verdict["passed"], verdict["kernel_count"]), (False, 1))
        self.assertEqual((finding["outcome"], finding["code"]), ("failed", "began_to_spill"))
        self.assertEqual(finding["kernel"]["demangled"], "k(float*)")
        self.assertEqual(finding["kernel"]["spill_stores"], 8)
        self.assertEqual(finding["baseline_kernel"]["spill_stores"], 0)

    def test_the_minimum_as_people_type_it(self):
        half = ptxas("k", regs=64)
        for typed, status in [("50", 0), ("50%", 0), (".5", 0), ("1%", 0), ("50.1", 1), ("1", 1)]:
            self.text(f"check --from - --min-occupancy {typed}", status, input=half)
        for typed in ["101", "-5", "half", "5x", "%", ".", "0,5"]:
            self.refused(f"check --from - --min-occupancy={typed}", "--min-occupancy", input=half)

    def test_the_block_and_its_shared_memory(self):
        limit = "check --from - --min-occupancy 100"
        self.text(f"{limit} --block 16x16", input=ptxas("k"))
        self.text(f"{limit} --block 32", 1, input=ptxas("k"))
        self.text(f"{limit} --block 256 --dynamic-smem 32K", 1, input=ptxas("k"))

    def test_several_files_of_which_some_have_no_kernels(self):
        files = f"--from {BINARIES}/host/plain.o {BINARIES}/host/rdc.o --from -"
        self.assertEqual(self.answer(f"check {files}", input=ptxas("k"))["kernel_count"], 6)

    def test_one_kernel_is_updated_alone(self):
        self.check(ptxas("a") + ptxas("b"), "--update")
        worse = ptxas("a", regs=64) + ptxas("b", regs=64)
        self.check(worse, "--update --kernel a")
        self.assertRegex(self.check(worse, status=1), r"\Afailed: b [^\n]*\nFailed")

    def test_what_cannot_be_checked_is_status_2(self):
        old = BINARIES / "cubin/12.4-sm_90a.cubin"
        self.assertIn("unchecked: spiller", self.text(f"check --from {old} --no-spills", 2))

    def test_no_kernels_and_bad_usage(self):
        plain = BINARIES / "host/plain.o"
        self.refused("check --from - --no-spills", "no kernels", input="make: Nothing to be done.")
        self.refused(f"check --from {plain}", "no kernels")
        self.refused(f"check --from {plain} {plain}", "none of the 2 files")
        self.refused(f"check --from {plain} absent.o", "absent.o: no such file")
        self.refused("check", "--from")
        self.refused("check --from - --update", "--baseline")
        self.refused("check --from - --baseline -", "only once")
        self.refused("check --from - --baseline kernels.json", "--update", input=ptxas("k"))


class Unread(GateTest):
    def test_a_failed_build_never_passes_or_updates(self):
        errors = {
            "ptxas error   : Entry function 'k' uses too much shared data": "extern __shared__",
            "nvlink error   : entry function 'k' with max regcount of 32 calls 'f'": "bounds",
            "ptxas /t/k.ptx, line 9; error   : Unknown symbol 'x'": "Unknown symbol",
            "1>CUDACOMPILE : ptxas : fatal : Unresolved extern function 'f'": "Unresolved",
            "nvcc fatal   : Unsupported gpu architecture 'compute_30'": "compute_30",
            '2 errors detected in the compilation of "k.cu".': "k.cu",
            "make[1]: *** [Makefile:3: k.o] Error 1": "k.o",
        }
        for error, words in errors.items():
            for log in [error, ptxas("k", smem=60000) + error + "\n"]:
                update = "check - --baseline kernels.json --update"
                self.refused(update, "build failed", words, "build again", input=log)
                self.assertEqual(os.listdir(), [])

    def test_what_only_looks_like_an_error_passes(self):
        log = "nvcc -Werror all-warnings -Xptxas -v\nmake: [Makefile:3: clean] Error 1 (ignored)\n"
        log += ptxas("error") + ptxas("error::fatal(int)") + "ptxas warning : error is unused\n"
        self.text("check --from - --no-spills", input=log)

    def test_link_time_ir_is_not_passed_over(self):
        lto, cubins = BINARIES / "host/lto.o", BINARIES / "host/rdc.o"
        pathlib.Path("bitcode.o").write_bytes(b"BC\xc0\xde__cudaRegisterFunction")
        for member in [lto, pathlib.Path("bitcode.o")]:
            subprocess.run(["ar", "rcS", f"{member.stem}.a", cubins, member], check=True)
            report = self.text(f"check --from {member.stem}.a", 2)
            self.assertRegex(report, f"unchecked: .* in {member.name} .*link-time IR; give the")
        self.refused(f"check --from {cubins} {lto}", "link-time IR")


class BaselineFile(GateTest):
    def test_sixteen_writers_keep_sixteen_updates(self):
        pathlib.Path("build.log").write_text("".join(ptxas(f"k{i}") for i in range(16)))
        update = "check --from build.log --baseline kernels.json --update --kernel"
        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            list(pool.map(self.text, [f"{update} k{i}" for i in range(16)]))
        self.assertEqual(len(json.loads(self.baseline.read_text())["kernels"]), 16)
        self.assertEqual(sorted(os.listdir()), ["build.log", "kernels.json"])

    def test_a_read_only_one_is_not_replaced(self):
        self.check(ptxas("k"), "--update")
        old = self.baseline.read_bytes()
        self.baseline.chmod(0o444)
        self.assertIn("up to date", self.check(ptxas("k"), "--update"))
        self.refused("check - --baseline kernels.json --update", "read-only", input=ptxas("new"))
        self.assertEqual(self.baseline.read_bytes(), old)

    def test_a_damaged_or_newer_one_is_left_untouched(self):
        newer = '{"format": "lcadvise-baseline", "version": 2}'
        for text in ['{"format": "lcadvise-base', newer, "[" * 100_000, "\0"]:
            self.baseline.write_text(text)
            self.refused("check - --baseline kernels.json --update", "kernels", input=ptxas("k"))
            self.assertEqual(self.baseline.read_text(), text)

    def test_a_full_disk_leaves_the_old_one_whole(self):
        self.check(ptxas("k"), "--update")
        old = self.baseline.read_bytes()
        self.refused(
            "check --from - --baseline kernels.json --update",
            "cannot write",
            input=ptxas("k") + ptxas("added"),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
        )
        self.assertEqual(self.baseline.read_bytes(), old)
        self.assertEqual(os.listdir(), ["kernels.json"])

    def test_a_missing_folder(self):
        self.refused("check - --baseline no/k.json --update", "its folder", input=ptxas("k"))

    def test_its_link_permissions_and_time_stamp_stay(self):
        real = pathlib.Path("real.json")
        self.baseline.symlink_to(real)
        self.check(ptxas("k"), "--update")
        real.chmod(0o640)
        self.check(ptxas("k", regs=64), "--update")
        self.assertTrue(self.baseline.is_symlink())
        self.assertEqual(stat.S_IMODE(real.stat().st_mode), 0o640)
        os.utime(real, (1, 1))
        self.assertIn("up to date", self.check(ptxas("k", regs=64), "--update"))
        self.assertEqual(real.stat().st_mtime, 1)

    def test_an_endless_one_is_refused(self):
        self.refused("check --from - --baseline /dev/zero", "limit", input=ptxas("k"))


class Output(GateTest):
    def test_an_open_file_is_added_to(self):
        for path, redirect in [("/dev/stdout", ">>"), ("/dev/fd/3", "3>>"), ("/dev/stderr", "2>>")]:
            log = pathlib.Path("log")
            log.write_text("before\n")
            plot = f"{LCADVISE} plot --gpu t4 --regs 32 -o {path}"
            subprocess.run(f"{plot} {redirect} log", shell=True, check=True)
            self.assertRegex(log.read_text(), r"(?s)\Abefore\n<.*</svg>")


class Manual(GateTest):
    def test_the_makefile_and_the_baseline_in_the_manual_work(self):
        page = (ROOT / "docs/gate.md").read_text()
        blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
        pathlib.Path("Makefile").write_text(blocks["make"])
        self.baseline.write_text(blocks["json"])
        shutil.copy(BINARIES / "cubin/13.0-sm_90.cubin", "app")
        path = f"{os.path.dirname(LCADVISE)}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["make", "accept-kernels", "check-kernels"],
            env=environment({"PATH": path, "MAKEFLAGS": ""}),
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("waived: spiller", done.stdout)


if __name__ == "__main__":
    unittest.main()
