"""Explores simulated houses, or R2R graphs, and reports coverage and travel.

python benchmarks/exploration.py --seeds 200 210 [--drift 0.02] [--pictures DIR]
python benchmarks/exploration.py --data DIR
"""

import argparse
import math
import time
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import shapely
from maps import draw
from scipy.spatial import KDTree

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.graph_robot import MatterportRobot, first_pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, UNKNOWN
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.plan import build_house
from aps_sim.house.robot import HouseRobot

NEAR = 2.0  # metres
SAMPLE_STEP = 0.037  # metres between the points at which the floor is judged; out of step with any grid
COLUMNS = {
    "seen free": ".1%",
    f"in {NEAR:g} m": ".1%",
    "rooms entered": ".3g",
    "rooms": ".3g",
    "collisions": ".3g",
    "viewpoints": ".3g",
    "unseen": ".3g",
    "parts": ".3g",
    "degree": ".2f",
    "edge, m": ".2f",
    "driven, m": ".0f",
    "÷ MST": ".2f",
    "worst pose error, m": ".2f",
    "simulated s": ".0f",
    "CPU s": ".1f",
}


def tree_length(site: Site) -> float:
    """Metres in the graph's minimum spanning tree."""
    return nx.minimum_spanning_tree(site.graph).size("weight")


def explore_house(seed: int, drift: float, pictures: Path | None) -> list[float]:
    """The figures of `COLUMNS`. A room is entered if the base's whole disc stood in it."""
    house, site = build_house(seed), Site()
    base = Base(house, drift=drift, seed=seed)
    robot = HouseRobot(base, Cartographer(site, base.radius, Zones()))
    site_from_house, stops, errors, began = house.start.inverse(), [], [], time.process_time()
    for _ in explore(robot, site):
        stops.append(base.pose[:2])
        errors.append(math.dist(site_from_house.compose(base.pose)[:2], robot.cartographer.pose[:2]))
    seconds, floor = time.process_time() - began, house.reachable_floor(base.radius)
    west, south, east, north = floor.bounds
    points = np.mgrid[west:east:SAMPLE_STEP, south:north:SAMPLE_STEP].reshape(2, -1).T
    points = site_from_house.apply(points[shapely.contains_xy(floor, *points.T)])
    assert site.grid is not None
    seen = (site.grid.sample(site.grid.cells, points, UNKNOWN) == FREE).mean()
    near = (KDTree([site.positions[name][:2] for name in site.observations]).query(points)[0] <= NEAR).mean()
    entered = sum(room.polygon.buffer(-base.radius).intersects(shapely.multipoints(stops)) for room in house.rooms)
    if pictures:
        draw(site, pictures / f"house_{seed}.png", site_from_house.apply(np.array(stops)))
    graph, edges = site.graph, site.graph.number_of_edges()
    return [
        *(seen, near, entered, len(house.rooms), base.collisions),
        *(len(site), len(site.frontier), nx.number_connected_components(graph)),
        *(2 * edges / len(site), graph.size("weight") / max(edges, 1)),
        *(base.travelled, base.travelled / tree_length(site), max(errors), robot.seconds, seconds),
    ]


def nearest_frontier(robot: Robot, site: Site) -> float:
    """The metres that the baseline drives."""
    place, driven = survey(robot, site), 0.0
    while route := site.route(place.viewpoint, site.frontier):
        for here, there in pairwise(route):
            robot.move_to(there, site.positions[there])
            driven += site.graph[here][there]["weight"]
            place = survey(robot, site)
    return driven


def explore_r2r(data: Path, starts: int) -> None:
    """Print the mean ratio of travel to the minimum spanning tree, for both rules."""
    ratios = []
    for path in sorted((data / "r2r" / "connectivity").glob("*_connectivity.json")):
        building = read_graph(data / "r2r", path.name.split("_")[0])
        for seed in range(starts):
            robots = [MatterportRobot(building, lambda *_: Observation(), *first_pose(building, seed)) for _ in "ab"]
            site = Site()
            *_, (_, driven) = explore(robots[0], site)
            ratios.append(np.divide([driven, nearest_frontier(robots[1], Site())], tree_length(site)))
    ours, nearest = np.mean(ratios, axis=0)
    print(f"{len(ratios)} runs, travel ÷ MST: {ours:.3f}; by the nearest frontier, {nearest:.3f}")


def main() -> None:
    """Print one row a house, or the comparison on R2R graphs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(200, 210), metavar=("FIRST", "END"))
    parser.add_argument("--drift", type=float, default=0.0)
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--data", type=Path, help="a folder with r2r/: explore its graphs, and no houses")
    parser.add_argument("--starts", type=int, default=2, help="in each R2R building")
    arguments = parser.parse_args()
    if arguments.data:
        explore_r2r(arguments.data, arguments.starts)
        return
    print("| seed |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    rows = []

    def show(label: object, row: list[float]) -> None:
        print(f"| {label} |", " | ".join(map(format, row, COLUMNS.values())), "|", flush=True)

    for seed in range(*arguments.seeds):
        rows.append(explore_house(seed, arguments.drift, arguments.pictures))
        show(seed, rows[-1])
    show("mean", np.mean(rows, axis=0).tolist())


if __name__ == "__main__":
    main()
