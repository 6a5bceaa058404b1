"""What the wheel holds beside the Python files, and the one kind of failure."""

from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).resolve().parent
COMMAND = str(_FOLDER / "bin/lcadvise")


class Error(Exception):
    """A failure, in one line that names the place, the cause and the next step."""

    advice: Any = None
    """The whole Advice, if advise() raised this for a launch that cannot run."""


def get_include() -> str:
    """The folder that holds lcadvise/cuda.h, for building C++ against this package."""
    return str(_FOLDER / "include")


def get_library() -> str:
    """The path of liblcadvise, for linking against it."""
    return str(_FOLDER / "lib/liblcadvise.so.0")
