"""Running the built command from the teaching tests."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(os.environ.get("top_srcdir", Path(__file__).resolve().parents[1]))
LCADVISE = Path(os.environ.get("LCADVISE", ROOT / "build/lcadvise")).resolve()
# No test may depend on this machine's GPU, or on its terminal.
ENVIRONMENT = dict(os.environ, CUDA_VISIBLE_DEVICES="", LC_ALL="C.UTF-8", NO_COLOR="1")

TOY = {"name": "Toy <b>&", "max_threads_per_sm": 1536, "max_blocks_per_sm": 4}


def run(*arguments, cwd=None, **variables):
    return subprocess.run(
        [LCADVISE, *map(str, arguments)],
        cwd=cwd,
        env=dict(ENVIRONMENT, **variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


class CommandTest(unittest.TestCase):
    """Each test has a folder of its own, where the command runs."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def device_file(self, fields, name="toy.json"):
        (self.folder / name).write_text(json.dumps(fields))
        return name

    def output(self, *arguments, status=0, **variables):
        result = run(*arguments, cwd=self.folder, **variables)
        self.assertEqual(result.returncode, status, f"{arguments}: {result.stderr}")
        return result.stdout

    def assert_refused(self, arguments, message):
        result = run(*arguments, cwd=self.folder)
        self.assertEqual((result.returncode, result.stdout), (2, ""), arguments)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
