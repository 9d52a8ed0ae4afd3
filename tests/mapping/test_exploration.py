import math
from dataclasses import replace
from itertools import count

import networkx as nx
import pytest

from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import ApsError, BlockedError
from aps_nav.mapping.exploration import MAX_FAILURES, Budget, explore
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site


def name(node):
    return "{},{}".format(*node)


def building_of(graph):
    building = Site()
    for node in graph:
        building.add_viewpoint(name(node), (float(node[0]), float(node[1]), 0.0))
    for edge in graph.edges:
        building.add_edge(*map(name, edge))
    return building


class Walker(MatterportRobot):
    """Starts at the origin, and counts its moves."""

    def __init__(self, graph):
        self.building, self.moves = building_of(graph), []
        super().__init__(self.building, lambda *_: Observation(), "0,0", 0.0)

    def move_to(self, viewpoint, position):
        self.moves.append(viewpoint)
        if viewpoint != self.locate().viewpoint:
            super().move_to(viewpoint, position)


def test_a_dead_end_is_seen_on_the_way_although_the_corridor_goes_on_nearer():
    graph = nx.path_graph([(x, 0) for x in range(12)])
    graph.add_edge((2, 0), (2, 1.5))
    robot, site = Walker(graph), building_of(graph)
    *_, (_, driven) = explore(robot, site)
    assert not site.frontier and driven == pytest.approx(11 + 2 * 1.5)


@pytest.mark.parametrize("metres", [0, 0.5, 3, 7.5])
def test_no_move_passes_the_distance_budget(metres):
    robot, site = Walker(nx.grid_2d_graph(5, 5)), Site()
    *_, (_, driven) = explore(robot, site, Budget(metres=metres))
    assert driven == len(robot.moves) and metres - 2 < driven <= metres and site.frontier


def test_no_move_begins_after_the_time_budget():
    robot = Walker(nx.grid_2d_graph(5, 5))
    list(explore(robot, Site(), Budget(seconds=35), clock=lambda: 10 * len(robot.moves)))
    assert len(robot.moves) == 4


@pytest.mark.parametrize("limits", [{"seconds": -1}, {"metres": math.nan}])
def test_a_senseless_budget_is_refused(limits):
    with pytest.raises(ApsError, match="budget"):
        Budget(**limits)


def test_a_viewpoint_that_stays_blocked_is_given_up_and_the_rest_is_seen():
    class Blocked(Walker):
        def move_to(self, viewpoint, position):
            if viewpoint == "1,1":
                self.moves.append(viewpoint)
                raise BlockedError("in the way")
            super().move_to(viewpoint, position)

    robot, site = Blocked(nx.grid_2d_graph(3, 3)), Site()
    list(explore(robot, site))
    assert site.frontier == {"1,1"} and robot.moves.count("1,1") <= 4 * MAX_FAILURES


def test_a_robot_beside_its_viewpoint_drives_onto_it():
    class Beside(Walker):
        def locate(self):
            return replace(super().locate(), exact=bool(self.moves))

    robot, site = Beside(nx.grid_2d_graph(2, 1)), Site()
    list(explore(robot, site))
    assert robot.moves == ["0,0", "1,0"] and not site.frontier


def test_it_ends_when_viewpoints_keep_being_renamed_and_none_is_ever_reached():
    site, numbers = building_of(nx.empty_graph([(0, 0)])), count()

    class Chaser:
        def locate(self):
            for old in site.frontier - {"0,0"}:
                site.remove_viewpoint(old)
            site.add_viewpoint(new := str(next(numbers)), (1.0, 0.0, 0.0))
            site.add_edge("0,0", new)
            return site.place("0,0", 0.0)

        def observe(self):
            return Observation()

        def move_to(self, viewpoint, position):
            assert viewpoint in site.positions

    assert 1 < len(list(explore(Chaser(), site))) < 50
