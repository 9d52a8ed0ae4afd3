"""What the stack says of its exploring."""

import math

import pytest

from aps_msgs.msg import State
from aps_nav.mapping.storage import read_site
from aps_nav.ros.node import LATCHED
from support.house import AS_REAL, HOUSE, Truth, boundary, node, untrained_backbone
from support.ros import new_namespace, running


def last_word(probe):
    reports = probe.record(State, "preparation", LATCHED)
    probe.phase("ready")
    return probe.until(lambda: reports and reports[-1].phase == "ready" and reports[-1].detail)


def test_a_budget_is_named_again_after_a_restart(data, tmp_path):
    details = []
    for budget in (5, 0):
        with running(tmp_path, data=data, site=tmp_path / "site", explore_metres=budget) as (_, probe):
            details.append(last_word(probe))
    site, _ = read_site(tmp_path / "site")
    seen, unseen = len(site.observations), len(site.frontier)
    said = f"{seen} viewpoints are mapped; {unseen} more were not seen, since explore_metres ran out"
    assert details == [said, said]


@pytest.mark.thorough
def test_a_fenced_robot_is_at_fault_until_a_start_and_then_outlasts_a_stalled_pose(tmp_path):
    namespace, site = new_namespace(), tmp_path / "site"
    settings = {"backbone": untrained_backbone(tmp_path, 0), "boundary": boundary(tmp_path), "explore_metres": 4}
    with (
        node("house_sim", namespace),
        running(tmp_path, **AS_REAL | settings, site=site, namespace=namespace) as (_, probe),
    ):
        truth, (x, y, _) = Truth(probe), HOUSE.start
        truth.place_obstacles(*[(x + 0.6 * math.cos(n * 0.63), y + 0.6 * math.sin(n * 0.63), 0.1) for n in range(10)])
        probe.until(lambda: probe.states and "not been started" in probe.states[-1].detail)
        probe.linger(2)
        probe.trigger("start")
        assert "could not explore at all" in probe.phase("fault").detail
        assert not read_site(site)[1].base

        truth.place_obstacles()
        probe.linger(4)
        probe.trigger("start")
        truth.await_driving()
        truth.mute("odom")
        probe.until(lambda: "waiting for the pose" in probe.states[-1].detail)
        truth.assert_still()
        truth.mute("")
        assert "explore_metres ran out" in last_word(probe)
