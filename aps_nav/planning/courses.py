"""The first metres of the way to something, and whether a way agrees with the distance that a text gave."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from aps_nav.errors import NoRouteError
from aps_nav.geometry import Point, Pose
from aps_nav.language.task import Approach
from aps_nav.planning.imagined import Clearance

_MISS, _MISS_SHARE = 1.5, 0.3  # metres, or a share, by which a way may differ from a distance and still be it
_SHORTEST_LEG = 0.1  # metres
_LONGEST_CUT = 8.0  # metres of straight drive in place of the graph
_ROUNDING = 1e-3  # metres
_THAT_WAY = math.radians(60)


def slack(metres: float) -> float:
    """By how much a way may miss a distance."""
    return max(_MISS, _MISS_SHARE * metres)


def length_of(course: Sequence[Point]) -> float:
    """The metres along a line of points."""
    return math.fsum(math.dist(*leg) for leg in pairwise(course))


def aimed(start: Point, end: Point) -> Pose:
    """The pose at one point that faces another."""
    return Pose(*start, math.atan2(end[1] - start[1], end[0] - start[0]))


def over_the_floor(start: Point, stops: Sequence[Point], spot: Point | None, clearance: Clearance) -> list[Point]:
    """From the start by a route's viewpoints, and on towards any spot. It joins the route as far on as it can."""
    ahead = list(stops) if spot or len(stops) > 1 else [start]
    if spot and (metres := math.dist(stops[-1], spot)) > _SHORTEST_LEG:
        last = aimed(stops[-1], spot)
        ahead.append(last.compose(Pose(clearance(last, metres)))[:2])

    def is_in_line(point: Point) -> bool:
        metres = math.dist(start, point)
        is_near = metres <= _LONGEST_CUT
        return metres < _SHORTEST_LEG or (is_near and clearance(aimed(start, point), metres) >= metres - _ROUNDING)

    course = [start]
    for point in ahead[next((index for index in reversed(range(len(ahead))) if is_in_line(ahead[index])), 0) :]:
        if math.dist(course[-1], point) >= _SHORTEST_LEG:
            course.append(point)
    return course


def allowed_part(course: Sequence[Point], order: Approach, yaw: float, whole_legs: bool) -> list[Point]:
    """As much of a course as an order's metres allow. Raises `NoRouteError` if the order does not fit the course."""
    way, said, name = length_of(course), order.metres, order.goal.phrase
    if order.arrives and abs(way - said) > slack(said):
        raise NoRouteError(
            f"the way to {name!r} is {way:.1f} m on the map, not {said:.3g} m; "
            'leave the distance out, or say "towards" to go only that far'
        )
    if way < _SHORTEST_LEG:
        raise NoRouteError(f'the robot is as near to {name!r} as its map leads; turn it, and say "go forward 1 m"')
    reached = accumulate((math.dist(*leg) for leg in pairwise(course)), initial=0.0)
    part = [point for point, metres in zip(course, reached, strict=True) if metres <= said + _ROUNDING]
    left = min(said, way) - length_of(part)
    if whole_legs:
        if left > slack(said) or not part[2:]:  # the first leg only joins the graph
            raise NoRouteError(
                f"the robot moves only along the graph, and no viewpoint is about {said:.3g} m towards {name!r}"
            )
    elif len(part) == 1 or left >= _SHORTEST_LEG:
        part.append(aimed(part[-1], course[len(part)]).compose(Pose(left))[:2])
    if order.side is not None and math.cos(aimed(part[0], part[-1]).yaw - yaw - order.side) < math.cos(_THAT_WAY):
        raise NoRouteError(f"the way to {name!r} does not lead in that direction; leave the direction out")
    return part
