"""Holds src/ to the layout in docs/architecture.md."""

import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(os.environ.get("top_srcdir", Path(__file__).resolve().parents[1]))
SRC = ROOT / "src"
SYSTEM_CALL = re.compile(r"\bpthread_\w+\(|\bdl(open|sym|addr|_iterate_phdr)\(|\"/proc/")


def name(path: Path) -> str:
    return str(path.relative_to(SRC))


def faults() -> Iterator[str]:
    manual = (ROOT / "docs/architecture.md").read_text()
    layers = re.findall(r"^\| `src/([\w/]+)` \|", manual, re.MULTILINE)
    files = sorted(path for path in SRC.glob("*/**/*") if path.suffix in (".c", ".h", ".def"))
    uses: dict[str, set[str]] = {}
    lines: dict[str, int] = {}
    for path in files:
        text, folder = path.read_text(), name(path.parent)
        top = folder.split("/")[0]
        lines[top] = lines.get(top, 0) + text.count("\n")
        if folder not in layers:
            yield f"{name(path)}: docs/architecture.md does not list src/{folder}"
            continue
        if f"src/{name(path)}" not in (path.parent / "local.mk").read_text():
            yield f"{name(path)}: its folder's local.mk does not list it"
        if SYSTEM_CALL.search(text) and not name(path).startswith(("base/os", "inject/")):
            yield f"{name(path)}: reach the operating system through base/os.h"
        module = name(path.with_suffix(""))
        for header in map(Path, re.findall(r'^#include "(.+)"', text, re.MULTILINE)):
            if str(header.parent) not in layers[: layers.index(folder) + 1]:
                yield f"{name(path)}: includes {header}, from a folder that is not above its own"
            uses.setdefault(module, set()).update({str(header.with_suffix(""))} - {module})
    for listing in SRC.glob("*/**/local.mk"):
        for file in re.findall(r"\bsrc/([\w/]+\.[ch])\b", listing.read_text()):
            if (SRC / file).parent != listing.parent:
                yield f"{name(listing)}: lists {file}, of another folder"
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        yield "a circle of includes: " + " <- ".join(error.args[1])
    for top, count in lines.items():
        if 4 * count > sum(lines.values()):
            yield f"src/{top} holds {count} of {sum(lines.values())} lines, over a quarter; split it"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
