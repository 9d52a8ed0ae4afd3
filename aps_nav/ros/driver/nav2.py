"""Driving to a pose with Nav2's NavigateToPose."""

from collections.abc import Callable
from importlib.util import find_spec

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from aps_nav.driving.nav2_errors import DeclinedError, error_of
from aps_nav.errors import CancelledError, RobotError
from aps_nav.geometry import Pose
from aps_nav.ros import names
from aps_nav.ros.base import BaseInterface
from aps_nav.ros.goals import GoalSender, RejectedError
from aps_nav.ros.messages import pose_message
from aps_nav.ros.nav2_state import Nav2State
from aps_nav.ros.node import StackNode


class Nav2:
    """It goes by the goal's status, which every ROS release has, and does not wait for AMCL."""

    def __init__(self, node: StackNode, base: BaseInterface) -> None:
        self._node, self._base, self._state = node, base, Nav2State(node)
        self._sender: GoalSender | None = None
        if find_spec("nav2_msgs"):
            from nav2_msgs.action import NavigateToPose

            self._action = NavigateToPose
            self._sender = GoalSender(node, NavigateToPose, names.NAV2)

    def is_running(self) -> bool:
        """Whether it takes goals."""
        try:
            self.check()
        except RobotError:
            return False
        return True

    def check(self) -> str:
        """Raise unless it takes goals."""
        if not self._sender:
            raise RobotError("no Nav2: nav2_msgs is not installed")
        return self._state.check()

    def drive(self, goal: Pose, frame: str, timeout: float, watch: Callable[[], None]) -> None:
        """Have Nav2 drive until it is content, which is no proof of arrival. When `watch` raises, it is cancelled."""
        if not (self._sender and self._sender.is_ready()):
            raise DeclinedError(f"no Nav2: no node offers {self._state.action}")
        # It has no stamp, since Humble transforms a goal at its stamp on each replan, and TF forgets in 10 s.
        pose = PoseStamped(header=Header(frame_id=frame), pose=pose_message(goal))
        try:
            ending = self._sender.run(self._action.Goal(pose=pose), timeout, watch, on_lost=self._overrule)
        except RejectedError as error:
            raise DeclinedError(f"no Nav2: {error}, as it does while it is inactive") from error
        watch()  # a halt cancels the goal too, and is the better reason
        if ending.status == GoalStatus.STATUS_CANCELED:
            raise CancelledError("the Nav2 goal was cancelled")
        if ending.status != GoalStatus.STATUS_SUCCEEDED:
            raise error_of(getattr(ending.result, "error_code", 0), getattr(ending.result, "error_msg", ""))

    def _overrule(self) -> None:
        self._node.get_logger().error("Nav2 did not confirm a cancel; cancelling all its goals, and holding the base")
        self._base.take_over()
