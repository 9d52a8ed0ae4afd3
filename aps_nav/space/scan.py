"""One sweep of a 2-D laser, in the robot's own frame."""

from dataclasses import dataclass

import numpy as np

from aps_nav.geometry import Pose

_OVERREACH = 1.01  # metres beyond its stated reach at which a laser may report a faint echo, or the lack of one


@dataclass(frozen=True, eq=False)
class Scan:
    """The N valid beams, in the order of the sweep. `space.echoes` works out what those with no echo mean."""

    origin: np.ndarray  # (2,) the laser, in the base's frame
    directions: np.ndarray  # (N, 2) unit vectors in the base's frame
    ranges: np.ndarray  # (N,) finite metres: to the echo, or else as far as the way is taken to be clear
    hits: np.ndarray  # (N,) bool: there was an echo
    too_close: np.ndarray  # (N,) bool: the echo was nearer than the range, which is the laser's least
    dark: np.ndarray  # (N,) bool: the beam failed, and what swallowed it may stand at the range, or farther off
    doubtful: np.ndarray  # (N,) bool: there was no echo, and only a short drive can show why
    reach: float  # metres; the laser's greatest range

    @classmethod
    def of_ranges(
        cls, ranges: np.ndarray, angles: np.ndarray, least: float, most: float, mount: Pose | None = None
    ) -> "Scan":
        """Read each range by itself, as in REP-117: -Inf is too close, +Inf is no echo, and NaN is invalid.

        Many drivers write 0, or a little more than their reach, for no echo. Other values out of bounds are invalid.
        """
        mount, ranges = mount or Pose(), np.asarray(ranges, float)
        too_close, dark = np.isneginf(ranges), ranges == 0
        no_echo = dark | np.isposinf(ranges) | ((ranges > most) & (ranges <= most + _OVERREACH))
        valid = too_close | no_echo | ((ranges >= least) & (ranges <= most))
        yaws = np.asarray(angles)[valid] + mount.yaw
        directions = np.stack([np.cos(yaws), np.sin(yaws)], axis=1)
        kinds = ~no_echo[valid], too_close[valid], dark[valid], np.zeros(len(yaws), bool)
        return cls(np.array(mount[:2]), directions, ranges[valid].clip(least, most), *kinds, most)

    @property
    def bearings(self) -> np.ndarray:
        """(N,) the angle of each beam in the base's frame."""
        return np.arctan2(self.directions[:, 1], self.directions[:, 0])

    @property
    def ends(self) -> np.ndarray:
        """(N, 2) where each beam ends."""
        return self.origin + self.directions * self.ranges[:, None]

    @property
    def points(self) -> np.ndarray:
        """(M, 2) the echoes whose distance is known."""
        return self.ends[self.hits & ~self.too_close]
