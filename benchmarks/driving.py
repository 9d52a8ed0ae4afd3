"""Time to the goal with the own controller in simulated houses: in one smooth move, and a viewpoint at a time.

python benchmarks/driving.py [--seeds FIRST END] [--count N]

The robot has a real one's default limits, and goes between named places in different rooms. The least time is that
of the shortest walk on the true floor at the top speed, with no turning and no acceleration.
"""

import argparse
import math
from collections import Counter, deque
from random import Random

import torch
from errands import prepared

from aps_nav.driving.controller import Limits
from aps_nav.language.task import Go, Reference, Task
from aps_nav.mapping.naming import name_place
from aps_nav.models.checkpoint import load_models
from aps_nav.planning import steering
from aps_nav.planning.gliding import can_glide
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_sim.house.courier import Courier
from aps_sim.house.plan import build_house
from aps_sim.house.walking import walking_distance

LIMITS = Limits(speed=0.25, turn_rate=1.0, acceleration=0.5, turn_acceleration=2.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(300, 304), metavar=("FIRST", "END"), help="of houses")
    parser.add_argument("--count", type=int, default=5, help="routes in each house")
    options = parser.parse_args()
    torch.set_num_threads(1)
    planner = Planner(make_navigator("route", load_models()))
    for is_smooth in (False, True):
        sums, steering.can_glide = Counter[str](), can_glide if is_smooth else lambda journey: False
        for seed in range(*options.seeds):
            (robot, places), random = prepared(house := build_house(seed)), Random(seed)
            for name, pose in places.items():
                name_place(robot.cartographer.site, name, *house.start.inverse().compose(pose)[:2])
            robot.limits, courier, names = LIMITS, Courier(robot, planner), [random.choice(list(places))]
            for number in range(options.count + 1):  # the first trip only brings it to a place
                start, seconds, metres = robot.base.pose, robot.seconds, robot.base.travelled
                names.append(random.choice([name for name in places if name != names[-1]]))
                deque(courier.run(Task(steps=(Go(Reference(names[-1])),))), maxlen=0)
                if number:
                    sums.update(seconds=robot.seconds - seconds, metres=robot.base.travelled - metres)
                    sums.update(least=walking_distance(house, start, places[names[-1]]) / LIMITS.speed)
                    sums.update(missed=math.dist(robot.base.pose[:2], places[names[-1]][:2]) > 0.15)
            sums.update(collisions=robot.base.collisions)
        print(
            f"{'smooth' if is_smooth else 'by viewpoints'}: {sums['seconds']:.0f} s for {sums['metres']:.0f} m, "
            f"{100 * sums['metres'] / sums['seconds'] / LIMITS.speed:.0f}% of the speed limit, "
            f"{sums['seconds'] / sums['least']:.2f} times the least time; "
            f"{sums['missed']:.0f} missed, {sums['collisions']} collisions"
        )


if __name__ == "__main__":
    main()
