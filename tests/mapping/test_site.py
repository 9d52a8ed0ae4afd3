import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import ApsError
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site

seeds = st.integers(0, 10_000)


def random_robot(seed, name="random"):
    """A robot at viewpoint "0" of a random building, which may be in several parts."""
    chance, building = np.random.default_rng(seed), Site(name)
    graph = nx.gnm_random_graph(12, 14, seed)
    for node in graph:
        building.add_viewpoint(str(node), tuple(chance.normal(size=3).tolist()))
    for first, second in graph.edges:
        building.add_edge(str(first), str(second))

    def eye(viewpoint, yaw):
        evidence, features = chance.random((2, 36, 2), np.float32)
        return Observation(("sofa", "tête"), evidence, True, features, "net") if int(viewpoint) % 2 else Observation()

    return building, MatterportRobot(building, eye, "0", 0.0)


def edges(graph):
    return set(map(frozenset, graph.edges))


@given(seeds)
def test_exploring_finds_all_that_is_in_reach_and_knows_nothing_ahead_of_time(seed):
    building, robot = random_robot(seed)
    site, visited = Site(), set()
    for place, _ in explore(robot, site):
        visited.add(place.viewpoint)
        assert set(site.observations) == visited
        assert edges(site.graph) == set(map(frozenset, building.graph.edges(visited)))
    assert visited == nx.node_connected_component(building.graph, "0") and not site.frontier


def test_a_place_in_another_building_is_refused():
    site = Site()
    site.add_place(random_robot(0)[1].locate())
    with pytest.raises(ApsError, match="the robot is in 'other'"):
        site.add_place(random_robot(0, "other")[1].locate())
