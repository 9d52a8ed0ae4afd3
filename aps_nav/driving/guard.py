"""How far a round robot may drive straight ahead, by its laser."""

import math

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.space.scan import Scan

MARGIN = 0.03  # metres kept free all round

_AHEAD = math.cos(math.radians(60))
_WIDEST_GAP, _DEAD_AHEAD = math.radians(35), math.radians(15)


def free_distance(scan: Scan, since_scan: Pose, radius: float) -> float:
    """Metres to the first echo in the robot's path. `since_scan` is how it has moved since the sweep.

    A laser that has a wide blind gap ahead vouches for no distance at all.
    """
    if _is_blind(scan):
        return 0.0
    x, y = since_scan.inverse().apply(scan.ends[scan.hits]).T
    # What is within the margin already must not trap the robot, so it counts only if it would be touched.
    reach = np.where(np.hypot(x, y) > radius + MARGIN, radius + MARGIN, radius)
    in_path = (x > 0) & (abs(y) < reach)
    if (scan.too_close & (scan.directions[:, 0] > _AHEAD)).any():
        return 0.0
    gaps = x[in_path] - np.sqrt(reach[in_path] ** 2 - y[in_path] ** 2)
    return max(0.0, float(gaps.min(initial=scan.ranges.max())))


def _is_blind(scan: Scan) -> bool:
    """Something that returns no light leaves a gap of invalid beams, which widens as the robot nears it."""
    angles = np.sort([-math.pi, math.pi, *np.arctan2(scan.directions[:, 1], scan.directions[:, 0])])
    return bool(((np.diff(angles) > _WIDEST_GAP) & (angles[:-1] < _DEAD_AHEAD) & (angles[1:] > -_DEAD_AHEAD)).any())
