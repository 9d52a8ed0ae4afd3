"""Errands in simulated houses with people and doors, in simulated time.

python benchmarks/errands.py [--seeds FIRST END] [--count N] [--walkers N] [--no-doors] [--patience SECONDS] [-v]

The robot explores the empty house, and a place with a heading is named in each room. An errand is a task of one to
three such stops. One in four is paused on its way and continued, and one in four is corrected to another last stop.
Arrivals are judged by the true pose.
"""

import argparse
import contextlib
import math
import statistics
from collections import Counter, deque
from random import Random

import torch

from aps_nav.errors import ApsError, HaltedError
from aps_nav.geometry import Pose, wrap
from aps_nav.language.task import Go, Reference, Task
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.naming import name_place
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.settings import PATIENCE
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.bustle import Bustle
from aps_sim.house.courier import Courier
from aps_sim.house.plan import House, build_house
from aps_sim.house.robot import HouseRobot

NAMES = "alpha bravo charlie delta echo foxtrot golf hotel india".split()
EXACT, EXACT_ANGLE, THERE = 0.05, math.radians(5), 0.5  # metres and radians
MISHAPS = ("", "", "pause", "correction")


def prepared(house: House) -> tuple[HouseRobot, dict[str, Pose]]:
    """A robot that knows the house, and the true poses of its named places."""
    robot = HouseRobot(base := Base(house, seed=house.seed), Cartographer(site := Site(), base.radius, Zones()))
    deque(explore(robot, site), maxlen=0)
    places = {f"station {name}": house.clear_spot(room) for room, name in enumerate(NAMES[: len(house.rooms)])}
    for name, pose in places.items():
        name_place(site, name, *house.start.inverse().compose(pose))
    return robot, places


def interrupted(courier: Courier, task: Task, seconds: float) -> bool:
    """Run an errand, and halt the robot after so long. Says whether it was still on its way."""
    robot, bustle, due = courier.robot, courier.robot.meanwhile, courier.robot.seconds + seconds

    def meanwhile(step: float) -> None:
        bustle(step)
        if robot.seconds > due:
            raise HaltedError("paused")

    robot.meanwhile = meanwhile
    try:
        with contextlib.suppress(HaltedError):
            deque(courier.run(task), maxlen=0)
    finally:
        robot.meanwhile = bustle
    robot.wait(1.0)
    return bool(courier.errand and courier.errand.left)


def run_errand(courier: Courier, names: list[str], random: Random) -> str:
    """Returns the name of the place where it should end."""
    mishap, other, *stops = random.choice(MISHAPS), *random.sample(names, random.randint(2, 4))
    stops = stops[:1] if mishap == "correction" else stops
    task = Task(steps=tuple(Go(Reference(name)) for name in stops))
    if not interrupted(courier, task, random.uniform(1, 4) if mishap else math.inf):
        return stops[-1]
    is_corrected = mishap == "correction"
    deque(courier.run(Task("correction", (Go(Reference(other)),)) if is_corrected else Task("continue")), maxlen=0)
    return other if is_corrected else stops[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(300, 305), metavar=("FIRST", "END"), help="of houses")
    parser.add_argument("--count", type=int, default=20, help="errands in each house")
    parser.add_argument("--walkers", type=int, default=2)
    parser.add_argument("--no-doors", action="store_true")
    parser.add_argument("--patience", type=float, default=PATIENCE)
    parser.add_argument("-v", action="store_true", help="print each failure")
    options, counts, misses = parser.parse_args(), Counter[str](), []
    torch.set_num_threads(1)
    navigator = make_navigator("route", load_models())
    for seed in range(*options.seeds):
        (robot, places), random = prepared(build_house(seed)), Random(seed)
        robot.meanwhile = Bustle(robot.base, options.walkers, not options.no_doors, seed).step
        courier = Courier(robot, Planner(navigator), options.patience)
        for number in range(options.count):
            try:
                goal, pose = places[run_errand(courier, list(places), random)], robot.base.pose
                misses.append(miss := (math.dist(pose[:2], goal[:2]), abs(wrap(pose.yaw - goal.yaw))))
                outcome = "exact" if miss[0] <= EXACT and miss[1] <= EXACT_ANGLE else "near"
                outcome, why = "false success" if miss[0] > THERE else outcome, f"{miss[0]:.2f} m, {miss[1]:.2f} rad"
            except ApsError as error:
                outcome, why = "failed", f"{type(error).__name__}: {error}"
                robot.wait(1.0)
            counts[outcome] += 1
            if options.v and outcome != "exact":
                print(f"house {seed}, errand {number}, at {robot.seconds:.0f} s: {outcome}: {why}", flush=True)
        counts.update(collisions=robot.base.collisions, seconds=round(robot.seconds))
    metres, radians = map(statistics.median, zip(*misses, strict=True))
    print(f"{dict(counts)}; median miss {100 * metres:.1f} cm and {math.degrees(radians):.1f} degrees")


if __name__ == "__main__":
    main()
