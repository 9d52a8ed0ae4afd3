"""Whether LEARCH gains in a large office by practice with a speaker that reads the scene.

python benchmarks/directions_practice.py --stata DIR --cache DIR

The speaker words routes between a floor's viewpoints by their turns, their metres, the doors that they pass and the
tags beside them. The cost is then fitted to some: those that it gets most wrong, or as many at random.
"""

import argparse
import math
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from random import Random

import numpy as np
import shapely
from directions import RADII, Fold, folds_of

from aps_nav.directions.costs import Cost
from aps_nav.directions.demonstration import Demonstration
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.evaluation.intervals import paired
from aps_nav.geometry import Point, wrap
from aps_nav.mapping.site import Site
from aps_nav.scene.scene import scene_of
from aps_nav.training.learch import Schedule, fit_linear
from aps_nav.training.reading import STATA_LOSS

DRAWN, KEPT = 120, 40  # routes
METRES = 25, 90
STRAIGHT, IN_SIGHT = 3.0, 5.0  # metres from a leg's line, and to a thing that may be named
TURN = math.radians(40)


def sentences(site: Site, path: list[str], chance: Random) -> Iterator[str]:
    scene, line = scene_of(site), shapely.LineString([site.positions[name][:2] for name in path])

    def named(point: Point) -> str:
        near = [one.name for one in scene.places if one.shape.distance(shapely.Point(point)) <= IN_SIGHT]
        return chance.choice(near) if near else ""

    legs = [np.array(leg) for leg in pairwise(line.simplify(STRAIGHT).coords)]
    yaws = [math.atan2(*(end - start)[::-1]) for start, end in legs]
    for leg, yaw, following in zip(legs, yaws, [*yaws[1:], yaws[-1]], strict=True):
        doors = sum(door.shape.distance(shapely.LineString(leg)) <= STRAIGHT for door in scene.doors)
        ways = [f"walk straight for {math.dist(*leg):.0f} meters", "go down the hall"]
        ways += [f"go past {doors} doors"] * (1 < doors < 5)
        ways += [f"walk past the {thing}" for thing in filter(None, [named(leg.mean(axis=0))])] * 2
        ways += [f"go straight until you reach the {thing}" for thing in filter(None, [named(leg[1])])] * 2
        yield chance.choice(ways)
        if abs(turn := wrap(following - yaw)) > TURN:
            yield f"turn {'left' if turn > 0 else 'right'}"
    yield f"stop at the {thing}" if (thing := named(legs[-1][1])) else "stop"


def drawn(fold: Fold, chance: Random) -> Iterator[tuple[float, Demonstration]]:
    """Without end: the metres by which the planner misses, and the route with its words."""
    site, cost = fold.floor.site, fold.reader.cost(fold.terrain)
    while True:
        start, end = chance.sample(sorted(site.positions), 2)
        points = [site.positions[name] for name in site.route(start, [end])]
        if METRES[0] <= sum(map(math.dist, points, points[1:])) <= METRES[1]:
            steps = fold.reader.steps(". ".join(sentences(site, path := site.route(start, [end]), chance)) + ".")
            found = SegmentPlanner(fold.terrain, ClauseTask("", steps, start, None), cost).best_end()
            if (shown := Demonstration(fold.terrain, steps, path, None, STATA_LOSS)).is_feasible(cost):
                yield math.dist(fold.terrain.segments.positions[found], points[-1]), shown


def successes(fold: Fold, cost: Cost | None) -> list[float]:
    floor = fold.floor
    return [
        100.0 * (math.dist(fold.end(one, cost=cost), floor.anchors[one.goal]) <= RADII[0]) for one in floor.directions
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stata", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="where the trained readers are kept")
    options, before, after, writers = parser.parse_args(), [], {"hardest": [], "random": []}, []
    for fold in folds_of(options.stata, options.cache, [0]):
        routes = list(islice(drawn(fold, Random(0)), DRAWN))
        before += successes(fold, None)
        writers += [(fold.floor.name, one.writer) for one in fold.floor.directions]
        for kind, own in {"hardest": sorted(routes, key=lambda one: -one[0]), "random": routes}.items():
            shown = [demonstration for _, demonstration in own[:KEPT]]
            after[kind] += successes(fold, fit_linear(fold.reader.cost(fold.terrain), shown, Schedule(epochs=4)))
    for kind, own in after.items():
        print(f"{kind}: {np.mean(before):.1f} -> {np.mean(own):.1f}, {paired(before, own, writers)}")


if __name__ == "__main__":
    main()
