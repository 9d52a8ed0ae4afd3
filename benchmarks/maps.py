"""Lays graphs on the Stata and Nav2 sample maps, checks them against the maps, and draws them.

python benchmarks/maps.py --data DIR [--speckle] [--pictures DIR]
"""

import argparse
import math
import time
from dataclasses import replace
from pathlib import Path

import cv2
import networkx as nx
import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from aps_nav.datasets.nav2_map import read_map
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.site import Site
from aps_nav.space.layout import lay_graph

ROBOT_RADIUS = 0.18
MAPS = ["stata/floor1/map", "stata/floor8/map", "nav2_maps/depot", "nav2_maps/tb3_sandbox", "nav2_maps/warehouse"]
SPECKLE = [("unknown", UNKNOWN, 0.01), ("occupied", OCCUPIED, 0.002), ("occupied", OCCUPIED, 0.01)]
NEAR = 2.5  # metres
PICTURE_SIDE = 1500


def clearances(site: Site, grid: Grid) -> np.ndarray:
    """Each edge's exact distance from the squares of all cells that are not free, by geometry of its own."""
    free = grid.cells == FREE
    corners = grid.centres(*np.nonzero(ndimage.binary_dilation(free) & ~free)) - grid.resolution / 2
    squares = shapely.STRtree(shapely.box(*corners.T, *(corners + grid.resolution).T))
    lines = shapely.linestrings([[site.positions[end][:2] for end in edge] for edge in site.graph.edges])
    return squares.query_nearest(lines, return_distance=True, all_matches=False)[1]


def share_near(site: Site, grid: Grid) -> float:
    """The share of the largest drivable floor that is near a viewpoint of the graph's largest part."""
    labels, _ = ndimage.label(
        ndimage.distance_transform_edt(grid.cells == FREE) * grid.resolution > ROBOT_RADIUS + 0.15
    )
    spots = grid.centres(*np.nonzero(labels == np.bincount(labels[labels > 0]).argmax()))
    largest = max(nx.connected_components(site.graph), key=len)
    return float((KDTree([site.positions[name][:2] for name in largest]).query(spots)[0] <= NEAR).mean())


def draw(site: Site, path: Path, trail: np.ndarray | None = None) -> None:
    """Write a picture of a site's grid and graph, with north up. Viewpoints not yet observed are red."""
    grid = site.grid
    assert grid is not None
    left, bottom, width, height = cv2.boundingRect((grid.cells != UNKNOWN).view(np.uint8))
    cells, scale = grid.cells[bottom : bottom + height, left : left + width], PICTURE_SIDE / max(width, height)
    shades = np.select([cells == FREE, cells == OCCUPIED], [255, 0], 205).astype(np.uint8)
    image = cv2.cvtColor(cv2.resize(shades, None, None, scale, scale, cv2.INTER_AREA), cv2.COLOR_GRAY2BGR)

    def pixel(point: tuple[float, ...] | np.ndarray) -> np.ndarray:
        return (((np.array(point)[..., :2] - grid.origin) / grid.resolution - (left, bottom)) * scale).astype(np.int32)

    if trail is not None:
        cv2.polylines(image, [pixel(trail)], False, (120, 200, 255), 4, cv2.LINE_AA)
    for edge in site.graph.edges:
        cv2.line(image, *(pixel(site.positions[end]).tolist() for end in edge), (200, 120, 0), 1, cv2.LINE_AA)
    for name, position in site.positions.items():
        colour = (0, 0, 220) if name in site.frontier else (0, 150, 0)
        cv2.circle(image, pixel(position).tolist(), max(3, round(0.1 / grid.resolution * scale)), colour, cv2.FILLED)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image[::-1])


def speckle_rows(data: Path, pictures: Path | None) -> None:
    """Lay graphs on speckled copies of the furnished floor plans, and judge them by the clean plans."""
    print(f"| speckle | viewpoints | floor within {NEAR} m of the largest part: mean, least | edges touching |")
    print("|---" * 4 + "|")
    plans = {path.parent.name: read_map(path) for path in sorted(data.glob("floor_plans/*/map.yaml"))}
    for word, kind, rate in [("none", FREE, 0.0), *SPECKLE]:
        counts, shares, gaps = [], [], []
        for name, clean in plans.items():
            hit = (np.random.default_rng(0).random(clean.cells.shape) < rate) & (clean.cells == FREE)
            site = Site()
            lay_graph(site, replace(clean, cells=np.where(hit, np.int8(kind), clean.cells)), ROBOT_RADIUS)
            if pictures:
                draw(site, pictures / f"{name}_{word}_{rate}.png")
            counts.append(len(site))
            gaps.append(clearances(site, clean))
            shares.append(share_near(site, clean))
        touching = np.concatenate(gaps) < ROBOT_RADIUS
        print(
            f"| {rate:.1%} {word} | {sum(counts)} | {np.mean(shares):.1%}, {min(shares):.1%} "
            f"| {touching.sum()} of {len(touching)} |"
        )


def main() -> None:
    """Print one row a map."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with stata/, nav2_maps/ and floor_plans/")
    parser.add_argument("--speckle", action="store_true", help="measure speckled floor plans instead")
    parser.add_argument("--pictures", type=Path)
    arguments = parser.parse_args()
    if arguments.speckle:
        speckle_rows(arguments.data, arguments.pictures)
        return
    print(f"| map | viewpoints | parts | degree | edge, m | edges touching | least clearance, m | in {NEAR} m | s |")
    print("|---" * 9 + "|")
    for name in MAPS:
        grid, site = read_map(arguments.data / f"{name}.yaml"), Site()
        began = time.process_time()
        lay_graph(site, grid, ROBOT_RADIUS)
        seconds, graph, gaps = time.process_time() - began, site.graph, clearances(site, site.grid or grid)
        label = name.removesuffix("/map").removeprefix("nav2_maps/").replace("/", "_")
        edge = np.mean([math.dist(*(site.positions[end] for end in edge)) for edge in graph.edges])
        print(
            f"| {label} | {len(site)} | {nx.number_connected_components(graph)} | {2 * len(gaps) / len(site):.2f} "
            f"| {edge:.2f} | {(gaps < ROBOT_RADIUS).sum()} | {gaps.min():.2f} | {share_near(site, grid):.1%} "
            f"| {seconds:.1f} |"
        )
        if arguments.pictures:
            draw(site, arguments.pictures / f"{label}.png")


if __name__ == "__main__":
    main()
