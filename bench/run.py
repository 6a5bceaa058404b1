"""What `lcadvise run` costs and saves. It needs a GPU.

run.py LCADVISE launch RUN_OVERHEAD     the time that it adds to one launch
run.py LCADVISE programs LIST           each program alone, under it, and under Nsight Compute

Each line of LIST is a name and a command. What the programs print is kept in --keep's folder.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

REPEATS = 3
# With its default metrics, and without changing the GPU's clocks.
PEER = ["ncu", "--clock-control", "none", "--log-file", "/dev/null"]
TIMED_OUT = 124
WAYS = ["alone", "run", "ncu"]
GPU = threading.Lock()


def launch_cost(lcadvise: str, program: str, folder: Path) -> None:
    run = [lcadvise, "run", "--json", "-o", str(folder / "report")]
    saved = str(folder / "launches.json")
    subprocess.run([*run, "--save", saved, "--", program], check=True, capture_output=True)
    ways = {
        "alone": [],
        "--trials none": [*run, "--trials", "none", "--"],
        "default": [*run, "--"],
        "--apply": [*run, "--apply", saved, "--"],
    }
    times: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(REPEATS):
        for way, prefix in ways.items():
            times[way].append(float(subprocess.check_output([*prefix, program])) / 1000)
    row = json.loads((folder / "report").read_text())
    alone = statistics.median(times["alone"])
    for way, each in times.items():
        middle = statistics.median(each)
        print(f"{way:14} {middle:5.2f} µs a launch  {middle - alone:+.2f}  {each}")
    print(f"--apply replaced {row['applied']} of {row['count']} launches")


def timed(command: list[str], limit: int, output: Path, mark: str) -> tuple[float, int]:
    """Seconds and exit status. It has the GPU to itself until it prints the mark, or ends."""
    limited = ["timeout", "--kill-after=1", str(limit), "stdbuf", "-oL", *command]
    with output.open("wb") as file:
        with GPU:
            began = time.monotonic()
            child = subprocess.Popen(limited, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT)
            assert child.stdout
            for line in child.stdout:
                file.write(line)
                if mark and mark.encode() in line:
                    break
        file.write(child.stdout.read())
    status = child.wait()
    return time.monotonic() - began, status


def program_cost(options: argparse.Namespace, folder: Path, line: str) -> str:
    name, *command = shlex.split(line)
    report = folder / f"{name}.json"
    prefixes = {
        "alone": [],
        "run": [options.lcadvise, "run", "--json", "-o", str(report), "--"],
        "ncu": PEER,
    }
    cells = [name]
    for way in options.ways:
        output = folder / f"{name}.{way}"
        seconds, status = timed([*prefixes[way], *command], options.limit, output, options.mark)
        failure = f" (exit {status})" if status else ""
        cells.append(f">{options.limit}" if status == TIMED_OUT else f"{seconds:.1f}{failure}")
    rows = list(map(json.loads, report.read_text().splitlines())) if report.exists() else []
    total = sum(row["total_nanoseconds"] for row in rows)
    saved = sum(row["saved_nanoseconds"] for row in rows)
    return "\t".join([*cells, f"{total / 1e6:.2f}", f"{saved / (total or 1):.0%}"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lcadvise")
    parser.add_argument("what", choices=["launch", "programs"])
    parser.add_argument("file")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--mark", help="what a program prints once it is done with the GPU")
    parser.add_argument("--limit", type=int, default=600, help="seconds for each run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if options.what == "launch":
            launch_cost(options.lcadvise, options.file, folder)
            return
        print("program", *(f"{way} s" for way in options.ways), "GPU ms", "saved", sep="\t")
        lines = Path(options.file).read_text().splitlines()
        with ThreadPoolExecutor(os.cpu_count() if options.mark else 1) as pool:
            for row in pool.map(lambda line: program_cost(options, folder, line), lines):
                print(row, flush=True)


if __name__ == "__main__":
    main()
