import math

import numpy as np
import pytest

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.matching import Matcher
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.plan import build_house


def room(west, south, east, north, thickness=0.1):
    """The four walls round a floor, as rectangles."""
    far_west, far_south, far_east, far_north = west - thickness, south - thickness, east + thickness, north + thickness
    sides = [(far_west, far_south, west, far_north), (east, far_south, far_east, far_north)]
    return [*sides, (west, far_south, east, south), (west, north, east, far_north)]


def furnished_room(west):
    return [*room(west, 0, west + 5, 4), (west, 0, west + 2, 0.8), (west + 3.5, 2.5, west + 4.2, 4)]


def grid_of_blocks(blocks, frame=None):
    """A map of rectangles that stand in `frame`."""
    grid = Grid(np.full((400, 800), FREE, np.int8), 0.05, (-10.0, -5.0))
    points = (frame or Pose()).inverse().apply(grid.centres(*np.indices(grid.cells.shape)))
    for block in blocks:
        grid.cells[((points >= block[:2]) & (points <= block[2:])).all(axis=-1)] = OCCUPIED
    return grid


def sweep(blocks, pose, degrees=360, mount=None):
    sensor, angles = pose.compose(mount or Pose()), np.radians(np.arange(degrees) - degrees / 2)
    directions = np.stack([np.cos(angles + sensor.yaw), np.sin(angles + sensor.yaw)])
    ranges = laser.cast(np.array(blocks, float), np.array(sensor[:2]), directions)
    ranges += np.random.default_rng(0).normal(0, 0.01, degrees)
    return Scan.of_ranges(np.where(ranges > 8, np.inf, ranges), angles, 0.1, 8, mount)


def is_near(found, truth, metres=0.05, degrees=1.0):
    return math.dist(found[:2], truth[:2]) < metres and abs(wrap(found.yaw - truth.yaw)) < math.radians(degrees)


@pytest.fixture(scope="module")
def house():
    return build_house(50)


@pytest.fixture(scope="module")
def matcher(house):
    return Matcher(house.grid())


def test_the_robot_is_found_in_a_house_and_never_in_the_wrong_place(house, matcher):
    poses = [house.clear_spot(index) for index in range(len(house.rooms))]
    found = [(matcher.search(sweep(house.blocks, pose)), pose) for pose in poses]
    assert all(is_near(*pair) for pair in found if pair[0])
    assert sum(pose is None for pose, _ in found) <= 1


@pytest.mark.parametrize("degrees", [360, 180])
def test_the_robot_is_not_found_in_another_house(matcher, degrees):
    other = build_house(51)
    assert [matcher.search(sweep(other.blocks, other.clear_spot(index), degrees)) for index in range(3)] == [None] * 3


@pytest.mark.parametrize("degrees", [360, 180])
def test_a_rough_hint_is_corrected_and_a_wrong_one_is_refused(degrees):
    blocks, truth = furnished_room(0), Pose(1.5, 2.0, 0.2)
    matcher, scan = Matcher(grid_of_blocks(blocks)), sweep(blocks, truth, degrees, mount=Pose(0.15, 0.05, 0.1))
    assert is_near(matcher.confirm(scan, truth.compose(Pose(0.7, -0.7, 0.5))), truth)
    for hint in (Pose(1.5, 2.0, 3.0), Pose(1e6, 0, 0), Pose(math.nan, 0, 0)):
        assert matcher.confirm(scan, hint) is None


def test_of_two_rooms_that_look_alike_only_a_hint_picks_one():
    blocks, truth = furnished_room(0) + furnished_room(8), Pose(10.5, 2.0, 1.0)
    matcher, scan = Matcher(grid_of_blocks(blocks)), sweep(blocks, truth)
    assert is_near(Matcher(grid_of_blocks(furnished_room(8))).search(scan), truth)
    assert matcher.search(scan) is None
    assert is_near(matcher.confirm(scan, Pose(10, 2.5, 0.7)), truth)


def test_a_symmetric_hall_is_ambiguous_even_at_its_centre():
    blocks = room(0, 0, 7, 4)
    assert Matcher(grid_of_blocks(blocks)).search(sweep(blocks, Pose(3.5, 2, 0.3))) is None


@pytest.mark.parametrize("yaw", [0, 0.1, 0.5])
def test_a_corridor_fixes_all_but_the_distance_along_it(yaw):
    blocks, frame, truth = room(-9, 0, 29, 2), Pose(yaw=yaw), Pose(8, 0.7, 0.4)
    matcher, scan = Matcher(grid_of_blocks(blocks, frame)), sweep(blocks, truth)
    found, score = matcher.refine(scan, frame.compose(Pose(8.4, 0.85, 0.45)))
    assert is_near(found, frame.compose(Pose(8.4, 0.7, 0.4)), 0.02) and score > 0.95
    assert matcher.confirm(scan, frame.compose(truth)) is None


@pytest.mark.parametrize("degrees", [360, 180])
def test_refining_is_finer_than_a_cell_and_unbiased(degrees):
    blocks, frame, chance, errors = furnished_room(0), Pose(0.013, 0.021, 0.3), np.random.default_rng(0), []
    matcher = Matcher(grid_of_blocks(blocks, frame))
    for _ in range(20):
        pose = Pose(*chance.uniform((0.8, 1.4, -0.3), (2.5, 3, 0.3)))
        guess = frame.compose(pose).compose(Pose(*chance.uniform(-1, 1, 3) * (0.2, 0.2, 0.1)))
        errors.append(np.subtract(matcher.refine(sweep(blocks, pose, degrees), guess)[0], frame.compose(pose)))
    assert np.abs(errors).max() < 0.02 and np.abs(np.mean(errors, axis=0)).max() < 0.01


def test_unmapped_ground_is_neutral_and_a_wall_seen_through_costs_more_than_a_new_obstacle():
    blocks, pose, screen = furnished_room(0), Pose(2.5, 2, 0), (1.4, 1.5, 1.5, 2.8)
    scan, grid = sweep(blocks, pose), grid_of_blocks(blocks)
    screened = Matcher(grid_of_blocks([*blocks, screen])).score(scan, pose)
    assert screened < Matcher(grid).score(sweep([*blocks, screen], pose), pose) < 0.95
    grid.cells[:, :215] = UNKNOWN
    assert Matcher(grid).score(scan, pose) > 0.95 and is_near(Matcher(grid).search(scan), pose)
    grid.cells[:, :290] = UNKNOWN
    assert Matcher(grid).score(scan, pose) < 0.5


def test_a_person_and_a_moved_cupboard_do_not_hide_the_robot():
    blocks, pose = furnished_room(0), Pose(2.5, 2, 0)
    changed = [*blocks, (1.0, 3.0, 1.3, 3.3), (4.6, 0, 5, 0.5)]
    assert is_near(Matcher(grid_of_blocks([*blocks, (0, 3.5, 0.5, 4)])).search(sweep(changed, pose)), pose)


@pytest.mark.parametrize("cell", [UNKNOWN, FREE, OCCUPIED, None])
def test_a_blank_map_or_scan_matches_nothing(house, matcher, cell):
    scan = sweep(house.blocks, house.start)
    if cell is None:
        scan = Scan.of_ranges(np.full(9, np.nan), np.arange(9), 0.1, 8)
    else:
        matcher = Matcher(Grid(np.full((40, 40), cell, np.int8), 0.05, (0.0, 0.0)))
    assert matcher.refine(scan, Pose(1, 1, 0)) == (Pose(1, 1, 0), 0)
    assert matcher.search(scan) is None and matcher.confirm(scan, Pose(1, 1, 0)) is None
