import pytest

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import BlockedError
from aps_nav.mapping.observation import Observation
from aps_nav.planning.navigator import Journey, travel


class Scripted:
    """A navigator that names its moves in advance."""

    finds_detours = False

    def __init__(self, *targets):
        self._targets = iter(targets)

    def reset(self, instructions):
        pass

    def act(self, situations):
        return [next(self._targets, None)]


class Hindered(MatterportRobot):
    """A robot that finds some edges blocked, and closes them."""

    def __init__(self, site, *blocked):
        super().__init__(site, lambda *_: Observation(), "0_0", 0.0)
        self.site, self.blocked, self.goals = site, set(map(frozenset, blocked)), 0

    def move_to(self, viewpoint, position):
        self.goals += 1
        edge = self.locate().viewpoint, viewpoint
        if frozenset(edge) in self.blocked:
            self.site.remove_edge(*edge)
            raise BlockedError("blocked")
        super().move_to(viewpoint, position)


def drive(data, navigator, *blocked, max_moves=30):
    robot = Hindered(read_graph(data, "flat"), *blocked)
    journey = Journey("", robot, robot.site)
    list(travel(navigator, [journey], max_moves))
    return journey


def test_a_blocked_edge_means_a_way_round(data):
    journey = drive(data, Scripted("1_0", "2_0"), ("0_0", "1_0"))
    assert journey.route == ["0_0", "0_1", "1_1", "1_0", "2_0"] and journey.arrived and journey.distance == 8


def test_with_no_way_round_the_journey_fails(data):
    with pytest.raises(BlockedError, match="no way round"):
        drive(data, Scripted("1_0"), ("0_0", "1_0"), ("0_0", "0_1"))


def test_no_goal_is_sent_past_the_limit_not_even_on_a_detour(data):
    restless = drive(data, Scripted(*["1_0", "0_0"] * 100), max_moves=5)
    assert restless.robot.goals == 5 and not restless.arrived
    detour = drive(data, Scripted("1_0"), ("0_0", "1_0"), max_moves=2)
    assert detour.robot.goals == 2 and not detour.arrived
