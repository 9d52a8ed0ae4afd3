"""Routes as paths in metres, and the shape of the floor."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.geometry import COLUMNS, VIEW_YAWS
from aps_nav.models.config import ObservationSpec
from aps_nav.models.resampling import resampled
from aps_nav.models.tree import Tree
from aps_nav.planning.chart import Chart
from support.graphs import random_site, site_of, subdivided

BLIND = ObservationSpec("landmarks", 1, ("sofa",))
SEEDS, STRIDES = st.integers(0, 10_000), st.sampled_from([0.7, 2.5, 6.0])
EAST, NORTH, WEST = (int(np.cos(VIEW_YAWS[:COLUMNS] - yaw).argmax()) for yaw in (0, np.pi / 2, np.pi))


def strides_to_each_node(site, stride):
    tree = Chart(site, BLIND).routes_from(0, 0.0, len(site))
    even, ends = resampled(tree, torch.arange(len(tree.nodes)), stride)
    names = [tree.world.names[node] for node in tree.nodes]
    return {name: even.points[even.route_to(end)].numpy() for name, end in zip(names, ends.tolist(), strict=True)}


@given(SEEDS, STRIDES)
def test_a_route_has_a_step_at_each_stride_and_one_at_its_end(seed, stride):
    site = random_site(seed)
    for name, points in strides_to_each_node(site, stride).items():
        corners = np.array([site.positions[each] for each in site.route("00", [name])]) - site.positions["00"]
        metres = np.cumsum([0, *np.linalg.norm(np.diff(corners, axis=0), axis=1)])
        marks = [*(stride * np.arange(len(points) - 1)), metres[-1]]
        assert np.allclose(points, np.transpose([np.interp(marks, metres, axis) for axis in corners.T]), atol=1e-3)
        assert len(points) <= 2 or 0.499 * stride < marks[-1] - marks[-2] < 1.501 * stride


@given(SEEDS, STRIDES)
def test_viewpoints_added_along_the_edges_change_no_route(seed, stride):
    site = random_site(seed)
    finer = strides_to_each_node(subdivided(site, seed), stride)
    for name, points in strides_to_each_node(site, stride).items():
        assert np.allclose(points, finer[name], atol=1e-3)


def test_single_paths_stay_single_and_see_from_the_nearer_viewpoint():
    site = site_of({"a": (0, 0, 0), "b": (1, 0, 0), "c": (8, 0, 0)}, ["ab", "bc"])
    paths = torch.tensor([[0, 1, 2, 1], [1, -1, -1, -1], [0, 1, -1, -1]])
    tree = Tree.of_paths(Chart(site, BLIND).walkers(0, 0.0, 3), paths)
    even, ends = resampled(tree, tree.lasts, 3.0)
    assert torch.equal(ends, even.lasts)
    assert even.by_walker(even.nodes, -1).tolist() == [[0, 1, 2, 2, 1, 1], [1, *[-1] * 5], [0, 1, *[-1] * 4]]
    assert even.points[even.route_to(int(ends[0])), 0].tolist() == pytest.approx([0, 3, 6, 7, 4, 1])


@pytest.mark.parametrize("spacing", [0.5, 1, 2])
def test_reach_shows_a_corridors_end_and_its_side_opening_at_any_spacing(spacing):
    corridor = {f"x{at}": (x, 0, 0) for at, x in enumerate(np.arange(0, 8.1, spacing))}
    side = {f"y{at}": (4, y, 0) for at, y in enumerate(np.arange(spacing, 6.1, spacing))}
    rows = [*corridor], [junction := f"x{round(4 / spacing)}", *side]
    chart = Chart(site_of(corridor | side, [edge for row in rows for edge in pairwise(row)]), BLIND)
    metres = {name: 10 * chart.world.reach[chart.nodes[name], [EAST, NORTH, WEST], 1] for name in ("x0", junction)}
    assert metres["x0"].tolist() == pytest.approx([8, 0, 0], abs=0.01)
    assert metres[junction].tolist() == pytest.approx([4, 6, 4], abs=0.01)
