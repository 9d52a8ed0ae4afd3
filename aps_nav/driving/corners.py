"""How a robot rounds the corners of a way without stopping at each."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from aps_nav.geometry import Point, wrap

_CUT = 0.05  # metres by which a corner is cut
_EARLIEST = 0.25  # metres before a corner at which a turn may begin; corners that are so near count as one
_SHARPEST = math.radians(100)  # at a sharper corner the robot stops, and turns on the spot
_STEERING_LAG = 0.25  # seconds
_SLIGHTEST = 0.01  # radians


class Corner(NamedTuple):
    """How many metres before a waypoint the robot begins to turn, and at what speed. Both are 0 if it stops there."""

    early: float = 0.0
    speed: float = 0.0


def corners_of(points: Sequence[Point], turn_rate: float, turn_acceleration: float, braking: float) -> list[Corner]:
    """One for each point but the first. From each, the robot can brake in time for all that follow."""
    lengths = [math.dist(*leg) for leg in pairwise(points)]
    yaws = [math.atan2(y1 - y0, x1 - x0) for (x0, y0), (x1, y1) in pairwise(points)]
    along, corners = list(accumulate(lengths)), [Corner()] * len(lengths)
    for at in reversed(range(len(lengths) - 1)):
        soon = (leg for leg in range(at + 1, len(lengths)) if along[leg - 1] - along[at] <= _EARLIEST)
        angle = max(_SLIGHTEST, *(abs(wrap(yaws[leg] - yaws[at])) for leg in soon))
        if angle <= _SHARPEST:
            reach = min(_CUT / math.tan(angle / 4), _EARLIEST)
            seconds = angle / turn_rate + min(angle, 1) * (turn_rate / turn_acceleration + _STEERING_LAG)
            room = max(lengths[at + 1] - corners[at + 1].early, 0)
            speed = min(2 * reach / seconds, math.sqrt(corners[at + 1].speed ** 2 + braking * room))
            corners[at] = Corner(min(reach, lengths[at + 1] / 2), speed)
    return corners
