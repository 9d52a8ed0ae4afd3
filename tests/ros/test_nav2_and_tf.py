"""The driver on the real tf2_ros and nav2_msgs, with a stand-in for Nav2's server."""

import math

import pytest

pytest.importorskip("tf2_ros", reason="tf2_ros is not installed")
pytest.importorskip("nav2_msgs", reason="nav2_msgs is not installed")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Quaternion, TransformStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Header
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from aps_msgs.action import MoveTo
from aps_nav.geometry import Pose
from aps_nav.ros.messages import pose_message, pose_of
from support.disguise import Disguise
from support.house import AS_REAL, FAR, HOUSE, Rig, Truth, boundary, node, open_run, untrained_backbone
from support.nav2 import Nav2StandIn
from support.ros import Probe, new_namespace, running

Code = MoveTo.Result
MAP_FROM_ODOM = Pose(3, -2, 1.0)


def transform(header, child, pose):
    message, placed = TransformStamped(header=header, child_frame_id=child), pose_message(pose)
    message.transform.translation.x, message.transform.translation.y = placed.position.x, placed.position.y
    message.transform.rotation = placed.orientation
    return message


def nav2_on_tf(probe):
    """A stand-in for Nav2 in the map frame, and TF from the house's odometry."""
    nav2, moving = Nav2StandIn(probe, MAP_FROM_ODOM), TransformBroadcaster(probe.node)
    nav2.fixed = StaticTransformBroadcaster(probe.node)
    nav2.fixed.sendTransform(transform(Header(frame_id="map"), "sim_odom", MAP_FROM_ODOM))

    def relay(now):
        moving.sendTransform(transform(now.header, "sim_base_link", pose_of(now.pose.pose)))

    probe.node.create_subscription(Odometry, "sim/odom", relay, 10)
    return nav2


ON_TF = {key: value for key, value in AS_REAL.items() if key != "pose_topic"}


def in_map(share):
    x, y = open_run()
    x, y, _ = MAP_FROM_ODOM.compose(Pose(share * x, share * y))
    return Point(x=x, y=y)


@pytest.fixture
def rig():
    namespace = new_namespace()
    with node("house_sim", namespace), node("driver", namespace, **ON_TF) as driver, Probe(namespace) as probe:
        nav2 = nav2_on_tf(probe)
        rig = Rig(probe, driver)
        rig.nav2 = nav2
        probe.trigger("start")
        yield rig


def with_nav2(rig):
    rig.nav2.serve()
    rig.probe.linger(2)


@pytest.mark.parametrize("uses_nav2", [False, True])
def test_waypoints_in_the_map_frame_are_reached(rig, uses_nav2):
    if uses_nav2:
        with_nav2(rig)
    assert rig.end_of(rig.move(waypoints=[in_map(0.2), in_map(0.4)], leeway=0.5)).error_code == Code.NONE
    x, y = open_run()
    assert math.dist(rig.truth.pose[:2], HOUSE.start.compose(Pose(0.4 * x, 0.4 * y))[:2]) < 0.12
    assert rig.nav2.frames == ["map", "map"] * uses_nav2


@pytest.mark.parametrize("cause", ["cancel", "stop", "laser", "silence", "shutdown"])
def test_each_stop_cancels_the_nav2_goal(rig, cause):
    with_nav2(rig)
    goal = rig.move(waypoints=[in_map(1)], leeway=0.5)
    rig.truth.await_driving()
    {
        "cancel": goal.cancel_goal_async,
        "stop": lambda: rig.probe.trigger("stop"),
        "laser": lambda: rig.truth.mute("scan"),
        "silence": rig.heartbeat.cancel,
        "shutdown": rig.driver.terminate,
    }[cause]()
    rig.assert_stopped_short()
    assert rig.nav2.cancelled == 1


def test_a_nav2_that_strays_or_gives_up_is_a_blocked_edge(rig):
    with_nav2(rig)
    rig.nav2.offset = Pose(0, 1.0)
    result = rig.end_of(rig.move(waypoints=[in_map(0.5)], leeway=0.3))
    assert (result.error_code, rig.nav2.cancelled) == (Code.BLOCKED, 1) and "strayed" in result.error_msg
    rig.truth.assert_stopped()
    rig.nav2.errors = [208]
    result = rig.end_of(rig.move(waypoints=[in_map(0.5)], leeway=1.0))
    assert result.error_code == Code.BLOCKED and "no valid path" in result.error_msg


def test_the_stack_explores_through_nav2_and_cancels_its_goal_when_the_driver_dies(tmp_path):
    namespace = new_namespace()
    settings = {"boundary": boundary(tmp_path), "backbone": untrained_backbone(tmp_path, 0), "use_respawn": True}
    with node("house_sim", namespace), running(tmp_path, **ON_TF, **settings, namespace=namespace) as (stack, probe):
        nav2, truth = nav2_on_tf(probe), Truth(probe)
        nav2.serve()
        probe.until(lambda: "not been started" in stack.log)
        probe.trigger("start")
        probe.until(lambda: len(probe.observations) >= 2 and truth.speed > 0.1 and nav2.remaining() > 1.3)
        stack.nodes()["driver"].kill()
        truth.assert_stopped()
        assert nav2.cancelled == 1 and len(nav2.frames) >= 2


def test_a_missing_frame_is_named():
    namespace = new_namespace()
    with node("house_sim", namespace), node("driver", namespace, **ON_TF, map_frame="world"), Probe(namespace) as probe:
        nav2_on_tf(probe)
        reports = probe.record(DiagnosticArray, "/diagnostics", 10)
        assert probe.until(lambda: any("no way from frame 'world'" in r.status[1].message for r in reports))


def test_a_laser_that_tf_turns_round_guards_the_other_side():
    """With the base's frame turned half round, the house's laser is one that is mounted backwards."""
    namespace = new_namespace()
    settings = AS_REAL | {"base_frame": "turned"}
    with node("house_sim", namespace), node("driver", namespace, **settings) as driver, Probe(namespace) as probe:
        fixed = StaticTransformBroadcaster(probe.node)
        fixed.sendTransform(transform(Header(frame_id="turned"), "sim_base_link", Pose(yaw=math.pi)))
        rig = Rig(probe, driver)
        probe.trigger("start")
        rig.truth.place_obstacles((*rig.truth.pose.compose(Pose(-0.3))[:2], 0.1))
        probe.linger(0.5)
        assert rig.end_of(rig.move(waypoints=[Point(x=0.5)])).error_code == Code.BLOCKED


def on_tf(probe, mount, turn):
    """A disguise whose pose and laser are on TF. `turn` is the laser's quaternion."""
    disguise, moving = Disguise(probe, mount), TransformBroadcaster(probe.node)
    disguise.on_odometry = lambda now: moving.sendTransform(
        transform(now.header, "sim_base_link", pose_of(now.pose.pose))
    )
    laser = transform(Header(frame_id="sim_base_link"), "laser", Pose())
    laser.transform.rotation = turn
    disguise.fixed = StaticTransformBroadcaster(probe.node)
    disguise.fixed.sendTransform([laser, transform(Header(frame_id="map"), "odom", Pose())])
    return disguise


@pytest.mark.parametrize("jump", [5, 1000], ids=["within the buffer", "beyond it"])
def test_a_laser_that_tf_hangs_upside_down_still_guards_after_the_clock_jumps_back(jump):
    namespace, settings = new_namespace(), ON_TF | {"scan_topic": "scan", "use_sim_time": True}
    with node("house_sim", namespace), node("driver", namespace, **settings) as driver, Probe(namespace) as probe:
        disguise = on_tf(probe, "0 0 1.5708 upside_down", Quaternion(x=0.5**0.5, y=0.5**0.5, w=0.0))
        along = HOUSE.start.compose(Pose(yaw=math.atan2(FAR.y, FAR.x)))
        disguise.put_post(along.compose(Pose(1.0)))
        rig = Rig(probe, driver)
        goal = rig.set_off()
        disguise.shift = -jump
        assert "obstacle" in rig.end_of(goal).error_msg
        assert 0.6 < math.dist(rig.truth.pose[:2], along[:2]) < 0.78


def test_a_laser_that_tf_tilts_is_named():
    namespace, settings = new_namespace(), ON_TF | {"scan_topic": "scan"}
    with node("house_sim", namespace), node("driver", namespace, **settings), Probe(namespace) as probe:
        on_tf(probe, "0 0 0", Quaternion(y=0.5**0.5, w=0.5**0.5))
        reports = probe.record(DiagnosticArray, "/diagnostics", 10)
        assert probe.until(lambda: "tilts 'laser' by 90°" in str(reports[-1:]))
