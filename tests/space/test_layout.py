import json
import math

import networkx as nx
import numpy as np
import pytest
import shapely

from aps_nav.datasets.nav2_map import read_map
from aps_nav.errors import ApsError
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.space.layout import lay_graph
from aps_nav.space.zones import Zones, read_zones
from aps_sim.house.plan import build_house

RADIUS = 0.18


def laid(grid, radius=RADIUS, zones=None):
    site = Site()
    lay_graph(site, grid, radius, zones)
    return site


def spots(site):
    return np.array([position[:2] for position in site.positions.values()])


@pytest.mark.parametrize(("seed", "resolution"), [(0, 0.05), (1, 0.02), (2, 0.1), (3, 0.05)])
def test_a_house_gets_one_drivable_graph_with_a_viewpoint_in_every_room(flat, seed, resolution):
    house = build_house(seed)
    site = laid(house.grid(resolution))
    assert nx.is_connected(site.graph)
    assert flat.lines(site).distance(house.obstacles) > RADIUS + 0.06 - resolution / 2
    assert all(room.polygon.buffer(-RADIUS).intersects(shapely.multipoints(spots(site))) for room in house.rooms)


def test_doorways_get_viewpoints_and_both_are_used(flat):
    site = laid(flat.grid())
    for door in [(2.05, 0), (2.05, 2.35)]:
        name = min(site.positions, key=lambda name: math.dist(site.positions[name][:2], door))
        assert math.dist(site.positions[name][:2], door) < 0.15
        site.remove_viewpoint(name)
        assert nx.is_connected(site.graph) or door[1] > 0


def test_a_robot_too_wide_for_the_doors_gets_a_graph_in_each_room(flat):
    site = laid(flat.grid(), 0.42)
    parts = list(nx.connected_components(site.graph))
    assert sorted({site.positions[name][0] > 2 for name in part}.pop() for part in parts) == [False, True]
    assert all(len({site.positions[name][0] > 2 for name in part}) == 1 for part in parts)


def test_laying_again_changes_nothing_and_another_run_gives_the_same(flat):
    site = laid(flat.grid())
    revision = site.revision
    lay_graph(site, flat.grid(), RADIUS)
    assert site.revision == revision and laid(flat.grid()).positions == site.positions


def test_observed_viewpoints_stay_and_names_are_not_used_again(flat):
    site = laid(flat.grid())
    before = dict(site.positions)
    west = {name for name, (x, _, _) in before.items() if x < 1}
    for name in west:
        site.add_observation(name, Observation())
    lay_graph(site, flat.grid(), RADIUS, Zones(shapely.box(-3, -3, 2, 4)))
    gone = before.keys() - site.positions.keys()
    lay_graph(site, flat.grid(), RADIUS)
    assert gone and not gone & site.positions.keys() and spots(site)[:, 0].max() > 3
    assert all(site.positions[name] == before[name] for name in west)


def test_specks_and_rays_through_a_window_get_no_viewpoints():
    cells = np.full((120, 300), UNKNOWN, np.int8)
    cells[9:111, 9:111] = OCCUPIED
    cells[10:110, 10:110] = cells[53:67, 110:290] = cells[5:40, 200:235] = FREE
    assert spots(laid(Grid(cells, 0.05, (0, 0))))[:, 0].max() < 5.6


@pytest.mark.parametrize("value", [UNKNOWN, OCCUPIED])
def test_a_grid_with_no_floor_gives_no_viewpoints(value):
    assert not laid(Grid(np.full((40, 40), value, np.int8), 0.05, (0, 0))).positions


@pytest.mark.parametrize("name", ["stata/floor8/map.yaml", "nav2_maps/depot.yaml"])
def test_real_maps_give_graphs_like_those_of_r2r(shared_data, name):
    graph = laid(read_map(shared_data / name)).graph
    assert nx.is_connected(graph) and 2.8 < 2 * len(graph.edges) / len(graph) < 5
    assert 2 < graph.size("weight") / len(graph.edges) < 2.6


def test_edges_keep_out_of_a_zone_that_is_thinner_than_a_cell(flat):
    strip = shapely.LineString([(-0.5, -2), (0.7, 1.2)]).buffer(0.002)
    site = laid(flat.grid(), zones=Zones(keep_out=strip))
    assert nx.is_connected(site.graph) and flat.lines(site).distance(strip) > RADIUS + 0.05


def test_zones_are_read_from_polygons_only(tmp_path):
    def write(name, document):
        (tmp_path / name).write_text(json.dumps(document))
        return tmp_path / name

    square = write("square", shapely.box(0, 0, 2, 2).__geo_interface__)
    point = write("point", {"type": "Point", "coordinates": [1, 1]})
    empty = write("empty", {"type": "FeatureCollection", "features": []})
    zones = read_zones(square, empty, 3)
    assert (zones.boundary.area, zones.keep_out, zones.radius) == (4, None, 3)
    for arguments, cause in [
        ((None, point, 0), "must be a polygon"),
        ((empty, None, 0), "holds no polygon"),
        ((square, square, 0), "cover all"),
        ((None, None, -1), "radius"),
    ]:
        with pytest.raises(ApsError, match=cause):
            read_zones(*arguments)
