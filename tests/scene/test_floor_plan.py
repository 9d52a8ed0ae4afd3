import numpy as np
import pytest
import shapely

from aps_nav.scene.floor_plan import Area, Door, FloorPlan
from aps_nav.scene.segmentation import renumbered


def plan_of(*spans):
    return FloorPlan(tuple(Area(i, shapely.box(low, 0, high, 4), False) for i, (low, high) in enumerate(spans, 1)))


def ids_from_the_west(plan):
    return [area.id for area in sorted(plan.areas, key=lambda area: area.outline.bounds)]


def order_of(outline, centres, seed=0):
    """The indices of doors with these centres, as the corridor lists them after a shuffle."""
    doors = [Door((1, i + 2), ((x, y), (x, y))) for i, (x, y) in enumerate(centres)]
    np.random.default_rng(seed).shuffle(doors)
    return [door.sides[1] - 2 for door in FloorPlan((Area(1, outline, True),), tuple(doors)).doors_of(1)]


def test_the_larger_part_of_a_split_room_keeps_its_id():
    assert ids_from_the_west(renumbered(plan_of((0, 3), (3, 10)), plan_of((0, 10)))) == [2, 1]


def test_the_id_of_a_room_that_is_gone_is_never_given_again():
    joined = renumbered(plan_of((0, 10)), plan_of((0, 7), (7, 10)))
    assert ids_from_the_west(joined) == [1]
    assert ids_from_the_west(renumbered(plan_of((0, 10), (10, 14)), joined)) == [1, 3]
    assert ids_from_the_west(renumbered(plan_of((0, 10)), renumbered(FloorPlan(), joined))) == [3]


def test_a_new_room_that_grazes_an_old_one_does_not_take_its_id():
    assert ids_from_the_west(renumbered(plan_of((3.5, 8)), plan_of((0, 4)))) == [2]


@pytest.mark.parametrize("seed", range(10))
def test_doors_are_in_order_round_the_bends_of_a_corridor(seed):
    random = np.random.default_rng(seed)
    turn = np.exp(1j * random.uniform(0, 2 * np.pi))
    corners = np.array([0, 12, 12 + 6j, 2 + 6j, 2 + 14j]) * turn
    line, half = shapely.LineString(np.column_stack([corners.real, corners.imag])), random.uniform(0.6, 1.2)
    walls = [line.offset_curve(side * half, join_style="mitre") for side in (-1, 1)]
    spots = [line.interpolate(metres) for metres in (0.5, 1, 5, 9, 9.5, 15, 20, 24, 31, 35, 35.5)]
    centres = [shapely.shortest_line(walls[random.integers(2)], spot).coords[0] for spot in spots]
    order = order_of(line.buffer(half, cap_style="flat", join_style="mitre"), centres, seed)
    assert order in (sorted(order), sorted(order, reverse=True))


def test_the_doors_of_a_side_branch_come_together_at_its_mouth():
    outline = shapely.box(0, 0, 30, 2) | shapely.box(14, 0, 16, 10)
    centres = [(0, 1), (3, 2), (12, 0), (16, 5), (14, 7), (15, 10), (18, 2), (30, 1)]
    assert order_of(outline, centres) == list(range(8))
