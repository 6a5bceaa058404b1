"""Runs the lcadvise commands in the README and the docs, and checks the output that they show.

    docs.py [--refresh] [FILE]...      --refresh rewrites the shown output, keeping its cuts

A ```console block holds "$ command" lines, each followed by its output. A line of "..." stands
for any lines, and "..." within a line for any text. A command must exit with 0, unless the next
is "echo $?". In ```sh blocks of the README and the lab, only the exit status is checked.
Before a block, <!-- file: NAME --> saves its text under that name, and <!-- needs: WHAT --> skips
it. The commands of one document run in one scratch folder, with no GPU.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ENVIRONMENT, LCADVISE, ROOT

BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>file|needs): (?P<detail>[^\n]*) -->\n+)?"
    r"```(?P<language>\w*)\n(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND = r"(?:.*\\\n)*.*"
EXCHANGE = re.compile(rf"^\$ ({COMMAND})\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
OURS = re.compile(r"(?:(?:cat|echo|printf) [^|]*\| *)?(?:lcadvise|\./bootstrap run)\b")
STRICT = {"README.md", "teaching.md"}
CUT = "..."


def fits(shown, line):
    return re.fullmatch(".*".join(map(re.escape, shown.rstrip().split(CUT))), line.rstrip())


def matches(shown, lines):
    if not shown:
        return not lines
    if shown[0].strip() == CUT:
        return any(matches(shown[1:], lines[skip:]) for skip in range(len(lines) + 1))
    return bool(lines and fits(shown[0], lines[0]) and matches(shown[1:], lines[1:]))


def refreshed(shown, lines):
    """Each run of shown lines becomes the run of as many real lines that is most like it."""
    if all(line.strip() != CUT for line in shown):
        return [next((old for old in shown if CUT in old and fits(old, new)), new) for new in lines]
    runs = [
        run.splitlines()
        for run in re.split(r"^ *\.\.\. *\n", "\n".join(shown) + "\n", flags=re.MULTILINE)
    ]
    result, start = [], 0
    for number, run in enumerate(runs):

        def likeness(at, run=run):
            pairs = zip(run, lines[at:])
            return sum(
                1 if fits(a, b) else difflib.SequenceMatcher(None, a, b).ratio() for a, b in pairs
            )

        at = max(range(start, len(lines) + 1), key=likeness) if number and run else start
        at = max(start, len(lines) - len(run)) if number == len(runs) - 1 else at
        start = at + len(run)
        result += [CUT] * (number > 0)
        result += [old if fits(old, new) else new for old, new in zip(run, lines[at:start])]
    return result


class Document:
    def __init__(self, path, folder):
        self.path, self.folder = path, folder
        self.count, self.faults, self.stale = 0, [], []
        self.status = None  # Of the last command, if it was run.
        for name in ["docs", "examples", "tests"]:
            (folder / name).symlink_to(ROOT / name)
        (folder / "bin").mkdir()
        (folder / "bin/lcadvise").symlink_to(LCADVISE)
        self.text = BLOCK.sub(self.check_block, path.read_text(encoding="utf-8"))

    def run(self, command, may_fail):
        self.count += 1
        result = subprocess.run(
            command.replace("./bootstrap run", "lcadvise"),
            shell=True,
            cwd=self.folder,
            env=dict(ENVIRONMENT, PATH=f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if result.returncode and not may_fail:
            self.faults.append(f"$ {command}\nexits with {result.returncode}:\n{result.stdout}")
        return result

    def check_exchange(self, exchange):
        command, shown = exchange[1], exchange[2].rstrip("\n")
        if OURS.match(command):
            result = self.run(command, exchange.string.startswith("$ echo $?", exchange.end()))
            self.status, output = result.returncode, result.stdout
        elif command == "echo $?" and self.status is not None:
            output = str(self.status)
        else:
            self.status = None
            return exchange[0]
        lines = [line.rstrip() for line in output.rstrip("\n").splitlines()]
        if matches(shown.splitlines(), lines):
            return exchange[0]
        fresh = refreshed(shown.splitlines(), lines)
        changes = difflib.unified_diff(shown.splitlines(), fresh, "shown", "printed", lineterm="")
        self.stale.append("\n".join([f"$ {command}", *changes]))
        return "\n".join([f"$ {command}", *fresh, ""]) + exchange[2][len(shown) + 1 :]

    def check_block(self, block):
        body = block["body"]
        if block["mark"] == "file":
            (self.folder / block["detail"]).write_text(body, encoding="utf-8")
        elif not block["mark"] and block["language"] == "console":
            self.status = None
            body = EXCHANGE.sub(self.check_exchange, body)
        elif not block["mark"] and block["language"] == "sh" and self.path.name in STRICT:
            for command in filter(OURS.match, re.findall(COMMAND, body)):
                self.run(command, may_fail=False)
        return block[0][: block.start("body") - block.start()] + body + "```"


def main(arguments):
    refresh = "--refresh" in arguments
    paths = [Path(name) for name in arguments if name != "--refresh"]
    failed = False
    for path in paths or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as folder:
            document = Document(path, Path(folder))
        if path.name in STRICT and not document.count:
            document.faults.append("no command was found")
        if refresh and document.stale:
            path.write_text(document.text, encoding="utf-8")
        print(f"{path}: {document.count} commands", *document.faults, *document.stale, sep="\n")
        failed |= bool(document.faults or (document.stale and not refresh))
    if failed:
        print("If the new output is right, run: python3 tests/docs.py --refresh")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
