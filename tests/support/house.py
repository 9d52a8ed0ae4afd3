"""The house and the driver as real processes, and a view of the truth."""

import math
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache

import numpy as np
import shapely
import torch
import torchvision
from geometry_msgs.msg import Point, Point32, Polygon, Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from safetensors.torch import save_file
from std_msgs.msg import Empty, String, UInt32

from aps_msgs.action import MoveTo
from aps_nav.driving.controller import Controller, Limits
from aps_nav.geometry import Pose
from aps_nav.ros.messages import pose_of
from aps_nav.ros.node import LATCHED
from aps_nav.space.scan import Scan
from aps_sim.house.plan import build_house
from support.buildings import write

# The house's topics, for a stack that takes it for a real robot.
AS_REAL = {
    "robot": "real",
    "scan_topic": "sim/scan",
    "pose_topic": "sim/odom",
    "cmd_vel_topic": "sim/cmd_vel",
    "image_topic": "sim/camera/image_raw",
    "camera": "panoramic",
    "base_frame": "sim_base_link",
    "robot_radius": 0.18,
}


HOUSE = build_house(0)
OPEN_SPACE = Scan.of_ranges(np.full(360, np.inf), np.radians(np.arange(360)), 0.1, 8)


@cache
def open_run():
    """The far end of the longest straight run from the start, in the odometry's frame."""
    for length in np.arange(4, 1, -0.1).tolist():
        for yaw in np.arange(0, math.tau, 0.05).tolist():
            line = np.linspace((0, 0), end := (length * math.cos(yaw), length * math.sin(yaw)), 40)
            if HOUSE.clearance(HOUSE.start.apply(line)).min() > 0.3:
                return end
    raise AssertionError("the house has no open run")


FAR = Point(x=open_run()[0], y=open_run()[1])


def untrained_backbone(folder, seed):
    torch.manual_seed(seed)
    save_file(torchvision.models.resnet18().state_dict(), folder / f"{seed}.safetensors")
    return folder / f"{seed}.safetensors"


def boundary(folder, size=30):
    return write(folder / "boundary.geojson", shapely.geometry.mapping(shapely.box(-size, -size, size, size)))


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

    def drive_by_hand(self, point):
        """As a person with a joystick, to a point in the odometry's frame."""
        joystick = self._probe.node.create_publisher(Twist, "sim/cmd_vel", 10)
        hand = Controller(Limits(speed=0.5), self.pose, [HOUSE.start.compose(Pose(*point))[:2]])
        while not hand.done:
            linear, angular = hand.step(self.pose, OPEN_SPACE, self.pose)
            joystick.publish(Twist(linear=Vector3(x=float(linear)), angular=Vector3(z=float(angular))))
            self._probe.linger(0.05)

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


class Rig:
    def __init__(self, probe, driver):
        self.probe, self.driver, self.truth = probe, driver, Truth(probe)
        alive = probe.node.create_publisher(Empty, "move_keep_alive", 1)
        self.heartbeat = probe.node.create_timer(0.1, lambda: alive.publish(Empty()))
        probe.until(lambda: alive.get_subscription_count() and probe.node.count_subscribers("sim/odom"))
        probe.linger(0.5)

    def move(self, **goal):
        return self.probe.send_goal(MoveTo, "move_to", **goal)

    def set_off(self):
        self.probe.trigger("start")
        goal = self.move(waypoints=[FAR])
        self.truth.await_driving()
        return goal

    def end_of(self, goal):
        return self.probe.finish(goal.get_result_async()).result

    def assert_stopped_short(self):
        self.truth.assert_stopped()
        assert math.dist(self.truth.pose[:2], HOUSE.start[:2]) < math.hypot(FAR.x, FAR.y) - 0.3
