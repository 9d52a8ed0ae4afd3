"""The navigator's care for the battery: what it refuses, and when it docks and undocks."""

import math

from aps_nav.driving.battery import DOCK_REACH
from aps_nav.language.task import Go, Reference, Task
from aps_nav.mapping.naming import place_named
from aps_nav.planning.charging import check_battery, ends_at, moving_steps
from aps_nav.planning.destinations import Destination
from aps_nav.planning.errands import Errand
from aps_nav.ros.battery import watch_battery
from aps_nav.ros.node import StackNode
from aps_nav.ros.remote import RemoteRobot

_DRAIN = 0.03  # of a full charge; a robot that has lost so much since it came is not on its charger


class Charger:
    """All but `trip` run on the node's worker."""

    def __init__(self, node: StackNode, robot: RemoteRobot) -> None:
        self.battery, self._name, self._robot = watch_battery(node), node.setting("charger"), robot
        self._came_with: float | None = None  # the battery's share, if the robot's last trip led here

    @property
    def trip(self) -> Task | None:
        """What a robot with a low battery should do, unless it has done so or knows no charger."""
        battery, level = self.battery, self._came_with
        is_there = battery.is_charging or (level is not None and battery.share > level - _DRAIN)
        is_due = battery.is_low and not (battery.is_silent or is_there) and place_named(self._robot.site, self._name)
        return Task(steps=(Go(Reference(self._name)),)) if is_due else None

    def forget_visit(self) -> None:
        """The robot has moved, or may have."""
        self._came_with = None

    def origin(self, viewpoint: str) -> Destination | None:
        """Where "come back" leads for a robot that sets off from its dock: to the place, and not into the contacts."""
        is_there = self._came_with is not None or self.battery.is_charging
        place = place_named(self._robot.site, self._name) if is_there else None
        if place and len(place.outline) == 1 and math.dist(place.outline[0], self._robot.last_pose[:2]) <= DOCK_REACH:
            return Destination(viewpoint, spot=place.outline[0], tag=place)
        return None

    def check(self, errand: Errand) -> None:
        """Raise unless the battery allows the rest of an errand."""
        check_battery(self.battery, errand.plan, errand.done, self._robot.site, self._name)

    def before_step(self, errand: Errand) -> None:
        """Also after the last. The robot spends any wait before its first trip, or after its last, on the dock."""
        self.check(errand)
        left = moving_steps(errand.plan, errand.done)
        if errand.done in left:
            self.forget_visit()
            self._robot.undock()
        elif not left and self._came_with is None and ends_at(errand.plan, place_named(self._robot.site, self._name)):
            self._robot.dock(self._name)
            self._came_with = self.battery.share
