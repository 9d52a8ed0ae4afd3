"""Nav2's actions, carried by MoveTo, whose result has the same two fields as Jazzy's."""

from abc import ABC

from aps_msgs.action import MoveTo
from aps_msgs.msg import Viewpoint
from aps_nav.ros.messages import pose_of


class NavigateToPose(MoveTo):
    class Goal(ABC):  # noqa: B024 (it is abstract so that an action client takes MoveTo's goal for one of its own)
        def __new__(cls, pose):
            target = Viewpoint(name=pose.header.frame_id, position=pose.pose.position)
            return MoveTo.Goal(target=target, turn=pose_of(pose.pose).yaw)


class DockRobot(MoveTo):
    class Goal(ABC):  # noqa: B024
        def __new__(cls, use_dock_id=True, dock_id="", navigate_to_staging_pose=True):
            return MoveTo.Goal(dock=dock_id if use_dock_id else "", leeway=float(navigate_to_staging_pose))


class UndockRobot(MoveTo):
    pass


NavigateToPose.Goal.register(MoveTo.Goal)
DockRobot.Goal.register(MoveTo.Goal)
