"""Every reason to stop, with the real driver and the house's base."""

import math
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Empty, Float64
from std_srvs.srv import Trigger

from aps_msgs.action import MoveTo
from aps_nav.geometry import Pose, wrap
from aps_nav.ros.node import LATCHED
from support.house import AS_REAL, FAR, HOUSE, Rig, node
from support.ros import Probe, new_namespace

Code = MoveTo.Result
SPEED = 0.2


@pytest.fixture
def rig():
    namespace = new_namespace()
    house, driver = node("house_sim", namespace), node("driver", namespace, **AS_REAL, max_speed=SPEED)
    with house, driver as process, Probe(namespace) as probe:
        yield Rig(probe, process)


def test_a_real_robot_waits_for_a_start_then_keeps_its_limits(rig):
    assert rig.end_of(rig.move(waypoints=[FAR])).error_code == Code.HALTED
    rig.truth.assert_still()
    assert not rig.truth.commands, "an idle driver must leave cmd_vel to the joystick"
    rig.probe.trigger("start")
    assert rig.end_of(rig.move(turn=-0.8)).error_code == Code.NONE
    rig.truth.assert_stopped()
    assert wrap(rig.truth.pose.yaw - HOUSE.start.yaw) == pytest.approx(-0.8, abs=0.15)
    near = Point(x=FAR.x / 4, y=FAR.y / 4)
    assert rig.end_of(rig.move(waypoints=[near])).error_code == Code.NONE
    rig.truth.assert_stopped()
    assert math.dist(rig.truth.pose[:2], HOUSE.start.compose(Pose(near.x, near.y))[:2]) < 0.1
    assert max(command.linear.x for command in rig.truth.commands) <= SPEED
    assert "finite" in rig.end_of(rig.move(waypoints=[Point(x=math.nan)])).error_msg


def test_an_obstacle(rig):
    goal = rig.set_off()
    rig.truth.place_obstacles((*rig.truth.pose.compose(Pose(0.7))[:2], 0.15))
    assert rig.end_of(goal).error_code == Code.BLOCKED
    rig.assert_stopped_short()


@pytest.mark.parametrize("sensor", ["scan", "odom"])
def test_a_stale_sensor(rig, sensor):
    goal = rig.set_off()
    rig.truth.mute(sensor)
    rig.assert_stopped_short()
    result = rig.end_of(goal)
    assert result.error_code == Code.FAILED and f"sim/{sensor}" in result.error_msg
    rig.truth.mute("")
    rig.truth.assert_still()


def test_a_cancel(rig):
    goal = rig.set_off()
    goal.cancel_goal_async()
    assert rig.end_of(goal).error_code == Code.CANCELED
    rig.assert_stopped_short()


def test_a_stop_that_is_undone_at_once_still_ends_the_move(rig):
    goal = rig.set_off()
    rig.probe.trigger("stop")
    rig.probe.trigger("start")
    assert rig.end_of(goal).error_code == Code.HALTED
    rig.assert_stopped_short()


@pytest.mark.parametrize("qos", [qos_profile_sensor_data, LATCHED], ids=["best effort", "latched"])
def test_the_emergency_stop_latches(rig, qos):
    button = rig.probe.node.create_publisher(Bool, "emergency_stop", qos)
    rig.probe.until(button.get_subscription_count)
    goal = rig.set_off()
    button.publish(Bool(data=True))
    assert rig.end_of(goal).error_code == Code.HALTED
    rig.assert_stopped_short()
    assert not rig.probe.call(Trigger, "start").success
    button.publish(Bool(data=False))
    rig.probe.linger(0.3)
    assert rig.end_of(rig.move(waypoints=[FAR])).error_code == Code.HALTED
    rig.set_off()


def test_the_senders_silence(rig):
    goal = rig.set_off()
    rig.heartbeat.cancel()
    assert "fallen silent" in rig.end_of(goal).error_msg
    rig.assert_stopped_short()


def test_shutdown(rig):
    rig.set_off()
    rig.driver.terminate()
    rig.assert_stopped_short()
    assert rig.driver.wait(30) == 0


def test_another_nodes_restart(rig):
    goal = rig.set_off()
    rig.probe.node.create_publisher(Float64, "node_started", LATCHED).publish(Float64(data=time.time()))
    assert rig.end_of(goal).error_code == Code.HALTED
    rig.assert_stopped_short()


def test_waypoints_that_the_graph_builder_voids(rig):
    voids = rig.probe.node.create_publisher(Empty, "move_void", 1)
    goal = rig.set_off()
    voids.publish(Empty())
    assert rig.end_of(goal).error_code == Code.FRAME_JUMPED
    rig.assert_stopped_short()


def test_a_laser_whose_mount_is_unknown_lets_nothing_move():
    namespace, settings = new_namespace(), AS_REAL | {"base_frame": "chassis"}
    with node("house_sim", namespace), node("driver", namespace, **settings) as driver, Probe(namespace) as probe:
        rig = Rig(probe, driver)
        probe.trigger("start")
        assert "from frame 'chassis' to 'sim_base_link'" in rig.end_of(rig.move(waypoints=[FAR])).error_msg
        assert rig.truth.pose == pytest.approx(HOUSE.start)


def test_missing_inputs_are_reported_by_topic_and_cause():
    namespace = new_namespace()
    settings = AS_REAL | {"scan_topic": "laser", "pose_topic": "sim/scan", "cmd_vel_topic": "wheels"}
    with node("house_sim", namespace), node("driver", namespace, **settings), Probe(namespace) as probe:
        probe.record(TwistStamped, "wheels", 1)
        reports = probe.record(DiagnosticArray, "/diagnostics", 10)
        causes = (
            f"/{namespace}/laser has no publisher; topics of its type are",
            f"/{namespace}/sim/scan carries sensor_msgs/msg/LaserScan, not",
            f"/{namespace}/wheels is read as geometry_msgs/msg/TwistStamped",
        )
        assert probe.until(lambda: all(cause in str(reports[-3:]) for cause in causes))
