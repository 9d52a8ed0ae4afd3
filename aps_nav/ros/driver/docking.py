"""Getting on and off the charger with Nav2's docking server."""

import math
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from action_msgs.msg import GoalStatus

from aps_nav.driving.battery import DOCK_REACH
from aps_nav.errors import CancelledError, RobotError
from aps_nav.geometry import Point
from aps_nav.ros import names
from aps_nav.ros.base import BaseInterface
from aps_nav.ros.battery import watch_battery
from aps_nav.ros.goals import GoalSender, RejectedError
from aps_nav.ros.node import StackNode
from aps_nav.ros.sensors import Sensors

_TIMEOUT = 180.0  # seconds
_BEGUN, _CARRIED_OFF = 0.05, 0.3  # metres: from the staging pose, and from where the docking ended
_NOT_DOCKED, _NOT_IN_DB, _NO_PLUGIN = 0, 901, 902  # Jazzy aborts with no code if there is no dock to leave
_REJECTED = -1  # no code of Nav2's
# From the results of DockRobot and UndockRobot, in nav2_msgs.
_MEANINGS = {
    _NO_PLUGIN: "it has no plug-in for that kind of dock",
    903: "it did not reach the staging pose",
    904: "it did not see the dock",
    905: "it could not steer the robot there",
    906: "the robot did not begin to charge",
}


class Docking:
    """The server is used only if it is on offer, and knows a dock of the charger's name."""

    def __init__(self, node: StackNode, base: BaseInterface, sensors: Sensors) -> None:
        self._base, self._sensors, self._battery = base, sensors, watch_battery(node)
        self._actions: Any = import_module("nav2_msgs.action") if find_spec("nav2_msgs") else None
        self._senders = {
            name: GoalSender(node, getattr(self._actions, kind), name)
            for name, kind in ((names.DOCK, "DockRobot"), (names.UNDOCK, "UndockRobot"))
            if hasattr(self._actions, kind)  # Humble has neither
        }
        self._docked_at: Point | None = None  # even by a goal that failed, since it may have failed on the contacts
        self._charges = 0  # the battery's, when the robot last left a dock

    def dock(self, dock_id: str, watch: Callable[[], None]) -> None:
        """The robot is at the staging pose already, so Nav2 plans no way there that could cross a zone."""
        if self._is_offered(names.DOCK):
            goal = self._actions.DockRobot.Goal(use_dock_id=True, dock_id=dock_id, navigate_to_staging_pose=False)
            start, is_docked = self._sensors.pose()[:2], False
            try:
                is_docked = self._run(names.DOCK, goal, watch, harmless=(_NOT_IN_DB,))
            finally:
                end = self._sensors.pose()[:2]
                self._docked_at = end if is_docked or math.dist(start, end) > _BEGUN else None

    def undock(self, watch: Callable[[], None]) -> bool:
        """Leave any dock, and say whether the robot did. One that is charging may have been put there by hand."""
        is_docked = self._docked_at and math.dist(self._docked_at, self._sensors.pose()[:2]) < _CARRIED_OFF
        is_charging_anew = self._battery.is_charging and self._battery.charges != self._charges
        if not (is_docked or (is_charging_anew and self._is_offered(names.UNDOCK))):
            return False
        harmless = (_NOT_DOCKED,) if is_docked else (_NOT_DOCKED, _NO_PLUGIN, _REJECTED)
        has_left = self._run(names.UNDOCK, self._actions.UndockRobot.Goal(), watch, harmless)
        self._docked_at, self._charges = None, self._battery.charges
        return has_left

    def _is_offered(self, name: str) -> bool:
        return name in self._senders and self._senders[name].is_ready()

    def _run(self, name: str, goal: Any, watch: Callable[[], None], harmless: tuple[int, ...]) -> bool:
        """Whether the goal succeeded. A failure is raised, unless its code is `harmless`."""
        start = self._sensors.pose()

        def supervise() -> None:
            watch()
            self._sensors.check_laser()
            if math.dist(start[:2], self._sensors.pose()[:2]) > DOCK_REACH:
                raise RobotError(f"{name} took the robot over {DOCK_REACH:g} m; name the charger at its staging pose")

        try:
            if not self._is_offered(name):
                raise RejectedError(f"no node offers {name}")
            ending = self._senders[name].run(goal, _TIMEOUT, supervise, on_lost=self._base.take_over)
        except RejectedError as error:
            if _REJECTED not in harmless:
                raise RobotError(f"{error}; Nav2's docking server must be running and active") from error
            return False
        watch()  # a halt cancels the goal too, and is the better reason
        if ending.status == GoalStatus.STATUS_CANCELED:
            raise CancelledError(f"the goal of {name} was cancelled")
        if (code := ending.result.error_code) not in harmless and ending.status != GoalStatus.STATUS_SUCCEEDED:
            raise RobotError(f"{name} failed: {_MEANINGS.get(code, 'see the log of Nav2')} (error code {code})")
        return bool(ending.status == GoalStatus.STATUS_SUCCEEDED)
