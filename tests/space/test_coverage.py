"""What the robot says of its exploring, and exploring on the maps of a SLAM system that has only just begun."""

import math

import numpy as np
import pytest
import shapely

from aps_nav.errors import RobotError
from aps_nav.geometry import Pose
from aps_nav.mapping.account import check_explored, find_ending, give_account
from aps_nav.mapping.exploration import UNLIMITED, Budget, explore
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.scan import Scan
from aps_nav.space.zones import Zones
from aps_sim.house import laser

ROOM = [(-2.1, -2.1, 6.1, -2), (-2.1, 3, 6.1, 3.1), (-2.1, -2, -2, 3), (6, -2, 6.1, 3)]
CLOSET = [(-0.8, -0.8, 0.8, -0.7), (-0.8, 0.7, 0.8, 0.8), (-0.8, -0.7, -0.7, 0.7), (0.7, -0.7, 0.8, 0.7)]


def account(robot, budget=UNLIMITED):
    site = robot.cartographer.site
    *_, (place, driven) = explore(robot, site, budget)
    ending = find_ending(site, place.viewpoint, Budget(budget.seconds, budget.metres - driven))
    coverage = robot.cartographer.coverage()
    check_explored(site, ending, coverage)
    return give_account(site, ending, coverage)


def test_a_flat_that_was_seen_whole_has_nothing_to_excuse(explored):
    mapped, floor = account(explored).split("; ")
    assert mapped == f"{len(explored.cartographer.site)} viewpoints are mapped"
    assert floor.endswith("m² of floor are in reach") and 34 <= int(floor.split()[0]) <= 38


@pytest.mark.parametrize(("budget", "name"), [(Budget(metres=2.5), "metres"), (Budget(seconds=0), "seconds")])
def test_what_a_budget_left_unseen_is_not_counted_as_mapped(flat, budget, name):
    robot = flat.robot()
    said, site = account(robot, budget), robot.cartographer.site
    assert said.startswith(f"{len(site.observations)} viewpoint")
    assert f"{len(site.frontier)} more were not seen, since explore_{name} ran out" in said


def test_floor_outside_the_boundary_is_named(flat):
    said = account(flat.robot(zones=Zones(shapely.box(-3, -3, 1, 4))))
    assert "more lie outside the boundary" in said and "narrow" not in said and "one room" not in said


@pytest.mark.parametrize(("gap", "words"), [(0.4, "blocked or too narrow, near x=2."), (0, "all in one room")])
def test_a_robot_that_is_trapped_in_one_room_says_so(flat, gap, words):
    assert words in account(type(flat)([*ROOM, (2, -2, 2.1, -gap / 2), (2, gap / 2, 2.1, 3)]).robot())


def test_a_really_small_room_is_no_fault(flat):
    assert account(type(flat)(CLOSET).robot()).startswith("1 viewpoint is mapped; 2 m² of floor are in reach, all in")


def test_a_robot_that_is_fenced_in_cannot_explore_until_the_way_is_clear(flat):
    robot = flat.robot()
    robot.base.place_obstacles([(0.7 * math.cos(turn), 0.7 * math.sin(turn), 0.1) for turn in np.arange(0, 6.2, 0.63)])
    with pytest.raises(RobotError, match=r"could not explore at all: .* blocked or too narrow"):
        account(robot)
    robot.base.place_obstacles([])
    robot.wait(4)
    assert "narrow" not in account(robot) and len(robot.cartographer.site.observations) > 5


def test_a_laser_that_shows_almost_nothing_is_a_fault(flat):
    robot = flat.robot(sweep=lambda base: Scan.of_ranges(laser.measure(base)[:8], laser.ANGLES[:8], 0.1, 8))
    with pytest.raises(RobotError, match=r"could not explore at all: .* the map ends with no wall"):
        account(robot)


class Slam:
    """Maps as slam_toolbox does: a scan every half metre, a cell once three beams have met it, and a map every 5 s."""

    def __init__(self):
        self.grid = Grid(np.zeros((120, 180), np.int8), 0.05, (-2.5, -2.5))
        self.passes, self.hits = np.zeros((2, 120, 180), int)
        self.last, self.scans, self.cartographer = (math.inf, 0), 0, None

    def sweep(self, base):
        scan = laser.scan(base)
        if math.dist(self.last, base.pose[:2]) > 0.5:
            self.last = base.pose[:2]
            for end in base.pose.apply(scan.points):
                cells = round(np.abs(end - self.last).max() / 0.05) + 1
                self.passes[self.grid.index(np.linspace(self.last, end, cells))] += 1
                self.hits[self.grid.index(end)] += 1
        if self.scans % 50 == 0:
            cells = np.where(self.passes > 2, np.where(self.hits > 0.1 * self.passes, OCCUPIED, FREE), UNKNOWN)
            self.cartographer.use_grid(Grid(cells.astype(np.int8), 0.05, self.grid.origin))
        self.scans += 1
        return scan


def test_the_first_map_of_slam_is_not_taken_for_the_building(flat):
    slam = Slam()
    robot = flat.robot(sweep=slam.sweep)
    slam.cartographer = robot.cartographer
    _, floor = account(robot).split("; ")
    assert int(floor.split()[0]) >= 34 and robot.base.collisions == 0 and robot.cartographer.site_from_source == Pose()


def test_a_wall_that_only_slam_knows_outlasts_the_laser(flat):
    robot, grid, spot = flat.robot(), flat.grid(), np.array([0.0, -1.0])
    robot.cartographer.use_grid(Grid(np.full((20, 20), FREE, np.int8), 0.05, (-0.5, -0.5)))
    robot.wait(1)
    grid.cells[grid.index(np.linspace((-0.2, -1), (0.2, -1), 20))] = OCCUPIED
    robot.cartographer.use_grid(grid)
    robot.wait(4)
    robot.locate()
    drawn = robot.cartographer.site.grid
    assert drawn.sample(drawn.cells, spot, UNKNOWN) == OCCUPIED
