"""NavigateToPose, carried by MoveTo, whose result has the same two fields as Jazzy's."""

from abc import ABC

from aps_msgs.action import MoveTo
from aps_msgs.msg import Viewpoint
from aps_nav.ros.messages import pose_of


class NavigateToPose(MoveTo):
    class Goal(ABC):  # noqa: B024 (it is abstract so that an action client takes MoveTo's goal for one of its own)
        def __new__(cls, pose):
            target = Viewpoint(name=pose.header.frame_id, position=pose.pose.position)
            return MoveTo.Goal(target=target, turn=pose_of(pose.pose).yaw)


NavigateToPose.Goal.register(MoveTo.Goal)
