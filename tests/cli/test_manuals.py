"""The man pages, docs/command.md and both completions keep step with --help and the headers."""

import os
import re
import shutil
import subprocess
import unittest

from harness import LCADVISE, ROOT, CommandTest, environment

PACKAGING = ROOT / "packaging"
OPTION = r"--[a-z][a-z0-9-]*"

BASH = """
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_lcadvise "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""
ZSH = """
_arguments() { print -l -- "$@" }
_describe() { print -l -- ${${(P)2}%%:*} }
complete() { words=("$@") CURRENT=$# PREFIX=$@[-1]; source $SCRIPT }
complete "$@"
"""


def shell(*command, **variables):
    return subprocess.check_output(command, text=True, env=environment(variables)).splitlines()


class Manuals(CommandTest):
    def setUp(self):
        listing = self.text("--help").split("\nCommands")[1].split("\n\n")[0]
        self.commands = re.findall(r"^  ([a-z]+) ", listing, re.MULTILINE)
        self.options = {
            command: set(re.findall(rf"^  (?:-., )?({OPTION})", text, re.MULTILINE))
            for command in ["", *self.commands]
            for text in [self.text(f"{command} --help")]
        }

    def test_help_fits_a_terminal(self):
        for command in self.options:
            for line in self.text(f"{command} --help").splitlines():
                self.assertLessEqual(len(line), 80, line)

    def test_the_man_page_has_each_option_and_no_other(self):
        page = (PACKAGING / "man/lcadvise.1").read_text().replace("\\-", "-")
        entries = re.findall(r"^\.TP\n(.*)", page, re.MULTILINE)
        described = set(re.findall(OPTION, "\n".join(entries)))
        self.assertEqual(described, {"--version"}.union(*self.options.values()))
        for command in self.commands:
            self.assertIn(f"\n.SS {command}", page)

    def test_the_manual_has_each_json_key_and_no_unknown_option(self):
        page = (ROOT / "docs/command.md").read_text()
        self.assertLessEqual(set(re.findall(OPTION, page)), self.options[""])
        answer = self.answer("--gpu t4 --regs 99 --block 1024 --blocks-per-sm 1 --explain", 1)
        for key in [*answer, *answer["kernel"], *answer["budget"], *answer["steps"][0]]:
            self.assertIn(f"`{key}`", page)

    def test_the_api_page_has_each_public_function_and_no_other(self):
        headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
        code = re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL)
        declared = set(re.findall(r"\b(advise_launch|lca_(?!live_)\w*[a-z0-9])\((?!\*)", code))
        names, rest = (PACKAGING / "man/lcadvise.3").read_text().split("\n.SH SYNOPSIS")
        self.assertEqual(set(re.findall(r"^\w+_\w+", names, re.MULTILINE)), declared)
        self.assertLessEqual(declared, set(re.findall(r"\w+", rest)))

    def test_one_version_everywhere(self):
        version = self.text("--version").split()[1]
        for path in ("configure.ac", "debian/changelog", "ChangeLog"):
            self.assertIn(version, (ROOT / path).read_text(), path)
        for page in (PACKAGING / "man").iterdir():
            self.assertIn(f"lcadvise {version}", page.read_text())

    @unittest.skipUnless(shutil.which("bash"), "needs bash")
    def test_bash_completion(self):
        def offered(*words):
            script = PACKAGING / "completion/lcadvise"
            return set(shell("bash", "-c", BASH, script, LCADVISE, *words)) - {""}

        self.assertEqual(offered(""), {*self.commands, *self.options[""], "--version"})
        for command in self.commands:
            self.assertEqual(offered(command, "--"), self.options[command])
        self.assertEqual(offered("--pow2", "--mapping", ""), {"each", "stride", "rows", "warps"})
        self.assertEqual(offered("--mapping", "=", "s"), {"stride"})
        self.assertLessEqual({"h100", "h200"}, offered("--gpu", "h"))
        self.assertIn("sm_86", offered("--gpu", "sm_"))
        self.assertEqual(offered("--regs", ""), set())

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh_completion(self):
        def offered(*words):
            script = os.fspath(PACKAGING / "completion/_lcadvise")
            return shell("zsh", "-f", "-c", ZSH, "zsh", LCADVISE, *words, SCRIPT=script)

        self.assertEqual(offered(""), self.commands)
        for command, options in self.options.items():
            specs = "\n".join(offered(*command.split(), "--"))
            self.assertEqual(set(re.findall(f"^{OPTION}", specs, re.MULTILINE)), options)
        self.assertRegex(
            "\n".join(offered("--")), r"(?s)\bh100\b.*:_files.*\(each stride rows warps\)"
        )


if __name__ == "__main__":
    unittest.main()
