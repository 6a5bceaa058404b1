"""Counts the lab's transpose under Nsight Compute, for test_sectors.py to replay.

record_sectors.py LAB_TRANSPOSE > tests/data/sectors/transpose.tsv
"""

import csv
import subprocess
import sys

SHAPES = [(32, 8), (16, 16), (8, 32), (4, 64), (2, 128), (1, 256)]
METRICS = [
    f"l1tex__t_{what}_pipe_lsu_mem_global_op_{kind}.sum"
    for kind in ("ld", "st")
    for what in ("requests", "sectors")
]


def counted(*command: str) -> list[int]:
    """The metrics of the first launch."""
    ncu = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw"]
    ncu += ["--launch-count", "1", "--metrics", ",".join(METRICS)]
    output = subprocess.check_output([*ncu, *command], text=True)
    _units, row = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [int(float(row[metric].replace(",", ""))) for metric in METRICS]


if __name__ == "__main__":
    print("block", "loads", "load_sectors", "stores", "store_sectors", sep="\t")
    for x, y in SHAPES:
        print(f"{x}x{y}", *counted(sys.argv[1], str(x), str(y)), sep="\t", flush=True)
