"""Running `ask`, whose source describes the questions and the answers."""

import subprocess
import tempfile
from dataclasses import dataclass

from support import LCADVISE

ASK = LCADVISE.parent / "tests/ptx/prove/ask"


@dataclass
class Answer:
    name: str
    verdict: str
    reason: str
    same_as: list[int]
    covering: list[int]


def ask(ptx: str, questions: str) -> list[Answer]:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(ptx)
        file.flush()
        lines = subprocess.check_output([ASK, file.name], input=questions, text=True).splitlines()
    return [
        Answer(name, verdict, reason, [*map(int, same.split())], [*map(int, covering.split())])
        for name, verdict, reason, same, covering in (line.split("\t") for line in lines)
    ]
