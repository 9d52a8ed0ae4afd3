"""How often one scan finds the robot on a house's map, and how often it finds it in the wrong place.

python benchmarks/localisation.py [--seeds FIRST LAST] [--poses N]
"""

import argparse
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.matching import Matcher
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.base import Base
from aps_sim.house.plan import House, build_house

CLEARANCE = 0.25  # metres
RIGHT_METRES, RIGHT_RADIANS = 0.2, math.radians(5)
HINT_METRES, HINT_RADIANS = 1.0, math.radians(30)
SCANS_PER_ROOM = 6
MOVED_SHARE, MOVED_METRES, PEOPLE, PERSON_RADIUS = 0.2, 0.5, 3, 0.2
OTHER_HOUSE = 1000  # added to the seed
METHODS, OUTCOMES = ("search", "confirm"), ("found", "none", "wrong")


def random_pose(house: House, chance: np.random.Generator, rooms: range) -> Pose:
    """Anywhere in one of the rooms that the base fits."""
    while True:
        bounds = house.rooms[chance.choice(rooms)].bounds
        point = chance.uniform(bounds[:2], bounds[2:])
        if house.clearance(point) > CLEARANCE and house.floor.intersects(shapely.Point(point)):
            return Pose(*point, chance.uniform(-math.pi, math.pi))


def sweep(house: House, pose: Pose, chance: np.random.Generator, degrees: int = 360, people: int = 0) -> Scan:
    """A scan of so many degrees, with people standing about."""
    base = Base(house, start=pose, seed=int(chance.integers(2**31)))
    spots = [random_pose(house, chance, range(len(house.rooms))) for _ in range(people)]
    base.place_obstacles((x, y, PERSON_RADIUS) for x, y, _ in spots if math.dist((x, y), pose[:2]) > 2 * PERSON_RADIUS)
    ahead = np.abs(laser.ANGLES) <= math.radians(degrees / 2)
    return Scan.of_ranges(laser.measure(base)[ahead], laser.ANGLES[ahead], laser.MIN_RANGE, laser.MAX_RANGE)


def draw_map(house: House, chance: np.random.Generator, rooms: range) -> Grid:
    """The map that scans from some of the rooms give."""
    grid = house.grid()
    grid.cells[:] = UNKNOWN
    echoes = []
    for room in [*rooms] * SCANS_PER_ROOM:
        pose = random_pose(house, chance, range(room, room + 1))
        scan = sweep(house, pose, chance)
        grid.cells[grid.index(pose.apply(np.linspace(scan.origin, scan.ends, 200)))] = FREE
        echoes.append(pose.apply(scan.points))
    grid.cells[grid.index(np.concatenate(echoes))] = OCCUPIED
    return grid


def rearranged(house: House, chance: np.random.Generator) -> House:
    """The house with some of its furniture moved."""
    pieces = []
    for piece in house.furniture:
        shift = np.tile(chance.uniform(-MOVED_METRES, MOVED_METRES, 2), 2) * (chance.random() < MOVED_SHARE)
        pieces.append(replace(piece, footprint=piece.footprint._make(np.array(piece.footprint) + shift)))
    return replace(house, furniture=pieces)


def trials(seed: int, poses: int) -> Iterator[tuple[str, Matcher, Scan, Pose | None, Pose]]:
    """For each trial: its case, the matcher, the scan, the true pose if it is in that house, and a hint."""
    chance, house, other = np.random.default_rng(seed), build_house(seed), build_house(seed + OTHER_HOUSE)
    every, half = range(len(house.rooms)), range(len(house.rooms) // 2)
    whole, partial = Matcher(draw_map(house, chance, every)), Matcher(draw_map(house, chance, half))
    cases = {
        "floor plan": (Matcher(house.grid()), house, every, 0),
        "laser map": (whole, house, every, 0),
        "moved furniture": (whole, rearranged(house, chance), every, PEOPLE),
        "half mapped, inside": (partial, house, half, 0),
        "half mapped, outside": (partial, house, every[len(half) :], 0),
        "another house": (whole, other, range(len(other.rooms)), 0),
    }
    for name, (matcher, world, rooms, people) in cases.items():
        for degrees in (360, 180) * poses:
            pose, way = random_pose(world, chance, rooms), chance.uniform(0, math.tau)
            error = Pose(
                HINT_METRES * math.cos(way), HINT_METRES * math.sin(way), HINT_RADIANS * chance.choice([-1, 1])
            )
            truth, hint = (None, random_pose(house, chance, every)) if world is other else (pose, pose.compose(error))
            yield f"{name}, {degrees}°", matcher, sweep(world, pose, chance, degrees, people), truth, hint


def outcome(found: Pose | None, truth: Pose | None) -> str:
    """One of `OUTCOMES`."""
    if found is None:
        return "none"
    near = truth and math.dist(found[:2], truth[:2]) < RIGHT_METRES and abs(wrap(found.yaw - truth.yaw)) < RIGHT_RADIANS
    return "found" if near else "wrong"


def main() -> None:
    """Print a table of outcomes, then errors and processor times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 109), metavar=("FIRST", "LAST"))
    parser.add_argument("--poses", type=int, default=2, help="for each house, case and laser")
    arguments = parser.parse_args()
    counts, seconds, errors = defaultdict(Counter), defaultdict(list), []
    for seed in range(arguments.seeds[0], arguments.seeds[1] + 1):
        for case, matcher, scan, truth, hint in trials(seed, arguments.poses):
            for method in METHODS:
                began = time.process_time()
                found = matcher.search(scan) if method == "search" else matcher.confirm(scan, hint)
                seconds[method].append(time.process_time() - began)
                counts[case][method, outcome(found, truth)] += 1
                if outcome(found, truth) == "found":
                    errors.append(math.dist(found[:2], truth[:2]))
    print("| case |", " | ".join(f"{method}: {' / '.join(OUTCOMES)}" for method in METHODS), "|\n|---|---|---|")
    for case, count in counts.items():
        print(f"| {case} |", *(" / ".join(str(count[method, each]) for each in OUTCOMES) + " |" for method in METHODS))
    print(f"error when found: median {100 * np.median(errors):.1f} cm, most {100 * max(errors):.1f} cm")
    for method, times in seconds.items():
        print(f"{method}: median {np.median(times):.2f} s of processor time")


if __name__ == "__main__":
    main()
