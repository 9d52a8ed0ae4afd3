"""Explores simulated houses with each laser, and drives at dark obstacles in them.

python benchmarks/lasers.py [--seeds 200 206] [--lasers turtlebot3 ...] [--drift 0.02]
"""

import argparse
import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import shapely

from aps_nav.errors import BlockedError, NotYetError
from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, UNKNOWN
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.laser_models import LASERS, LaserModel
from aps_sim.house.plan import House, build_house
from aps_sim.house.robot import HouseRobot

MODELS = {**LASERS, "turtlebot4-black": replace(LASERS["turtlebot4"], dark_loss=1.0)}
SAMPLE_STEP = 0.037  # metres between the points at which the map is judged; out of step with any grid
TRIALS = 12  # dark obstacles in each house


class CountingRobot(HouseRobot):
    """Nothing moves in these houses, so each drive that is blocked was stopped in error, or planned in error."""

    blocked = 0

    def drive(self, waypoints: list[tuple[float, float]]) -> None:
        try:
            super().drive(waypoints)
        except BlockedError:
            self.blocked += 1
            raise


def robot_in(house: House, model: LaserModel, drift: float, start: Pose | None = None) -> CountingRobot:
    """A robot that has seen nothing yet."""
    base = Base(house, drift=drift, seed=house.seed, start=start, laser=model)
    return CountingRobot(base, Cartographer(Site(), base.radius, Zones()))


def explore_house(house: House, model: LaserModel, drift: float) -> list[float]:
    """Shares of the floor and of the obstacles' insides mapped as free; rooms entered, rooms, blocks and collisions."""
    robot = robot_in(house, model, drift)
    base, site = robot.base, robot.cartographer.site
    stops = shapely.multipoints([base.pose[:2] for _ in explore(robot, site)])
    west, south, east, north = house.outline.bounds
    points = np.mgrid[west:east:SAMPLE_STEP, south:north:SAMPLE_STEP].reshape(2, -1).T
    assert site.grid is not None
    is_free = site.grid.sample(site.grid.cells, house.start.inverse().apply(points), UNKNOWN) == FREE
    areas = house.reachable_floor(base.radius), house.obstacles.buffer(-0.1)
    entered = sum(room.polygon.buffer(-base.radius).intersects(stops) for room in house.rooms)
    shares = [is_free[shapely.contains_xy(area, *points.T)].mean() for area in areas]
    return [*shares, entered, len(house.rooms), robot.blocked, base.collisions]


def hit_dark_discs(house: House, model: LaserModel, drift: float) -> int:
    """How many discs are hit. Each is 0.35 m or 1 m ahead, and was there at the first scan or came after it."""
    random, hits = np.random.default_rng(house.seed), 0
    for trial in range(TRIALS):
        distance, radius, aside = (0.35, 1.0)[trial % 2], random.uniform(0.08, 0.3), random.uniform(-0.15, 0.15)
        while True:
            start = Pose(*random.uniform(*np.reshape(house.outline.bounds, (2, 2))), random.uniform(0, math.tau))
            run = start.apply(np.linspace((0, 0), (distance + 2 * radius, 0), 20))
            if shapely.contains_xy(house.outline, *run.T).all() and house.clearance(run).min() > 0.3:
                break
        robot = robot_in(house, model, drift, start)
        robot.wait(0.4 * (trial % 4 > 1))
        robot.base.place_obstacles([(*start.compose(Pose(distance + radius, aside))[:2], radius)], dark=True)
        with suppress(BlockedError, NotYetError):
            robot.drive([(distance + radius, 0.0)])
        hits += robot.base.collisions > 0
    return hits


def main() -> None:
    """Print one row a laser."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(200, 206), metavar=("FIRST", "END"))
    parser.add_argument("--lasers", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--drift", type=float, default=0.0)
    arguments = parser.parse_args()
    houses = [build_house(seed) for seed in range(*arguments.seeds)]
    print("| laser | floor mapped, mean | least | obstacles mapped as floor | rooms entered | blocked drives ", end="")
    print("| collisions | dark discs hit |\n" + "|---" * 8 + "|")
    for name in arguments.lasers:
        floor, false, *counts = np.transpose([explore_house(house, MODELS[name], arguments.drift) for house in houses])
        entered, rooms, blocked, collisions = np.sum(counts, axis=1, dtype=int)
        hits = sum(hit_dark_discs(house, MODELS[name], arguments.drift) for house in houses)
        print(
            f"| {name} | {floor.mean():.1%} | {floor.min():.1%} | {false.mean():.1%} | {entered} of {rooms} "
            f"| {blocked} | {collisions} | {hits} of {TRIALS * len(houses)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
