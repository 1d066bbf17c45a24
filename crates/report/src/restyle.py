"""Draw flatrate's figures again with matplotlib, from their CSV files. Copy it and edit freely.

    python restyle.py [FIGURE.csv ...]

Writes FIGURE-restyled.pdf. With no argument, it draws every figure in its own folder.
"""

import csv
import re
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Rows = list[dict[str, str]]

STYLE = {"font.size": 9, "legend.fontsize": 7, "lines.markersize": 4}
# Embed TrueType: many venues reject the default, Type 3 fonts.
STYLE |= {"pdf.fonttype": 42, "ps.fonttype": 42}
PANEL_INCHES = (3.5, 3.6)
SHAPES = "circle square up down left right plus cross star diamond"
MARKERS = dict(zip(SHAPES.split(), "os^v<>PX*D", strict=True))


def split(rows: Iterable[dict[str, str]], column: str) -> list[Rows]:
    return [list(group) for _, group in groupby(rows, lambda row: row[column])]


def typeset(text: str) -> str:
    """Turn n^(−1/4) and θ_t into mathtext."""
    script = r"(\^|(?<=[α-ω])_)(?:\(([\w−+./ ]+)\)|(\d+|[^\W_]))"
    plain = text.removeprefix("'").replace("$", r"\$")
    return re.sub(script, lambda m: f"${m[1]}{{{m[2] or m[3]}}}$", plain)


def draw_curve(axes: Axes, rows: Rows) -> None:
    """The first row of a curve holds its look."""
    look, kind = rows[0], rows[0]["kind"]
    x, y, low, high = (
        [float(row[column] or "nan") for row in rows] for column in ("x", "y", "low", "high")
    )
    label = typeset(f"{look['series']}  {look['detail']}".strip())
    line = "--" if look["dashed"] == "true" else "-"
    if kind == "level":
        axes.axhline(y[0], color=look["colour"], ls=line, lw=0.9, label=label)
        return
    loose = kind in ("diamond", "cells")
    axes.plot(
        x,
        y,
        label=label,
        color=look["colour"],
        linestyle="" if loose else line,
        drawstyle="steps-post" if kind == "steps" else "default",
        marker="" if kind == "guide" else MARKERS[look["marker"]],
        markerfacecolor="white" if look["hollow"] == "true" else look["colour"],
        markevery=None if loose or len(rows) < 25 else 0.15,
        zorder=3 if kind == "diamond" else 2,
    )
    if look["low"]:
        top = axes.get_ylim()[1]
        high = [min(value, top) for value in high]
        axes.fill_between(x, low, high, color=look["colour"], alpha=0.15, lw=0)


def draw_panel(axes: Axes, rows: Rows) -> None:
    """The first row of a panel holds its axes."""
    first = rows[0]
    if first["title"]:
        axes.set_title(typeset(first["title"]))
    for name in "xy":
        axes.set(**{f"{name}scale": first[f"{name}_scale"]})
        limits = float(first[f"{name}_min"]), float(first[f"{name}_max"])
        label = typeset(first[f"{name}_label"])
        axes.set(**{f"{name}lim": limits, f"{name}label": label})
    for curve in split(rows, "curve"):
        draw_curve(axes, curve)


def main() -> None:
    plt.rcParams.update(STYLE)  # type: ignore[arg-type]
    paths = [Path(name) for name in sys.argv[1:]]
    for path in paths or sorted(Path(__file__).parent.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            reader = csv.DictReader(file)
            is_figure = "curve" in (reader.fieldnames or [])
            panels = split(reader, "panel") if is_figure else []
        if not panels:
            print(f"{path}: skipped, as it holds no figure", file=sys.stderr)
            continue
        across, down = min(len(panels), 2), (len(panels) + 1) // 2
        size = (PANEL_INCHES[0] * across, PANEL_INCHES[1] * down)
        figure = plt.figure(figsize=size, layout="constrained")
        for number, rows in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, number)
            draw_panel(axes, rows)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), frameon=False)
        target = path.with_name(f"{path.stem}-restyled.pdf")
        figure.savefig(target)
        plt.close(figure)
        print(target)


if __name__ == "__main__":
    main()
