import sqlite3
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import FILE_NAME, Adapted, SiteStore
from aps_sim.robot import MatterportRobot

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


@given(seeds, st.integers(1, 30))
def test_a_site_opens_as_it_was_left(tmp_path_factory, seed, steps):
    folder = tmp_path_factory.mktemp("site")
    _, robot = random_robot(seed)
    store = SiteStore(folder)
    for _ in islice(explore(robot, Site()), steps):
        store.survey(robot)
    store.write_adapted(Adapted("old", "old", b""))
    store.write_adapted(Adapted("base", "recipe", b"\0weights"))
    store.close()

    again = SiteStore(folder)
    first, second = store.site, again.site
    assert again.read_adapted() == Adapted("base", "recipe", b"\0weights")
    again.close()
    assert (second.building, second.positions, second.frontier) == ("random", first.positions, first.frontier)
    assert edges(second.graph) == edges(first.graph)
    for name, seen in first.observations.items():
        np.testing.assert_equal(vars(second.observations[name]), vars(seen))


def test_a_second_writer_and_another_building_are_refused(tmp_path):
    store = SiteStore(tmp_path)
    store.survey(random_robot(0)[1])
    with pytest.raises(ApsError, match="in use by another process"):
        SiteStore(tmp_path)
    with pytest.raises(ApsError, match="the robot is in 'other'"):
        store.survey(random_robot(0, "other")[1])


@pytest.mark.parametrize(
    ("damage", "cause"), [("cut", "left as it is"), ("junk", "not a database"), ("new", "format 9")]
)
def test_a_site_that_cannot_be_read_is_left_as_it_is(tmp_path, damage, cause):
    store, path = SiteStore(tmp_path), tmp_path / FILE_NAME
    store.survey(random_robot(0)[1])
    store.close()
    if damage == "new":
        sqlite3.connect(path).executescript("PRAGMA user_version = 9").connection.close()
    else:
        path.write_bytes(path.read_bytes()[:10_000] if damage == "cut" else b"junk" * 1000)
    before = path.read_bytes()
    with pytest.raises(ApsError, match=cause):
        SiteStore(tmp_path)
    assert path.read_bytes() == before
