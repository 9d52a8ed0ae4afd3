"""A guarded controller for a differential drive: it drives straight between waypoints, and rounds their corners."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from aps_nav.driving.corners import corners_of
from aps_nav.driving.guard import free_distance, is_blind
from aps_nav.errors import BlockedError
from aps_nav.geometry import Pose, wrap
from aps_nav.space.scan import Scan

Point = tuple[float, float]

PERIOD = 0.05  # seconds between steps
PATIENCE = 1.5  # seconds to wait for an obstacle to move away
STALL_TIME = 6.0  # seconds without progress, as against something that the laser cannot see

_ARRIVED, _NEAR_ENOUGH = 0.04, 0.15  # metres; the second holds when an obstacle allows no nearer
_ALIGNED, _ASTRAY = 0.06, 0.35  # radians off course: to begin driving, and to stop and turn again
_MISS = 0.25  # the share of an exact move that may be left undone
_FINEST, _FINEST_TURN = 0.01, 0.02  # metres and radians; no pose is surer than this
_LOOK_AHEAD = 0.5  # metres along the line, to steer for
_STOP_GAP = 0.02  # metres short of an obstacle's margin
_REACTION = 0.25  # seconds from a sweep to the wheels
_TURN_GAIN = 3.5  # per second
_CREEP, _CREEP_TURN = 0.04, 0.15  # slower than this, real bases stall
_PROGRESS = 0.05  # metres or radians


@dataclass(frozen=True)
class Limits:
    """The robot's size, and its limits in metres, radians and seconds."""

    radius: float = 0.18
    speed: float = 1.0
    turn_rate: float = 2.5
    acceleration: float = 2.0
    turn_acceleration: float = 8.0


class Velocity(NamedTuple):
    """Forward, and counter-clockwise."""

    linear: float = 0.0
    angular: float = 0.0


class Controller:
    """Drives one move from rest to rest, and then turns to `yaw`, if one is given.

    An `exact` move is wanted for its own sake, so a short one must be made, and not merely be within tolerance.
    """

    def __init__(
        self, limits: Limits, start: Pose, waypoints: Sequence[Point], yaw: float | None = None, exact: bool = False
    ) -> None:
        self._limits, self._yaw = limits, yaw
        self._points = [(start.x, start.y), *waypoints]  # the first is where the present leg began
        self._corners = corners_of(self._points, limits.turn_rate, limits.turn_acceleration, limits.acceleration)
        metres = max(_MISS * self.remaining(start), _FINEST) if exact else math.inf
        radians = max(_MISS * abs(wrap(yaw - start.yaw)), _FINEST_TURN) if exact and yaw is not None else math.inf
        self._arrived, self._near_enough = min(_ARRIVED, metres), min(_NEAR_ENOUGH, metres)
        self._facing = min(_ALIGNED, radians)
        self._aligned = False
        self._rounding = 0.0  # the speed for the corner that the robot is in, if it is in one
        self._waited = self._stalled = 0.0
        self._milestone = start
        self.velocity = Velocity()
        self.done = False

    def remaining(self, pose: Pose) -> float:
        """Metres still to drive."""
        return sum(math.dist(*leg) for leg in pairwise([pose[:2], *self._points[1:]]))

    def limit_speed(self, speed: float) -> None:
        """From the next step on. The robot slows down within its limit of acceleration."""
        self._limits = replace(self._limits, speed=speed)

    def brake(self) -> Velocity:
        """Stop at once, as when a sensor falls silent. The next step starts from rest."""
        self.velocity = Velocity()
        return self.velocity

    def step(self, pose: Pose, scan: Scan, scan_pose: Pose, seconds: float = PERIOD) -> Velocity:
        """The next command. `scan` was taken at `scan_pose`. Raises `BlockedError` if there is no way on."""
        limits = self._limits
        free = free_distance(scan, scan_pose.inverse().compose(pose), limits.radius) - _STOP_GAP
        wish = self._steer(pose, scan, free, seconds) if len(self._points) > 1 else self._face_final_yaw(pose)
        self._watch_progress(pose, seconds)
        seconds = min(seconds, 2 * PERIOD)  # a late step must not allow a larger change of velocity
        linear = _ramp(self.velocity.linear, wish.linear, limits.acceleration * seconds)
        angular = _ramp(self.velocity.angular, wish.angular, limits.turn_acceleration * seconds)
        # Only an obstacle may brake the robot harder than the limit.
        self.velocity = Velocity(min(linear, self._safe_speed(free, _REACTION)), angular)
        return self.velocity

    def _steer(self, pose: Pose, scan: Scan, free: float, seconds: float) -> Velocity:
        (x0, y0), (x1, y1) = self._points[:2]
        goal = Pose(x1, y1, math.atan2(y1 - y0, x1 - x0))
        short = -goal.inverse().compose(pose).x
        distance = math.dist(pose[:2], goal[:2])
        is_blocked = self._aligned and free <= _STOP_GAP
        early, corner_speed = self._corners[1 - len(self._points)]
        if self._aligned and corner_speed and short <= early and distance <= early + _NEAR_ENOUGH:
            del self._points[0]
            self._rounding = max(min(corner_speed, self._rounding or corner_speed), _CREEP)
            return self._steer(pose, scan, free, seconds)
        is_level = distance < _NEAR_ENOUGH and short < self._arrived / 2
        if distance < self._arrived or is_level or (is_blocked and distance < self._near_enough):
            del self._points[0]
            self._aligned, self._rounding = False, 0.0
            return Velocity()
        if short <= 0:  # it has passed the waypoint wide
            self._points[0] = pose.x, pose.y
        self._waited = self._waited + seconds if is_blocked else 0
        if self._waited > PATIENCE:
            what = "an obstacle, or a gap of invalid laser beams," if is_blind(scan) else "an obstacle"
            raise BlockedError(f"{what} is in the way, {distance:.2f} m short of the waypoint")

        aim = goal.compose(Pose(min(0, _LOOK_AHEAD - short)))
        error = wrap(math.atan2(aim.y - pose.y, aim.x - pose.x) - pose.yaw)
        if not self._aligned:
            self._aligned = abs(error) < _ALIGNED
        elif abs(error) > _ASTRAY and distance > _NEAR_ENOUGH and not self._rounding:
            self._aligned = False
        if not self._aligned:
            return Velocity(0, self._turn_rate(error, _CREEP_TURN))
        self._rounding *= abs(error) > _ASTRAY / 2
        braking = max(distance - early, 0) + corner_speed**2 / (2 * self._limits.acceleration)
        speed = max(_CREEP, corner_speed, self._safe_speed(braking, _REACTION / 2))
        speed = min(self._limits.speed, speed, self._rounding or speed)
        is_steered = distance > _NEAR_ENOUGH or corner_speed or self._rounding
        return Velocity(0 if is_blocked else speed, self._turn_rate(error, 0) if is_steered else 0)

    def _face_final_yaw(self, pose: Pose) -> Velocity:
        error = 0 if self._yaw is None else wrap(self._yaw - pose.yaw)
        if abs(error) > self._facing:
            return Velocity(0, self._turn_rate(error, _CREEP_TURN))
        self.done = self.velocity == Velocity()
        return Velocity()

    def _turn_rate(self, error: float, least: float) -> float:
        braking = math.sqrt(self._limits.turn_acceleration * abs(error))  # with half of the limit to spare
        return math.copysign(min(self._limits.turn_rate, braking, max(least, _TURN_GAIN * abs(error))), error)

    def _safe_speed(self, distance: float, reaction: float) -> float:
        """The speed from which the robot stops within a distance."""
        lag = self._limits.acceleration * reaction
        return math.sqrt(lag**2 + 2 * self._limits.acceleration * max(0, distance)) - lag

    def _watch_progress(self, pose: Pose, seconds: float) -> None:
        moved = self._milestone.inverse().compose(pose)
        self._stalled += seconds
        if max(math.hypot(moved.x, moved.y), abs(moved.yaw)) > _PROGRESS:
            self._milestone, self._stalled = pose, 0
        if self._stalled > STALL_TIME:
            raise BlockedError("the base is not moving as it is told to")


def _ramp(value: float, target: float, most: float) -> float:
    return target if abs(target - value) <= most else value + math.copysign(most, target - value)
