"""Missing echoes: open space, dropouts, dark things and dead lasers, with the habits of real drivers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.driving.guard import free_distance
from aps_nav.errors import BlockedError
from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN
from aps_nav.space.echoes import BlindLaserError, EchoReader
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.laser_models import LASERS

TURTLEBOTS = ["turtlebot3", "turtlebot4"]
# A lobby with a door at x = 1, and beyond it a hall in whose middle a TurtleBot3 sees nothing.
LOBBY = [(-1.6, -1.5, -1.5, 1.5), (-1.5, 1.5, 1, 1.6), (-1.5, -1.6, 1, -1.5), (1, 0.45, 1.1, 4), (1, -4, 1.1, -0.45)]
HALL = [*LOBBY, (1, 4, 9.1, 4.1), (1, -4.1, 9.1, -4), (9, -4, 9.1, 4)]


def robot_with(name, world, **options):
    robot = world.robot(**options)
    robot.base.laser = LASERS[name]
    return robot


def cells_at(robot, points):
    robot.locate()
    grid = robot.cartographer.site.grid
    return set(grid.sample(grid.cells, np.array(points), UNKNOWN).tolist())


@pytest.fixture(scope="module")
def hall(flat):
    return type(flat)(HALL)


@pytest.mark.parametrize("drift", [0, 0.02])
def test_a_short_laser_drives_through_a_door_and_across_a_hall_where_it_sees_nothing(hall, drift):
    robot = robot_with("turtlebot3", hall, drift=drift)
    robot.drive([(8, 0)])
    assert robot.base.pose.x > 7.5 and robot.base.collisions == 0
    assert cells_at(robot, [(3, 0), (5, 0), (5, 2), (5, -2)]) == {FREE}


@pytest.mark.thorough
def test_a_short_laser_explores_the_hall(hall):
    robot = robot_with("turtlebot3", hall)
    list(explore(robot, robot.cartographer.site))
    assert cells_at(robot, np.mgrid[1.5:8.6:0.5, -3.5:3.6:0.5].reshape(2, -1).T) == {FREE}
    assert robot.base.collisions == 0


@pytest.mark.parametrize("value", [0.0, 3.9, 4.5, math.inf])
def test_the_far_side_of_a_room_is_open_however_the_driver_writes_it(hall, value):
    base = robot_with("turtlebot3", hall, start=Pose(3, 2)).base
    base.laser = replace(base.laser, no_echo=value)
    assert free_distance(EchoReader().read(laser.scan(base), Pose()), Pose(), 0.18) == 3.5


def test_legs_with_nothing_behind_them_leave_the_map_and_the_way(hall):
    robot = robot_with("turtlebot3", hall, start=Pose(3, 0))
    robot.base.place_obstacles([(4, 0.1, 0.07), (4, -0.1, 0.07)])
    robot.wait(1)
    where = np.mgrid[0.8:1.2:0.04, -0.3:0.3:0.04].reshape(2, -1).T
    assert OCCUPIED in cells_at(robot, where)
    robot.base.place_obstacles([])
    robot.wait(8)
    assert cells_at(robot, where) == {FREE}
    robot.drive([(1.5, 0)])


@pytest.mark.parametrize("name", LASERS)
@pytest.mark.parametrize("comes_late", [False, True])
@pytest.mark.parametrize(("distance", "radius", "aside"), [(0.35, 0.15, 0), (0.35, 0.3, 0.1), (1.0, 0.1, -0.1)])
def test_a_dark_obstacle_is_not_hit(flat, name, comes_late, distance, radius, aside):
    start = Pose(-0.5, 0.5, -math.pi / 2)
    robot = robot_with(name, flat, start=start)
    robot.wait(0.4 * comes_late)
    robot.base.place_obstacles([(*start.compose(Pose(distance + radius, aside))[:2], radius)], dark=True)
    with pytest.raises(BlockedError, match="obstacle"):
        robot.drive([(1.8, 0)])
    assert robot.base.collisions == 0


@pytest.mark.parametrize("name", LASERS)
def test_a_dark_obstacle_is_not_read_as_free_in_the_first_scan(flat, name):
    robot = robot_with(name, flat, start=Pose(yaw=math.pi))
    robot.base.place_obstacles([(-0.5, 0, 0.15)], dark=True)
    assert free_distance(EchoReader().read(laser.scan(robot.base), None), Pose(), 0.18) < 0.35 - 0.18
    assert cells_at(robot, [(0.5, 0), (1.2, 0), (2.5, 0)]) == {UNKNOWN}


@pytest.mark.parametrize("name", TURTLEBOTS)
def test_a_dark_thing_beside_the_way_is_passed_and_does_not_wear_away_the_wall_behind(flat, name):
    robot = robot_with(name, flat, start=Pose(-1, 1.2, -math.pi / 2))
    robot.base.place_obstacles([(-1.55, -0.3, 0.2)], dark=True)
    robot.drive([(1.5, 0)])
    robot.wait(4)
    assert OCCUPIED in cells_at(robot, np.linspace((1.5, -0.95), (1.5, -1.1), 6))
    robot.drive([(2.6, 0)])
    assert robot.base.collisions == 0


def test_a_door_that_opens_on_a_long_corridor_is_no_dark_thing(flat):
    corridor = [*LOBBY, (1.1, 0.7, 12, 0.8), (1.1, -0.8, 12, -0.7)]
    robot = robot_with("turtlebot3", type(flat)([*corridor, (1, -0.45, 1.05, 0.45)]), start=Pose(0.5))
    robot.wait(1)
    robot.base.house = type(flat)(corridor)
    robot.wait(8)
    assert cells_at(robot, np.linspace((0.3, 0), (2, 0), 40)) == {FREE}
    robot.drive([(2, 0)])


def test_a_patch_of_a_near_wall_that_stops_echoing_does_not_block_the_way_along_it(flat):
    reader, base = EchoReader(), flat.robot(start=Pose(-1.6, 0.8, -math.pi / 2)).base
    reader.read(laser.scan(base), Pose())
    ranges = laser.measure(base)
    ranges[110:150] = np.inf  # from 30° to 70° to the right, where the wall is 0.4 m away
    scan = reader.read(Scan.of_ranges(ranges, laser.ANGLES, 0.15, 12), Pose())
    assert scan.dark.sum() == 40 and free_distance(scan, Pose(), 0.18) > 2


@pytest.mark.parametrize("value", [0.0, math.inf, -math.inf, math.nan])
@pytest.mark.parametrize("has_worked", [False, True])
def test_a_dead_or_covered_laser_is_named(flat, value, has_worked):
    reader, base = EchoReader(), flat.robot().base
    if has_worked:
        reader.read(laser.scan(base), Pose())
    for _ in range(60):
        with pytest.raises(BlindLaserError, match=r"covered or dead|0 valid beams"):
            reader.read(Scan.of_ranges(np.full(360, value), laser.ANGLES, 0.12, 8), Pose())
    assert reader.read(laser.scan(base), Pose()).hits.any()


def test_a_laser_that_dies_where_it_sees_nothing_is_found_out(hall):
    robot = robot_with("turtlebot3", hall, start=Pose(3, 0))
    robot.drive([(2, 0)])
    robot.base.laser = replace(robot.base.laser, dropouts=1.0)
    with pytest.raises(BlindLaserError):
        robot.drive([(-1.5, 0)])
    assert robot.base.pose.x > 3.5


def test_a_jump_of_the_pose_makes_no_dark_things(hall):
    reader, base = EchoReader(), robot_with("turtlebot3", hall).base
    reader.read(laser.scan(base), Pose())
    assert not reader.read(laser.scan(base), Pose(0, 0.8)).dark.any()


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(3, 400), st.floats(0.1, math.tau), st.floats(0, 1))
def test_any_scans_keep_their_echoes_and_get_ranges_within_reach(seed, count, field, silent):
    random, reader = np.random.default_rng(seed), EchoReader()
    for _ in range(3):
        kinds = np.repeat(random.choice([0, np.inf, -np.inf, np.nan], count), 9)[:count]
        ranges = np.where(np.repeat(random.random(count) < silent, 9)[:count], kinds, random.uniform(0.2, 4))
        raw = Scan.of_ranges(ranges, np.linspace(0, field, count), 0.1, 5, Pose(0.1, 0, 1))
        try:
            scan = reader.read(raw, Pose(*random.normal(0, 0.2, 3)))
        except BlindLaserError:
            assert len(raw.points) < 3
            continue
        assert np.array_equal(scan.points, raw.points) and ((scan.ranges >= 0) & (scan.ranges <= 5)).all()
        assert not (scan.hits & (scan.dark | scan.doubtful)).any()
