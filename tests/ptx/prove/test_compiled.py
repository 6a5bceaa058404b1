"""Checks the proofs of the kernels in tests/data/proofs against the comment above each."""

import os
import re
import shutil
import subprocess
import unittest

from asking import ask
from support import ROOT

DATA = ROOT / "tests/data/proofs"
SOURCE = DATA / "kernels.cu"
NVCC = os.environ.get("NVCC")
CLANG = shutil.which("clang++")
CLANG_FLAGS = "--cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib -S"
CLANG_FLAGS += " -Xclang -target-feature -Xclang +ptx63"


def compiled(*command):
    return subprocess.check_output([*command, "-w", SOURCE, "-o", "/dev/stdout"], text=True)


def answers(ptx, source=SOURCE):
    """Each answer, with the verdict and the part of the reason that its comment expects."""
    text = source.read_text()
    cases = re.findall(r"^(?://|#) ([^:\n]+):? ?(.*)\n(?:KERNEL\(|def )(\w+)", text, re.MULTILINE)
    assert len(cases) == len(re.findall(r"^(KERNEL\(|def )", text, re.MULTILINE)), (
        "a kernel has no comment"
    )
    found = ask(ptx, "".join(f"{name} 1000 200 30 3\n" for _, _, name in cases))
    return [(answer, verdict, reason) for answer, (verdict, reason, _) in zip(found, cases)]


def is_no_stronger(verdict, expected):
    """Keeping the count of threads is always right where any proof is."""
    return verdict == "unproved" or (
        expected != "unproved"
        and set(verdict.split()) <= {*expected.split(), "exact", "counted", "pointers"}
    )


class Compiled(unittest.TestCase):
    def assert_as_expected(self, found):
        wrong = [
            f"{answer.name}: {answer.verdict}: {answer.reason}"
            for answer, verdict, reason in found
            if answer.verdict != verdict or reason not in answer.reason
        ]
        self.assertFalse(wrong, "\n".join(["", *wrong]))

    def assert_no_false_proof(self, found):
        """Races break the proof's assumption, and cannot be seen if pointers lie on the stack."""
        wrong = [
            answer
            for answer, verdict, reason in found
            if not is_no_stronger(answer.verdict, verdict)
            and not (reason in ("race", "two kinds") and "pointers" in answer.verdict)
        ]
        self.assertFalse(wrong, "\n".join(["", *map(str, wrong)]))

    @unittest.skipUnless(NVCC, "needs nvcc")
    def test_nvcc(self):
        self.assert_as_expected(answers(compiled(NVCC, "-ptx")))

    @unittest.skipUnless(NVCC, "needs nvcc")
    def test_line_information_changes_no_proof_and_places_the_obstacle(self):
        found = answers(compiled(NVCC, "-ptx", "-lineinfo"))
        self.assert_as_expected(found)
        lines = SOURCE.read_text().splitlines()
        for answer, _, _ in found:
            if answer.verdict in ("unproved", "exact", "counted"):
                number = int(re.search(r"\(kernels.cu:(\d+)\)", answer.reason)[1])
                self.assertIn(f"KERNEL({answer.name})", lines[number - 1])

    @unittest.skipUnless(NVCC, "needs nvcc")
    def test_nvcc_for_debugging(self):
        found = answers(compiled(NVCC, "-ptx", "-G"))
        self.assert_no_false_proof(found)
        self.assert_as_expected(found[:2])

    @unittest.skipUnless(CLANG, "needs clang")
    def test_clang(self):
        self.assert_as_expected(answers(compiled(CLANG, *CLANG_FLAGS.split(), "-O2")))

    @unittest.skipUnless(CLANG, "needs clang")
    def test_clang_unoptimised(self):
        self.assert_no_false_proof(answers(compiled(CLANG, *CLANG_FLAGS.split(), "-O0")))

    def test_numba(self):
        ptx = (DATA / "numba.ptx").read_text()
        self.assert_as_expected(answers(ptx, DATA / "numba_kernels.py"))


if __name__ == "__main__":
    unittest.main()
