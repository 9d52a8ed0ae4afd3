"""Errands through the real nodes, in the house with its true map: waits, pauses, corrections and a shut door."""

import math

import numpy as np
import pytest
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from aps_msgs.msg import InstructionResult as Outcome
from aps_nav.geometry import wrap
from aps_sim.house.bustle import leaf_of
from support.browser import chromium
from support.commands import succeeds
from support.console import port_in
from support.errands import PLACES, ErrandRig, settings_for_errands
from support.house import HOUSE
from support.ros import running


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    folder = tmp_path_factory.mktemp("errands")
    with running(folder, console="true", **settings_for_errands(folder)) as (stack, probe):
        probe.phase("ready")
        yield ErrandRig(stack, probe)


@pytest.fixture
def rig(house):
    house.truth.place_obstacles()
    house.probe.trigger("stop")
    house.probe.phase("halted")
    house.probe.linger(1)
    house.probe.trigger("start")
    house.probe.phase("ready")
    house.ask("Go to the dock.")
    house.probe.results.clear()
    yield house
    assert house.truth.collisions == 0


def test_an_errand_names_its_steps_waits_for_the_button_and_returns(rig):
    probe, news = rig.probe, []
    button = probe.node.create_publisher(Empty, "continue", 1)
    goal = probe.instruct("Go to the mail room, wait until I say continue, and come back.", news.append)
    assert rig.await_hold().activity.startswith("Step 2 of 3: Wait until") and rig.is_at("mail room", 0.08)
    assert abs(wrap(rig.truth.pose.yaw - PLACES["mail room"].yaw)) < math.radians(6)
    assert "continue" in rig.ask("Go to the lab.", Outcome.BUSY).error_msg
    rig.truth.assert_still()
    button.publish(Empty())
    outcome = probe.finish(goal.get_result_async()).result.outcome
    assert (outcome.error_code, outcome.steps, outcome.steps_done) == (Outcome.NONE, 3, 3) and rig.is_at("dock")
    assert list(dict.fromkeys(one.feedback.step for one in news)) == [1, 2, 3]


@pytest.mark.parametrize("text", ["wait", "blorp snarf"])
def test_continue_resumes_what_a_text_has_paused(rig, text):
    order = rig.set_off("Go to the lab.")
    rig.ask(text, Outcome.HALTED)
    assert 'say "continue"' in rig.result_of(order).error_msg
    rig.truth.assert_stopped()
    rig.ask("Go to the mail room.", Outcome.HALTED)
    succeeds("say", "continue", namespace=rig.probe.namespace)
    assert rig.is_at("lab")


@pytest.mark.parametrize("is_paused_first", [False, True])
def test_after_a_stop_nothing_resumes(rig, is_paused_first):
    order = rig.set_off("Go to the lab.")
    if is_paused_first:
        rig.ask("wait", Outcome.HALTED)
    rig.ask("stop")
    assert rig.result_of(order).error_code == Outcome.HALTED
    rig.truth.assert_stopped()
    rig.ask("continue", Outcome.HALTED)
    rig.ask("Go to the mail room instead.", Outcome.HALTED)
    assert not rig.probe.call(Trigger, "resume_motion").success
    rig.probe.trigger("start")
    rig.probe.phase("ready")
    rig.ask("continue", Outcome.INVALID)
    rig.truth.assert_still()


@pytest.mark.parametrize("text", ["Go to the mail room instead.", "No, go to the mail room instead."])
def test_a_correction_replaces_the_goal_and_another_order_does_not(rig, text):
    order = rig.set_off("Go to the lab.")
    rig.ask("Go to the dock.", Outcome.BUSY)
    rig.ask(text)
    assert rig.result_of(order).error_code in (Outcome.CANCELED, Outcome.HALTED) and rig.is_at("mail room")


def test_shut_doors_are_waited_for_and_then_end_the_errand_until_it_is_continued(rig):
    order = "Go to the dock, then go to the mail room."
    rig.truth.place_obstacles(*np.vstack([leaf_of(door) for door in HOUSE.doorways if 0 in door.rooms]))
    rig.probe.linger(1)
    result = rig.ask(order, Outcome.BLOCKED)
    assert (result.steps, result.steps_done) == (2, 1) and "waited 8 s; 1 of the 2 steps" in result.error_msg
    assert any("way is blocked" in state.activity for state in rig.probe.states)
    rig.truth.place_obstacles()
    rig.ask("continue")
    assert rig.is_at("mail room")


def test_the_consoles_button_sends_on_an_errand_that_the_console_began(rig, tmp_path):
    with chromium(tmp_path) as browser:
        browser.driver.get(f"http://127.0.0.1:{port_in(rig.stack.log)}/")
        browser.reads("#phase", "ready")
        assert not browser["#continue"].is_displayed()
        browser.type("#text", order := "Wait for my signal, then go to the mail room.")
        browser.press("#run")
        browser.reads("#detail", "Step 1 of 2")
        browser.press("#continue")
        assert rig.result_of(order).error_code == Outcome.NONE and rig.is_at("mail room") and not browser.errors()
