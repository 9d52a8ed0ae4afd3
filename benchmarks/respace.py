"""Writes an R2R folder whose buildings have other viewpoints, for `aps-nav follow` and `aps-nav score`.

python benchmarks/respace.py DATA EPISODES OUT [--apart METRES] [--seed N] [--builder]

Viewpoints fall anywhere on the floor that the original edges cover, and each has the captions of the nearest original
one. With `--builder` the robot's own graph builder places them, on each level part of the floor; stairs keep theirs.
OUT/episodes.json has each route's first instruction, on the shortest way between the viewpoints nearest its ends.
"""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np
import shapely
from scipy.spatial.distance import cdist

from aps_nav.datasets.captions import captions_path
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import by_scan, read_episodes
from aps_nav.files import read_json, write_json
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.site import Site
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.layout import lay_graph
from aps_nav.training.respacing import Respaced, WalkableFloor

SHORTCUT = 3.0  # metres
LEVEL, BESIDE, CELL = 0.15, 0.45, 0.05  # metres: the most that a level edge rises, the floor beside it, and a cell
LEAST_HOLE = 1.0  # square metres between edges that are taken for an obstacle


def level_graph(site: Site, level: nx.Graph) -> Site:
    """The graph that the robot lays on the floor along these edges."""
    lines = shapely.multilinestrings([[site.positions[end][:2] for end in edge] for edge in level.edges])
    floor = lines.buffer(BESIDE)
    floor = shapely.Polygon(floor.exterior, [one for one in floor.interiors if shapely.Polygon(one).area > LEAST_HOLE])
    west, south, east, north = floor.buffer(BESIDE).bounds
    xs, ys = np.meshgrid(np.arange(west, east, CELL) + CELL / 2, np.arange(south, north, CELL) + CELL / 2)
    cells = np.where(shapely.contains_xy(floor, xs, ys), FREE, OCCUPIED).astype(np.int8)
    lay_graph(laid := Site(), Grid(cells, CELL, (west, south)), ROBOT_RADIUS)
    return laid


def built(site: Site) -> Respaced:
    at, other = site.positions, Respaced(Site(site.building), {}, {})
    flat = nx.Graph([(one, two) for one, two in site.graph.edges if abs(at[one][2] - at[two][2]) < LEVEL])
    for number, names in enumerate(sorted(map(sorted, nx.connected_components(flat)))):
        laid = level_graph(site, flat.subgraph(names))
        new = {name: f"{number}-{name}" for name in laid.positions}
        gaps = cdist([laid.positions[name][:2] for name in new], [at[name][:2] for name in names])
        other.sources.update(zip(new.values(), np.take(names, gaps.argmin(axis=1)).tolist(), strict=True))
        other.nearest.update(zip(names, np.take([*new.values()], gaps.argmin(axis=0)).tolist(), strict=True))
        for name, own in new.items():
            other.site.add_viewpoint(own, (*laid.positions[name][:2], at[other.sources[own]][2]))
        for one, two in laid.graph.edges:
            other.site.add_edge(new[one], new[two])
    for name in sorted(set(at) - set(flat)):
        other.sources[name] = other.nearest[name] = name
        other.site.add_viewpoint(name, at[name])
    for one, two in nx.difference(site.graph, nx.compose(nx.empty_graph(at), flat)).edges:
        if other.nearest[one] != other.nearest[two]:
            other.site.add_edge(other.nearest[one], other.nearest[two])
    return other


def connectivity_of(site: Site) -> list[dict[str, object]]:
    return [
        {
            "image_id": name,
            "pose": [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1],
            "included": True,
            "unobstructed": [site.graph.has_edge(name, other) for other in site.positions],
        }
        for name, (x, y, z) in site.positions.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "episodes", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--apart", type=float, default=1.5, help="the least metres between viewpoints")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--builder", action="store_true", help="place them as a robot does, and not at random")
    options, records, count = parser.parse_args(), [], 0
    for scan, episodes in by_scan(one for one in read_episodes(options.episodes) if one.name.endswith("_0")).items():
        site, random = read_graph(options.data, scan), np.random.default_rng(options.seed)
        other = built(site) if options.builder else WalkableFloor(site).respaced(options.apart, SHORTCUT, random)
        captions = read_json(captions_path(options.data, scan), dict[str, list[str]], "caption file")
        write_json(options.out / "connectivity" / f"{scan}_connectivity.json", connectivity_of(other.site))
        write_json(captions_path(options.out, scan), {name: captions[own] for name, own in other.sources.items()})
        records, count = records + [other.moved(one).record() for one in episodes], count + len(other.site)
    write_json(options.out / "episodes.json", records)
    print(f"{count} viewpoints, {len(records)} instructions")


if __name__ == "__main__":
    main()
