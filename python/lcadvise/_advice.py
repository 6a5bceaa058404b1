"""The command's answers as objects, which a notebook shows as a table and a plot."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from ._command import run
from ._install import Error

# These shape the answer, and `lcadvise plot` does not take them.
_ANSWER_OPTIONS = ("top", "explain", "blocks_per_sm")


class Record(dict[str, Any]):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no key {name!r}; there are {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Plot(str):
    """A picture as SVG text."""

    def _repr_svg_(self) -> str:
        return str(self)


def plot(kind: str | None = None, **options: Any) -> Plot:
    """What `lcadvise plot --kind KIND` draws. The keywords are as for advise()."""
    return Plot(run(["plot"], {"kind": kind, **options})[0])


def _shape(sides: list[int] | None) -> str:
    return "×".join(map(str, sides or [])).removesuffix("×1").removesuffix("×1") or "–"


def _cells(launch: Record) -> list[str]:
    limits = ", ".join(launch.limited_by).replace("_", " ")
    occupancy = f"{launch.occupancy:.0%}"
    return [_shape(launch.grid), _shape(launch.block), occupancy, launch.blocks_per_sm, limits]


def _table(first: list[str], rows: Iterable[list[str]]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    heading = row("th", [*first, "Grid", "Block", "Occupancy", "Blocks per SM", "Limited by"])
    return f"<table>{heading}{''.join(row('td', cells) for cells in rows)}</table>"


class Advice(Record):
    """One line of `lcadvise --json`. str() gives the command's report."""

    def __init__(self, members: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        super().__init__(members)
        self._options = options

    def plot(self, kind: str | None = None) -> Plot:
        """A picture of this launch; `kind` is as for `lcadvise plot`."""
        return plot(kind, **{k: v for k, v in self._options.items() if k not in _ANSWER_OPTIONS})

    def __str__(self) -> str:
        return run([], self._options)[0]

    def _repr_html_(self) -> str:
        judged = self._options.get("block") is not None
        others = [self.instead] if self.instead else [] if judged else self.alternatives
        rows = [["Yours" if judged else "Advised", *_cells(self)]]
        rows += [["Instead" if judged else "Alternative", *_cells(one)] for one in others]
        lines = [self.reason, *(note.message for note in self.notes)]
        lines += [f"{step.title}: {step.working}" for step in self.get("steps", [])]
        try:
            picture = str(self.plot())
        except Error:
            picture = ""
        return (
            f"<p><b>{escape(self.safety)}</b>: {escape(self.safety_reason)}</p>"
            f"{_table([''], rows)}"
            f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines if line)}</ul>"
            f"{picture[picture.find('<svg') :]}"
        )


class Answers(list[Record]):
    """The lines of `lcadvise --json` for several kernels or GPUs. One that cannot run has `error`."""

    def __init__(self, lines: Iterable[Record], options: Mapping[str, Any]) -> None:
        super().__init__(lines)
        self._options = options

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"{len(self)} answers have no one {name!r}; index them, or name a gpu= and a kernel="
        )

    def __str__(self) -> str:
        return run([], self._options)[0]

    def _repr_html_(self) -> str:
        rows = ([a.device.name or "", a.kernel.demangled or "", a.safety, *_cells(a)] for a in self)
        return _table(["GPU", "Kernel", "Safety"], rows)


def advise(source: Any = None, **options: Any) -> Any:
    """Answer as the lcadvise command does: an Advice, or Answers for several kernels or GPUs.

    Keywords are the command's options, such as gpu="a100", regs=34, size=(1920, 1080), pow2=True.
    `source` is --from: a path, a file's bytes, or a compiled Triton kernel.
    """
    options = {"source": source, **options}
    output, runs = run(["--json"], options)
    lines = [json.loads(line, object_hook=Record) for line in output.split("\n") if line]
    if len(lines) > 1:
        return Answers(lines, options)
    advice = Advice(lines[0], options)
    if not runs:
        error = Error(advice.error.message)
        error.advice = advice
        raise error
    return advice
