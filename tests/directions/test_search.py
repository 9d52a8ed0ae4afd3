"""The planner is optimal, and its segments are what they claim to be."""

import math
import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.directions.costs import Cost, TreeNode
from aps_nav.directions.features import features_of
from aps_nav.directions.prior import prior
from aps_nav.directions.search import Search, StepCosts, beginning
from aps_nav.directions.segments import Segments
from aps_nav.directions.steps import ClauseStep
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import COLUMNS
from aps_nav.mapping.site import Site
from support.office import office

SEEDS = st.integers(0, 10**6)


def random_site(seed, count, extent):
    chance, site = random.Random(seed), Site()
    for number in range(count):
        site.add_viewpoint(str(number), (chance.uniform(0, extent), chance.uniform(0, extent), 0.0))
    for first, second in nx.gnp_random_graph(count, 2.5 / count, seed).edges:
        site.add_edge(str(first), str(second))
    return site


def every_path(lattice, pose, steps):
    """The end and the cost of each segmented path, one by one."""
    if not steps:
        yield pose, 0.0
        return
    prices = steps[0]
    for move in np.flatnonzero(lattice.sources // COLUMNS == pose // COLUMNS):
        source, target = lattice.sources[move], lattice.targets[move]
        cost = (
            prices.turn[(source - pose) % COLUMNS] + prices.leave[source] + prices.drive[move] + prices.arrive[target]
        )
        for end, rest in every_path(lattice, target, steps[1:]):
            yield end, cost + rest


@settings(max_examples=20)
@given(SEEDS, st.integers(1, 5), st.integers(1, 3), st.none() | st.floats(-3, 3))
def test_the_planner_equals_brute_force(seed, count, length, yaw):
    lattice, chance = Segments(random_site(seed, count, 6)).lattice, np.random.default_rng(seed)
    sizes = COLUMNS, count * COLUMNS, len(lattice.sources), count * COLUMNS
    steps = [StepCosts(*(chance.normal(size=size).astype(np.float32) for size in sizes)) for _ in range(length)]
    start, least = beginning(count, 0, yaw), np.full(count * COLUMNS, np.inf)
    for pose in np.flatnonzero(start == 0):
        for end, cost in every_path(lattice, pose, steps):
            least[end] = min(least[end], cost)
    search = Search(lattice, start, steps)
    assert search.costs[-1] == pytest.approx(least, abs=1e-4)

    choices = search.choices(int(least.argmin()))
    paid = sum(price[index] for pair in zip(steps, choices, strict=True) for price, index in zip(*pair, strict=True))
    assert paid == pytest.approx(least.min(), abs=1e-4)
    for before, after in pairwise(choices):
        assert divmod(after.leave, COLUMNS) == (before.arrive // COLUMNS, (before.arrive + after.turn) % COLUMNS)


@settings(max_examples=15)
@given(SEEDS, st.integers(2, 25), st.sampled_from([5, 30, 120]))
def test_each_segment_is_a_shortest_route_and_each_edge_is_a_segment(seed, count, extent):
    site = random_site(seed, count, extent)
    segments, shortest = Segments(site), dict(nx.all_pairs_dijkstra_path_length(site.graph))
    found = set()
    for segment in np.flatnonzero(segments.lengths):
        route = [segments.names[viewpoint] for viewpoint in segments.route(segment)]
        assert route[-1] == segments.names[segments.last[segment]]
        metres = nx.path_weight(site.graph, route, "weight")
        assert (metres, segments.lengths[segment]) == pytest.approx([shortest[route[0]][route[-1]]] * 2, rel=1e-4)
        found.add((route[0], route[-1]))
    assert {
        edge for edge in site.graph.edges if math.isclose(site.graph.edges[edge]["weight"], shortest[edge[0]][edge[1]])
    } <= found


def test_a_tree_adds_the_leaf_that_each_row_reaches():
    terrain = Terrain(office())
    [features] = features_of(terrain, [ClauseStep(0, "", frozenset({"move"}))], 0)
    absent = TreeNode("too far", False, 0.5, 3.0, 100.0)
    tree = TreeNode("move", True, 0.5, -100.0, TreeNode("moves", False, 0.5, 1.0, absent))
    plain, boosted = (
        Cost(prior().weights, trees).prices(features, terrain.segments.lattice) for trees in ({}, {"drive": [tree]})
    )
    assert boosted.drive - plain.drive == pytest.approx(np.where(terrain.segments.lengths > 0, 3, 1), abs=1e-4)
