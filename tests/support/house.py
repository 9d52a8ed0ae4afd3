"""The house and the driver as real processes, and a view of the truth."""

import math
import subprocess
import sys
import time
from contextlib import contextmanager

from geometry_msgs.msg import Point32, Polygon, Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String, UInt32

from aps_nav.ros.messages import pose_of
from aps_nav.ros.node import LATCHED

# The house's topics, for a stack that takes it for a real robot.
AS_REAL = {
    "robot": "real",
    "scan_topic": "sim/scan",
    "pose_topic": "sim/odom",
    "cmd_vel_topic": "sim/cmd_vel",
    "image_topic": "sim/camera/image_raw",
    "camera": "panoramic",
    "robot_radius": 0.18,
}


@contextmanager
def node(name, namespace, **parameters):
    settings = [part for key, value in parameters.items() for part in ("-p", f"{key}:={value}")]
    line = [sys.executable, "-m", "aps_nav.ros.main", name, "--ros-args", "-r", f"__ns:=/{namespace}", *settings]
    with subprocess.Popen(line) as process:
        try:
            yield process
        finally:
            process.terminate()


class Truth:
    """What the base really does, and what it is told."""

    def __init__(self, probe):
        self._probe = probe
        self.samples = probe.record(Odometry, "sim/truth/pose", qos_profile_sensor_data)
        self.commands = probe.record(Twist, "sim/cmd_vel", 100)
        self._collisions = probe.record(UInt32, "sim/truth/collisions", LATCHED)
        self._mute = probe.node.create_publisher(String, "sim/truth/mute", 10)
        self._obstacles = probe.node.create_publisher(Polygon, "sim/truth/obstacles", 10)
        probe.until(lambda: self.samples and self._collisions and self._mute.get_subscription_count())

    @property
    def pose(self):
        return pose_of(self.samples[-1].pose.pose)

    @property
    def speed(self):
        return self.samples[-1].twist.twist.linear.x

    @property
    def collisions(self):
        return self._collisions[-1].data

    def mute(self, sensors):
        self._mute.publish(String(data=sensors))

    def place_obstacles(self, *discs):
        self._obstacles.publish(Polygon(points=[Point32(x=float(x), y=float(y), z=float(r)) for x, y, r in discs]))

    def await_driving(self):
        self._probe.until(lambda: self.speed > 0.1)

    def assert_stopped(self):
        """The base was sent a zero, rather than left to its timeout, and then it stays put."""
        self._probe.until(lambda: self.commands and self.commands[-1] == Twist() and self.speed == 0)
        self._probe.linger(0.4)
        self.assert_still()

    def assert_still(self, seconds=1.0):
        before, count, end = self.pose, len(self.samples), time.monotonic() + seconds
        self._probe.until(lambda: time.monotonic() > end and len(self.samples) > count + 5)
        assert math.dist(self.pose, before) < 1e-6 and self.collisions == 0
