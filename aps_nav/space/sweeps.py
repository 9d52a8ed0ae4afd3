"""A scan at its pose, which can be asked what it saw in the direction of any point."""

import math
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from aps_nav.geometry import Pose, wrap
from aps_nav.space.scan import Scan

DROPOUT = math.radians(4.5)  # a run of beams without an echo that is no wider than this has failed by chance

_JUMP = 0.2  # metres between two echoes, above which they are of different things
_PERSON = 0.6  # metres; what is no wider than this, and stands free, may walk away
_HALF_A_DOOR, _LEAST_PASSED = 0.5, 6  # metres; and a count of echoes, which noise at a corner does not reach
_AGREES, _AGREEING_SHARE, _LEAST_OVERLAP = 0.2, 0.5, 10  # metres, a share of the echoes, and a count of them


def runs_of(mask: np.ndarray) -> list[np.ndarray]:
    """The indices of each run of true values. A run may go round the end."""
    first = int(mask.argmin())
    indices = np.flatnonzero(np.roll(mask, -first))
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
    return [(run + first) % len(mask) for run in runs if len(run)]


class LaserSweep:
    """A scan of two beams or more. Points are in the frame of its pose. `blur` is how far the base turned during it."""

    def __init__(self, scan: Scan, pose: Pose, blur: float) -> None:
        self.blur = blur
        self.scan, self.pose, self.origin = scan, pose, pose.apply(scan.origin)
        self.echoes = scan.hits & ~scan.too_close
        bearings = scan.bearings
        self._order = np.argsort(bearings)
        self._sorted = bearings[self._order]
        self.step = max(float(np.median(np.diff(self._sorted))), 1e-6)  # radians between beams

    def towards(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points (..., 2), the beam that passes each, or -1 if none does; and how far each is from the laser."""
        x, y = np.moveaxis(points - self.origin, -1, 0)
        bearings = wrap(np.arctan2(y, x) - self.pose.yaw)
        nearest = np.searchsorted(self._sorted, bearings - self.step / 2) % len(self._sorted)
        is_passed = abs(wrap(self._sorted[nearest] - bearings)) <= self.step
        return np.where(is_passed, self._order[nearest], -1), np.hypot(x, y)

    def crossed(self, points: np.ndarray) -> np.ndarray:
        """Whether a beam went through each point (..., 2) on its way to an echo, which proves that it was free."""
        beams, distances = self.towards(points)
        return (beams >= 0) & self.echoes[beams] & (distances < self.scan.ranges[beams])

    def agrees_with(self, points: np.ndarray) -> bool:
        """Whether another sweep's echoes (N, 2) lie on this one's. After a jump of the pose they do not."""
        beams, distances = self.towards(points)
        errors = abs(distances - self.scan.ranges[beams])[(beams >= 0) & self.echoes[beams]]
        return len(errors) < _LEAST_OVERLAP or bool((errors < _AGREES).mean() >= _AGREEING_SHARE)

    def have_gone(self, points: np.ndarray, surfaces: np.ndarray) -> np.ndarray:
        """Whether each point (N, 2) is beside earlier surfaces that beams now pass, as on a door that has opened."""
        beams, distances = self.towards(surfaces)
        passed = surfaces[(beams >= 0) & self.echoes[beams] & (self.scan.ranges[beams] > distances + _JUMP)]
        return (cdist(points, passed) < _HALF_A_DOOR).sum(axis=1) >= _LEAST_PASSED

    @cached_property
    def surfaces(self) -> np.ndarray:
        """(M, 2) the echoes that should last: all but those of small things that stand in front of the rest."""
        beams = np.flatnonzero(self.echoes)
        points, ranges = self.pose.apply(self.scan.points), self.scan.ranges[beams]
        is_lone = (np.roll(beams, -1) - beams) % len(self.echoes) * self.step > DROPOUT + self.step
        is_joined = ~is_lone & (np.hypot(*(np.roll(points, -1, axis=0) - points).T) < _JUMP)  # to the next echo
        lasts = is_joined | np.roll(is_joined, 1)
        for run in runs_of(is_joined) if not is_joined.all() else []:
            first, last = run[0], (run[-1] + 1) % len(beams)
            is_free_before = is_lone[first - 1] or ranges[first - 1] > ranges[first]
            is_free_after = is_lone[last] or ranges[(last + 1) % len(beams)] > ranges[last]
            if is_free_before and is_free_after and math.dist(points[first], points[last]) <= _PERSON:
                lasts[run] = lasts[last] = False
        return points[lasts]
