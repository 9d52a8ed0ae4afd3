from itertools import combinations_with_replacement, pairwise

import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.models.config import ObservationSpec
from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.tree import Tree, align
from aps_nav.planning.chart import Chart
from support.graphs import random_site

BLIND = ObservationSpec("landmarks", 1, ("sofa",))
SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.integers(1, 14))
def test_a_tree_holds_the_shortest_route_to_each_of_the_nearest_nodes(seed, most):
    site = random_site(seed)
    tree = Chart(site, BLIND).routes_from(0, 0.0, most)
    nearest = dict(list(nx.single_source_dijkstra_path_length(site.graph, "00").items())[:most])
    names = [tree.world.names[node] for node in tree.nodes]
    assert dict(zip(names, tree.lengths.tolist(), strict=True)) == pytest.approx(nearest, abs=1e-4)
    for step, depth in enumerate(tree.depths):
        route = [names[each] for each in tree.route_to(step)]
        assert len(route) == depth + 1 and nx.is_path(site.graph, route)


@given(SEEDS)
def test_an_alignment_sums_over_every_way_to_share_out_the_words(seed):
    tree, length = Chart(random_site(seed), BLIND).routes_from(0, 0.0, 6), 4
    dwelling, entering = torch.randn(2, len(tree.nodes), length, generator=torch.Generator().manual_seed(seed))
    reached = align(tree, dwelling, entering)
    for step in range(len(tree.nodes)):
        route = tree.route_to(step)
        for taken in range(length):
            ways = [
                sum(dwelling[at, a:b].sum() for at, (a, b) in zip(route, pairwise((0, *cuts, taken)), strict=True))
                + sum(entering[at, cut] for at, cut in zip(route[1:], cuts, strict=True))
                for cuts in combinations_with_replacement(range(taken + 1), len(route) - 1)
            ]
            assert reached[step, taken] == pytest.approx(torch.stack(ways).logsumexp(0), abs=1e-4)


@given(st.lists(st.lists(st.integers(0, 11), min_size=1, max_size=6), min_size=1, max_size=5))
def test_paths_come_back_from_a_tree_as_they_went_in(routes):
    paths = torch.tensor([route + [NOWHERE] * (max(map(len, routes)) - len(route)) for route in routes])
    tree = Tree.of_paths(Chart(random_site(0), BLIND).walkers(0, 0.0, len(routes)), paths)
    assert torch.equal(tree.by_walker(tree.nodes, NOWHERE), paths) and torch.equal(tree.by_step(paths), tree.nodes)
