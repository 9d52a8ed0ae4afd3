"""One move through Nav2: a leg at a time, watched all the way, and checked against the pose."""

import math
import time
from collections.abc import Callable
from itertools import pairwise

import shapely

from aps_nav.driving.controller import PERIOD, Point
from aps_nav.driving.history import has_jumped
from aps_nav.driving.nav2_errors import DeclinedError, UnexplainedError
from aps_nav.errors import BlockedError, FrameJumpError, NotYetError, RobotError
from aps_nav.geometry import Pose
from aps_nav.ros.base import NAV2_COASTING
from aps_nav.ros.driver.nav2 import Nav2
from aps_nav.ros.driver.nav2_goals import Nav2Goals
from aps_nav.ros.motion import JUMPED, Tick
from aps_nav.ros.patience import SENSOR_PATIENCE, patiently
from aps_nav.ros.sensors import Sensors

NAV2_LEEWAY = 0.3  # metres; Nav2 is content 0.25 m from its goal, so it does not move to one that is so near

_MOST_SHORTFALL = 0.4  # metres; if it ends farther off, its planner has found the goal taken, and settled for less
_LEG_TIMEOUT = 120.0  # seconds for one leg of a few metres
_STRIDE, _BLIND_STRIDE = (0.25, 0.3), (1.0, math.pi)  # the most metres and radians between two poses, and over a gap
_PROGRESS = 0.25  # metres nearer to the goal, or radians towards it, after which a failure counts as a new one


class _SensorGapError(RobotError):
    """The laser or the pose fell silent during a leg."""


def _way_left(pose: Pose, goal: Pose) -> float:
    """Metres and radians together: SLAM stalls most while the robot turns on the spot, and so comes no nearer."""
    x, y, _ = pose.inverse().compose(goal)
    return math.hypot(x, y) + abs(math.atan2(y, x))


class Nav2Move:
    """Nav2 knows nothing of the boundary, so it gets one short leg at a time, and must keep near the route."""

    def __init__(
        self, nav2: Nav2, goals: Nav2Goals, sensors: Sensors, start: Pose, watch: Tick, stand: Callable[[], None]
    ) -> None:
        self._nav2, self._goals, self._sensors, self._watch, self._stand = nav2, goals, sensors, watch, stand
        self.pose, self._stride = start, _STRIDE  # the last one seen
        self._route, self._leeway, self._remaining = shapely.LineString(), NAV2_LEEWAY, 0.0

    def drive(self, waypoints: list[Point], leeway: float, may_decline: bool) -> list[Point]:
        """Returns the waypoints left for the driver's own controller: the last, or all from one that Nav2 declined."""
        corners = [self.pose[:2], *waypoints]
        self._route, self._leeway = shapely.LineString(corners), max(leeway, NAV2_LEEWAY)
        left, has_driven = waypoints[-1:], False
        for number, ((x0, y0), (x1, y1)) in enumerate(pairwise(corners)):
            if math.dist(self.pose[:2], (x1, y1)) <= NAV2_LEEWAY:
                continue
            has_driven = True
            if not self._reach(Pose(x1, y1, math.atan2(y1 - y0, x1 - x0)), may_decline):
                left = waypoints[number:]
                break
        if has_driven:
            self._come_to_rest()
        return left

    def _reach(self, goal: Pose, may_decline: bool) -> bool:
        """Returns False if Nav2 declined. A fault that may pass is waited out, for as long as a stale sensor is."""
        deadline, gives_up, least = time.monotonic() + _LEG_TIMEOUT, math.inf, math.inf
        while time.monotonic() < deadline:
            try:
                self._nav2.drive(goal, self._sensors.poses.frame, _LEG_TIMEOUT, self._supervise)
                if (short := math.dist(self.pose[:2], goal[:2])) > _MOST_SHORTFALL:
                    raise BlockedError(
                        f"Nav2 ended {short:.2f} m short: its costmap has an obstacle at the goal, "
                        "or its xy_goal_tolerance is far above 0.25 m"
                    )
                return True
            except _SensorGapError:
                self._await_sensors()
            except NotYetError as error:
                if may_decline and isinstance(error, DeclinedError):
                    return False
                now = time.monotonic()
                self._come_to_rest()
                if (left := _way_left(self.pose, goal)) < least - _PROGRESS:
                    least, gives_up = left, now + SENSOR_PATIENCE
                if now > gives_up:
                    raise (BlockedError if isinstance(error, UnexplainedError) else RobotError)(str(error)) from error
        raise RobotError(f"the laser or the pose fell silent so often that a leg took over {_LEG_TIMEOUT:g} s")

    def _read(self) -> Pose:
        self._sensors.check_laser()
        return self._sensors.pose()

    def _take(self, pose: Pose) -> None:
        if has_jumped(self.pose, pose, *self._stride):
            raise FrameJumpError(JUMPED)
        self.pose, self._stride = pose, _STRIDE
        self._remaining = self._route.length - self._route.project(shapely.Point(pose[:2]))

    def _supervise(self) -> None:
        self._watch(self._remaining)
        try:
            self._take(self._read())
        except NotYetError as error:
            raise _SensorGapError from error
        if (strayed := self._route.distance(shapely.Point(self.pose[:2]))) > self._leeway:
            raise BlockedError(f"Nav2 strayed {strayed:.2f} m from the route")

    def _await_sensors(self) -> None:
        def stand() -> None:
            self._stand()
            self._watch(self._remaining)

        self._stride = _BLIND_STRIDE
        self._take(patiently(self._read, stand))

    def _come_to_rest(self) -> None:
        """Nav2 also aborts a goal when another client's takes its place, and the base is then that client's."""
        rested = time.monotonic() + NAV2_COASTING
        while time.monotonic() < rested:
            self._watch(self._remaining)
            time.sleep(PERIOD)
        self._goals.check_ended()
        self._await_sensors()
