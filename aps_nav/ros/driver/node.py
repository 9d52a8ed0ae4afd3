"""The node that moves the base, through Nav2 or with its own controller."""

import math
import time
from dataclasses import replace
from itertools import pairwise

from std_msgs.msg import Empty, Float64

from aps_msgs.action import MoveTo
from aps_nav.driving.controller import PERIOD, Controller, Limits, Point
from aps_nav.driving.history import has_jumped
from aps_nav.errors import ApsError, CancelledError, FrameJumpError, RobotError
from aps_nav.geometry import Pose
from aps_nav.ros import names
from aps_nav.ros.base import NAV2_COASTING, BaseInterface
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.driver.docking import Docking
from aps_nav.ros.driver.nav2 import Nav2
from aps_nav.ros.driver.nav2_goals import Nav2Goals
from aps_nav.ros.driver.nav2_move import NAV2_LEEWAY, Nav2Move
from aps_nav.ros.motion import JUMPED, MotionServer, Tick
from aps_nav.ros.node import StackNode
from aps_nav.ros.patience import patiently
from aps_nav.ros.sensors import Sensors

KEEP_ALIVE_TIMEOUT = 1.0  # seconds without a sign of life from the goal's sender
MAX_WAYPOINTS = 1000

_POSE_LAG = 0.2  # seconds by which one pose may be later than the last
_AT_VIEWPOINT = 0.1  # metres; if Nav2 ends so near, the rest is not worth a turn
_LIMITS = ("robot_radius", "max_speed", "max_turn_rate", "max_acceleration", "max_turn_acceleration")


class Driver(StackNode):
    """However a move ends, the last command is zero."""

    def __init__(self) -> None:
        super().__init__("driver")
        self._is_real = self.setting("robot") == "real"
        self._limits = Limits(*map(self.setting, _LIMITS))
        self._timeout = self.setting("sensor_timeout")
        self._choice = self.setting("controller")
        self._autostart = self.setting("autostart") and not self._is_real
        self._sensors, self._base = Sensors(self, self._timeout), BaseInterface(self)
        self._goals = Nav2Goals(self, self._base) if self._is_real else None
        self._nav2 = Nav2(self, self._base) if self._is_real and self._choice != "direct" else None
        self._docking = Docking(self, self._base, self._sensors) if self._nav2 else None
        self._sender_heard, self._is_void = 0.0, False
        self.on_change("max_speed", self._set_speed)
        self.create_subscription(Empty, names.MOVE_VOID, self._on_void, 1)
        self.create_subscription(Empty, names.KEEP_ALIVE, self._on_keep_alive, 1)

    def start(self) -> None:
        """Offer the move action."""
        self._motion = MotionServer(self, self._drive, self._autostart, self._goals.set_halted if self._goals else None)
        Diagnostics(self, True, laser=self._check_view, pose=self._sensors.check_pose, base=self._check_base)

    def on_greeting(self, born: Float64) -> None:
        """After any node's restart, a real robot waits for a person."""
        super().on_greeting(born)
        if self._is_real:
            self._motion.revoke(born.data)

    def _set_speed(self, speed: float) -> None:
        if self._chosen_nav2(math.inf):
            raise ApsError("Nav2 drives at its own speeds; limit those, or use controller:=direct")
        self._limits = replace(self._limits, speed=speed)

    def _on_keep_alive(self, _: Empty) -> None:
        self._sender_heard = time.monotonic()

    def _on_void(self, _: Empty) -> None:
        self._is_void = True

    def _chosen_nav2(self, leeway: float) -> Nav2 | None:
        """Nav2 cuts corners, so where there is little room to stray, "auto" is the driver's own controller."""
        suits = leeway >= NAV2_LEEWAY and self._nav2 and self._nav2.is_running()
        return self._nav2 if suits or self._choice == "nav2" else None

    def _check_view(self) -> str:
        return self._sensors.check_view(self._limits.radius)

    def _check_base(self) -> str:
        """Even under Nav2 the driver writes velocities: to turn, to end a move exactly, and to halt."""
        if self._choice == "nav2" and self._nav2:
            self._nav2.check()
        return self._base.check()

    def _drive(self, goal: MoveTo.Goal, tick: Tick) -> None:
        waypoints = [(point.x, point.y) for point in goal.waypoints]
        numbers = [goal.turn, goal.leeway, *(number for point in waypoints for number in point)]
        if len(waypoints) > MAX_WAYPOINTS or not all(map(math.isfinite, numbers)):
            raise RobotError(f"a move needs finite numbers, and at most {MAX_WAYPOINTS} waypoints")
        self._sender_heard, self._is_void = time.monotonic(), False

        def watch(remaining: float) -> None:
            tick(remaining)
            if self._is_void:
                raise FrameJumpError("the robot is not where the waypoints took it to be")
            if time.monotonic() - self._sender_heard > KEEP_ALIVE_TIMEOUT:
                raise CancelledError("the node that sent the goal has fallen silent")

        self._await_own_base(watch)
        try:
            self._move(goal, waypoints, watch)
        finally:
            self._base.stand_still()

    def _await_own_base(self, watch: Tick) -> None:
        """Two writers would fight over the base. The driver's own last goal is given a moment to end."""
        deadline = time.monotonic() + NAV2_COASTING
        while self._goals and not self._goals.are_ended():
            watch(0)
            if time.monotonic() > deadline:
                self._goals.check_ended()
            time.sleep(PERIOD)

    def _move(self, goal: MoveTo.Goal, waypoints: list[Point], watch: Tick) -> None:
        """Nav2 is content 0.25 m and 14° from a goal, so every move ends on the driver's own controller."""

        def stand() -> None:
            self._base.stand_still()
            watch(0)

        patiently(self._check_base, stand)
        if waypoints:  # a disc may turn blindly
            patiently(self._check_view, stand)
        pose = patiently(self._sensors.pose, stand)
        if self._docking and not goal.dock and self._docking.undock(lambda: watch(0)):
            raise FrameJumpError("the robot has left its dock, so the waypoints no longer hold")
        yaw, is_exact = pose.yaw + goal.turn if goal.turn else None, not goal.target.name
        if waypoints and self._goals and (nav2 := self._chosen_nav2(goal.leeway)):
            move = Nav2Move(nav2, self._goals, self._sensors, pose, watch, self._base.stand_still)
            (x0, y0), (x1, y1) = [pose[:2], *waypoints][-2:]
            waypoints = move.drive(waypoints, goal.leeway, may_decline=self._choice == "auto")
            if is_exact and yaw is None and move.pose != pose:  # Nav2 ends beside the line, so the rest is a slant
                yaw = math.atan2(y1 - y0, x1 - x0)
            pose = move.pose
            if not is_exact and sum(math.dist(*leg) for leg in pairwise([pose[:2], *waypoints])) < _AT_VIEWPOINT:
                waypoints = []
        self._drive_directly(Controller(self._limits, pose, waypoints, yaw, is_exact), pose, watch)
        if self._docking and goal.dock:
            self._docking.dock(goal.dock, lambda: watch(0))

    def _drive_directly(self, controller: Controller, pose: Pose, watch: Tick) -> None:
        def stand() -> None:
            self._base.stand_still()
            controller.brake()
            watch(controller.remaining(pose))

        last, fastest = time.monotonic() - PERIOD, 0.0
        while not controller.done:
            (scan, scan_pose), newest = patiently(lambda: (self._sensors.scan(), self._sensors.pose()), stand)
            now = time.monotonic()
            seconds, last = now - last, now
            span = min(seconds, self._timeout) + _POSE_LAG  # for longer than that, it has stood
            fastest = max(fastest, self._limits.speed)  # under a new limit, it takes a moment to slow down
            controller.limit_speed(self._limits.speed)
            if has_jumped(pose, newest, fastest * span, self._limits.turn_rate * span):
                raise FrameJumpError(JUMPED)
            pose = newest
            watch(controller.remaining(pose))
            if self._goals:
                self._goals.check_ended()
            self._base.command(controller.step(pose, scan, scan_pose, min(seconds, _POSE_LAG)))
            time.sleep(max(0, last + PERIOD - time.monotonic()))
