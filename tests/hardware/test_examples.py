#!/usr/bin/env python3
"""What can be checked of the examples with no GPU."""

import os
import pathlib
import re
import subprocess
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
# These cannot even start without the driver's library.
LINK_THE_DRIVER = {"examples/green_context", "examples/nvrtc"}


def unindented(code):
    return "\n".join(line.strip() for line in code.splitlines())


class Examples(unittest.TestCase):
    def test_the_tutorial_quotes_the_example_that_it_last_named(self):
        tutorial = (SOURCE / "docs/tutorial.md").read_text(encoding="utf-8")
        blocks = list(re.finditer(r"^```\w+\n(.*?)^```", tutorial, re.MULTILINE | re.DOTALL))
        self.assertTrue(blocks)
        for block in blocks:
            name = re.findall(r"\(\.\./(examples/[\w.]+)\)", tutorial[: block.start()])[-1]
            with self.subTest(name):
                self.assertIn(unindented(block[1]), unindented((SOURCE / name).read_text()))

    def test_each_says_so_and_exits_77_with_no_gpu(self):
        names = set(os.environ.get("GPU_EXAMPLES", "").split()) - LINK_THE_DRIVER
        if not names:
            self.skipTest("built without CUDA")
        for name in sorted(names):
            with self.subTest(name):
                done = subprocess.run(
                    [pathlib.Path(os.environ["top_builddir"], name)],
                    env={**os.environ, "CUDA_VISIBLE_DEVICES": ""},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 77, done.stderr)
                self.assertIn("GPU", done.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
