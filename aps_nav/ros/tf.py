"""Frames from TF, seen from above."""

import math
import threading
from importlib.util import find_spec
from typing import Any, NamedTuple

from rclpy.qos import QoSProfile
from rclpy.time import Time

from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose, yaw_of_quaternion
from aps_nav.ros.diagnostics import out_of_sight
from aps_nav.ros.inbox import Inbox
from aps_nav.ros.messages import seconds_of
from aps_nav.ros.node import LATCHED_READER, StackNode

_QOS = QoSProfile(depth=1000)  # a second of a busy robot's transforms
_AUTHORITY = "aps_nav"
_DISORDER = 0.2  # seconds by which a frame's stamps may run backwards, short of a jump of their clock


class FramePlacement(NamedTuple):
    """One frame within another."""

    stamp: float
    pose: Pose
    tilt: float  # radians between the two z axes


class Tf:
    """Where tf2_ros is not installed the node stays up, and each look-up says so."""

    def __init__(self, node: StackNode) -> None:
        self._node = node
        self._buffer: Any = None
        self._statics: dict[str, Any] = {}  # the last transform of each child frame
        self._stamps: dict[str, float] = {}
        self._parents: dict[str, str] = {}
        self._asked: set[str] = set()
        self._lock = threading.Lock()
        if find_spec("tf2_ros"):
            import tf2_ros
            from tf2_msgs.msg import TFMessage

            self._error, self._buffer = tf2_ros.TransformException, tf2_ros.Buffer()
            self._inboxes = [
                Inbox(node, TFMessage, "/tf_static", LATCHED_READER, self._store_static),
                Inbox(node, TFMessage, "/tf", _QOS, self._store),
            ]

    def look_up(self, parent: str, child: str, lack: str = "", advice: str = "", stamp: float = 0.0) -> FramePlacement:
        """At a stamp, or else the newest. A failure is worded with what is then lacking, and some advice."""
        failure = f"{lack}: TF has no way from frame {parent!r} to {child!r}"
        if self._buffer is None:
            raise NotYetError(f"{failure}, since tf2_ros is not installed; install it, {advice}")
        parent, child = parent.lstrip("/"), child.lstrip("/")
        try:
            with self._lock:
                self._asked |= {parent, child}
                for inbox in self._inboxes:
                    inbox.read()
                found = self._buffer.lookup_transform(parent, child, Time(seconds=stamp))
        except self._error as error:
            topic = self._node.resolve_topic_name("/tf")
            silence = f"{topic} has no publisher{out_of_sight(self._node)}"
            cause = str(error).strip() if self._node.count_publishers(topic) else silence
            raise NotYetError(f"{failure} ({cause}); publish it, {advice}") from error
        shift, turn = found.transform.translation, found.transform.rotation
        pose = Pose(shift.x, shift.y, yaw_of_quaternion(turn.x, turn.y, turn.z, turn.w))
        if not all(map(math.isfinite, pose)):
            raise NotYetError(f"{failure} that is finite")
        tilt = 2 * math.atan2(math.hypot(turn.x, turn.y), math.hypot(turn.z, turn.w))
        return FramePlacement(seconds_of(found.header.stamp), pose, tilt)

    def _store_static(self, message: Any) -> None:
        for transform in message.transforms:
            self._statics[self._note_parent(transform)] = transform
            self._buffer.set_transform_static(transform, _AUTHORITY)

    def _store(self, message: Any) -> None:
        """Buffer transforms. If time jumps back, clear the buffer first, or it would reject the new ones as old."""
        for transform in message.transforms:
            child, stamp = self._note_parent(transform), seconds_of(transform.header.stamp)
            if stamp < self._stamps.get(child, stamp) - _DISORDER and child in self._frames_in_use():
                self._buffer.clear()
                for static in self._statics.values():  # they are sent only once
                    self._buffer.set_transform_static(static, _AUTHORITY)
            self._stamps[child] = stamp
            self._buffer.set_transform(transform, _AUTHORITY)

    def _note_parent(self, transform: Any) -> str:
        """Returns the child frame."""
        child = str(transform.child_frame_id.lstrip("/"))
        self._parents[child] = transform.header.frame_id.lstrip("/")
        return child

    def _frames_in_use(self) -> set[str]:
        """The frames that were asked for, and their ancestors. Time jumps in any other frame are ignored."""
        frames = set(self._asked)
        while ancestors := {self._parents.get(frame, frame) for frame in frames} - frames:
            frames |= ancestors
        return frames
