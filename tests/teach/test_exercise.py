"""lcadvise exercise: the answers are the command's, and a seed always gives the same sheet."""

import hashlib
import html
import itertools
import json
import re
import shlex
import unittest
from collections import Counter
from dataclasses import dataclass

from support import TOY, CommandTest, run

FULL_TOY = dict(TOY, sm_count=5, cores_per_sm=32, regs_per_sm=32768, smem_per_sm=40000)
LIMITS = {"blocks": "block slots", "shared_memory": "shared memory"}


@dataclass
class Exercise:
    title: str
    text: str
    options: list
    answer: str
    command: list

    def number(self, pattern):
        return int(re.search(pattern, self.text)[1])


def read_markdown(sheet):
    questions, solutions = (part.split("\n## ")[1:] for part in sheet.split("\n# Solutions\n"))
    for question, solution in zip(questions, solutions):
        heading, text = question.split("\n", 1)
        yield Exercise(
            title=heading.split(". ", 1)[1],
            text=text,
            options=re.findall(r"^- \(.\) (.*)", text, re.MULTILINE),
            answer=re.search(r"\*\*Answer: (?:\(.\) )?(.*)\*\*", solution)[1],
            command=shlex.split(re.search(r"^    lcadvise (.*)", solution, re.MULTILINE)[1]),
        )


def options_in_words(exercise):
    """The launch that the question describes, read as a student would: from its words alone."""
    options = []
    for option, pattern in [
        ("--regs", r"uses (\d+) registers per thread"),
        ("--smem", r"(\d+) bytes of shared memory per block"),
        ("--block", r"blocks of ([\d ×]+) threads"),
        ("--grid", r"The grid is ([\d ×]+) blocks"),
        ("--size", r"covers (\d+) elements"),
        ("--size", r"is (\d+) pixels wide and (\d+) high"),
        ("--blocks-per-sm", r"lets an SM hold (\d+) blocks"),
    ]:
        if found := re.search(pattern, exercise.text):
            options += [option, "x".join(found.groups()).replace(" × ", "x")]
    return options


def cause_of(error):
    if error["code"] == "block_too_large":
        side = error["message"].startswith("block.")
        return "one side of the block is too long" if side else "the block has too many threads"
    return {
        "too_many_registers": "the block needs too many registers",
        "too_much_shared_memory": "the block needs too much shared memory",
        "grid_too_large": "one side of the grid is too long",
    }[error["code"]]


def sides_in(pattern, text):
    return [*map(int, re.search(pattern, text)[1].split(" × ")), 1, 1][:3]


def places(sides):
    """With x running fastest."""
    return [place[::-1] for place in itertools.product(*map(range, sides[::-1]))]


def count_warps(text):
    size, block = sides_in(r"has (.*) elements", text), sides_in(r"blocks of (.*?) threads", text)
    counts, threads = Counter(), places(block)
    for corner in itertools.product(*(range(0, n, side) for n, side in zip(size, block))):
        width, height, depth = (n - start for n, start in zip(size, corner))
        inside = [x < width and y < height and z < depth for x, y, z in threads]
        counts.update(sum(inside[first : first + 32]) for first in range(0, len(inside), 32))
    if "are idle" in text:
        return counts[0], f"{counts[0]}, with no thread inside"
    divergent = sum(counts[working] for working in range(1, 32))
    return divergent, f"{divergent}, with only some threads inside"


def count_sectors(text):
    index, width = re.search(r"reads a\[(.*)\], .*\((\d) bytes each", text).groups()
    warp = places(sides_in(r"blocks of (.*?) threads", text))[:32]
    elements = {eval(index, {"x": x, "y": y}) for x, y, _ in warp}
    sectors = len({element * int(width) // 32 for element in elements})
    share = 100 * len(elements) * int(width) / (32 * sectors)
    return share if "percentage" in text else sectors, f": {sectors} sectors in"


class ExerciseTest(CommandTest):
    def ask(self, *options):
        result = run(*options, "--json", cwd=self.folder)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return json.loads(result.stdout)

    def expected(self, exercise, setting):
        """The command's answer to the question, on the GPU and by the rules in `setting`."""
        options = setting + options_in_words(exercise)
        if "--regs" not in options and "--textbook" not in options:
            options += ["--regs", 1]
        if exercise.title == "The fullest SM":
            return max(
                exercise.options,
                key=lambda block: self.ask(*options, "--block", block.split()[0])["occupancy"],
            )
        reply = self.ask(*options)
        if exercise.title == "Textbook and hardware":
            claimed = exercise.number(r"an SM holds (\d+) block")
            self.assertEqual(self.ask(*options, "--textbook")["blocks_per_sm"], claimed)
            self.assertNotEqual(reply["blocks_per_sm"], claimed)
        return {
            "Occupancy": lambda: 100 * reply["occupancy"],
            "The limit": lambda: " and ".join(LIMITS.get(x, x) for x in reply["limited_by"]),
            "Blocks at once": lambda: reply["resident_blocks"],
            "Threads at once": lambda: reply["blocks_per_sm"] * reply["block"][0],
            "The largest block": lambda: reply["max_block_threads"],
            "A register budget": lambda: reply["budget"]["max_regs"],
            "A 2-D grid": lambda: "{} × {}".format(*reply["grid"]),
            "The last wave": lambda: (reply["grid"][0] - 1) % reply["resident_blocks"] + 1,
            "Why a launch fails": lambda: cause_of(reply["error"]),
            "A shared memory budget": lambda: reply["budget"]["max_dynamic_smem"],
            "Idle threads": lambda: reply["idle_threads"],
            "Textbook and hardware": lambda: reply["blocks_per_sm"],
        }[exercise.title]()

    def check_sheet(self, count, *options):
        sheet = self.output("exercise", "--answers", "--count", count, *options)
        exercises = list(read_markdown(sheet))
        self.assertEqual(len(exercises), count)
        for exercise in exercises:
            with self.subTest(exercise):
                setting = exercise.command[
                    : 4 if exercise.command[2].endswith(("sms", "-sm")) else 2
                ]
                expected = self.expected(
                    exercise, setting + ["--textbook"] * ("--textbook" in options)
                )
                if exercise.answer.endswith("%"):
                    self.assertAlmostEqual(float(exercise.answer[:-1]), expected, delta=0.051)
                else:
                    self.assertEqual(exercise.answer, str(expected))
                device = self.ask(*exercise.command)["device"]
                if named := re.search(r"GPU: (.*?)(, with|\. An SM)", exercise.text):
                    self.assertEqual(html.unescape(named[1].replace("\\", "")), device["name"])
        return exercises

    def test_a_thousand_answers_agree_with_the_command(self):
        exercises = self.check_sheet(1000, "--seed", "thousand")
        self.assertEqual(len({exercise.title for exercise in exercises}), 13)
        self.assertGreater(len({exercise.text for exercise in exercises}), 980)
        for title, options in [("The limit", 4), ("Why a launch fails", 5)]:
            answers = Counter(exercise.answer for exercise in exercises if exercise.title == title)
            self.assertEqual(len(answers), options, answers)
            self.assertLess(max(answers.values()), sum(answers.values()) / 2, answers)

    def test_textbook_answers_agree_with_the_command(self):
        self.check_sheet(48, "--textbook")

    def test_a_named_gpu_is_the_only_one(self):
        for options in [["--gpu", "Jetson TX2"], ["--gpu", "sm_60", "--sms", "7"]]:
            for exercise in self.check_sheet(26, *options):
                self.assertEqual(exercise.command[: len(options)], options)

    def test_an_invented_gpu_gets_the_kinds_that_it_can_answer(self):
        for fields, kinds in [(TOY, 5), (FULL_TOY, 11)]:
            toy = self.device_file(fields, "my toy.json")
            exercises = self.check_sheet(22, "--device", toy, "--textbook")
            self.assertEqual(len({exercise.title for exercise in exercises}), kinds)

    def test_warps_and_sectors_equal_a_count_of_each_thread(self):
        options = ["--kind", "divergence,coalescing", "--count", 60, "--answers"]
        for exercise in read_markdown(self.output("exercise", *options)):
            with self.subTest(exercise):
                count = count_warps if exercise.title == "Divergence" else count_sectors
                expected, check = count(exercise.text.replace("\\", ""))
                self.assertAlmostEqual(float(exercise.answer.rstrip("%")), expected, delta=0.051)
                self.assertIn(check, " ".join(self.output(*exercise.command).split()))

    def test_a_gpu_may_be_invented_on_the_command_line(self):
        options = ["--threads-per-sm", "1536", "--max-blocks-per-sm", "4"]
        for exercise in self.check_sheet(10, *options, "--textbook"):
            self.assertEqual(exercise.command[:4], options)

    def test_the_questions_of_a_seed_never_change(self):
        sheet = self.output("exercise", "--seed", "ada", "--count", 130, LC_ALL="de_DE.UTF-8")
        self.assertEqual(hashlib.sha256(sheet.encode()).hexdigest()[:16], "ca2c09b0ec542909")

    def test_a_sheet_begins_with_the_shorter_one_and_differs_from_another_seeds(self):
        short = self.output("exercise", "--seed", 7, "--count", 5)
        self.assertNotIn("Answer", short)
        self.assertTrue(self.output("exercise", "--seed", 7, "--answers").startswith(short))
        questions = [
            {e.text for e in read_markdown(self.output("exercise", "--seed", seed, "--answers"))}
            for seed in (7, 8)
        ]
        self.assertFalse(questions[0] & questions[1])

    def test_kinds_come_in_the_order_asked_for(self):
        options = ["--kind", "threads-at-once,blocks-at-once", "--gpu", "1080ti"]
        cores, sms, again = self.check_sheet(3, *options)
        self.assertIn("an SM holds 128 threads at once", cores.text)
        self.assertIn("the GPU holds 28 blocks at once", sms.text)
        self.assertEqual(again.title, cores.title)

    def test_gift_has_the_same_answers_and_escapes_its_syntax(self):
        name = "Toy <b>& {=a~b#c:\\n}"
        toy = self.device_file(dict(FULL_TOY, name=name))
        warps = ["--kind", "divergence,coalescing", "--count", 12]
        for options in [["--seed", "a::b"], warps, ["--device", toy, "--textbook"]]:
            exercises = read_markdown(self.output("exercise", "--answers", *options))
            gift = self.output("exercise", "--format", "gift", *options)
            _, rules, *questions = gift.strip().split("\n\n")
            self.assertNotIn("{", rules)
            for question in questions:
                self.check_gift_question(question, next(exercises))
            self.assertIsNone(next(exercises, None))
        self.assertIn(name, html.unescape(re.sub(r"\\(.)", r"\1", gift)))
        self.assertNotIn("<b>", gift)

    def check_gift_question(self, question, exercise):
        text = r"(?:\\.|[^\\~=#{}:\n])+"
        shape = rf"::{text}::\[html\]{text}{{(#?)\n((?:[=~]{text}(?::[\d.]+)?\n)+)####{text}\n}}"
        found = re.fullmatch(shape, question)
        self.assertTrue(found, question)
        answers = found[2].splitlines()
        if found[1]:
            value, tolerance = map(float, answers[0][1:].split(":"))
            self.assertLessEqual(abs(value - float(exercise.answer.rstrip("%"))), tolerance)
        else:
            self.assertIn("=" + exercise.answer, answers)
        if exercise.options:
            self.assertEqual([answer[1:] for answer in answers], exercise.options)
            self.assertEqual(sum(answer[0] == "=" for answer in answers), 1)

    def test_names_stay_text_in_markdown(self):
        toy = self.device_file(dict(TOY, name="Toy <b>& *x* [y](z)"))
        sheet = self.output("exercise", "--device", toy, "--textbook", "--seed", "<i>\x1b\n#")
        self.assertIn(r"Toy &lt;b&gt;&amp; \*x\* \[y\](z)", sheet)
        self.assertTrue(sheet.startswith("# CUDA launches: sheet &lt;i&gt;??\\#\n"))

    def test_bad_usage(self):
        toy = self.device_file(TOY)
        slots = self.device_file({"max_blocks_per_sm": 4}, "slots.json")
        for options, message in [
            (f"--device {slots} --textbook", "give it a max_threads_per_sm"),
            ("--count 0", "--count"),
            ("--count 1e9", "--count"),
            ("--seed=", "--seed"),
            ("--kind grid,pie", "there is no exercise 'pie'; choose among occupancy, limit"),
            ("--format pdf", "markdown or gift"),
            ("--gpu sm_80 --kind last-wave", "an SM count"),
            ("--gpu gtx580", "--textbook"),
            ("--sms 4", "needs a GPU"),
            (f"--device {toy}", "--textbook"),
        ]:
            self.assert_refused(["exercise", *options.split()], message)


if __name__ == "__main__":
    unittest.main()
