"""Holds the verdicts and launches for kernels.cu and idioms.cu to the line above each kernel."""

import unittest
from pathlib import Path

from cases import NVCC, Case, ask, compiled, offered, read, spelled


def faults(case: Case, ptx: Path, is_optimised: bool) -> list[str]:
    found = []
    own = ask(ptx, case.name, f"--block {spelled(case.block)} --grid {spelled(case.grid)}")
    if "error" in own:
        found.append(f"the author's launch is refused: {own['error']}")
    elif own["safety"] != "proved" and (own["instead"] or own["alternatives"]):
        found.append("the author's launch has unproved rivals")
    elif not all(case.right(*launch) for launch in offered(own)):
        found.append(f"a rival of the author's launch is wrong: {offered(own)}")

    advice = ask(ptx, case.name, f"--mapping {case.mapping} --size {case.size} --top 50")
    launches = offered(advice)
    wrong = [launch for launch in launches if not case.right(*launch)]
    if advice["safety"] not in ("proved", "unproved") or not advice["safety_reason"]:
        found.append("no verdict with a reason")
    if not all(case.covers(*launch) for launch in launches):
        found.append("a grid does not cover the size")
    if advice["safety"] == "proved" and wrong:
        found.append(f"proved, but {wrong[0]} is wrong")
    if is_optimised and case.kind == "prove" and advice["safety"] != "proved":
        found.append(f"not proved: {advice['safety_reason']}")
    if is_optimised and case.kind == "keep" and (wrong or not launches):
        found.append(f"{wrong[:1] or advice['error']} is on offer")
    return [f"{case.name}: {fault}" for fault in found]


@unittest.skipUnless(NVCC, "needs nvcc")
class Cases(unittest.TestCase):
    def check(self, *flags: str) -> None:
        for file in ("kernels", "idioms"):
            cases, ptx = read(file), compiled(file, *flags)
            self.assertGreater(len(cases), 40)
            found = [fault for case in cases for fault in faults(case, ptx, "-G" not in flags)]
            self.assertFalse(found, "\n".join(["", *found]))

    def test_optimised(self) -> None:
        self.check()

    def test_with_line_information(self) -> None:
        self.check("-lineinfo")

    def test_built_for_debugging(self) -> None:
        self.check("-G")


if __name__ == "__main__":
    unittest.main()
