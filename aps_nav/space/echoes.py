"""Interpreting laser beams with no return, in the same way for the driver, the mapper, bags and `doctor`."""

import math
from collections import deque

from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose, wrap
from aps_nav.space.gaps import hidden_surfaces, read_gaps
from aps_nav.space.scan import Scan
from aps_nav.space.sweeps import LaserSweep

_SPACING = 0.1  # metres between the sweeps that are kept
_NEWS = 0.1  # the share of its beams that must have begun to echo, for a sweep to be kept at rest
_KEPT, _RECENT = 50, 15  # sweeps that prove floor free, and those of them whose surfaces should still echo
_MOST_BLUR, _SHARPER = 0.3, 0.02  # radians turned in one sweep: the cap, and the decrease that earns keeping a sweep
_LEAST_ECHOES = 3  # a covered laser may give a stray one
_WIDEST_VOID = 7.0  # metres that the robot may be from where it last had an echo


class BlindLaserError(NotYetError):
    """The laser sends scans, but sees nothing."""


class EchoReader:
    """Reads one laser's scans in order. The last 5 m of them are its map of what is near."""

    def __init__(self) -> None:
        self._kept: deque[LaserSweep] = deque(maxlen=_KEPT)
        self._yaw: float | None = None  # at the last scan

    def read(self, scan: Scan, pose: Pose | None) -> Scan:
        """The scan with its gaps explained. Without the base's pose, earlier scans cannot help.

        Raises `BlindLaserError` if there is no echo, unless the robot has just driven out of reach of everything.
        """
        if len(scan.ranges) < _LEAST_ECHOES:
            raise BlindLaserError(
                f"the laser gives {len(scan.ranges)} valid beams; check that it turns, and its driver"
            )
        turned = abs(wrap(pose.yaw - self._yaw)) if pose and self._yaw is not None else 0.0
        self._yaw = pose.yaw if pose else self._yaw
        sweep, kept = LaserSweep(scan, pose or Pose(), min(turned, _MOST_BLUR)), list(self._kept) if pose else []
        if sweep.echoes.sum() < _LEAST_ECHOES:
            _check_void(sweep, kept)
        elif pose and (not kept or _is_new(sweep, kept[0])):
            self._kept.appendleft(sweep)
        return read_gaps(sweep, kept[:_RECENT], kept)


def _is_new(sweep: LaserSweep, last: LaserSweep) -> bool:
    is_better = sweep.echoes.mean() > last.echoes.mean() + _NEWS or sweep.blur < last.blur - _SHARPER
    return is_better or math.dist(sweep.origin, last.origin) >= _SPACING


def _check_void(sweep: LaserSweep, kept: list[LaserSweep]) -> None:
    """Raise unless all that the laser has seen is now beyond its reach."""
    is_near = bool(kept) and math.dist(sweep.origin, kept[0].origin) <= _WIDEST_VOID
    if not is_near or sweep.scan.too_close.any() or (hidden_surfaces(sweep, kept) < math.inf).sum() >= _LEAST_ECHOES:
        raise BlindLaserError(
            f"the laser is covered or dead, since its {len(sweep.echoes)} beams give no echo; uncover it and check "
            f"that it turns, or move the robot to within {sweep.scan.reach:g} m of a wall"
        )
