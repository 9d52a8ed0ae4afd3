"""Driving to a pose with Nav2's NavigateToPose."""

from collections.abc import Callable
from importlib.util import find_spec

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped

from aps_nav.errors import BlockedError, CancelledError, RobotError
from aps_nav.geometry import Pose
from aps_nav.ros import names
from aps_nav.ros.base import Base
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.messages import header_now, pose_message
from aps_nav.ros.node import StackNode

_TIMEOUT = 120.0  # seconds for one leg of a few metres


class Nav2:
    """It goes by the goal's status, which every ROS release has, and does not wait for AMCL."""

    def __init__(self, node: StackNode, base: Base) -> None:
        self._node, self._base = node, base
        self._sender: GoalSender | None = None
        if find_spec("nav2_msgs"):
            from nav2_msgs.action import NavigateToPose

            self._action = NavigateToPose
            self._sender = GoalSender(node, NavigateToPose, names.NAV2)

    def is_running(self) -> bool:
        """Whether its action is on offer."""
        return bool(self._sender and self._sender.is_ready())

    def check(self) -> str:
        """Raise unless it is running."""
        if not self.is_running():
            cause = f"no node offers {self._sender.name}" if self._sender else "nav2_msgs is not installed"
            raise RobotError(f"no Nav2: {cause}")
        return "Nav2 is running"

    def drive(self, goal: Pose, frame: str, watch: Callable[[], None]) -> None:
        """Drive to a pose. When `watch` raises, the goal is cancelled."""
        self.check()
        assert self._sender
        pose = PoseStamped(header=header_now(self._node, frame), pose=pose_message(goal))
        ending = self._sender.run(self._action.Goal(pose=pose), _TIMEOUT, watch, on_lost=self._overrule)
        if ending.status == GoalStatus.STATUS_CANCELED:
            raise CancelledError("the Nav2 goal was cancelled")
        if ending.status != GoalStatus.STATUS_SUCCEEDED:
            raise BlockedError(f"Nav2 gave up: {getattr(ending.result, 'error_msg', '') or 'no reason given'}")

    def _overrule(self) -> None:
        self._node.get_logger().error("Nav2 did not confirm a cancel; cancelling all its goals, and holding the base")
        self._base.take_over()
