import copy
from dataclasses import replace

import networkx as nx
import pytest
import torch

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.evaluation.follow import pre_explore
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping import exploration
from aps_nav.mapping.exploration import Budget, explore
from aps_nav.mapping.site import Site
from aps_nav.models.graph_batch import GraphBatch
from aps_nav.models.sampler import count_moves
from aps_nav.models.walk import PanoramicEnv
from aps_nav.planning import chart
from aps_nav.planning.beam import score_and_search
from aps_nav.settings import EXPLORERS
from aps_nav.training import teachers
from aps_nav.training.adaptation import adapt
from aps_nav.training.examples import random_starts
from aps_nav.training.imitation import navigation_loss
from aps_nav.training.settings import Adaptation
from aps_nav.training.teachers import along
from aps_nav.training.wandering import Wanderer
from aps_sim.sources import Sources
from support.learning import same_weights

QUICK = Adaptation(steps=2, batch=8)


@pytest.fixture(scope="module")
def site(data):
    site = Site()
    list(explore(MatterportRobot(read_graph(data, "flat"), Sources(data).stored("flat"), "0_0", 0.0), site))
    return site


@pytest.mark.parametrize("learns", ["atlas", "network"])
def test_only_the_copys_follower_changes_and_no_shortest_path_is_used(shipped, site, monkeypatch, learns):
    for module, name in ((teachers, "dijkstra"), (chart, "dijkstra"), (nx, "multi_source_dijkstra")):
        monkeypatch.delattr(module, name)
    before, random_state = copy.deepcopy(shipped), torch.get_rng_state()
    adapted = adapt(shipped, site, Adaptation(steps=2, batch=8, learns=learns))
    assert same_weights(before.follower, adapted.follower) == (learns == "atlas") == bool(adapted.follower.atlas)
    assert same_weights(adapted.speaker, before.speaker) and same_weights(adapted.sampler, before.sampler)
    assert same_weights(shipped, before) and not shipped.follower.atlas
    assert torch.equal(torch.get_rng_state(), random_state)


@pytest.mark.parametrize("explorer", EXPLORERS)
def test_pre_exploration_cannot_tell_buildings_apart_by_what_the_robot_never_reached(shipped, data, explorer):
    plain, larger = read_graph(data, "flat"), read_graph(data, "flat")
    for number in range(6):
        larger.add_viewpoint(f"annex{number}", (20.0 + 2 * number, 0.0, 1.5))
    for number in range(5):
        larger.add_edge(f"annex{number}", f"annex{number + 1}")
    robots = (MatterportRobot(building, Sources(data).stored("flat"), "0_0", 0.0) for building in (plain, larger))
    (site, first), (_, second) = (pre_explore(robot, shipped, QUICK, explorer) for robot in robots)
    assert same_weights(first, second) and len(site.observations) == 12


def test_the_sampler_steers_within_a_budget_and_with_no_path_planner(shipped, data, monkeypatch):
    monkeypatch.delattr(chart, "dijkstra")
    monkeypatch.delattr(exploration, "_search")
    trips = []
    for seed in (0, 0, 1):
        robot = MatterportRobot(read_graph(data, "loft"), Sources(data).stored("loft"), "0_0", 0.0)
        trip = list(explore(robot, Site(), Budget(metres=21), strategy=Wanderer(shipped, seed)))
        trips.append([place.viewpoint for place, _ in trip])
        assert trip[-1][1] == 20 and len(set(trips[-1])) >= 9
    assert trips[0] == trips[1] != trips[2]


def test_the_sampler_does_not_wander_when_the_frontier_is_out_of_reach(shipped, site):
    site = copy.deepcopy(site)
    site.add_viewpoint("beyond", (8.0, 0.0, 1.5))
    site.add_edge("3_0", "beyond")
    here, wanderer = site.place("0_2", 0.0), Wanderer(shipped, 0)
    assert wanderer(site, here, {("3_0", "beyond")}, 100) == []
    assert 0 < sum(bool(wanderer(site, here, (), 100)) for _ in range(22)) <= 20


def test_an_atlas_helps_with_new_texts_and_ignores_moves_that_it_never_saw(shipped, site):
    adapted, world = adapt(shipped, site, Adaptation(steps=10)), GraphBatch.of_sites([site], shipped.config.senses)
    torch.manual_seed(5)
    start = random_starts(world, 100)
    paths, _ = shipped.sampler(start)
    job = start, shipped.speaker.describe(start, paths, 0.8), along(paths), 0
    before, after = (navigation_loss(models.follower, *job).mean() for models in (shipped, adapted))
    assert after < 0.98 * before
    renamed = replace(start, world=replace(world, names=[f"other {name}" for name in world.names]))
    assert navigation_loss(adapted.follower, renamed, *job[1:]).mean() == before


def test_an_atlas_guides_the_search_and_leaves_the_scores_of_routes_alone(shipped, site):
    follower, world = adapt(shipped, site, QUICK).follower, GraphBatch.of_sites([site], shipped.config.senses)
    follower.atlas.table[:, 0] = 50.0 * (follower.atlas.keys >> 32 == follower.atlas.keys % 2**32)  # always stop
    path = torch.tensor([[world.nodes[0][name] for name in ("1_1", "2_1", "3_1")]])
    tokens = torch.from_numpy(Vocabulary(shipped.config.vocabulary).encode(["Walk straight ahead to the end."]))
    job = tokens, PanoramicEnv.begin(world, path[:, 0], torch.zeros(1)), path
    (plain, before), (guided, after) = (score_and_search(each, *job) for each in (shipped.follower, follower))
    assert (
        after[0].item() == pytest.approx(before[0].item(), abs=1e-4) and count_moves(guided)[1] < count_moves(plain)[1]
    )


def test_the_seed_decides_and_the_order_of_discovery_does_not(shipped, site, data):
    other = Site()
    list(explore(MatterportRobot(read_graph(data, "flat"), Sources(data).stored("flat"), "3_2", 1.0), other))
    adapted = adapt(shipped, site, QUICK)
    assert same_weights(adapted, adapt(shipped, other, QUICK))
    assert not same_weights(adapted, adapt(shipped, site, Adaptation(seed=1, steps=2, batch=8)))


def test_a_site_without_edges_changes_nothing(shipped):
    assert same_weights(adapt(shipped, Site(), QUICK), shipped)
