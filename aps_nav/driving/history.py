"""A robot's recent poses, to be read at any time between them."""

import bisect
import math
from collections import deque

from aps_nav.geometry import Pose, wrap

_MEMORY = 3.0  # seconds
_JUMP_METRES, _JUMP_RADIANS = 0.25, 0.3  # beyond what the robot can have driven


class History:
    """Stamps are in seconds. Time that runs backwards, as when a bag restarts, begins a new history."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, Pose]] = deque()

    def add(self, stamp: float, pose: Pose) -> None:
        """Append the newest pose."""
        samples = self._samples
        if samples and stamp < samples[-1][0]:
            samples.clear()
        if samples and stamp == samples[-1][0]:
            samples.pop()
        samples.append((stamp, pose))
        while len(samples) > 2 and samples[1][0] < stamp - _MEMORY:
            samples.popleft()

    @property
    def newest(self) -> tuple[float, Pose] | None:
        """The last stamp and pose."""
        return self._samples[-1] if self._samples else None

    def at(self, stamp: float) -> Pose | None:
        """The pose at a time; None outside the history."""
        samples = list(self._samples)
        after = bisect.bisect_left(samples, stamp, key=lambda sample: sample[0])
        if after == len(samples) or (after == 0 and samples[0][0] != stamp):
            return None
        (start, first), (end, second) = samples[after - 1], samples[after]
        if stamp == end:
            return second
        share = (stamp - start) / (end - start)
        x, y = first.x + share * (second.x - first.x), first.y + share * (second.y - first.y)
        return Pose(x, y, wrap(first.yaw + share * wrap(second.yaw - first.yaw)))


def are_near(first: Pose, second: Pose, metres: float, radians: float) -> bool:
    """Whether two poses differ by no more than this."""
    return math.dist(first[:2], second[:2]) <= metres and abs(wrap(first.yaw - second.yaw)) <= radians


def has_jumped(first: Pose, second: Pose, metres: float, radians: float) -> bool:
    """Whether the frame must have jumped, if the robot can have driven only so far between two poses."""
    return not are_near(first, second, metres + _JUMP_METRES, radians + _JUMP_RADIANS)
