"""The laser and the pose, which the driver and the graph builder both read."""

import contextlib
import threading
import time
from collections import deque

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from aps_nav.driving.guard import check_view
from aps_nav.driving.stamps import check_stamp
from aps_nav.errors import ApsError, NotYetError
from aps_nav.geometry import Pose
from aps_nav.ros import names
from aps_nav.ros.diagnostics import why_silent
from aps_nav.ros.inbox import Inbox
from aps_nav.ros.messages import seconds_of
from aps_nav.ros.node import StackNode
from aps_nav.ros.poses import PoseSource, TfPoses, TopicPoses
from aps_nav.ros.tf import Tf
from aps_nav.space.echoes import EchoReader
from aps_nav.space.lasers import Mount, angles_of, mount_of, parse_mount, scan_of
from aps_nav.space.scan import Scan

_KEPT_SCANS = 32  # the newest are ahead of the pose while SLAM stalls; these are 2 s of a 15 Hz laser


class Sensors:
    """Best-effort subscriptions, which any publisher matches. Data older than `timeout` raises `NotYetError`."""

    def __init__(self, node: StackNode, timeout: float) -> None:
        self._node, self._timeout = node, timeout
        self.scan_topic = node.resolve_topic_name(node.robot_topic("scan_topic", names.SCAN))
        self._base = node.setting("base_frame")
        self._mount = parse_mount(node.setting("laser_mount")) if node.setting("robot") == "real" else Mount()
        pose_topic = node.robot_topic("pose_topic", names.ODOMETRY)
        if self._mount is None or not pose_topic:
            self._tf = Tf(node)
        self.poses: PoseSource = TopicPoses(node, pose_topic) if pose_topic else TfPoses(node, self._tf)
        self._scans: deque[LaserScan] = deque(maxlen=_KEPT_SCANS)
        self._changed: dict[str, tuple[float, float]] = {}  # each input's last stamp, and when it was first seen
        self._echoes, self._reading = EchoReader(), threading.Lock()
        self._last_read: tuple[LaserScan, Scan] | None = None  # the driver asks for each scan several times
        self._inbox = Inbox(node, LaserScan, self.scan_topic, qos_profile_sensor_data, self._receive)

    def _receive(self, message: LaserScan) -> None:
        if self._scans and seconds_of(message.header.stamp) < seconds_of(self._scans[-1].header.stamp):
            self._scans.clear()  # the clock jumped back, so their stamps will come again, with other poses
        self._scans.append(message)

    def pose(self) -> Pose:
        """Where the base is now."""
        stamp, pose = self.poses.newest()
        self._check_age("pose", self.poses.name, stamp)
        return pose

    def check_pose(self) -> str:
        """For diagnostics."""
        x, y, _ = self.pose()
        return f"{self.poses.name} gives ({x:.2f}, {y:.2f})"

    def check_laser(self) -> str:
        """Raise unless the laser is alive and sees something, and its frame is known."""
        scan = self.newest_scan()
        return f"{self.scan_topic} gives {len(scan.ranges)} valid beams, {scan.hits.sum()} with an echo"

    def check_view(self, radius: float) -> str:
        """The same, and raise unless the laser looks where a robot of this radius drives."""
        message = self._newest()
        mount, is_upside_down = self._find_mount(message.header.frame_id)
        check_view(angles_of(message, is_upside_down), mount, radius)
        where = f"x={mount.x:.2f} y={mount.y:.2f} yaw={mount.yaw:.2f}{', upside down' if is_upside_down else ''}"
        return f"{self.check_laser()}, from {where}"

    def newest_scan(self) -> Scan:
        """The newest scan that has a pose, or else the newest of all."""
        with contextlib.suppress(NotYetError):
            return self.scan()[0]
        return self._read(self._newest(), None)

    def stamps(self) -> tuple[float, float]:
        """Of the newest scan and the newest pose, however old they are."""
        return seconds_of(self._last_message().header.stamp), self.poses.newest()[0]

    def _last_message(self) -> LaserScan:
        self._inbox.read()
        if not (scans := list(self._scans)):  # a copy, since another thread may read the inbox
            raise NotYetError(f"no laser: {why_silent(self._node, self.scan_topic, LaserScan)}")
        return scans[-1]

    def _newest(self) -> LaserScan:
        newest = self._last_message()
        self._check_age("laser", self.scan_topic, seconds_of(newest.header.stamp))
        return newest

    def scan(self) -> tuple[Scan, Pose]:
        """The newest scan at whose time the pose is known, and that pose."""
        self._find_mount(self._newest().header.frame_id)
        self.pose()
        for message in reversed(list(self._scans)):
            stamp = seconds_of(message.header.stamp)
            if stamp > 0 and (pose := self.poses.at(stamp)) is not None:
                self._check_age("posed laser", self.scan_topic, stamp)
                return self._read(message, pose), pose
        raise NotYetError(f"no pose is known at the stamps of {self.scan_topic}; check that both use one clock")

    def _read(self, message: LaserScan, pose: Pose | None) -> Scan:
        mount = self._find_mount(message.header.frame_id)
        try:
            if pose is None:
                return self._echoes.read(scan_of(message, *mount), None)
            with self._reading:
                if not self._last_read or self._last_read[0] is not message:
                    self._last_read = message, self._echoes.read(scan_of(message, *mount), pose)
                return self._last_read[1]
        except ApsError as error:
            raise NotYetError(f"no laser: on {self.scan_topic}, {error}") from error

    def _find_mount(self, frame: str) -> Mount:
        """The laser's mount, from `laser_mount` or TF. A guess could point the collision guard backwards."""
        if self._mount or frame == self._base:
            return self._mount or Mount()
        found = self._tf.look_up(self._base, frame, f"no frame for {self.scan_topic}", 'or give laser_mount:="X Y YAW"')
        return mount_of(found.pose, found.tilt, frame)

    def _check_age(self, what: str, source: str, stamp: float) -> None:
        """Raise if a stamp is old by the node's clock, or has not changed in steady time, as when /clock freezes."""
        now, clock = time.monotonic(), self._node.get_clock().now().nanoseconds / 1e9
        check_stamp(source, stamp, clock)
        if self._changed.get(what, (None,))[0] != stamp:
            self._changed[what] = stamp, now
        age = max(now - self._changed[what][1], clock - stamp)
        if age > self._timeout:
            raise NotYetError(
                f"the {what} is stale: the last of {source} is {age:.1f} s old; "
                "check its publisher, the clocks and use_sim_time"
            )
