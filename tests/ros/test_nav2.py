"""The driver under `controller:=nav2` and `auto`, and its halts, with a stand-in for Nav2. The tests share a house."""

import math
from contextlib import contextmanager

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point
from std_msgs.msg import Bool

from aps_msgs.action import MoveTo
from aps_msgs.msg import Viewpoint
from aps_nav.geometry import Pose, wrap
from aps_nav.ros.node import LATCHED
from support.house import AS_REAL, FAR, Rig, node
from support.nav2 import HAS_NAV2_MSGS, Nav2StandIn, NavigateToPose, goal_fields, lend_nav2_msgs
from support.ros import Probe, new_namespace

Code = MoveTo.Result
RUN, LENGTH = Pose(yaw=math.atan2(FAR.y, FAR.x)), math.hypot(FAR.x, FAR.y)  # of open floor, in the odometry's frame
OTHER_ACTIONS = ["navigate_through_poses", "follow_waypoints", "follow_path", "spin", "backup", "dock_robot"]
thorough = pytest.mark.thorough


@contextmanager
def rig_with(controller):
    namespace, settings = new_namespace(), AS_REAL | {"controller": controller}
    with pytest.MonkeyPatch.context() as monkeypatch:
        lend_nav2_msgs(monkeypatch)
        with node("house_sim", namespace), node("driver", namespace, **settings) as driver, Probe(namespace) as probe:
            nav2 = Nav2StandIn(probe)
            for name in ["navigate_to_pose", *OTHER_ACTIONS, "pirouette"]:
                nav2.serve(name)
            rig = Rig(probe, driver)
            rig.nav2 = nav2
            probe.trigger("start")
            yield rig


@pytest.fixture(scope="class")
def shared(request):
    with rig_with(request.cls.controller) as rig:
        yield rig


@pytest.fixture
def rig(shared):
    shared.nav2.reset()
    shared.probe.trigger("start")
    return shared


def along(rig, metres):
    """A pose so far along the open run from the robot, towards whichever end has the room."""
    done = RUN.inverse().compose(rig.nav2.pose).x
    return RUN.compose(Pose(done + metres) if done + metres < LENGTH else Pose(done - metres, 0, math.pi))


def send(rig, pose, **fields):
    return rig.move(waypoints=[Point(x=pose.x, y=pose.y)], **{"leeway": 0.5, "target": Viewpoint(name="v")} | fields)


def assert_reaches(rig, goal, pose):
    result = rig.end_of(goal)
    assert result.error_code == Code.NONE, result.error_msg
    assert math.dist(rig.nav2.pose[:2], pose[:2]) < 0.06


def order_directly(rig, action="navigate_to_pose"):
    """As RViz, or any other client of Nav2, would."""
    return rig.probe.send_goal(NavigateToPose, action, **goal_fields(along(rig, 1.2)))


def status_of(rig, goal):
    return rig.probe.finish(goal.get_result_async()).status


class TestWithNav2:
    controller = "nav2"

    def test_a_short_edge_is_driven_to_its_end_with_one_goal(self, rig):
        assert_reaches(rig, send(rig, end := along(rig, 0.56)), end)
        assert rig.nav2.frames == ["sim_odom"]

    def test_a_move_and_a_turn_within_nav2s_tolerance_are_made(self, rig):
        assert_reaches(rig, send(rig, end := along(rig, 0.2), leeway=0.0, target=Viewpoint()), end)
        before = rig.truth.pose.yaw
        assert rig.end_of(rig.move(turn=0.2)).error_code == Code.NONE
        assert wrap(rig.truth.pose.yaw - before) == pytest.approx(0.2, abs=0.06)

    def test_an_exact_drive_ends_facing_along_its_line_though_nav2_left_it(self, rig):
        start, end = rig.nav2.pose, along(rig, 0.7)
        rig.nav2.offset = Pose(0, 0.15)
        assert_reaches(rig, send(rig, end, leeway=0.0, target=Viewpoint()), end)
        assert wrap(rig.nav2.pose.yaw - math.atan2(end.y - start.y, end.x - start.x)) == pytest.approx(0, abs=0.07)

    def test_a_success_far_from_the_goal_is_no_arrival(self, rig):
        rig.nav2.offset = Pose(-0.5)
        result = rig.end_of(send(rig, along(rig, 0.7)))
        assert result.error_code == Code.BLOCKED and "m short" in result.error_msg

    def test_a_tf_error_is_waited_out_and_a_blocked_way_is_not(self, rig):
        rig.nav2.errors = [102, 208]
        result = rig.end_of(send(rig, along(rig, 0.6)))
        assert result.error_code == Code.BLOCKED and "no valid path (error code 208)" in result.error_msg

    @pytest.mark.parametrize(
        "error, code, cause",
        [(102, Code.FAILED, "TF error (error code 102)"), pytest.param(0, Code.BLOCKED, "no reason", marks=thorough)],
    )
    def test_an_error_that_lasts_is_named(self, rig, error, code, cause):
        rig.nav2.errors = [error] * 20
        result = rig.end_of(send(rig, along(rig, 0.6)))
        assert result.error_code == code and cause in result.error_msg

    def test_tf_errors_all_through_a_turn_only_pause_the_move(self, rig):
        end = along(rig, 0.6)
        assert rig.end_of(rig.move(turn=wrap(end.yaw + 3.0 - rig.nav2.pose.yaw))).error_code == Code.NONE
        rig.nav2.stalls_after = 0.3
        assert_reaches(rig, send(rig, end), end)
        assert len(rig.nav2.frames) > 4

    @pytest.mark.parametrize("sensor", ["scan", pytest.param("odom", marks=thorough)])
    def test_a_sensor_gap_only_pauses_the_move(self, rig, sensor):
        goal = send(rig, end := along(rig, 0.9))
        rig.truth.await_driving()
        rig.truth.mute(sensor)
        rig.probe.linger(0.8)
        rig.probe.until(lambda: rig.truth.speed == 0)
        rig.truth.mute("")
        assert_reaches(rig, goal, end)

    @pytest.mark.parametrize("cause", ["stop", "emergency stop"])
    def test_a_halt_ends_another_clients_goal(self, rig, cause):
        button = rig.probe.node.create_publisher(Bool, "emergency_stop", LATCHED)
        goal = order_directly(rig)
        rig.truth.await_driving()
        rig.probe.trigger("stop") if cause == "stop" else button.publish(Bool(data=True))
        assert status_of(rig, goal) == GoalStatus.STATUS_CANCELED
        rig.probe.until(lambda: rig.truth.speed == 0)
        button.publish(Bool(data=False))
        rig.probe.linger(0.2)

    def test_no_goal_moves_a_halted_robot_and_a_joystick_is_left_alone(self, rig):
        rig.probe.trigger("stop")
        before = rig.truth.pose
        for action in ["navigate_to_pose", *OTHER_ACTIONS, *["pirouette"] * HAS_NAV2_MSGS]:  # that one by its type
            assert status_of(rig, order_directly(rig, action)) == GoalStatus.STATUS_CANCELED, action
        assert math.dist(rig.truth.pose[:2], before[:2]) < 0.05
        rig.probe.linger(1.3)
        count = len(rig.truth.commands)
        rig.probe.linger(0.3)
        assert len(rig.truth.commands) == count

    @thorough
    def test_the_driver_yields_to_another_clients_goal(self, rig):
        own = send(rig, along(rig, 1.0), leeway=1.0)
        rig.truth.await_driving()
        other = order_directly(rig)
        result = rig.end_of(own)
        assert result.error_code == Code.FAILED and "another client" in result.error_msg
        assert status_of(rig, other) == GoalStatus.STATUS_SUCCEEDED

    @thorough
    def test_an_inactive_nav2_is_named(self, rig):
        rig.nav2.active = False
        rig.probe.linger(1)
        result = rig.end_of(send(rig, along(rig, 0.6)))
        assert result.error_code == Code.FAILED and "/probe is inactive" in result.error_msg


class TestWithAuto:
    controller = "auto"

    def test_the_driver_does_what_nav2_declines(self, rig):
        rig.probe.linger(1)
        rig.nav2.errors = [204]
        assert_reaches(rig, send(rig, end := along(rig, 0.4)), end)
        assert len(rig.nav2.frames) == 1
        rig.nav2.active = False
        assert_reaches(rig, send(rig, end := along(rig, 0.4)), end)
        assert len(rig.nav2.frames) == 1
