"""A round differential-drive base, with odometry and collisions."""

import math
from collections.abc import Iterable

import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_sim.house.laser_models import DEFAULT_LASER, LaserModel
from aps_sim.house.plan import House

LINEAR_ACCELERATION, ANGULAR_ACCELERATION = 4.0, 12.0  # m/s², rad/s²
TOP_SPEED, TOP_TURN_RATE = 3.0, 8.0  # m/s, rad/s
COMMAND_TIMEOUT = 0.5  # seconds

_TICK = 0.02  # seconds: at top speed, too short to jump a wall
_RELEASE = 0.01  # metres by which the base must back off for a contact to end


class Base:
    """`pose` is the truth, in the house's frame. `odometry` starts at zero, wherever the base does.

    `drift` is the standard deviation of the odometry's seeded errors: of the scale of distances and
    of turns, of the veer in radians a metre, and of a random walk after one metre or radian.
    """

    def __init__(
        self,
        house: House,
        radius: float = 0.18,
        drift: float = 0.0,
        seed: int = 0,
        start: Pose | None = None,
        laser: LaserModel = DEFAULT_LASER,
    ) -> None:
        self.house, self.radius, self.laser = house, radius, laser
        self.pose, self.odometry = start or house.start, Pose()
        self.velocity = (0.0, 0.0)  # linear, angular
        self.collisions = 0
        self.travelled = 0.0
        self.obstacles = np.empty((0, 3))  # extra discs: x, y, radius
        self.dark_obstacles = np.empty((0, 3))  # the same, but they give the laser no echo
        self.bustle = np.empty((0, 3))  # the same, for people and doors
        self.laser_noise, self._wheel_noise = (np.random.default_rng([abs(seed), stream]) for stream in range(2))
        self._drift, self._bias = drift, self._wheel_noise.normal(0, drift, 3)
        self._wanted, self._command_life = (0.0, 0.0), 0.0
        self._touching = False

    def command(self, linear: float, angular: float) -> None:
        """Ask for a velocity, until the next command or the timeout. One that is not finite is ignored."""
        if math.isfinite(linear) and math.isfinite(angular):
            self._wanted = _towards(0.0, linear, TOP_SPEED), _towards(0.0, angular, TOP_TURN_RATE)
            self._command_life = COMMAND_TIMEOUT

    def place_obstacles(self, discs: Iterable[tuple[float, float, float]], dark: bool = False) -> None:
        """Replace the extra discs, or the dark ones, each given as x, y and radius in the house's frame."""
        placed = np.array(list(discs), float).reshape(-1, 3)
        if not np.isfinite(placed).all() or (placed[:, 2] <= 0).any():
            raise ApsError("an obstacle needs a finite position and a radius above 0")
        if dark:
            self.dark_obstacles = placed
        else:
            self.obstacles = placed

    def step(self, seconds: float) -> None:
        """Let time pass."""
        ticks = math.ceil(seconds / _TICK)
        for _ in range(ticks):
            self._tick(seconds / ticks)

    def _tick(self, seconds: float) -> None:
        wanted = self._wanted if self._command_life > 1e-9 else (0.0, 0.0)
        self._command_life -= seconds
        linear = _towards(self.velocity[0], wanted[0], LINEAR_ACCELERATION * seconds)
        angular = _towards(self.velocity[1], wanted[1], ANGULAR_ACCELERATION * seconds)
        if linear and self._bumps(self.pose.compose(_arc(linear * seconds, angular * seconds))):
            linear = 0.0
        self.velocity = linear, angular
        if linear or angular:
            distance, turn = linear * seconds, angular * seconds
            self.pose = self.pose.compose(_arc(distance, turn))
            self.odometry = self.odometry.compose(self._measured(distance, turn))
            self.travelled += abs(distance)

    def _bumps(self, target: Pose) -> bool:
        """Whether a move is stopped. Backing out of a disc that was put on top of the base is not."""
        gap = self._gap(target)
        if gap < 0 and gap <= self._gap(self.pose):
            self.collisions += not self._touching
            self._touching = True
            return True
        self._touching &= gap < _RELEASE or gap <= self._gap(self.pose)
        return False

    def _gap(self, pose: Pose) -> float:
        centre = np.array(pose[:2])
        discs = np.vstack([self.obstacles, self.dark_obstacles, self.bustle])
        gaps = np.hypot(*(discs[:, :2] - centre).T) - discs[:, 2]
        return float(gaps.min(initial=float(self.house.clearance(centre)))) - self.radius

    def _measured(self, distance: float, turn: float) -> Pose:
        if not self._drift:
            return _arc(distance, turn)
        slip, twist = self._wheel_noise.normal(0, self._drift * np.sqrt([abs(distance), abs(distance) + abs(turn)]))
        stretch, overturn, veer = self._bias
        return _arc(float(distance * (1 + stretch) + slip), float(turn * (1 + overturn) + veer * distance + twist))


def _towards(value: float, target: float, most: float) -> float:
    return float(min(max(target, value - most), value + most))


def _arc(distance: float, turn: float) -> Pose:
    return Pose(distance * math.cos(turn / 2), distance * math.sin(turn / 2), turn)
