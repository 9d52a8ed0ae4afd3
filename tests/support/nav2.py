"""A stand-in for Nav2's servers, with the habits of the real ones. It needs no nav2_msgs."""

import math
import os
from importlib.util import find_spec
from pathlib import Path

from geometry_msgs.msg import PoseStamped, Twist
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Header

from aps_nav.driving.controller import Controller, Limits
from aps_nav.geometry import Pose, wrap
from aps_nav.ros.messages import pose_message, pose_of
from support.house import OPEN_SPACE

HAS_NAV2_MSGS = bool(find_spec("nav2_msgs"))
if HAS_NAV2_MSGS:
    from nav2_msgs.action import NavigateToPose
else:
    from support.look_alikes.nav2_msgs.action import NavigateToPose

TOLERANCE = 0.25  # metres from its goal at which it is content
_TF_ERROR = 102


def lend_nav2_msgs(monkeypatch):
    """Let the processes that are started from now on import nav2_msgs, or its look-alike."""
    if not HAS_NAV2_MSGS:
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("look_alikes")), prepend=os.pathsep)


def goal_fields(pose, frame="sim_odom"):
    return {"pose": PoseStamped(header=Header(frame_id=frame), pose=pose_message(pose))}


def _frame_and_pose(request):
    if HAS_NAV2_MSGS:
        return request.pose.header.frame_id, pose_of(request.pose.pose)
    return request.target.name, Pose(request.target.position.x, request.target.position.y, request.turn)


class Nav2StandIn:
    """Drives blindly towards each goal, and succeeds as soon as it is within `TOLERANCE`.

    A new goal aborts the one before. While it is not `active` it rejects goals. It aborts the next goals with the
    codes in `errors`, and no message. It takes each goal to lie at `offset` from where it is, as NavFn may.
    It aborts with a TF error once it has turned by `stalls_after` radians, as when slam_toolbox stops to match a scan.
    """

    def __init__(self, probe, map_from_odom=None):
        self._node, self._map_from_odom = probe.node, map_from_odom or Pose()
        self._current, self._servers, self.pose = None, [], Pose()
        self.reset()
        self._wheels = probe.node.create_publisher(Twist, "sim/cmd_vel", 10)
        probe.node.create_subscription(Odometry, "sim/odom", self._on_odometry, 10)
        probe.node.create_service(GetState, "~/get_state", self._tell_state)

    def reset(self):
        self.frames, self.cancelled = [], 0  # the frame of each goal
        self.active, self.errors, self.offset = True, [], Pose()
        self.stalls_after = math.inf

    def serve(self, name="navigate_to_pose"):
        self._servers.append(
            ActionServer(
                self._node,
                NavigateToPose,
                name,
                self._execute,
                goal_callback=lambda _: GoalResponse.ACCEPT if self.active else GoalResponse.REJECT,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
        )

    def remaining(self):
        return self._current[1].remaining(self.pose) if self._current else 0

    def _tell_state(self, *_):
        active, inactive = (State.PRIMARY_STATE_ACTIVE, "active"), (State.PRIMARY_STATE_INACTIVE, "inactive")
        number, label = active if self.active else inactive
        return GetState.Response(current_state=State(id=number, label=label))

    def _on_odometry(self, message):
        self.pose = self._map_from_odom.compose(pose_of(message.pose.pose))
        if self._current:
            goal, controller, target, yaw, _ = self._current
            if goal.is_cancel_requested:
                self._end(goal.canceled)  # like a Nav2 that leaves the last command standing
            elif abs(wrap(self.pose.yaw - yaw)) > self.stalls_after:
                self._wheels.publish(Twist())
                self._end(goal.abort, _TF_ERROR)
            elif math.dist(self.pose[:2], target[:2]) < TOLERANCE:
                self._wheels.publish(Twist())
                self._end(goal.succeed)
            else:
                twist = Twist()
                twist.linear.x, twist.angular.z = map(float, controller.step(self.pose, OPEN_SPACE, self.pose))
                self._wheels.publish(twist)

    def _end(self, ending, code=0):
        ended, self._current = self._current[-1], None
        ended.set_result((ending, code))

    async def _execute(self, goal):
        frame, target = _frame_and_pose(goal.request)
        self.frames.append(frame)
        if self.errors:
            goal.abort()
            return NavigateToPose.Result(error_code=self.errors.pop(0))
        if self._current:
            self._end(self._current[0].abort)
        target, ended = target.compose(self.offset), Future()
        self._current = goal, Controller(Limits(speed=0.4), self.pose, [target[:2]]), target, self.pose.yaw, ended
        ending, code = await ended
        self.cancelled += goal.is_cancel_requested
        ending()
        return NavigateToPose.Result(error_code=code)
