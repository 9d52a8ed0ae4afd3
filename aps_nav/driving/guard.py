"""How far a round robot may drive straight ahead, by its laser."""

import math

import numpy as np

from aps_nav.errors import RobotError
from aps_nav.geometry import Pose, wrap
from aps_nav.space.scan import Scan

MARGIN = 0.03  # metres kept free all round

_AHEAD = math.cos(math.radians(60))
_WIDEST_GAP, _DEAD_AHEAD = math.radians(35), math.radians(15)
_PROBE = 0.06  # metres at a time towards a gap that may hold something dark, which keeps the robot at a creep
_SEAM = math.radians(6)
_BOW = 0.1  # metres ahead of the robot, from which on the laser must see the whole width of its path


def free_distance(scan: Scan, since_scan: Pose, radius: float) -> float:
    """Metres to the first echo or dark thing in the robot's path. `since_scan` is how it has moved since the sweep.

    A laser that has a wide blind gap ahead vouches for no distance at all.
    """
    if is_blind(scan):
        return 0.0
    is_ahead = scan.directions[:, 0] > _AHEAD
    x, y = since_scan.inverse().apply(scan.ends[scan.hits | (scan.dark & is_ahead)]).T
    # What is within the margin already must not trap the robot, so it counts only if it would be touched.
    reach = np.where(np.hypot(x, y) > radius + MARGIN, radius + MARGIN, radius)
    in_path = (x > 0) & (abs(y) < reach)
    if (scan.too_close & is_ahead).any():
        return 0.0
    gaps = x[in_path] - np.sqrt(reach[in_path] ** 2 - y[in_path] ** 2)
    most = _PROBE if (scan.doubtful & is_ahead).any() else scan.reach
    return max(0.0, float(gaps.min(initial=most)))


def check_view(angles: np.ndarray, mount: Pose, radius: float) -> None:
    """Raise unless a laser with beams at these angles looks at all of the path ahead."""
    right, left = np.arctan2(np.array([-radius, radius]) - mount.y, max(radius - mount.x, 0) + _BOW)
    if len(angles) > 1:
        middle, half = mount.yaw + (angles[0] + angles[-1]) / 2, abs(angles[-1] - angles[0]) / 2
        seam = math.tau - 2 * half < _SEAM  # an all-round laser's, which may lie ahead
        if seam or abs(wrap((left + right) / 2 - middle)) + (left - right) / 2 <= half:
            return
        seen = f"{math.degrees(2 * half):.0f}° round a bearing of {math.degrees(wrap(middle)):.0f}°"
    else:
        seen = "nothing"
    raise RobotError(
        f"the laser covers {seen}, but to drive it must see from {math.degrees(right):.0f}° to "
        f"{math.degrees(left):.0f}°; turn it forwards, or mend its mount in TF or laser_mount"
    )


def is_blind(scan: Scan) -> bool:
    """Whether a wide gap of invalid beams lies ahead, as a nearby object that reflects no light would leave."""
    angles = np.sort([-math.pi, math.pi, *scan.bearings])
    return bool(((np.diff(angles) > _WIDEST_GAP) & (angles[:-1] < _DEAD_AHEAD) & (angles[1:] > -_DEAD_AHEAD)).any())
