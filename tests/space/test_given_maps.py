"""Maps as people have them: several floors, a white ground, and speckle."""

import json

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from aps_nav.datasets.nav2_export import write_map
from aps_nav.datasets.nav2_map import grid_of
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.site import Site, Tag
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.layout import lay_graph, tidied
from aps_nav.space.speckle import despeckled
from aps_sim.house.plan import build_house
from support.commands import run_here

RADIUS, CELL = 0.18, 0.05


def plan(width, height, *rooms, ground=UNKNOWN):
    """Each room is (west, south, east, north) in metres, and has walls two cells thick."""
    grid = Grid(np.full((round(height / CELL), round(width / CELL)), ground, np.int8), CELL, (0.0, 0.0))
    for room in rooms:
        paint(grid, np.add(room, (-0.1, -0.1, 0.1, 0.1)), OCCUPIED)
        paint(grid, room, FREE)
    return grid


def paint(grid, box, value):
    west, south, east, north = np.rint(np.divide(box, CELL)).astype(int)
    grid.cells[south:north, west:east] = value
    return grid


def laid(grid, **points):
    site = Site()
    site.tags = [Tag(name, (point,)) for name, point in points.items()]
    return site, lay_graph(site, grid, RADIUS)


def spots(site):
    return np.array([position[:2] for position in site.positions.values()])


def within(site, *box):
    return shapely.contains_xy(shapely.box(*box), *spots(site).T)


def speckled(grid, kind, rate, seed=0):
    hit = (np.random.default_rng(seed).random(grid.cells.shape) < rate) & (grid.cells == FREE)
    return Grid(np.where(hit, np.int8(kind), grid.cells), grid.resolution, grid.origin)


def two_rooms(door=0.5):
    return paint(plan(13, 7, (0.5, 0.5, 7.5, 6.5), (7.6, 0.5, 12.5, 6.5)), (7.5, 3, 7.6, 3 + door), FREE)


@pytest.mark.parametrize("door", [0, 1, 3])
@pytest.mark.parametrize("tags", [{}, {"dock": (8, 7), "porch": (3.5, 6)}])
def test_the_white_ground_round_a_plan_gets_no_graph_even_through_an_open_door(door, tags):
    grid = paint(plan(20, 16, (4, 4, 11, 10), ground=FREE), (3.9, 5, 4, 5 + door), FREE)
    paint(grid, (15, 2, 15.3, 2.4), OCCUPIED)  # a letter of the title
    site, _ = laid(speckled(grid, OCCUPIED, 0.002), **tags)
    assert len(site) > 5 and within(site, 3.5, 4, 11, 10).all() and nx.is_connected(site.graph)


def test_the_corner_that_a_tightly_cropped_plan_leaves_is_ground():
    grid = plan(14.2, 14.2, (0.1, 0.1, 14.1, 3), (0.1, 3.1, 3, 14.1), ground=FREE)
    site, _ = laid(paint(grid, (1, 3, 2, 3.1), FREE))
    assert len(site) > 8 and not within(site, 3, 3, 15, 15).any()


def test_a_bent_region_and_a_far_title_do_not_bring_the_ground_back():
    grid = plan(24, 20, (2, 2, 14, 4), (2, 4.1, 4, 14), ground=FREE)
    site = Site()
    site.tags = [Tag("corridor", ((2, 2), (14, 2), (14, 4), (4, 4), (4, 14), (2, 14)))]
    lay_graph(site, paint(paint(grid, (2.5, 4, 3.5, 4.1), FREE), (16, 18, 22, 18.1), OCCUPIED), RADIUS)
    assert len(site) > 8 and (within(site, 2, 2, 14, 4) | within(site, 2, 2, 4, 14)).all()


def test_the_ground_round_a_turned_plan_gets_no_graph():
    origin = Pose(0, 0, 0.5)
    site, _ = laid(grid_of(plan(16, 14, (4, 4, 10, 9), ground=FREE).cells, CELL, origin))
    assert len(site) > 3 and shapely.contains_xy(shapely.box(4, 4, 10, 9), *origin.inverse().apply(spots(site)).T).all()


def test_a_tag_or_the_robot_out_on_the_ground_keeps_it():
    grid = plan(16, 14, (4, 4, 10, 9), ground=FREE)
    site, _ = laid(grid, gate=(14, 2))
    assert within(site, 11, 0, 16, 14).any() and within(site, 4, 4, 10, 9).any()
    assert tidied(grid, RADIUS, Site(), np.array([14, 2])) is grid
    assert tidied(grid, RADIUS, Site(), np.array([5, 5])).cells[0, 0] == UNKNOWN


def test_a_hall_with_no_outer_walls_is_not_ground():
    grid = plan(24, 16, (1, 1, 4, 4), ground=FREE)
    for x in range(7, 22, 3):
        paint(grid, (x, 3, x + 1, 13), OCCUPIED)
    site, _ = laid(grid)
    assert within(site, 5, 13, 24, 16).any() and within(site, 8, 4, 10, 12).any()


def test_ground_that_is_the_way_between_two_buildings_is_kept():
    grid = plan(24, 12, (2, 3, 7, 9), (16, 3, 21, 9), ground=FREE)
    site, _ = laid(paint(paint(grid, (7, 5, 7.1, 6), FREE), (15.9, 5, 16, 6), FREE))
    assert nx.is_connected(site.graph) and within(site, 2, 3, 7, 9).any() and within(site, 16, 3, 21, 9).any()


def test_a_walled_floor_gets_a_graph_and_a_patch_in_the_unknown_needs_a_tag():
    grid = paint(plan(22, 8, (1, 1, 9, 7), (10, 1, 14, 5)), (16, 1, 20, 5), FREE)
    site, missed = laid(grid)
    assert within(site, 10, 1, 14, 5).any() and not within(site, 16, 1, 20, 5).any()
    assert sorted((round(floor.area), floor.has_graph) for floor in missed.floors) == [(16, False), (16, True)]
    site, missed = laid(grid, bench=(18, 3), moon=(21.9, 7.9))
    assert within(site, 16, 1, 20, 5).any() and nx.number_connected_components(site.graph) == 3
    assert sorted(floor.tags for floor in missed.floors) == [[], ["bench"]] and missed.tags == ["moon"]


def test_a_tagged_closet_is_a_floor_but_the_inside_of_tagged_furniture_is_not():
    grid = paint(plan(11, 7, (0.5, 0.5, 8, 6.5), (8.1, 2, 9.5, 3.4), (2, 2, 4, 3)), (8, 2.5, 8.1, 2.9), FREE)
    site, missed = laid(grid, counter=(3, 2.5), mop=(8.8, 2.7))
    assert [floor.tags for floor in missed.floors] == [["mop"]] and not missed.tags
    assert within(site, 8.1, 2, 9.5, 3.4).any() and not within(site, 2, 2, 4, 3).any()


def test_a_start_joins_its_own_floor_though_another_is_nearer_through_a_narrow_door():
    site, _ = laid(two_rooms())
    site.add_viewpoint("east", (7.95, 3.25, 0))
    site.add_edge("east", max(site.positions, key=site.positions.get))
    assert site.positions[GraphJoiner(site).join((7.2, 3.25))[0]][0] < 7.5
    assert GraphJoiner(site).join((8.5, 3.25))[0] == "east"


def test_the_import_names_the_area_and_the_tags_that_are_out_of_reach(tmp_path, capsys):
    write_map(two_rooms(), tmp_path / "map.yaml")
    shapes = {"Dock 1": shapely.Point(11, 3), "store": shapely.box(7.4, 0.5, 12.5, 6.5), "sofa": shapely.Point(7.4, 1)}
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shape.__geo_interface__}
        for name, shape in shapes.items()
    ]
    (tmp_path / "tags.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    run_here("site", "import", map=tmp_path / "map.yaml", landmarks=tmp_path / "tags.json", out=tmp_path / "site")
    printed = capsys.readouterr()
    assert "2 connected parts" in printed.out
    assert "out of reach" in printed.err and "29 square metres" in printed.err and "'Dock 1', 'store';" in printed.err


@pytest.mark.parametrize(("kind", "rate"), [(UNKNOWN, 0.01), (UNKNOWN, 0.001), (OCCUPIED, 0.002), (OCCUPIED, 0.01)])
@pytest.mark.parametrize("seed", [0, 1])
def test_speckle_does_not_cut_a_house_up(flat, kind, rate, seed):
    house = build_house(seed)
    site, missed = laid(speckled(house.grid(), kind, rate, seed))
    assert nx.is_connected(site.graph) and not missed.floors
    assert all(room.polygon.intersects(shapely.multipoints(spots(site))) for room in house.rooms)
    assert flat.lines(site).distance(house.obstacles) > RADIUS


def test_legs_and_posts_of_one_cell_stay_even_where_they_close_the_way():
    grid = two_rooms(door=0.9)
    grid.cells[69, 150] = OCCUPIED  # in the doorway
    for row in range(20, 120, 30):
        for column in range(20, 140, 30):
            grid.cells[row : row + 9 : 8, column : column + 9 : 8] = OCCUPIED  # a chair
    site, missed = laid(grid)
    assert site.grid is grid and len(missed.floors) == 1


@pytest.mark.parametrize("rate", [0.002, 0.01])
def test_thin_walls_dotted_walls_and_stout_posts_outlast_speckle(rate):
    grid = plan(13, 7, (0.5, 0.5, 12.5, 6.5))
    grid.cells[10:130, 60] = grid.cells[10:130:4, 120] = OCCUPIED
    for row in range(13, 130, 9):
        grid.cells[row : row + 2, 180:182] = OCCUPIED
    grid.cells[40:42, 60] = UNKNOWN  # speckle falls on walls too
    site, _ = laid(speckled(speckled(grid, OCCUPIED, rate), UNKNOWN, rate, seed=1), west=(4.5, 3), east=(7.5, 3))
    sides = np.digitize(spots(site)[:, 0], [3, 6, 9])
    side_of = dict(zip(site.positions, sides, strict=True))
    assert set(sides) == {0, 1, 2, 3} and all(side_of[first] == side_of[second] for first, second in site.graph.edges)
    assert (site.grid.cells[10:130, 60] != FREE).all()


def test_a_leg_of_one_cell_with_a_way_round_it_outlasts_light_speckle():
    grid, legs = plan(13, 7, (0.5, 0.5, 12.5, 6.5)), np.s_[60:81:20, 100:131:30]
    grid = speckled(grid, OCCUPIED, 0.001)
    grid.cells[legs] = OCCUPIED
    assert (despeckled(grid, RADIUS).cells[legs] == OCCUPIED).all()


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([0.02, 0.05, 0.1]), st.floats(0, 0.05), st.integers(1, 80))
def test_despeckling_only_frees_cells_and_joins_no_floors_across_a_wall(seed, resolution, rate, rows):
    cells, chance = np.zeros((rows, 90), np.int8), np.random.default_rng(seed)
    cells[np.arange(rows), 5 + np.arange(rows) * (seed % 2)] = OCCUPIED
    wall = cells == OCCUPIED
    cells[(chance.random(cells.shape) < rate) & ~wall] = OCCUPIED
    cells[chance.random(cells.shape) < rate] = UNKNOWN
    after = despeckled(Grid(cells, resolution, (0, 0)), RADIUS).cells
    assert ((after == cells) | (after == FREE)).all()
    inner = ndimage.binary_erosion(np.ones_like(wall), iterations=4)
    assert (after[wall & inner] != FREE).all()


def test_a_map_from_a_topic_loses_its_ground_and_its_speckle(flat):
    true, robot = flat.grid(), flat.robot()
    cells = np.pad(np.where(true.cells == UNKNOWN, np.int8(FREE), true.cells), 60)  # as if its grey were read as free
    cells[80:100, 60:70] = FREE  # an open front door
    chart = Grid(cells, CELL, (true.origin[0] - 3, true.origin[1] - 3))
    robot.cartographer.use_grid(speckled(chart, UNKNOWN, 0.02))
    robot.wait(1)
    robot.locate()
    site = robot.cartographer.site
    assert within(site, -2.6, -2, 6, 3).all() and within(site, 2.1, -2, 6, 3).any() and nx.is_connected(site.graph)
