import math

import networkx as nx
import numpy as np
import pytest
import shapely

from aps_nav.errors import BlockedError, NotYetError, RobotError
from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN
from aps_nav.mapping.robot import survey
from aps_nav.space.closures import FIRST_HOLD
from aps_nav.space.scan import Scan
from aps_nav.space.track import MARGIN
from aps_nav.space.zones import Zones
from aps_sim.house import laser

RADIUS = 0.18
DOOR = (2.05, 0.0)


def nearest(site, spot):
    return min(site.positions, key=lambda name: math.dist(site.positions[name][:2], spot))


def go(robot, goal):
    site = robot.cartographer.site
    while (here := robot.locate().viewpoint) != goal:
        step = site.route(here, [goal])[1]
        robot.move_to(step, site.positions[step])


def seen_free(flat, site):
    points = np.mgrid[-2:6:0.07, -2:3:0.07].reshape(2, -1).T
    return (site.grid.sample(site.grid.cells, points[flat.clearance(points) > 0.1], UNKNOWN) == FREE).mean()


def tracing(trail):
    def sweep(base):
        trail.append(base.pose[:2])
        return laser.scan(base)

    return sweep


def test_exploring_covers_the_flat_safely_and_adds_no_error_to_a_good_pose(flat, first_run):
    site = first_run.cartographer.site
    assert not site.frontier and nx.is_connected(site.graph) and seen_free(flat, site) > 0.98
    assert first_run.base.collisions == 0 and flat.lines(site).distance(flat.obstacles) > RADIUS + 0.05
    assert site.positions["v0"] == (0, 0, 0) and first_run.cartographer.site_from_source == Pose()


def test_a_room_that_shows_only_a_narrow_sliver_of_its_opening_is_entered(flat):
    hall = [(-1, 0.7, 2.3, 0.8), (-1, -0.8, 1.4, -0.7), (-1.1, -3, -1, 0.8), (2.2, -3, 2.3, 0.8), (-1, -3.1, 2.3, -3)]
    robot = type(flat)([*hall, (1.3, -1.5, 1.4, -0.7)]).robot(start=Pose(0.9, 0, 0))
    site = robot.cartographer.site
    list(explore(robot, site))
    assert min(site.positions[name][1] for name in site.observations) < -1.5


def test_a_half_laser_off_centre_is_enough(flat):
    mount, angles = Pose(0.1, 0.05), np.radians(np.arange(-90, 91))

    def sweep(base):
        x, y, yaw = base.pose.compose(mount)
        ranges = laser.cast(flat.blocks, np.array([x, y]), np.stack([np.cos(angles + yaw), np.sin(angles + yaw)]))
        return Scan.of_ranges(ranges, angles, 0.05, 10, mount)

    robot = flat.robot(sweep=sweep)
    list(explore(robot, robot.cartographer.site))
    assert seen_free(flat, robot.cartographer.site) > 0.95 and robot.base.collisions == 0


def test_places_are_recognised_on_return(explored):
    site = explored.cartographer.site
    before = dict(site.positions)
    for goal in ["v0", nearest(site, (5, 2)), "v0"]:
        go(explored, goal)
        assert explored.locate().exact
    assert site.positions == before


def test_a_robot_at_rest_halfway_along_an_edge_does_not_flicker(explored):
    cartographer, site = explored.cartographer, explored.cartographer.site
    go(explored, "v0")
    other = min(site.graph["v0"], key=lambda name: site.graph["v0"][name]["weight"])
    explored.drive([tuple(np.array(site.positions[other][:2]) / 2)])
    explored.locate()
    revision, names = site.revision, set()
    for noise in np.random.default_rng(0).normal(0, 0.015, (25, 3)):
        cartographer.update(laser.scan(explored.base), explored.base.odometry.compose(Pose(*noise / (1, 1, 5))))
        names.add(cartographer.locate().viewpoint)
    assert len(names) == 1 and site.revision == revision and not cartographer.at_viewpoint


def test_a_robot_against_a_wall_is_on_its_own_side_and_gets_away(flat, explored):
    site = explored.cartographer.site
    robot = flat.robot(site, start=Pose(2 - RADIUS - 0.03, -1.2, 0))
    place = robot.locate()
    assert place.position[0] < 2.1
    robot.move_to(place.viewpoint, place.position)
    assert robot.locate().exact and robot.base.collisions == 0


def test_an_edge_closes_for_an_obstacle_and_reopens_when_it_leaves(flat, explored):
    site = explored.cartographer.site
    go(explored, "v0")
    door, east = nearest(site, DOOR), nearest(site, (4, 0))
    explored.base.place_obstacles([(*DOOR, 0.2)])
    with pytest.raises(BlockedError):
        explored.move_to(door, site.positions[door])
    assert not site.graph.has_edge("v0", door) and flat.lines(site).distance(shapely.Point(DOOR)) > 0.2 + RADIUS
    assert max(site.positions[name][1] for name in site.route(explored.locate().viewpoint, [east])) > 2
    explored.base.place_obstacles([])
    explored.wait(4)
    explored.locate()
    assert len(site.route("v0", [door])) in (2, 3) and explored.base.collisions == 0


def test_an_approach_goes_round_a_small_obstacle(explored):
    site = explored.cartographer.site
    go(explored, "v0")
    goal = nearest(site, DOOR)
    explored.base.place_obstacles([(1.0, 0.0, 0.1)])
    explored.wait(1.5)
    assert len(explored.cartographer.approach(goal)) > 1
    explored.move_to(goal, site.positions[goal])
    assert explored.locate().viewpoint == goal and explored.base.collisions == 0


def test_an_edge_that_failed_for_no_visible_cause_reopens_later_each_time(explored):
    cartographer, site = explored.cartographer, explored.cartographer.site
    go(explored, "v0")
    door, scan = nearest(site, DOOR), laser.scan(explored.base)

    def is_open_after(scans):
        for _ in range(scans):
            cartographer.update(scan, explored.base.odometry)
        return door in cartographer.locate().neighbours

    cartographer.block(door)
    assert not is_open_after(10) and is_open_after(FIRST_HOLD)
    cartographer.block(door)
    assert not is_open_after(FIRST_HOLD + 10)


@pytest.mark.parametrize(
    ("zones", "allowed"),
    [
        (Zones(boundary=shapely.box(-3, -1.2, 3.6, 1.5)), shapely.box(-3, -1.2, 3.6, 1.5)),
        (Zones(keep_out=shapely.box(0.8, -1, 3, 1)), shapely.box(-9, -9, 9, 9) - shapely.box(0.8, -1, 3, 1)),
        (Zones(radius=3.5), shapely.Point(0, 0).buffer(3.5)),
    ],
)
def test_the_whole_robot_keeps_to_its_zones(flat, zones, allowed):
    trail = []
    robot = flat.robot(zones=zones, sweep=tracing(trail))
    list(explore(robot, robot.cartographer.site))
    inner = allowed.buffer(-RADIUS)
    assert inner.covers(shapely.LineString(trail)) and inner.covers(flat.lines(robot.cartographer.site))
    assert max(trail)[0] > 1.9


def test_new_zones_apply_to_a_saved_site_and_can_be_lifted(flat, explored):
    site, zone = explored.cartographer.site, shapely.box(1.5, -1, 2.5, 1)
    observed = set(site.observations)
    flat.robot(site, Zones(keep_out=zone)).locate()
    assert flat.lines(site).distance(zone) > RADIUS
    flat.robot(site).locate()
    assert flat.lines(site).intersects(zone) and nx.is_connected(site.graph) and set(site.observations) == observed


@pytest.mark.parametrize(
    ("zones", "cause"),
    [
        (Zones(shapely.box(-0.1, -1, 2, 1)), "outside its boundary"),
        (Zones(None, shapely.box(0.1, 0, 1, 1)), "keep-out"),
    ],
)
def test_a_robot_outside_its_zones_gets_an_error(flat, zones, cause):
    with pytest.raises(RobotError, match=cause):
        flat.robot(zones=zones).locate()


def test_a_guided_robot_keeps_to_its_track_also_after_a_restart(flat):
    route = [(0, 0), (4.5, 0), (4.5, 2.2)]
    robot = flat.robot(guided=True)
    site = robot.cartographer.site
    survey(robot, site)
    for spot in [*((x, 0) for x in np.arange(0.5, 4.6, 0.5)), (4.5, 1.1), (4.5, 2.2)]:
        robot.drive([spot])
        survey(robot, site)
    robot.wait(2)
    assert survey(robot, site).exact and nx.is_connected(site.graph) and 4 <= len(site) <= 6
    trail, track = [], shapely.LineString(route).buffer(MARGIN)
    again = flat.robot(site, guided=True, start=Pose(4.5, 2.2, 1.0), sweep=tracing(trail))
    again.locate()
    driven_over = site.notes["track"]
    go(again, "v0")
    assert site.notes["track"] == driven_over
    assert track.covers(flat.lines(site)) and track.covers(shapely.LineString(trail))


def test_a_guided_robot_gets_a_viewpoint_where_it_pauses(flat):
    robot = flat.robot(guided=True)
    robot.locate()
    robot.drive([(1.3, 0)])
    assert not robot.locate().exact
    robot.wait(2)
    assert robot.locate().position[:2] == pytest.approx((1.3, 0), abs=0.1)


def test_guiding_closes_the_edges_of_a_site_that_were_never_driven_by_a_person(flat, explored):
    site = explored.cartographer.site
    robot = flat.robot(site, guided=True)
    assert robot.locate().viewpoint == "v0" and not site.graph.edges
    with pytest.raises(BlockedError):
        robot.cartographer.approach(nearest(site, DOOR))


@pytest.mark.parametrize(
    ("value", "cell"), [(math.inf, FREE), (math.nan, UNKNOWN), (-math.inf, UNKNOWN), (99, UNKNOWN)]
)
def test_special_ranges_follow_rep_117(flat, value, cell):
    robot = flat.robot()
    ranges = laser.measure(robot.base)
    ranges[80:100] = value  # to the south, where the wall is 2 m away
    robot.cartographer.update(Scan.of_ranges(ranges, laser.ANGLES, 0.12, 8), Pose())
    robot.cartographer.locate()
    grid = robot.cartographer.site.grid
    south = grid.sample(grid.cells, np.linspace((0, -0.5), (0, -2.5), 50), UNKNOWN)
    assert OCCUPIED not in south and set(south) == {cell}


def test_bad_poses_and_early_questions_get_clear_errors(flat):
    robot = flat.robot()
    with pytest.raises(NotYetError, match="no laser scan"):
        robot.cartographer.locate()
    with pytest.raises(RobotError, match="finite"):
        robot.cartographer.update(laser.scan(robot.base), Pose(math.nan))
    assert robot.locate().viewpoint == "v0"


def test_a_site_cannot_grow_without_limit(flat, monkeypatch):
    monkeypatch.setattr("aps_nav.space.occupancy.MAX_EXTENT", 20)
    cartographer = flat.robot().cartographer
    nothing = Scan.of_ranges(np.full(360, np.inf), laser.ANGLES, 0.1, 8)
    with pytest.raises(RobotError, match="over 20 m"):
        for x in np.arange(0, 30, 0.2):
            cartographer.update(nothing, Pose(x))
