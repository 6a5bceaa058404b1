"""Runs the built command as a user would, on a machine with no GPU unless a test supplies one."""

import json
import os
import pathlib
import shlex
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("top_builddir", ROOT / "build"))
LCADVISE = str(BUILD / "lcadvise")
FAKE_DRIVER = {"LD_LIBRARY_PATH": str(BUILD / "tests/runtime/fake")}


def environment(extra=None):
    base = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "LD_LIBRARY_PATH")}
    return {**base, "CUDA_VISIBLE_DEVICES": "", "TERM": "xterm", **(extra or {})}


def run(arguments, env=None, **options):
    words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    options.setdefault("stdout", subprocess.PIPE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(
        [LCADVISE, *words],
        env=environment(env),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )


def ptxas(name, arch="sm_80", regs=32, smem=0, spills=0):
    """What nvcc -Xptxas -v prints for one kernel."""
    return (
        f"ptxas info    : Compiling entry function '{name}' for '{arch}'\n"
        f"ptxas info    : Function properties for {name}\n"
        f"    {spills} bytes stack frame, {spills} bytes spill stores, {spills} bytes spill loads\n"
        f"ptxas info    : Used {regs} registers, {smem} bytes smem, 368 bytes cmem[0]\n"
    )


class CommandTest(unittest.TestCase):
    def file(self, content, name="input.txt"):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = pathlib.Path(folder.name, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return shlex.quote(str(path))

    def text(self, arguments, status=0, **options):
        done = run(arguments, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def prose(self, arguments, status=0, **options):
        """The output with its line breaks and alignment taken out."""
        return " ".join(self.text(arguments, status, **options).split())

    def lines(self, arguments, status=0, **options):
        output = self.text(f"{arguments} --json", status, **options)
        return [json.loads(line) for line in output.splitlines()]

    def answer(self, arguments, status=0, **options):
        (only,) = self.lines(arguments, status, **options)
        return only

    def refused(self, arguments, *phrases, **options):
        """Exit 2, no output, and one line of error that holds each phrase."""
        done = run(arguments, **options)
        self.assertEqual(done.returncode, 2, f"{arguments}: {done.stderr}")
        self.assertFalse(done.stdout)
        self.assertRegex(done.stderr, r"\Alcadvise: [^\x00-\x1f\x7f-\x9f]+\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)


def codes(answer):
    return [note["code"] for note in answer["notes"]]
