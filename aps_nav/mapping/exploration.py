"""Exploring a building with little travel: plan a tour of the nearest frontier viewpoints, and take its first step."""

import heapq
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from aps_nav.errors import ApsError, BlockedError
from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Place, Site

TOUR_STOPS = 16
LIKELY_EDGE = 3.0  # metres; unvisited viewpoints this near are likely to prove joined
LIKELY_COST = 1.2
MAX_FAILURES = 3  # of one move, after which it is not tried again

Move = tuple[str, str]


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
    robot: Robot, site: Site, budget: Budget = UNLIMITED, clock: Callable[[], float] = time.monotonic
) -> Iterator[tuple[Place, float]]:
    """Grow `site` until no frontier is in reach of the budget. Yields each place reached, and the metres driven."""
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
            route, planned = _plan(site, here, barred, budget.metres - driven), site.revision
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


def _plan(site: Site, here: str, barred: Collection[Move], metres: float) -> list[str]:
    """The route to the frontier viewpoint that is best seen next; empty if there is none within `metres`."""
    if here in site.frontier and (here, here) not in barred:
        return [here, here]
    frontier = site.frontier - {here}
    reached, before = _search(site, here, frontier, TOUR_STOPS + 1, barred)
    stops = [name for name, distance in reached.items() if distance <= metres]
    if not stops:
        return []
    stops, beyond = stops[:TOUR_STOPS], frontier.difference(stops[:TOUR_STOPS]) if len(stops) > TOUR_STOPS else set()
    # Row 0 is the robot. The last column is the end of the tour: on to the rest of the frontier, if there is more.
    costs = [[0.0, *(reached[stop] for stop in stops), 0.0]]
    for stop in stops:
        distances, _ = _search(site, stop, stops, len(stops), ())
        onward = min(_search(site, stop, beyond, 1, ())[0].values(), default=0.0) if beyond else 0.0
        costs.append([reached[stop], *(_likely(site, stop, other, distances[other]) for other in stops), onward])
    route = [stops[_tour(costs)[1] - 1]]
    while route[-1] != here:
        route.append(before[route[-1]])
    return route[::-1]


def _likely(site: Site, first: str, second: str, known: float) -> float:
    """The distance to expect between two unvisited viewpoints, whose own edges may not be known yet."""
    straight = math.dist(site.positions[first], site.positions[second])
    return min(known, LIKELY_COST * straight) if straight <= LIKELY_EDGE and site.grid is None else known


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


def _tour(costs: list[list[float]]) -> list[int]:
    """A short order of all stops, from the first column to the last: nearest first, then improved by local changes."""
    end = len(costs)
    tour, left = [0], list(range(1, end))
    while left:
        tour.append(min(left, key=costs[tour[-1]].__getitem__))
        left.remove(tour[-1])
    tour.append(end)
    while better := _improved(tour, costs):
        tour = better
    return tour


def _improved(tour: list[int], costs: list[list[float]]) -> list[int] | None:
    """The tour with one stretch reversed (2-opt) or moved (Or-opt), if that is shorter."""
    for first in range(1, len(tour) - 1):
        for last in range(first, len(tour) - 1):
            left, head, tail, right = tour[first - 1], tour[first], tour[last], tour[last + 1]
            joints = costs[left][head] + costs[tail][right] - 1e-6
            if costs[left][tail] + costs[head][right] < joints:
                return tour[:first] + tour[last : first - 1 : -1] + tour[last + 1 :]
            if last - first < 3:
                stretch, rest = tour[first : last + 1], tour[:first] + tour[last + 1 :]
                for gap, (a, b) in enumerate(pairwise(rest), 1):
                    for moved in (stretch, stretch[::-1]):
                        if costs[a][moved[0]] + costs[moved[-1]][b] - costs[a][b] + costs[left][right] < joints:
                            return rest[:gap] + moved + rest[gap:]
    return None
