"""The pilot and its copy of the site, with a stand-in for the node."""

import time
from unittest.mock import Mock

import pytest
from std_msgs.msg import Header

from aps_msgs.msg import InstructionResult as Outcome
from aps_msgs.srv import GetPlaces, GetSite, Recall, Survey
from aps_nav.errors import ApsError, HaltedError, NotYetError
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.planning.planner import Planner
from aps_nav.ros.messages import graph_message
from aps_nav.ros.navigator import pilot
from aps_nav.ros.navigator.assignment import Assignment, code_of
from aps_nav.ros.remote import RemoteRobot


class Builder:
    """Answers a node's calls from a site, and runs `extract` while a recall waits."""

    def __init__(self):
        self.site, self.extract = Site(), lambda: None
        self.node = Mock(call=self.call, create_client=lambda kind, _: kind, setting=lambda _: "matterport")

    def grow(self):
        name = str(len(self.site))
        self.site.add_viewpoint(name, (float(name), 0.0, 0.0))
        self.site.add_observation(name, Observation())

    def call(self, kind, *_, check=lambda: None):
        answer = kind.Response()
        if kind in (Survey, GetSite):
            answer.graph = graph_message(self.site, Header())
        elif kind is GetPlaces:
            answer.grid.cells, answer.grid.columns, answer.grid.resolution = [0] * len(self.site), len(self.site), 1.0
        elif kind is Recall:
            self.extract()
            check()
        return answer


@pytest.fixture
def builder(monkeypatch):
    monkeypatch.setattr("aps_nav.ros.remote.Mover", Mock())
    builder = Builder()
    builder.grow()
    return builder


def test_the_grid_is_copied_again_only_when_the_site_has_grown(builder):
    robot = RemoteRobot(builder.node, lambda: None, exploring=False)
    robot.copy_graph()
    robot.copy_observations()
    first = robot.site.grid
    robot.locate()
    assert robot.site.grid is first
    builder.grow()
    robot.locate()
    assert robot.site.grid.cells.shape == (1, 2)


def test_a_pose_that_stalls_between_two_moves_is_waited_for(builder):
    robot, stalls = RemoteRobot(builder.node, lambda: None, exploring=False), [NotYetError("no pose")] * 4

    def call(kind, *arguments, **options):
        if kind is Survey and stalls:
            raise stalls.pop()
        return builder.call(kind, *arguments, **options)

    builder.node.call = call
    with pytest.raises(NotYetError):
        robot.locate()
    robot.is_under_way = True
    assert robot.locate() and not stalls


@pytest.mark.parametrize("code", [Outcome.HALTED, Outcome.BUSY])
def test_a_halt_or_the_longest_wait_ends_the_wait_for_an_extraction(builder, monkeypatch, code):
    driver, assignment = pilot.Pilot(builder.node), Assignment("turn left")

    def extract():
        assignment.halted = code == Outcome.HALTED
        monkeypatch.setattr(pilot, "time", Mock(monotonic=lambda: time.monotonic() + 30))

    builder.extract = extract
    with pytest.raises(ApsError) as caught:
        driver.drive(assignment)
    assert code_of(caught.value) == code


def test_a_result_that_is_cut_short_holds_the_pose_at_which_the_robot_came_to_rest(builder, monkeypatch):
    driver, assignment = pilot.Pilot(builder.node), Assignment("turn left")
    driver._planner, driver._max_moves = Planner(Mock()), 10
    answer, braking = builder.call, [0.5, 0.7, 0.8]

    def call(kind, *arguments, **options):
        response = answer(kind, *arguments, **options)
        if kind is Survey:
            response.place.viewpoint = "0"
            if assignment.halted:
                response.pose.position.x = braking.pop(0) if braking[1:] else braking[0]
        return response

    def halt(_):
        assignment.halted = True
        raise HaltedError("halted")

    builder.node.call = call
    monkeypatch.setattr(Survey, "service_is_ready", lambda: True, raising=False)
    monkeypatch.setattr(driver._robot._mover, "move", halt)
    with pytest.raises(HaltedError):
        driver.drive(assignment)
    assert assignment.result.pose.position.x == 0.8 and assignment.result.distance == pytest.approx(0.8)
