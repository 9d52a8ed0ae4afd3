import itertools
import math

import cv2
import numpy as np
import pytest
import shapely
from shapely import affinity

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.research.doors.blueprints import Blueprint
from aps_nav.research.doors.drawings import scanned
from aps_nav.research.doors.examples import generated_map
from aps_nav.scene.floor_plan import NO_AREA, FloorPlan
from aps_nav.scene.segmentation import renumbered, segment
from aps_sim.house.layout import HALLWAY
from aps_sim.house.plan import build_house

ROOMS = [shapely.box(x, y, x + 3.8, y + 4) for x in (0, 4, 8) for y in (0, 6)]
CORRIDOR = shapely.box(0, 4.2, 11.8, 5.8)
DOORS = [shapely.box(x, y, x + 0.9, y + 0.2) for x, y in [(0.5, 4), (2, 5.8), (4.2, 5.8), (6, 4), (8.5, 4), (10, 5.8)]]
OFFICE = shapely.union_all([shape.buffer(1e-6) for shape in [*ROOMS, CORRIDOR, *DOORS]])


def grid_of(floor, resolution=0.05, margin=0.5):
    low, high = np.reshape(floor.bounds, (2, 2)) + np.array([[-margin], [margin]])
    columns, rows = np.ceil((high - low) / resolution).astype(int)
    grid = Grid(np.full((rows, columns), OCCUPIED, np.int8), resolution, tuple(low))
    x, y = np.moveaxis(grid.centres(*np.indices((rows, columns))), -1, 0)
    grid.cells[shapely.contains_xy(floor, x, y)] = FREE
    return grid


def area_like(plan, shape, least=0.85):
    (area,) = (a for a in plan.areas if a.outline.intersection(shape).area > least * a.outline.union(shape).area)
    return area


def check_sound(plan):
    """What holds of every plan."""
    outlines = {area.id: area.outline for area in plan.areas}
    assert len(outlines) == len(plan.areas) and NO_AREA not in outlines
    for outline in outlines.values():
        assert isinstance(outline, shapely.Polygon) and outline.is_valid and not outline.interiors
        assert shapely.Polygon(shapely.get_coordinates(outline).round(3)).is_valid
    for first, second in itertools.combinations(outlines.values(), 2):
        assert first.intersection(second).area < 1e-3
    for door in plan.doors:
        assert len(set(door.sides)) == 2 and 0.2 < door.width < 4.5
        assert all(outlines[side].distance(shapely.LineString(door.ends)) < 0.5 for side in door.sides)
    for area in plan.areas:
        assert set(plan.doors_of(area.id)) == {door for door in plan.doors if area.id in door.sides}


@pytest.mark.parametrize("kind", [OCCUPIED, UNKNOWN])
def test_a_map_with_no_free_cell_has_no_room(kind):
    plan = segment(Grid(np.full((50, 50), kind, np.int8), 0.05, (0, 0)))
    assert not plan.areas
    assert plan.area_at(np.ones((3, 2))).tolist() == [NO_AREA] * 3


@pytest.mark.parametrize("resolution", [0.02, 0.05, 0.5])
def test_an_open_hall_is_one_room(resolution):
    plan = segment(Grid(np.full((round(10 / resolution), round(15 / resolution)), FREE, np.int8), resolution, (1, 2)))
    assert [area.outline.bounds for area in plan.areas] == [pytest.approx((1, 2, 16, 12), abs=0.11)]
    assert not plan.areas[0].is_corridor and not plan.doors


def test_columns_racks_and_crates_do_not_divide_a_hall():
    columns = [shapely.box(x, 2, x + 0.5, 2.5) for x in range(2, 20, 2)]
    racks = [shapely.box(x, 5, x + 1, 13) for x in range(2, 16, 3)]
    crate = shapely.box(17, 6, 18.4, 7.4).exterior.buffer(0.05)
    hall = shapely.box(0, 0, 20, 15)
    plan = segment(grid_of(hall.difference(shapely.union_all([*columns, *racks, crate]))))
    assert plan.areas == (area_like(plan, hall, 0.99),)


@pytest.mark.parametrize(("degrees", "resolution"), [(0, 0.05), (0, 0.1), (3, 0.05), (30, 0.025), (45, 0.05)])
def test_an_office_has_its_rooms_and_doors_at_any_angle_and_resolution(degrees, resolution):
    def placed(shape):
        return affinity.translate(affinity.rotate(shape, degrees, (0, 0)), -300, 40)

    plan = segment(grid_of(placed(OFFICE), resolution))
    check_sound(plan)
    corridor, rooms = area_like(plan, placed(CORRIDOR)), [area_like(plan, placed(room)) for room in ROOMS]
    assert len(plan.areas) == 7 and [area for area in plan.areas if area.is_corridor] == [corridor]
    assert max(len(room.outline.exterior.coords) for room in rooms) <= 13
    for door, true in zip(plan.doors_of(corridor.id), DOORS, strict=True):
        assert math.dist(door.centre, placed(true).centroid.coords[0]) < 0.12
        assert door.width == pytest.approx(0.9, abs=0.1)
        assert abs(math.sin(np.angle(np.diff(door.ends, axis=0) @ (1, 1j))[0] - math.radians(degrees))) < 0.15


def test_an_outline_takes_in_furniture_and_leaves_that_of_the_next_room():
    bed, desk, table = shapely.box(2.2, 0, 3.8, 2), shapely.box(4, 1, 4.7, 2.6), shapely.box(9, 1.2, 10.6, 2.2)
    plan = segment(grid_of(OFFICE.difference(shapely.union_all([bed, desk, table]))))
    ids = [area_like(plan, room, 0.93).id for room in ROOMS]
    points = np.array([[3.7, 0.2], [4.1, 1.8], [9.8, 1.7], [1, -0.2], [1, -2]])
    assert plan.area_at(points).tolist() == [ids[0], ids[2], ids[4], ids[0], NO_AREA]
    assert plan.area_at(points[0]).shape == () and plan.area_at(np.empty((0, 2))).shape == (0,)


def test_an_outline_keeps_to_slanted_walls_and_to_the_bend_of_a_large_room():
    for room in (
        shapely.Polygon([(0, 0), (8, 0), (8, 3), (0, 5)]),
        shapely.box(0, 0, 10, 10) - shapely.box(6, 6, 10, 10),
    ):
        area_like(segment(grid_of(room)), room, 0.96)


def test_a_ring_corridor_is_one_simple_outline_that_leaves_out_the_room_within():
    ring, room = shapely.box(0, 0, 12, 10) - shapely.box(1.8, 1.8, 10.2, 8.2), shapely.box(2, 2, 10, 8)
    plan = segment(grid_of(shapely.union_all([ring, room, shapely.box(4, 1, 5, 3)])))
    check_sound(plan)
    assert area_like(plan, ring).is_corridor and not area_like(plan, room).is_corridor


def test_a_ring_corridor_does_not_take_in_the_unseen_rooms_within():
    ring = shapely.box(0, 0, 20, 10) - shapely.box(1.8, 1.8, 9, 8.2) - shapely.box(11, 1.8, 18.2, 8.2)
    plan = segment(grid_of(ring))
    check_sound(plan)
    assert area_like(plan, ring).is_corridor


def test_a_corridor_is_parted_from_the_hall_in_which_it_ends():
    corridor, hall = shapely.box(-12, 3, 0, 4.6), shapely.box(0, 0, 9, 9)
    plan = segment(grid_of(corridor | hall))
    assert area_like(plan, corridor).is_corridor and not area_like(plan, hall).is_corridor
    assert [door.width for door in plan.doors] == [pytest.approx(1.6, abs=0.1)]


def test_the_ground_round_a_plan_is_no_room_unless_a_point_on_it_is_indoors():
    ground = shapely.box(-3, -3, 15, 13) - shapely.box(-0.2, -0.2, 12, 10.2)
    grid = grid_of(shapely.union_all([OFFICE, ground, shapely.box(-1, 4.5, 1, 5.4)]), margin=0)
    for inside in None, np.array([[6.0, 5.0]]):
        plan = segment(grid, inside)
        check_sound(plan)
        assert len(plan.areas) == 7 and plan.area_at(np.array([-2, -2])) == NO_AREA
    assert segment(grid, np.array([[-2.0, -2.0]])).area_at(np.array([-2, -2])) != NO_AREA


def test_houses_have_their_hallways_and_nearly_all_their_doors():
    true, found, right = 0, 0, 0
    for house in map(build_house, range(10)):
        plan = segment(house.grid())
        hallways = [area_like(plan, room.inside.polygon) for room in house.rooms if room.kind == HALLWAY]
        assert {area for area in plan.areas if area.is_corridor} == set(hallways)
        true, found = true + len(house.doorways), found + len(plan.doors)
        for doorway in house.doorways:
            sides = set(plan.area_at(np.array([house.clear_spot(room)[:2] for room in doorway.rooms])))
            right += any(math.dist(d.centre, doorway.bounds.centre) < 0.3 and {*d.sides} == sides for d in plan.doors)
    assert right >= 0.9 * max(true, found)


def test_a_noisy_scan_has_the_rooms_of_the_plan():
    grid = grid_of(OFFICE)
    scan = scanned(Blueprint((grid.cells != FREE).view(np.uint8), np.empty((0, 2, 2))), np.random.default_rng(1))
    plan = segment(Grid(scan.cells, grid.resolution, grid.origin))
    assert len({area_like(plan, shape, 0.75).id for shape in [*ROOMS, CORRIDOR]}) == len(plan.doors) + 1 == 7


@pytest.mark.parametrize("seed", range(8))
def test_the_plan_of_any_building_is_sound_and_repeatable(seed):
    grid = generated_map(seed)[0]
    plan = segment(grid)
    check_sound(plan)
    assert plan == segment(grid)
    floor = grid.centres(*np.nonzero(grid.cells == FREE))[::50]
    assert np.mean(plan.area_at(floor) != NO_AREA) > 0.9


@pytest.mark.parametrize("seed", range(12))
def test_the_plan_of_noise_is_sound(seed):
    random = np.random.default_rng(seed)
    noise = cv2.GaussianBlur(random.normal(size=random.integers(1, 200, 2)), None, random.uniform(0.5, 10))
    cells = np.where(noise > np.quantile(noise, random.uniform(0, 0.6)), FREE, OCCUPIED).astype(np.int8)
    check_sound(segment(Grid(cells, random.choice([0.001, 0.03, 0.05, 0.1]), (5, -7))))


def test_ids_last_while_a_map_grows():
    plan, points = FloorPlan(), np.array([room.centroid.coords[0] for room in ROOMS])
    known = np.zeros(len(points), int)
    for west in 8, 4, 0:
        plan = renumbered(segment(grid_of(OFFICE & shapely.box(west, 0, 12, 10))), plan)
        check_sound(plan)
        ids = plan.area_at(points)
        assert (ids[known > 0] == known[known > 0]).all()
        known = ids
    assert sorted(area.id for area in plan.areas) == list(range(1, 8))
