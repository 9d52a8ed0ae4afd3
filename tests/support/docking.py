"""A stand-in for Nav2's docking server, with the answers of Jazzy's."""

import math

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from aps_nav.ros.messages import pose_of
from support.nav2 import HAS_NAV2_MSGS

if HAS_NAV2_MSGS:
    from nav2_msgs.action import DockRobot, UndockRobot
else:
    from support.look_alikes.nav2_msgs.action import DockRobot, UndockRobot


class DockingStandIn:
    """It docks by driving `metres` straight ahead, and undocks by backing as far. `calls` has what it was asked."""

    def __init__(self, probe):
        self._wheels, self._drive = probe.node.create_publisher(Twist, "sim/cmd_vel", 10), None
        self.is_docked = False
        self.reset()
        probe.node.create_subscription(Odometry, "sim/odom", self._on_odometry, 10)
        options = {"cancel_callback": lambda _: CancelResponse.ACCEPT, "callback_group": ReentrantCallbackGroup()}
        options["goal_callback"] = lambda _: GoalResponse.ACCEPT if self.active else GoalResponse.REJECT
        self._servers = [
            ActionServer(probe.node, DockRobot, "dock_robot", self._dock, **options),
            ActionServer(probe.node, UndockRobot, "undock_robot", self._undock, **options),
        ]

    def reset(self):
        self.calls, self.docks, self.error, self.metres = [], {"dock"}, 0, 0.3
        self.active, self.charges, self.speed = True, True, 0.25

    async def _dock(self, goal):
        request = goal.request
        name, stages = (
            (request.dock_id, request.navigate_to_staging_pose) if HAS_NAV2_MSGS else (request.dock, request.leeway)
        )
        self.calls.append("stage and dock" if stages else "dock")
        if code := self.error or 901 * (name not in self.docks):
            goal.abort()
        else:
            code = 906 * (not self.charges)
            self.is_docked = await self._move(goal, self.speed, goal.abort if code else goal.succeed)
        return DockRobot.Result(error_code=code)

    async def _undock(self, goal):
        self.calls.append("undock")
        if self.is_docked:
            self.is_docked = not await self._move(goal, -self.speed, goal.succeed)
        else:
            goal.abort()
        return UndockRobot.Result()

    async def _move(self, goal, speed, ending):
        self._drive = goal, speed, self._spot, (ended := Future())
        await ended
        is_cancelled = goal.is_cancel_requested
        goal.canceled() if is_cancelled else ending()
        return not is_cancelled

    def _on_odometry(self, message):
        self._spot = pose_of(message.pose.pose)[:2]
        if self._drive:
            goal, speed, start, ended = self._drive
            if goal.is_cancel_requested or math.dist(start, self._spot) >= self.metres:
                self._drive, speed = None, 0.0
                ended.set_result(None)
            self._wheels.publish(Twist(linear=Vector3(x=speed)))
