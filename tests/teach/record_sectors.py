"""Records the sectors that Nsight Compute counts on a GPU, for test_sectors.py to replay.

record_sectors.py FOLDER      writes transpose.tsv and one_warp.tsv there
"""

import csv
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHAPES = [(32, 8), (16, 16), (8, 32), (4, 64), (2, 128), (1, 256)]
METRICS = [
    f"l1tex__t_{what}_pipe_lsu_mem_global_op_{kind}.sum"
    for kind in ("ld", "st")
    for what in ("requests", "sectors")
]
TYPES = {"char": 1, "short": 2, "float": 4, "double": 8, "float4": 16}


def counted(command, launches, text=""):
    """The metrics of each of the first launches."""
    ncu = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw"]
    ncu += ["--launch-count", launches, "--metrics", ",".join(METRICS)]
    output = subprocess.check_output(list(map(str, ncu + command)), input=text, text=True)
    _units, *rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [[int(float(row[metric].replace(",", ""))) for metric in METRICS] for row in rows]


def drawn_access(draw):
    block = draw.choice([(256, 1, 1), (20, 1, 1), (16, 16, 1), (12, 12, 1), (3, 40, 1), (4, 4, 4)])
    size = [draw.choice([side * 3, side * 3, draw.randint(1, side)]) for side in block]
    step = draw.choice([0, 1, 1, 1, -1, 2, 3, 7, 8, 33, 1001])
    index = [
        step,
        draw.choice([0, 1, 76, 1001, 1024]),
        draw.choice([4, 5000]),
        draw.randint(32, 64),
    ]
    return draw.choice(list(TYPES)), block, size, index


def write(path, heading, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [heading.split(), *rows]))


def build(scratch):
    for source in [HERE / "one_warp.cu", HERE.parents[1] / "examples/lab_transpose.cu"]:
        subprocess.check_call(["nvcc", "-arch=native", source, "-o", scratch / source.stem])


def record(folder, scratch):
    write(
        folder / "transpose.tsv",
        "block loads load_sectors stores store_sectors",
        [[f"{x}x{y}", *counted([scratch / "lab_transpose", x, y], 1)[0]] for x, y in SHAPES],
    )
    draw = random.Random(1)
    cases = [drawn_access(draw) for _ in range(100)]
    text = "".join(" ".join(map(str, [TYPES[t], *b, *s, *i])) + "\n" for t, b, s, i in cases)
    rows = []
    for (name, *shapes, index), counts in zip(cases, counted([scratch / "one_warp"], 100, text)):
        access = "{} a[{}*x + {}*y + {}*z + {}]".format(name, *index)
        rows.append([*("x".join(map(str, sides)) for sides in shapes), access, counts[1]])
    write(folder / "one_warp.tsv", "block size access sectors", rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        record(Path(sys.argv[1]), Path(scratch))
