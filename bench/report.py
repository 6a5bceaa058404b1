#!/usr/bin/env python3
"""Summarises the table that launch_speed prints, and draws it as a chart."""

import argparse
import csv
import html
import pathlib
import statistics

Row = dict[str, str]

POLICIES = {
    "nvidia": "NVIDIA's recommender",
    "textbook": "textbook: 256, 16×16",
    "expert": "expert: 256, 32×8",
    "sizes": "lcadvise, from sizes",
    "code": "lcadvise, reading the code",
    "random": "eight random trials",
    "tuner": "lcadvise, eight trials",
}
SETS = {"sweeps": "Kernels in the fit", "held-out": "Kernels outside the fit"}

LABELS_WIDTH, PANEL_WIDTH, PANEL_GAP, TOP, ROW_HEIGHT = 200, 270, 30, 66, 28


def scores(rows: list[Row], kernel_set: str, policy: str) -> list[float]:
    """The speed of each case as a share of its best launch's, lowest first."""
    return sorted(float(r["best"]) / float(r[policy]) for r in rows if r["set"] == kernel_set)


def print_summary(gpu: str, rows: list[Row]) -> None:
    print(f"{gpu:28}" + "".join(f"{name + ': geomean':>20}   p10 worst" for name in SETS))
    for policy, label in {**POLICIES, "idle_tuner": "the same, on an idle GPU"}.items():
        print(f"{label:28}", end="")
        for name in SETS:
            found = scores(rows, name, policy)
            mean = statistics.geometric_mean(found)
            print(f"{mean:20.3f} {found[len(found) // 10]:5.2f} {found[0]:5.2f}", end="")
        print()
    launches = [int(r["tuner_launches"]) for r in rows]
    print(
        f"The tuner settled after {statistics.median(launches):.0f} launches at the median, "
        f"and {max(launches)} at most."
    )


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{html.escape(content)}</text>'


def panel(title: str, means: dict[str, float], left: int) -> list[str]:
    bottom = TOP + ROW_HEIGHT * len(means)
    parts = [text(left, TOP - 10, title, 'font-weight="bold"')]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x = left + tick * PANEL_WIDTH
        parts.append(f'<path d="M{x} {TOP}V{bottom}" stroke="#ccc"/>')
        parts.append(text(x, bottom + 16, f"{tick:g}", 'text-anchor="middle"'))
    for index, (label, mean) in enumerate(means.items()):
        fill, ink = ("#0b5394", "#fff") if "lcadvise" in label else ("#bbb", "#000")
        y, width = TOP + index * ROW_HEIGHT + 4, mean * PANEL_WIDTH
        parts.append(f'<rect x="{left}" y="{y}" width="{width:.1f}" height="20" fill="{fill}"/>')
        parts.append(
            text(left + width - 5, y + 15, f"{mean:.3f}", f'text-anchor="end" fill="{ink}"')
        )
    return parts


def chart(gpu: str, panels: dict[str, dict[str, float]]) -> str:
    """Each panel has a title, and a score under each of the same labels."""
    labels = next(iter(panels.values()))
    width = LABELS_WIDTH + len(panels) * (PANEL_WIDTH + PANEL_GAP)
    height = TOP + ROW_HEIGHT * len(labels) + 48
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">'
        ),
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(12, 26, f"Speed of the chosen launch, measured on {gpu}", 'font-size="17"'),
        text(12, height - 10, "Geometric mean over kernels and sizes; 1 is the best launch found"),
    ]
    for index, label in enumerate(labels):
        parts.append(
            text(LABELS_WIDTH - 10, TOP + index * ROW_HEIGHT + 19, label, 'text-anchor="end"')
        )
    for index, (title, means) in enumerate(panels.items()):
        parts += panel(title, means, LABELS_WIDTH + index * (PANEL_WIDTH + PANEL_GAP))
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=pathlib.Path)
    parser.add_argument("chart", type=pathlib.Path, help="the SVG file to write")
    args = parser.parse_args()
    title, *lines = args.table.read_text(encoding="utf-8").splitlines()
    gpu, rows = title.lstrip("# "), list(csv.DictReader(lines, delimiter="\t"))
    print_summary(gpu, rows)
    panels = {
        title: {
            label: statistics.geometric_mean(scores(rows, name, policy))
            for policy, label in POLICIES.items()
        }
        for name, title in SETS.items()
    }
    args.chart.write_text(chart(gpu, panels), encoding="utf-8")


if __name__ == "__main__":
    main()
