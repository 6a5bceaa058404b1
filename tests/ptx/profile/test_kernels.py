"""Checks the traits of the kernels in tests/data/ptx against the comment above each.

The PTX kept beside each source is always checked. Where nvcc is present, so is what it makes now
with other options. To renew the kept PTX: nvcc -O3 -arch=sm_90 -ptx NAME.cu
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(os.environ["top_srcdir"]) / "tests/data/ptx"
SHOW = Path(os.environ["top_builddir"]) / "tests/ptx/profile/show_traits"
OTHER_BUILDS = [["-G"], ["-lineinfo", "-use_fast_math"]]
NOT_ABOUT_THE_LAUNCH = re.compile(r" (halo=\d+|per_trip=\d+|index32|index64|dynamic_smem)")


def expectations(source):
    pattern = r"\n((?:// .*\n)+)KERNEL (?:__launch_bounds__\S+ )?(\w+)"
    found = {
        name: [line[3:] for line in comment.splitlines()]
        for comment, name in re.findall(pattern, source)
    }
    assert len(found) == source.count("\nKERNEL "), "a kernel has no comment"
    return found


def faults(source, ptx, check_work):
    shown = subprocess.run([SHOW, ptx], check=True, capture_output=True, text=True).stdout
    descriptions = dict(re.findall(r"^(\w+): (.*\n(?: .*\n)*)", shown, re.MULTILINE))
    for name, (launch, *work) in expectations(source.read_text()).items():
        text = descriptions[name]
        wrong = [launch] if NOT_ABOUT_THE_LAUNCH.sub("", text.split("\n")[0]) != launch else []
        if check_work:
            wrong += [part for part in work if (part.lstrip("!") in text) == part.startswith("!")]
        if wrong:
            yield f"{ptx.name}: {name} should show {wrong}, but shows {text}"


def all_faults(scratch):
    nvcc = os.environ.get("NVCC")
    for source in sorted(DATA.glob("*.cu")):
        for ptx in sorted(DATA.glob(f"{source.stem}*.ptx")):
            yield from faults(source, ptx, check_work=ptx.stem == source.stem)
        for options in OTHER_BUILDS if nvcc else []:
            ptx = scratch / f"{source.stem}{options[0]}.ptx"
            subprocess.run([nvcc, *options, "-ptx", source, "-o", ptx], check=True)
            yield from faults(source, ptx, check_work=False)


with tempfile.TemporaryDirectory() as folder:
    sys.exit("".join(all_faults(Path(folder))) or None)
