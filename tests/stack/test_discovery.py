"""The discovery that the nodes get, in shells as sourcing ROS leaves them."""

import os

import pytest

from aps_nav.errors import ApsError
from aps_nav.stack import discovery
from aps_nav.stack.discovery import LOCALHOST_ONLY, PEERS, RANGE
from aps_nav.stack.nodes import plan_stack

JAZZY, HUMBLE = {"ROS_DISTRO": "jazzy", RANGE: "SUBNET"}, {"ROS_DISTRO": "humble", LOCALHOST_ONLY: "0"}


@pytest.fixture
def shell(monkeypatch):
    """An environment that DDS never sees."""
    monkeypatch.setattr(os, "environ", variables := {})
    return variables


@pytest.mark.parametrize(
    ("sourced", "given", "expected"),
    [
        ({}, {}, ("LOCALHOST", None)),
        (JAZZY, {}, ("LOCALHOST", None)),
        (HUMBLE, {}, ("LOCALHOST", "1")),
        (JAZZY, {"discovery": "inherit"}, ("SUBNET", None)),
        (HUMBLE, {"discovery": "inherit"}, (None, "0")),
        (JAZZY | {RANGE: "LOCALHOST", LOCALHOST_ONLY: "1"}, {"discovery": "subnet"}, ("SUBNET", "")),
        (JAZZY | {LOCALHOST_ONLY: "1"}, {"computer": "robot", "peer": "127.0.0.2"}, ("LOCALHOST", "")),
        (HUMBLE | {LOCALHOST_ONLY: "1"}, {"discovery": "SUBNET"}, ("SUBNET", "0")),
        (JAZZY | {"APS_NAV_DISCOVERY": "subnet"}, {}, ("SUBNET", None)),
        (JAZZY | {"APS_NAV_DISCOVERY": "subnet"}, {"discovery": "localhost"}, ("LOCALHOST", None)),
    ],
)
def test_every_node_keeps_to_this_machine_unless_the_user_asks_for_more(shell, sourced, given, expected):
    shell |= sourced
    environments = [shell | process.environment for process in plan_stack(given)]
    assert {(each.get(RANGE), each.get(LOCALHOST_ONLY)) for each in environments} == {expected}
    assert (PEERS in environments[0]) == ("peer" in given)


def test_a_wrong_default_and_a_peer_on_humble_are_refused(shell):
    shell |= HUMBLE
    with pytest.raises(ApsError, match="discovery:=subnet on both sides"):
        plan_stack({"computer": "robot", "peer": "127.0.0.2"})
    shell["APS_NAV_DISCOVERY"] = "lan"
    with pytest.raises(ApsError, match="APS_NAV_DISCOVERY must be one of"):
        plan_stack({})


@pytest.mark.parametrize(("sourced", "needs_flag"), [(JAZZY, False), (HUMBLE, True)])
def test_a_missing_part_may_be_out_of_sight_only_if_discovery_is_confined(shell, sourced, needs_flag):
    shell |= sourced
    assert discovery.unseen_advice() == ""
    shell |= discovery.discovering("localhost")
    assert "discovery:=subnet" in discovery.unseen_advice()
    assert (LOCALHOST_ONLY in discovery.unseen_advice()) == needs_flag


def test_cyclone_on_humble_admits_more_than_ten_processes_and_the_users_settings_come_last(shell):
    shell |= HUMBLE | {LOCALHOST_ONLY: "1", "CYCLONEDDS_URI": "file:///own.xml"}
    discovery.configure_dds()
    ours, theirs = shell["CYCLONEDDS_URI"].split(",")
    assert "MaxAutoParticipantIndex" in ours and theirs == "file:///own.xml"
