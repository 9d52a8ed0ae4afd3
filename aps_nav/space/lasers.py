"""Scans from `sensor_msgs/LaserScan`, of rclpy or of a bag, and how a laser is mounted."""

from typing import Any, NamedTuple

import numpy as np

from aps_nav.errors import ApsError, NotYetError
from aps_nav.geometry import Pose
from aps_nav.space.scan import Scan

MAX_BEAMS = 20_000

_MOST_TILT = np.radians(20)
_UPSIDE_DOWN = "upside_down"


class Mount(NamedTuple):
    """The laser in the base's frame. The yaw is where its beam of angle 0 points, whichever way up it is."""

    pose: Pose = Pose()
    is_upside_down: bool = False


def parse_mount(text: str) -> Mount | None:
    """Read "X Y YAW", which "upside_down" may follow. None for an empty text."""
    if not (words := text.replace(",", " ").split()):
        return None
    is_upside_down = words[-1] == _UPSIDE_DOWN
    try:
        x, y, yaw = np.asarray_chkfinite(words[:-1] if is_upside_down else words, float).tolist()
    except ValueError as error:
        form = f"three numbers, X Y YAW, and then {_UPSIDE_DOWN} if it hangs so"
        raise ApsError(f"laser_mount must be {form}, not {text!r}") from error
    if abs(yaw) > 2 * np.pi + 0.1:
        raise ApsError(f"the yaw of laser_mount is in radians, so {yaw:g} is too much; backwards is 3.1416")
    return Mount(Pose(x, y, yaw), is_upside_down)


def mount_of(pose: Pose, tilt: float, frame: str) -> Mount:
    """The mount of a laser whose own up is so many radians from the base's."""
    if _MOST_TILT < tilt < np.pi - _MOST_TILT:
        raise NotYetError(f"no laser: TF tilts {frame!r} by {np.degrees(tilt):.0f}°, but it must be level")
    return Mount(pose, bool(tilt > np.pi / 2))


def scan_of(laser_scan: Any, mount: Pose, is_upside_down: bool) -> Scan:
    """A message's beams in the base's frame, for an `EchoReader` to read."""
    first, step, count = laser_scan.angle_min, laser_scan.angle_increment, len(laser_scan.ranges)
    least, most = laser_scan.range_min, laser_scan.range_max
    if not (np.isfinite([first, step, least, most]).all() and step and 0 <= least < most) or count > MAX_BEAMS:
        raise ApsError(f"a scan has bad angles or range bounds, or over {MAX_BEAMS} beams")
    return Scan.of_ranges(np.asarray(laser_scan.ranges), angles_of(laser_scan, is_upside_down), least, most, mount)


def angles_of(laser_scan: Any, is_upside_down: bool) -> np.ndarray:
    """(N,) the angle of each beam, valid or not, counter-clockwise as seen from above."""
    angles = laser_scan.angle_min + laser_scan.angle_increment * np.arange(len(laser_scan.ranges))
    return -angles if is_upside_down else angles
