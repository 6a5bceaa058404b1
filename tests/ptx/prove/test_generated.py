"""Replays record.py's record: launches that are proved alike gave equal output on the GPU."""

import lzma
import re
import unittest

import grammar
import trials
from asking import ask

KERNELS = {kernel.name: kernel for kernel in map(grammar.kernel, range(trials.KERNEL_COUNT))}


def recorded(name):
    return lzma.decompress((trials.RECORD / name).read_bytes()).decode()


def covers_exactly(launch, call):
    return all(blocks * side == size for blocks, side, size in zip(*launch, call))


class Generated(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.header, *lines = recorded("outputs.txt.xz").splitlines()
        modules = re.split(r"(?=\.version )", recorded("kernels.ptx.xz"))[1:]
        groups = trials.groups([*KERNELS.values()])
        answers = [
            a for ptx, group in zip(modules, groups) for a in ask(ptx, trials.questions(group))
        ]
        calls = [
            (kernel, call) for kernel in KERNELS.values() for call in trials.CALLS[kernel.dims]
        ]
        outputs = [line.split()[1:] for line in lines]
        cls.trials = list(zip(calls, answers, outputs, strict=True))

    def test_the_record_is_of_these_kernels(self):
        self.assertIn(trials.digest([*KERNELS.values()]), self.header, "run record.py on a GPU")

    def test_launches_proved_alike_gave_equal_output(self):
        false = [
            f"{call} {answer.verdict}: {kernel.source}"
            for (kernel, call), answer, outputs in self.trials
            if any(outputs[first] != output for first, output in zip(answer.same_as, outputs))
        ]
        self.assertEqual(len(false), 0, "\n" + "".join(false))

    def test_launches_proved_to_cover_the_size_gave_the_output_of_an_exact_cover(self):
        false = []
        for (kernel, call), answer, outputs in self.trials:
            launches = trials.launches(kernel, call)
            exact = [i for i in answer.covering if covers_exactly(launches[i], call)]
            compared = answer.covering if kernel.size_reaches_bound else exact
            if kernel.family != "rows" and len({outputs[i] for i in compared}) > 1:
                false.append(f"{call} {answer.verdict}: {kernel.source}")
        self.assertEqual(len(false), 0, "\n" + "".join(false))

    def test_a_third_are_proved_and_a_third_depend_on_the_launch(self):
        compared = sum(first != i for _, a, _ in self.trials for i, first in enumerate(a.same_as))
        proved = {a.name for _, a, _ in self.trials if a.covering}
        varying = {a.name for _, a, outputs in self.trials if len(set(outputs)) > 1}
        print(f"{len(KERNELS)} kernels, {len(proved)} proved, {compared} launches compared")
        self.assertGreaterEqual(min(len(proved), len(varying)), len(KERNELS) / 3)


if __name__ == "__main__":
    unittest.main()
