"""The lasers that the house's base can carry, each with the habits of its ROS driver."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LaserModel:
    """An all-round laser. The defaults follow REP-117, and no beam fails."""

    beams: int = 360
    first_angle: float = -180.0  # degrees
    min_range: float = 0.12
    max_range: float = 8.0
    period: float = 0.1  # seconds between sweeps
    no_echo: float = math.inf  # the range of a beam that met nothing, or failed
    too_close: float = -math.inf
    dropouts: float = 0.0  # the share of beams that fail at random
    dark_loss: float = 0.0  # the share of beams that fail on dark furniture

    @property
    def angles(self) -> np.ndarray:
        """(N,) the angle of each beam."""
        return np.radians(self.first_angle + np.arange(self.beams) * 360 / self.beams)


DEFAULT_LASER = LaserModel()
LASERS = {
    "default": DEFAULT_LASER,
    # The LDS-01, as hls_lfcd_lds_driver publishes it.
    "turtlebot3": LaserModel(first_angle=0.0, max_range=3.5, period=0.2, no_echo=0.0, too_close=0.0, dropouts=0.01),
    # The RPLIDAR A1, as rplidar_ros publishes it.
    "turtlebot4": LaserModel(720, min_range=0.15, max_range=12.0, too_close=math.inf, dropouts=0.03, dark_loss=0.9),
}
