"""Redraws Figure 3 of the LEARCH paper: the plan for its Figure 1, by the reader that never saw that floor."""

import argparse
import textwrap
from pathlib import Path

import numpy as np
from directions import folds_of
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.mapping.grid import FREE

OPENING = "Start with back to long wall of windows"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stata", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="where the trained readers are kept")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    folds = folds_of(options.stata, options.cache, [0])
    [(fold, direction)] = [(own, each) for own in folds for each in own.floor.directions if OPENING in each.text]
    site, grid = fold.floor.site, fold.floor.site.grid
    assert grid
    task = ClauseTask(direction.text, fold.reader.steps(direction.text), fold.floor.viewpoints[direction.start], None)
    planner = SegmentPlanner(fold.terrain, task, fold.reader.cost(fold.terrain))

    figure = Figure(figsize=(9, 7), layout="constrained")
    axes, corner = figure.subplots(), np.add(grid.origin, np.multiply(grid.cells.shape[::-1], grid.resolution))
    extent = grid.origin[0], corner[0], grid.origin[1], corner[1]
    axes.imshow(grid.cells != FREE, cmap="Greys", vmax=6, origin="lower", extent=extent)
    keys = []
    for number, part in enumerate(planner.parts(planner.best_end()), 1):
        colour, points = colormaps["tab10"]((number - 1) % 10), np.array([site.positions[at] for at in part.route])
        axes.plot(points[:, 0], points[:, 1], color=colour, linewidth=3, marker="o", markevery=[-1], markersize=5)
        offset = (9 if number % 2 else -18, 3)
        axes.annotate(str(number), points[-1, :2], offset, textcoords="offset points", color=colour, weight="bold")
        label = f"{number}. {part.clause}{part.landmark and f' [{part.landmark}]'}"
        keys.append(Line2D([], [], color=colour, linewidth=3, label=textwrap.fill(label, 48)))
    axes.plot(*fold.floor.anchors[direction.goal], "k*", markersize=13)
    keys.append(Line2D([], [], color="k", marker="*", linestyle="", markersize=11, label="The goal"))
    (west, south, _), (east, north, _) = fold.terrain.segments.positions.min(0), fold.terrain.segments.positions.max(0)
    axes.set(xlim=(west - 3, east + 3), ylim=(south - 3, north + 3), xlabel="m", ylabel="m")
    figure.legend(handles=keys, loc="outside right center", frameon=False, fontsize=9, labelspacing=0.8)
    figure.savefig(options.out, dpi=90)


if __name__ == "__main__":
    main()
