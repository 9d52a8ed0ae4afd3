import copy
import math

import networkx as nx
import numpy as np
import pytest

from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import SiteStore
from aps_nav.space.charts import redraw
from aps_nav.space.layout import lay_graph
from aps_nav.space.scan import Scan
from aps_sim.house import laser

RADIUS = 0.18
TWINS = [(-2.1, -2.1, 6.1, -2), (-2.1, 2, 6.1, 2.1), (-2.1, -2, -2, 2), (6, -2, 6.1, 2), (1.95, -2, 2.05, 2)]


def error(robot):
    return math.dist(robot.cartographer.pose[:2], robot.base.pose[:2])


def stray_walls(flat, site):
    """The number of occupied cells that are not at a true wall."""
    return (flat.clearance(site.grid.centres(*np.nonzero(site.grid.cells == OCCUPIED))) > 0.12).sum()


def imported(flat):
    site = Site()
    lay_graph(site, flat.grid(), RADIUS)
    return site


@pytest.mark.parametrize("jump", [Pose(0.15, -0.1), Pose(0.6, 0.3, 0.1), Pose(yaw=0.5), Pose(40, -9, 3), "reset"])
def test_a_jump_of_the_frame_leaves_the_site_as_it_was(flat, explored, jump):
    site, base = explored.cartographer.site, explored.base
    before, place = dict(site.positions), explored.locate()
    base.odometry = Pose() if jump == "reset" else jump.compose(base.odometry)
    for viewpoint in site.route(place.viewpoint, ["v0"])[1:3]:
        explored.move_to(viewpoint, site.positions[viewpoint])
        assert explored.locate().viewpoint == viewpoint
    assert site.positions == before and error(explored) < 0.06 and stray_walls(flat, site) == 0
    assert nx.is_connected(site.graph) and flat.lines(site).distance(flat.obstacles) > RADIUS


def test_scans_that_were_dropped_are_no_jump(explored):
    base = explored.base
    base.pose = base.odometry = Pose(base.pose.x * 0.8, base.pose.y * 0.6, base.pose.yaw + 1)
    explored.locate()
    assert explored.cartographer.site_from_source == Pose()


def test_drifting_odometry_is_held_to_the_map(flat):
    robot = flat.robot(drift=0.05)
    list(explore(robot, robot.cartographer.site))
    assert error(robot) < 0.15 and math.dist(robot.base.odometry[:2], robot.base.pose[:2]) > 0.4
    assert robot.base.collisions == 0 and not robot.cartographer.site.frontier


def test_a_robot_that_is_carried_off_maps_nothing_until_it_has_found_itself(flat, explored):
    explored.base.pose = Pose(0.3, -0.4, 2.0) if explored.base.pose.x > 2 else Pose(4, 1, 2.0)
    explored.wait(2)
    explored.locate()
    assert error(explored) < 0.06 and stray_walls(flat, explored.cartographer.site) == 0


def test_a_view_with_no_echoes_does_not_lose_the_robot(explored):
    for _ in range(30):
        nothing = Scan.of_ranges(np.full(360, np.nan), laser.ANGLES, 0.1, 8)
        explored.cartographer.update(nothing, explored.base.odometry)
    assert explored.cartographer.localised


def test_a_saved_site_is_resumed_from_another_room_with_fresh_odometry(flat, explored, tmp_path):
    store, first = SiteStore(tmp_path), explored.cartographer.site
    store.site.adopt_graph(first)
    store.site.grid, store.site.notes = first.grid, first.notes
    for viewpoint, seen in first.observations.items():
        store.site.add_observation(viewpoint, seen)
    store.commit()
    store.close()
    store = SiteStore(tmp_path)
    robot = flat.robot(store.site, start=Pose(4.2, 1.1, -2))
    assert not robot.cartographer.localised
    assert robot.locate().position[0] > 2 and error(robot) < 0.06 and store.site.positions == first.positions
    store.close()


def test_in_twin_rooms_it_waits_for_a_hint_and_changes_nothing(flat):
    twins = type(flat)([*TWINS, (-2, -2, -1, -1.3), (2.05, -2, 3.05, -1.3)])
    site = imported(twins)
    before = site.grid, site.revision, copy.deepcopy(site.notes)
    robot = twins.robot(site, start=Pose(4.05, 0, 0))
    with pytest.raises(NotYetError, match="initial pose"):
        robot.locate()
    robot.cartographer.hint(Pose(40, 0, 0))
    robot.wait(1)
    assert not robot.cartographer.localised and (site.grid, site.revision, site.notes) == before
    robot.cartographer.hint(Pose(3.6, 0.3, 0.2))
    robot.wait(0.1)
    assert robot.cartographer.localised and error(robot) < 0.06


def test_an_imported_site_is_visited_as_it_was_laid(flat):
    site = imported(flat)
    before, robot = dict(site.positions), flat.robot(site, start=Pose(3.4, -0.9, 1))
    list(explore(robot, site))
    assert site.positions == before and not site.frontier and robot.base.collisions == 0


def test_a_wall_drawn_on_a_map_outlasts_the_laser_and_an_obstacle_does_not(flat):
    site, grid, spots = Site(), flat.grid(), np.array([[0.0, -1.0], [-0.82, 0.0]])
    grid.cells[grid.index(np.linspace((-0.2, -1), (0.2, -1), 20))] = OCCUPIED
    lay_graph(site, grid, RADIUS)
    for obstacles, cells in [([(-1, 0, 0.2)], [OCCUPIED, OCCUPIED]), ([], [OCCUPIED, FREE])]:
        robot = flat.robot(site)
        robot.base.place_obstacles(obstacles)
        robot.wait(4)
        robot.locate()
        assert site.grid.sample(site.grid.cells, spots, UNKNOWN).tolist() == cells


def test_a_given_grid_is_used_in_place_of_the_lasers(flat):
    robot, grid = flat.robot(), flat.grid()
    site = robot.cartographer.site
    half = Grid(np.where(np.arange(grid.cells.shape[1]) < 90, grid.cells, np.int8(UNKNOWN)), 0.05, grid.origin)
    robot.cartographer.use_grid(half)
    robot.locate()
    assert np.array_equal(site.grid.cells, half.cells)
    robot.cartographer.use_grid(grid)
    robot.base.place_obstacles([(2.05, 0, 0.2)])
    robot.wait(1.5)
    robot.locate()
    assert max(site.positions.values())[0] > 4 and nx.is_connected(site.graph)
    assert not any(abs(x - 2.05) + abs(y) < 0.4 for x, y, _ in site.positions.values())


@pytest.mark.parametrize("order", ["grid first", "pose first", "pose only"])
def test_a_given_grid_and_its_pose_may_jump_at_different_times(flat, order):
    robot, jump = flat.robot(), Pose(0.7, -0.4, 0.2)
    cartographer, site = robot.cartographer, robot.cartographer.site
    cartographer.use_grid(flat.grid())
    robot.locate()
    count = len(site)
    for event in {"grid first": "gp", "pose first": "pg", "pose only": "ps"}[order]:
        if event == "p":
            robot.base.odometry = jump
        else:
            cartographer.use_grid(redraw(flat.grid(), jump, None) if event == "g" else flat.grid(0.04))
        robot.wait(0.5)
    assert robot.locate().viewpoint == "v0" and error(robot) < 0.06
    assert stray_walls(flat, site) == 0 and len(site) == count
