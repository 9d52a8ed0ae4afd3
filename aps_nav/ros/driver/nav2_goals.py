"""Every goal by which Nav2 can move the base, whoever sent it, and the halt that ends them all."""

import math
import re
import time
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.qos import qos_profile_action_status_default

from aps_nav.driving.controller import PERIOD, Velocity
from aps_nav.errors import RobotError
from aps_nav.ros.base import NAV2_COASTING, BaseInterface
from aps_nav.ros.node import StackNode

# The types of Nav2's actions that move the base, and their usual names. Those that send goals to others come first.
_ACTIONS = {
    "FollowWaypoints": "follow_waypoints",
    "FollowGPSWaypoints": "follow_gps_waypoints",
    "DockRobot": "dock_robot",
    "UndockRobot": "undock_robot",
    "FollowObject": "follow_object",
    "NavigateThroughPoses": "navigate_through_poses",
    "NavigateToPose": "navigate_to_pose",
    "FollowPath": "follow_path",
    "Spin": "spin",
    "BackUp": "backup",
    "DriveOnHeading": "drive_on_heading",
    "AssistedTeleop": "assisted_teleop",
}
_RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
_SEARCH_PERIOD = 1.0  # seconds


class Nav2Goals:
    """It needs no nav2_msgs, since all actions share the types by which goals are listed and cancelled."""

    def __init__(self, node: StackNode, base: BaseInterface) -> None:
        self._node, self._base = node, base
        self._cancellers: dict[str, Any] = {}
        self._statuses: dict[str, set[int]] = {}  # of each action's goals
        self._is_halted, self._hold_until = False, -math.inf
        self._holding = node.create_timer(PERIOD, self._hold, clock=node.steady_clock)
        self._holding.cancel()
        for name in _ACTIONS.values():  # watched from the start, so that a goal is seen as soon as it is given
            self._watch(node.resolve_topic_name(name))
        node.create_timer(_SEARCH_PERIOD, self._find_renamed, clock=node.steady_clock)

    def set_halted(self, is_halted: bool) -> None:
        """A halt cancels every goal, and each one that comes for as long as it lasts. Call it on the executor."""
        self._is_halted = is_halted
        if is_halted:
            self._cancel([name for name, client in self._cancellers.items() if client.service_is_ready()])
            self._hold()
            self._holding.reset()
        else:
            self._holding.cancel()

    def are_ended(self) -> bool:
        """Whether Nav2 leaves the base alone."""
        return not self._actions_with(*_RUNNING, GoalStatus.STATUS_CANCELING)

    def check_ended(self) -> None:
        """Raise if Nav2 has a goal. The driver asks only while it has given none."""
        if names := self._actions_with(*_RUNNING, GoalStatus.STATUS_CANCELING):
            raise RobotError(f"another client is driving the robot through {names[0]}; `aps-nav stop` ends that")

    def _actions_with(self, *statuses: int) -> list[str]:
        """A server that has died leaves its last list of goals behind, so only those that still answer count."""
        found = [name for name, held in list(self._statuses.items()) if held.intersection(statuses)]
        return [name for name in found if self._cancellers[name].service_is_ready()]

    def _watch(self, name: str) -> None:
        if name not in self._cancellers:
            self._cancellers[name] = self._node.create_client(CancelGoal, f"{name}/_action/cancel_goal")
            topic, hear = f"{name}/_action/status", partial(self._on_statuses, name)
            self._node.create_subscription(GoalStatusArray, topic, hear, qos_profile_action_status_default)

    def _find_renamed(self) -> None:
        """A behaviour's action is named in Nav2's parameters. One in another namespace is another robot's."""
        here = re.escape(self._node.get_namespace().rstrip("/"))
        for service, types in self._node.get_service_names_and_types():
            action = re.fullmatch(rf"({here}/\w+)/_action/send_goal", service)
            if action and any(kind.rpartition("/")[2].removesuffix("_SendGoal") in _ACTIONS for kind in types):
                self._watch(action[1])

    def _on_statuses(self, name: str, message: GoalStatusArray) -> None:
        self._statuses[name] = {goal.status for goal in message.status_list}
        if self._is_halted:
            self._hold()

    def _hold(self) -> None:
        """Zeros go out only while Nav2 may be driving, so that a person can still move a halted robot by joystick."""
        self._cancel(self._actions_with(*_RUNNING))
        if not self.are_ended():
            self._hold_until = time.monotonic() + NAV2_COASTING
        if time.monotonic() < self._hold_until:
            self._base.command(Velocity())

    def _cancel(self, names: list[str]) -> None:
        """The answers are dropped, since the lists of goals show what has ended."""
        for name in names:
            client = self._cancellers[name]
            client.remove_pending_request(client.call_async(CancelGoal.Request()))  # with no goal named, it means all
