"""SLAM holds back its pose while it matches a scan, and the laser goes on."""

import time
from types import SimpleNamespace

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.clock import Clock
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from aps_nav.geometry import Pose
from aps_nav.ros.sensors import Sensors
from aps_sim.house.laser_models import DEFAULT_LASER
from aps_sim.house.messages import odometry_message, scan_message
from support.ros import Probe, new_namespace


def test_a_pose_that_is_two_seconds_of_scans_behind_still_has_its_scan():
    with Probe(new_namespace()) as probe:
        node, settings = probe.node, SimpleNamespace(robot="house", base_frame="base")
        node.setting, node.robot_topic = vars(settings).get, lambda _, topic: topic
        node.steady_clock = Clock()
        poses, scans = node.create_publisher(Odometry, "sim/odom", 1), node.create_publisher(LaserScan, "sim/scan", 1)
        sensors, began = Sensors(node, timeout=60), time.time() - 2
        probe.until(lambda: poses.get_subscription_count() and scans.get_subscription_count())
        for tenths in range(21):
            header = Header(stamp=Time(seconds=began + tenths / 10).to_msg(), frame_id="base")
            if not tenths:
                poses.publish(odometry_message(Pose(1, 2), (0.0, 0.0), header))
            scans.publish(scan_message(np.full(DEFAULT_LASER.beams, 2.0), DEFAULT_LASER, header))
            probe.linger(0.02)
            sensors.stamps()  # which takes both in
        assert sensors.scan()[1] == Pose(1, 2)
