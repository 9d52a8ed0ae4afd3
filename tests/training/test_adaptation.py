import copy

import networkx as nx
import pytest
import torch

from aps_nav.datasets.connectivity import read_graph
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.site import Site
from aps_nav.training import teachers
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation
from aps_sim.robot import MatterportRobot
from aps_sim.sources import Sources
from support.learning import same_weights

QUICK = Adaptation(steps=2, batch=8)


@pytest.fixture(scope="module")
def site(data):
    site = Site()
    list(explore(MatterportRobot(read_graph(data, "flat"), Sources(data).stored("flat"), "0_0", 0.0), site))
    return site


def test_only_the_copys_follower_changes_and_no_shortest_path_is_used(shipped, site, monkeypatch):
    monkeypatch.delattr(teachers, "dijkstra")
    monkeypatch.delattr(nx, "multi_source_dijkstra")
    before, random_state = copy.deepcopy(shipped), torch.get_rng_state()
    adapted = adapt(shipped, site, QUICK)
    assert not same_weights(adapted.follower, before.follower)
    assert same_weights(adapted.speaker, before.speaker) and same_weights(adapted.sampler, before.sampler)
    assert same_weights(shipped, before) and torch.equal(torch.get_rng_state(), random_state)


def test_the_seed_decides_and_the_order_of_discovery_does_not(shipped, site, data):
    other = Site()
    list(explore(MatterportRobot(read_graph(data, "flat"), Sources(data).stored("flat"), "3_2", 1.0), other))
    adapted = adapt(shipped, site, QUICK)
    assert same_weights(adapted, adapt(shipped, other, QUICK))
    assert not same_weights(adapted, adapt(shipped, site, Adaptation(seed=1, steps=2, batch=8)))


def test_a_site_without_edges_changes_nothing(shipped):
    assert same_weights(adapt(shipped, Site(), QUICK), shipped)
