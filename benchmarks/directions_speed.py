"""The clause planner's time and memory against the number of clauses and of viewpoints.

Larger sites are copies of Stata's first floor side by side, joined into one graph.
"""

import argparse
import resource
import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from aps_nav.datasets.stata import read_floors
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.reader import load_reader
from aps_nav.directions.terrain import Terrain
from aps_nav.mapping.site import Site, Tag

CLAUSES = (
    "Go through the doors",
    "walk past the stairs",
    "turn left at the pillar",
    "go on until you see the elevators",
)
COUNTS = (4, 8, 16, 32, 64)
REPEATS = 3


def tiled(floor: Site, copies: int) -> Site:
    assert floor.grid
    site, width = Site(), floor.grid.cells.shape[1] * floor.grid.resolution
    site.grid = replace(floor.grid, cells=np.tile(floor.grid.cells, copies))
    west, *_, east = sorted(floor.positions, key=floor.positions.__getitem__)
    for copy in range(copies):
        for name, (x, y, z) in floor.positions.items():
            site.add_viewpoint(f"{copy}/{name}", (x + copy * width, y, z))
        for first, second in floor.graph.edges:
            site.add_edge(f"{copy}/{first}", f"{copy}/{second}")
        if copy:
            site.add_edge(f"{copy - 1}/{east}", f"{copy}/{west}")
        site.tags += [Tag(tag.name, tuple((x + copy * width, y) for x, y in tag.outline)) for tag in floor.tags]
    return site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stata", type=Path, required=True)
    large, small = (floor.site for floor in read_floors(parser.parse_args().stata))
    reader = load_reader()
    print(f"| Viewpoints | Reading the site, s | {' | '.join(f'{count} clauses, ms' for count in COUNTS)} | Peak MiB |")
    for site in (small, large, tiled(large, 3), tiled(large, 10)):
        began = time.perf_counter()
        terrain = Terrain(site)
        cells = [str(len(site)), f"{time.perf_counter() - began:.1f}"]
        for count in COUNTS:
            text, seconds = ". ".join(CLAUSES * (count // len(CLAUSES))), []
            for _ in range(REPEATS):
                began = time.perf_counter()
                planner = SegmentPlanner(
                    terrain, ClauseTask(text, reader.steps(text), min(site.positions), None), reader.cost(terrain)
                )
                planner.parts(planner.best_end())
                seconds.append(time.perf_counter() - began)
                del planner
            cells.append(f"{1000 * statistics.median(seconds):.0f}")
        print(f"| {' | '.join(cells)} | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} |", flush=True)


if __name__ == "__main__":
    main()
