"""Driving several edges of a route as one smooth move."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

from aps_nav.errors import BlockedError
from aps_nav.geometry import Point
from aps_nav.mapping.robot import Glider
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.navigator import Journey

_LONGEST = 40.0  # metres of one move, since the robot's frame drifts meanwhile
_SHORTCUT = 1.2  # metres by which the robot may pass a viewpoint
_ROUNDING = 0.1  # metres by which the controller may cut a corner


def can_glide(journey: Journey) -> bool:
    """Whether the robot may leave the edges of its graph."""
    return isinstance(journey.robot, Glider) and journey.site.grid is not None


def glide(journey: Journey, start: Point, way: Sequence[str], barrier: Barrier, end: Point | None = None) -> int:
    """Drive by viewpoints and on to any `end`, as far as one move goes. Returns how many of all those were passed.

    What blocks the way is left for a move along a single edge to find, and to tell the map of.
    """
    assert isinstance(journey.robot, Glider)
    course = [*(journey.site.positions[name][:2] for name in way), *([end] if end else [])]
    along = list(accumulate(math.dist(*leg) for leg in pairwise([start, *course])))
    count = max(sum(metres <= _LONGEST for metres in along), 1)
    gap, before, passed = barrier.gap_to([start, *course[:count]]), journey.distance, 0
    if gap < _ROUNDING:
        return 0

    def pass_up_to(metres: float) -> None:
        nonlocal passed
        while passed < count and along[passed] <= metres:
            if passed < len(way):
                journey.pass_by(way[passed])
            passed += 1

    def on_progress(driven: float, whole: float) -> None:
        journey.distance = max(journey.distance, before + driven)
        pass_up_to(along[count - 1] * driven / whole if whole else 0)

    with suppress(BlockedError):
        journey.robot.glide(course[:count], min(_SHORTCUT, gap - _ROUNDING), on_progress)
        pass_up_to(math.inf)
    journey.look_around(driven=0.0)
    return passed
