"""Where the base is: from TF, or from a topic."""

import math
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time

from aps_nav.driving.history import History
from aps_nav.errors import NotYetError, RobotError
from aps_nav.geometry import Pose, yaw_of_quaternion
from aps_nav.ros.diagnostics import type_name, why_silent
from aps_nav.ros.messages import pose_of, seconds_of
from aps_nav.ros.node import StackNode

_KINDS = (Odometry, PoseStamped, PoseWithCovarianceStamped)
_SEARCH_PERIOD = 0.2  # seconds


class PoseSource(Protocol):
    """Stamps are in seconds. A method that cannot answer raises `NotYetError` with the likely cause."""

    name: str
    frame: str

    def newest(self) -> tuple[float, Pose]:
        """The last stamp and pose."""

    def at(self, stamp: float) -> Pose | None:
        """The pose at a time, if it is known."""

    def laser_mount(self, frame: str) -> tuple[Pose, bool]:
        """The laser in the base's frame, and whether it hangs upside down."""


def open_poses(node: StackNode, topic: str) -> PoseSource:
    """A topic's poses, or TF's if there is no topic."""
    if topic:
        return TopicPoses(node, topic)
    return TfPoses(node) if find_spec("tf2_ros") else _MissingTf()


class TopicPoses:
    """The topic's type is whichever of three its publisher has."""

    def __init__(self, node: StackNode, topic: str) -> None:
        self._node, self._history = node, History()
        self.name, self.frame = node.resolve_topic_name(topic), ""
        self._mount = Pose(node.setting("laser_x"), node.setting("laser_y"), node.setting("laser_yaw"))
        self._search = node.create_timer(_SEARCH_PERIOD, self._subscribe, clock=node.steady_clock)

    def _subscribe(self) -> None:
        offered = {publisher.topic_type for publisher in self._node.get_publishers_info_by_topic(self.name)}
        if kind := next((kind for kind in _KINDS if type_name(kind) in offered), None):
            self._node.create_subscription(kind, self.name, self._receive, qos_profile_sensor_data)
            self._search.cancel()

    def _receive(self, message: Any) -> None:
        pose = pose_of(getattr(message.pose, "pose", message.pose))
        if all(map(math.isfinite, pose)):
            self.frame = message.header.frame_id
            self._history.add(seconds_of(message.header.stamp), pose)

    def newest(self) -> tuple[float, Pose]:
        """The last stamp and pose."""
        if not (newest := self._history.newest):
            raise NotYetError(f"no pose: {why_silent(self._node, self.name, *_KINDS)}")
        return newest

    def at(self, stamp: float) -> Pose | None:
        """The pose at a time, if it is known."""
        return self._history.at(stamp)

    def laser_mount(self, frame: str) -> tuple[Pose, bool]:
        """The mount that the parameters give."""
        return self._mount, False


class TfPoses:
    """From `map_frame` to `base_frame`."""

    def __init__(self, node: StackNode) -> None:
        import tf2_ros

        self.frame, self._base = node.setting("map_frame"), node.setting("base_frame")
        self.name = f"TF from {self.frame} to {self._base}"
        self._node, self._error = node, tf2_ros.TransformException
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)

    def newest(self) -> tuple[float, Pose]:
        """The last stamp and pose."""
        found = self._look_up(self.frame, self._base, Time())
        return seconds_of(found.header.stamp), _planar(found)

    def at(self, stamp: float) -> Pose | None:
        """The pose at a time, if it is known."""
        try:
            return _planar(self._look_up(self.frame, self._base, Time(seconds=stamp)))
        except NotYetError:
            return None

    def laser_mount(self, frame: str) -> tuple[Pose, bool]:
        """The mount that TF gives."""
        found = self._look_up(self._base, frame, Time())
        turn = found.transform.rotation
        return _planar(found), turn.x**2 + turn.y**2 > 0.5

    def _look_up(self, parent: str, child: str, time: Time) -> Any:
        try:
            found = self._buffer.lookup_transform(parent, child, time)
        except self._error as error:
            cause = str(error).strip() if self._node.count_publishers("/tf") else "/tf has no publisher"
            raise NotYetError(f"no pose: TF has no way from frame {parent!r} to {child!r}: {cause}") from error
        if not np.isfinite(_planar(found)).all():
            raise NotYetError(f"no pose: TF from frame {parent!r} to {child!r} is not finite")
        return found


class _MissingTf:
    """Keeps the node up, to say what is missing."""

    name = frame = ""

    def newest(self, *_: object) -> Any:
        raise RobotError("no pose: tf2_ros is not installed; install it, or name a topic with pose_topic:=odom")

    at = laser_mount = newest


def _planar(stamped: Any) -> Pose:
    shift, turn = stamped.transform.translation, stamped.transform.rotation
    return Pose(shift.x, shift.y, yaw_of_quaternion(turn.x, turn.y, turn.z, turn.w))
