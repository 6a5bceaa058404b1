"""Keywords as the command's options, and running the command on them."""

import os
import subprocess
import warnings
from collections.abc import Mapping
from typing import Any

from ._install import COMMAND, Error
from ._kernels import is_triton, triton_options

_REPEATED = ("gpu", "device")


def _spell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "x".join(map(_spell, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def run(words: list[str], options: Mapping[str, Any]) -> tuple[str, bool]:
    """What the command prints, and whether every launch in it can run."""
    if is_triton(options.get("source")):
        options = {**options, **triton_options(options["source"])}
    words = [COMMAND, *words]
    piped = b""
    for name, value in options.items():
        flag = "--from" if name == "source" else "--" + name.replace("_", "-")
        if isinstance(value, bytes):
            piped, value = value, "-"
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            several = name in _REPEATED and isinstance(value, tuple | list)
            words += [f"{flag}={_spell(one)}" for one in (value if several else [value])]
    try:
        done = subprocess.run(words, input=piped, capture_output=True, check=False)
    except (OSError, ValueError) as error:
        raise Error(f"the options cannot be passed on: {error}; give long text as bytes") from error
    said = [line.removeprefix("lcadvise: ") for line in done.stderr.decode().splitlines()]
    if done.returncode not in (0, 1) or not done.stdout:
        raise Error(said[-1] if said else f"the command ended with status {done.returncode}")
    if done.returncode == 0 and "--json" in words:
        for line in said:
            warnings.warn(line, stacklevel=3)
    return done.stdout.decode(), done.returncode == 0
