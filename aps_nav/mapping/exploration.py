"""Exploring a building with little travel: of the near frontier viewpoints, see first those that lie out of the way."""

import heapq
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from aps_nav.errors import ApsError, BlockedError
from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Place, Site

CANDIDATES = 6
# A viewpoint that is skipped costs a trip back. These weights favour an outlying one: the extra metres worth driving
# for each metre of its mean distance, and of its least distance, to the other frontier viewpoints.
REMOTENESS, LONELINESS = 0.6, 0.3
LONELIEST = 4.0  # metres
MAX_FAILURES = 3  # of one move, after which it is not tried again

Move = tuple[str, str]
# From the site, the robot's place, the moves that it may not make and the metres left: its next route, if any.
Strategy = Callable[[Site, Place, Collection[Move], float], list[str]]


@dataclass(frozen=True)
class Budget:
    """When to stop exploring. No move begins after `seconds`, nor one that would pass `metres`."""

    seconds: float = math.inf
    metres: float = math.inf

    def __post_init__(self) -> None:
        if not (self.seconds >= 0 and self.metres >= 0):
            raise ApsError(f"a budget cannot be {self.seconds} seconds and {self.metres} metres")


UNLIMITED = Budget()


def explore(
    robot: Robot,
    site: Site,
    budget: Budget = UNLIMITED,
    clock: Callable[[], float] = time.monotonic,
    strategy: Strategy | None = None,
) -> Iterator[tuple[Place, float]]:
    """Grow `site` until no frontier is in reach of the budget. Yields each place reached, and the metres driven.

    Another `strategy` may choose the routes. The robot gives up once it has gone far without a new sight.
    """
    deadline = clock() + budget.seconds
    place = survey(robot, site)
    driven, fruitless = 0.0, 0
    failures: Counter[Move] = Counter()
    route: list[str] = []
    planned = site.revision
    yield place, driven
    # Any viewpoint is fewer moves away than there are viewpoints, so a robot that takes far more is going in circles.
    while clock() < deadline and fruitless <= 2 * len(site) + 4 * MAX_FAILURES:
        here, seen = place.viewpoint, len(site.observations)
        if site.revision != planned or len(route) < 2 or route[0] != here:
            barred = {move for move, count in failures.items() if count >= MAX_FAILURES}
            is_missed = here in site.frontier and (here, here) not in barred
            route = [here, here] if is_missed else (strategy or _plan)(site, place, barred, budget.metres - driven)
            planned = site.revision
        if not route:
            return
        target = route[1]
        length = math.dist(place.position, site.positions[target])
        try:
            robot.move_to(target, site.positions[target])
        except BlockedError:
            route = []
        start, place = place, survey(robot, site)
        arrived = bool(route) and place.viewpoint == target and target not in site.frontier
        failures[here, target] += not arrived
        driven += length if route else min(length, math.dist(start.position, place.position))
        fruitless = 0 if len(site.observations) > seen else fruitless + 1
        route = route[1:]
        yield place, driven


def _plan(site: Site, place: Place, barred: Collection[Move], metres: float) -> list[str]:
    """The route to the frontier viewpoint that is best seen next; empty if there is none within `metres`."""
    here = place.viewpoint
    frontier = site.frontier - {here}
    reached, before = _search(site, here, frontier, CANDIDATES, barred)
    stops = [name for name, distance in reached.items() if distance <= metres]
    if not stops:
        return []
    # A robot that learns of edges only by visiting their ends does better to guess by straight lines.
    sees_ahead = any(other in frontier for name in frontier for other in site.graph.adj[name])

    def cost(stop: str) -> float:
        others = frontier - {stop}
        if sees_ahead:
            distances = list(_search(site, stop, others, len(others), ())[0].values())
        else:
            distances = [math.dist(site.positions[stop], site.positions[other]) for other in others]
        remoteness = math.fsum(distances) / max(len(distances), 1)
        return reached[stop] - REMOTENESS * remoteness - LONELINESS * min([*distances, LONELIEST])

    route = [min(stops, key=cost)]
    while route[-1] != here:
        route.append(before[route[-1]])
    return route[::-1]


def _search(
    site: Site, start: str, goals: Collection[str], count: int, barred: Collection[Move]
) -> tuple[dict[str, float], dict[str, str]]:
    """Dijkstra's search: the distances to the nearest `count` goals, nearest first, and each step's predecessor."""
    reached: dict[str, float] = {}
    before: dict[str, str] = {}
    queue = [(0.0, start, start)]
    while queue and len(reached) < count:
        distance, name, previous = heapq.heappop(queue)
        if name in before:
            continue
        before[name] = previous
        if name in goals:
            reached[name] = distance
        for other, edge in site.graph.adj[name].items():
            if other not in before and (name, other) not in barred:
                heapq.heappush(queue, (distance + edge["weight"], other, name))
    return reached, before
