"""Whether a robot keeps its place when the house changes round it, and gives it up when it is carried off.

python benchmarks/tracking.py [--seeds FIRST LAST] [--poses N]
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from localisation import CLEARANCE, OTHER_HOUSE, OUTCOMES, draw_map, outcome, random_pose, rearranged

from aps_nav.geometry import Pose
from aps_nav.space.occupancy import DRAWN, Occupancy
from aps_nav.space.registration import Registration
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.base import Base
from aps_sim.house.plan import House, build_house

SCANS_BEFORE, SCANS_AFTER = 10, 20
CROWD, PERSON_RADIUS, CROWD_METRES = 7, 0.18, (0.5, 1.0)
DOOR_WIDTH, DOOR_METRES = 0.9, (0.3, 0.6)
SLIDE_METRES = (0.7, 3.0)


def trials(seed: int, house: House, chance: np.random.Generator) -> Iterator[tuple[str, Base, Base, bool]]:
    """Each case's name, the robot before and after, and whether it is still in the house. Its odometry never moves."""
    rooms, other = range(len(house.rooms)), build_house(seed + OTHER_HOUSE)
    pose = random_pose(house, chance, rooms)

    def base(world: House = house, start: Pose = pose, discs: list[tuple[float, ...]] | None = None) -> Base:
        made = Base(world, start=start, seed=seed)
        made.place_obstacles(discs or [])
        return made

    ways, ahead = chance.uniform(0, math.tau, CROWD), chance.uniform(*DOOR_METRES)
    crowd = [
        (*pose.compose(Pose(yaw=way)).compose(Pose(chance.uniform(*CROWD_METRES)))[:2], PERSON_RADIUS) for way in ways
    ]
    door = [(*pose.compose(Pose(ahead, y))[:2], 0.02) for y in np.linspace(-DOOR_WIDTH / 2, DOOR_WIDTH / 2, 30)]
    for name, discs in (("a crowd", crowd), ("a door", door)):
        yield f"{name} comes", base(), base(discs=discs), True
        yield f"{name} goes", base(discs=discs), base(), True
    yield "furniture is moved", base(), base(rearranged(house, chance)), True
    yield "carried anywhere", base(), base(start=random_pose(house, chance, rooms)), True
    yield "carried to another house", base(), base(other, random_pose(other, chance, range(len(other.rooms)))), False
    for _ in range(20):
        step = chance.permutation([0, chance.uniform(*SLIDE_METRES) * chance.choice([-1, 1])])
        slid = Pose(*(pose[:2] + step), pose.yaw)
        if house.room_at(*slid[:2]) and house.clearance(np.array(slid[:2])) > CLEARANCE:
            yield "carried along a wall", base(), base(start=slid), True
            break


def track(occupancy: Occupancy, before: Base, after: Base, degrees: int) -> Pose | None:
    """Where the robot takes itself to be, two seconds after the event."""
    ahead = np.abs(laser.ANGLES) <= math.radians(degrees / 2)
    registration = Registration(occupancy)
    registration.localised = True
    for count, base in enumerate([before] * SCANS_BEFORE + [after] * SCANS_AFTER):
        scan = Scan.of_ranges(laser.measure(base)[ahead], laser.ANGLES[ahead], laser.MIN_RANGE, laser.MAX_RANGE)
        if count < SCANS_BEFORE:
            occupancy.add(scan, before.pose, before.radius)
        if count >= SCANS_BEFORE - 1 and registration.update(scan, before.pose, None):
            occupancy.add(scan, registration.pose, before.radius)
    return registration.pose if registration.settled else None


def main() -> None:
    """Print a table of outcomes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 104), metavar=("FIRST", "LAST"))
    parser.add_argument("--poses", type=int, default=2, help="for each house and laser")
    arguments = parser.parse_args()
    counts = defaultdict(Counter)
    for seed in range(arguments.seeds[0], arguments.seeds[1] + 1):
        chance, house = np.random.default_rng(seed), build_house(seed)
        grid = draw_map(house, chance, range(len(house.rooms)))
        for degrees in (360, 180) * arguments.poses:
            for case, before, after, is_inside in trials(seed, house, chance):
                found = track(Occupancy(grid, {DRAWN: True}), before, after, degrees)
                counts[case][outcome(found, after.pose if is_inside else None)] += 1
    print("| event | right | lost | wrong |\n|---|---|---|---|")
    for case, count in counts.items():
        print(f"| {case} |", *(f"{count[each]} |" for each in OUTCOMES))


if __name__ == "__main__":
    main()
