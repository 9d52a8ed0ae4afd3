"""One sweep of a 2-D laser, in the robot's own frame."""

from dataclasses import dataclass

import numpy as np

from aps_nav.geometry import Pose


@dataclass(frozen=True, eq=False)
class Scan:
    """The N beams that measured something, in the order of the sweep."""

    origin: np.ndarray  # (2,) the laser, in the base's frame
    directions: np.ndarray  # (N, 2) unit vectors in the base's frame
    ranges: np.ndarray  # (N,) finite metres: to the echo, or else the laser's reach
    hits: np.ndarray  # (N,) bool: there was an echo
    too_close: np.ndarray  # (N,) bool: the echo was nearer than the range, which is the laser's least

    @classmethod
    def of_ranges(
        cls, ranges: np.ndarray, angles: np.ndarray, least: float, most: float, mount: Pose | None = None
    ) -> "Scan":
        """Read ranges by REP-117: -Inf is too close, +Inf is no echo, and NaN or a value out of bounds is invalid."""
        mount, ranges = mount or Pose(), np.asarray(ranges, float)
        too_close, no_echo = np.isneginf(ranges), np.isposinf(ranges)
        valid = too_close | no_echo | ((ranges >= least) & (ranges <= most) & (ranges > 0))
        yaws = np.asarray(angles)[valid] + mount.yaw
        directions = np.stack([np.cos(yaws), np.sin(yaws)], axis=1)
        return cls(np.array(mount[:2]), directions, ranges[valid].clip(least, most), ~no_echo[valid], too_close[valid])

    @property
    def ends(self) -> np.ndarray:
        """(N, 2) where each beam ends."""
        return self.origin + self.directions * self.ranges[:, None]

    @property
    def points(self) -> np.ndarray:
        """(M, 2) the echoes whose distance is known."""
        return self.ends[self.hits & ~self.too_close]
