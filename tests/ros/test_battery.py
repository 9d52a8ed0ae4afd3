"""The battery through the real nodes: the house's own, and a real robot's beside a stand-in for Nav2's docking."""

import math

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult as Outcome
from aps_msgs.srv import PreviewInstruction
from aps_nav.geometry import Pose
from aps_sim.house.messages import battery_message
from support.docking import DockingStandIn
from support.errands import PLACES, ErrandRig, settings_for_errands
from support.house import AS_REAL, FAR, HOUSE, Truth, boundary, node, untrained_backbone
from support.nav2 import lend_nav2_msgs
from support.ros import new_namespace, running

STAGING = HOUSE.start.compose(Pose(yaw=math.atan2(FAR.y, FAR.x)))  # it faces open floor


class Gauge:
    """Tells a level five times a second, unless that is None."""

    def __init__(self, probe, topic, share):
        self._probe, self.share, self.is_charging = probe, share, False
        self._publisher = probe.node.create_publisher(BatteryState, topic, qos_profile_sensor_data)
        probe.node.create_timer(0.2, self._tell)

    def _tell(self):
        if self.share is not None:
            self._publisher.publish(battery_message(self.share, self.is_charging, Header()))

    def set(self, share, is_charging=False):
        self.share, self.is_charging = share, is_charging
        self._probe.linger(6.5 if share < 0.2 else 1)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder, namespace = tmp_path_factory.mktemp("battery"), new_namespace()
    settings = settings_for_errands(folder, PLACES | {"dock": STAGING}) | AS_REAL
    settings |= {"namespace": namespace, "boundary": boundary(folder), "battery_timeout": 3}
    settings |= {"max_speed": 1.0, "max_turn_rate": 2.5, "max_acceleration": 2.0, "max_turn_acceleration": 8.0}
    with pytest.MonkeyPatch.context() as monkeypatch:
        lend_nav2_msgs(monkeypatch)
        with node("house_sim", namespace), running(folder, **settings) as (stack, probe):
            rig = ErrandRig(stack, probe)
            rig.gauge, rig.docking = Gauge(probe, "battery_state", 0.9), DockingStandIn(probe)
            probe.until(lambda: probe.states and "aps-nav start" in probe.states[-1].detail)
            while probe.states[-1].phase != "ready":  # a node that starts late takes the permit back
                probe.trigger("start")
                probe.linger(2)
                assert probe.states[-1].phase != "fault", probe.states[-1].detail
            yield rig


@pytest.fixture
def rig(real):
    real.docking.reset()
    real.gauge.set(0.9)
    real.probe.trigger("start")
    real.probe.phase("ready")
    real.ask("Go to the mail room.")
    real.docking.calls.clear()
    yield real
    assert real.truth.collisions == 0


def test_a_low_robot_goes_only_to_its_dock_and_leaves_it_once_charged(rig):
    rig.gauge.set(0.1)
    for order in ("Go to the lab.", "Turn left.", "Go to the lab, then go to the dock."):
        assert "at 10%, which is low" in rig.ask(order, Outcome.BATTERY).error_msg
    preview = rig.probe.call(PreviewInstruction, "preview_instruction", instruction="Go to the lab.")
    assert preview.error_code == Outcome.BATTERY and '"go to dock" is still obeyed' in preview.error_msg
    assert "which is low" in rig.probe.call(Trigger, "explore_more").message
    rig.truth.assert_still(2)
    rig.ask("Go to the dock.")
    assert rig.docking.calls == ["dock"] and math.dist(rig.truth.pose[:2], STAGING.compose(Pose(0.3))[:2]) < 0.2
    rig.gauge.set(0.25, is_charging=True)
    rig.ask("Go to the mail room.", Outcome.BATTERY)
    rig.gauge.set(0.5, is_charging=True)
    rig.ask("Go to the mail room.")
    assert rig.docking.calls == ["dock", "undock"] and rig.is_at("mail room")


def test_a_battery_that_falls_silent_ends_an_errand_between_its_steps(rig):
    rig.probe.publish(order := "Turn left, wait 6 seconds, then go to the lab.")
    rig.probe.phase("navigating")
    rig.gauge.share = None
    result = rig.result_of(order)
    assert (result.error_code, result.steps, result.steps_done) == (Outcome.BATTERY, 3, 2) and rig.is_at("mail room")
    assert "has told no level" in result.error_msg and "2 of the 3 steps are done" in result.error_msg


@pytest.mark.thorough
def test_a_dock_that_nav2_does_not_know_is_a_plain_place_and_a_failed_docking_is_no_success(rig):
    rig.docking.docks.clear()
    rig.ask("Go to the dock.")
    assert rig.is_at("dock")
    rig.docking.error = 904
    assert "did not see the dock" in rig.ask("Go to the dock.", Outcome.FAULT).error_msg
    rig.docking.active = False
    assert "rejected" in rig.ask("Go to the dock.", Outcome.FAULT).error_msg
    assert rig.docking.calls == ["dock", "dock"]


@pytest.mark.thorough
def test_a_robot_that_failed_on_the_contacts_backs_out_of_them(rig):
    rig.docking.charges = False
    assert "did not begin to charge" in rig.ask("Go to the dock.", Outcome.FAULT).error_msg
    rig.ask("Turn left.")
    assert rig.docking.calls == ["dock", "undock"] and rig.is_at("dock")


@pytest.mark.thorough
def test_waits_at_either_end_are_spent_on_the_dock_and_coming_back_docks(rig):
    rig.ask("Go to the dock.")
    rig.probe.publish(order := "Wait until I say continue, then go to the mail room and come back.")
    rig.await_hold()
    assert rig.docking.calls == ["dock"]
    rig.ask("continue")
    assert rig.result_of(order).error_code == Outcome.NONE and rig.docking.calls == ["dock", "undock", "dock"]
    task = '{"steps": [{"do": "go", "goal": {"phrase": "dock"}}, {"do": "wait", "seconds": 600}]}'
    goal = rig.probe.send_goal(FollowInstruction, "follow_instruction", task=task)
    rig.probe.until(lambda: rig.probe.states[-1].activity.startswith("Step 2"))
    assert rig.docking.is_docked
    goal.cancel_goal_async()
    rig.probe.finish(goal.get_result_async())


@pytest.mark.thorough
def test_a_robot_that_charges_off_any_dock_asks_once_and_drives(rig):
    rig.gauge.set(0.9, is_charging=True)
    rig.ask("Turn left, then turn right.")
    assert rig.docking.calls == ["undock"]


def test_a_stop_ends_the_docking(rig):
    rig.docking.metres = 1.5
    rig.probe.publish(order := "Go to the dock.")
    rig.probe.results.clear()
    rig.probe.until(lambda: rig.docking.calls and rig.truth.speed > 0.1)
    rig.probe.trigger("stop")
    assert rig.result_of(order).error_code == Outcome.HALTED
    rig.truth.assert_stopped()
    assert not rig.docking.is_docked and math.dist(rig.truth.pose[:2], STAGING[:2]) < 1


@pytest.mark.thorough
def test_the_docking_ends_if_the_driver_freezes(rig):
    rig.docking.metres, rig.docking.speed, driver = 1.5, 0.12, rig.stack.nodes()["driver"]
    rig.probe.results.clear()
    rig.probe.publish(order := "Go to the dock.")
    rig.probe.until(lambda: rig.docking.calls and rig.truth.speed > 0.1)
    driver.suspend()
    try:
        assert rig.result_of(order).error_code == Outcome.FAULT
        rig.truth.assert_stopped()
    finally:
        driver.resume()
    assert not rig.docking.is_docked


@pytest.mark.thorough
def test_with_leave_the_robot_goes_to_charge_by_itself(tmp_path):
    settings = settings_for_errands(tmp_path) | {"battery_metres": 4, "battery_low": 0.7, "auto_charge": "true"}
    with running(tmp_path, **settings) as (stack, probe):
        probe.phase("ready")
        rig, levels = ErrandRig(stack, probe), probe.record(BatteryState, "sim/battery_state", qos_profile_sensor_data)
        rig.ask("Go to the mail room.")
        assert rig.result_of("Go and charge: the battery is low.").error_code == Outcome.NONE and rig.is_at("dock")
        probe.linger(2)
        assert levels[-1].percentage > min(level.percentage for level in levels) and len(probe.results) == 2


@pytest.mark.thorough
def test_exploring_pauses_until_the_robot_is_charged_and_started(tmp_path):
    with running(tmp_path, robot="house", backbone=untrained_backbone(tmp_path, 0)) as (_, probe):
        truth, gauge = Truth(probe), Gauge(probe, "sim/battery_state", 0.1)
        probe.until(lambda: probe.states and "exploring is paused" in probe.states[-1].detail)
        gauge.set(0.9)
        truth.assert_still(2)
        probe.trigger("start")
        truth.await_driving()
