"""Smooth driving keeps to its route: the corners, the shortcuts, and whole trips."""

import math
from collections import deque

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.driving.controller import PERIOD, Controller, Limits
from aps_nav.errors import RobotError
from aps_nav.geometry import Pose
from aps_nav.mapping.naming import name_place
from aps_nav.planning.actions import Navigate
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.executor import Executor
from aps_nav.planning.gliding import glide
from aps_nav.planning.navigator import Journey, Preview
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.space.courses import pulled_taut
from aps_nav.space.floor import Floor
from aps_nav.space.scan import Scan
from aps_sim.house.courier import Courier

SLOW = Limits(speed=0.25, turn_rate=1.0, acceleration=0.5, turn_acceleration=2.0)
NOTHING = Scan.of_ranges(np.full(360, np.inf), np.radians(np.arange(360)), 0.1, 8)
WALLS = [(-9, -9, 9, -8.9), (-9, 8.9, 9, 9), (-9, -9, -8.9, 9), (8.9, -9, 9, 9)]
legs = st.lists(st.tuples(st.floats(-math.pi, math.pi), st.floats(0.02, 1.5)), min_size=2, max_size=5)


def corners_of(turns):
    poses = [Pose()]
    for turn, metres in turns:
        poses.append(poses[-1].compose(Pose(yaw=turn)).compose(Pose(metres)))
    return [pose[:2] for pose in poses]


def trail_of(limits, corners):
    """The x, y and speed of a base that obeys each command one step late."""
    pose, last, trail, controller = Pose(), (0, 0), [], Controller(limits, Pose(), corners[1:])
    while not controller.done:
        pose, last = pose.compose(Pose(last[0] * PERIOD, 0, last[1] * PERIOD)), controller.step(pose, NOTHING, pose)
        trail.append((*pose[:2], last[0]))
        assert len(trail) < 5000
    return np.array(trail)


def record(robot):
    trail = []
    robot.meanwhile = lambda _: trail.append((*robot.base.pose[:2], robot.base.velocity[0]))
    return trail


@settings(max_examples=60)
@given(legs, st.sampled_from([Limits(), SLOW]))
def test_rounded_corners_keep_near_the_lines_and_end_on_the_last_point(turns, limits):
    trail, corners = trail_of(limits, corners := corners_of(turns)), shapely.LineString(corners)
    assert corners.distance(shapely.points(trail[:, :2])).max() < 0.1
    assert math.dist(trail[-1, :2], corners.coords[-1]) < 0.15


def test_an_open_route_is_driven_near_the_speed_limit_with_no_stop():
    speeds = trail_of(SLOW, corners_of([(0, 2.5), (0.7, 2.5), (-1.2, 2.5), (0.5, 2.5)]))[:, 2]
    assert speeds.mean() > 0.9 * SLOW.speed and speeds[20:-40].min() > 0.1


@settings(max_examples=40)
@given(legs, st.floats(0, 1.2))
def test_a_shortcut_is_no_longer_and_skips_no_excursion(flat, turns, shortcut):
    corners = corners_of(turns)
    way = pulled_taut(Floor(type(flat)(WALLS).grid(0.1), 0.18), np.array(corners), shortcut)
    old, new = shapely.LineString(corners), shapely.LineString(way)
    assert new.length <= old.length + 1e-6 and new.hausdorff_distance(old) <= shortcut + 0.01
    assert way[0] == pytest.approx(corners[0]) and way[-1] == pytest.approx(corners[-1])


def test_a_shortcut_keeps_to_its_side_of_a_small_thing(flat):
    floor = Floor(type(flat)([*WALLS, (1.95, 0.45, 2.05, 0.55)]).grid(), 0.18)
    way = pulled_taut(floor, np.array([(0, 0), (2, 1.1), (4, 0), (6, 0)]), 5)
    assert np.interp(2, *way.T) > 0.8


@pytest.mark.parametrize(("course", "shortcut"), [([], 1), ([(1e6, 0)], 1), ([(math.nan, 0)], 1), ([(1, 0)], -1)])
def test_a_course_that_is_no_course_is_refused(explored, course, shortcut):
    with pytest.raises(RobotError, match="a course needs"):
        explored.cartographer.approach_along(course, shortcut)


def test_a_trip_through_a_door_is_one_move(explored, shipped):
    name_place(site := explored.cartographer.site, "desk", -1.1, -1.0)
    name_place(site, "dock", 5.2, 2.2)
    courier, explored.limits = Courier(explored, Planner(make_navigator("route", shipped))), SLOW
    deque(courier.run("Go to the desk."), maxlen=0)
    trail = record(explored)
    deque(courier.run("Go to the dock."), maxlen=0)
    assert np.trim_zeros(np.array(trail)[:, 2].round(2)).min() > 0
    assert math.dist(trail[-1][:2], (5.2, 2.2)) < 0.1 and not explored.base.collisions


@pytest.mark.parametrize("is_avoided", [False, True])
def test_a_corner_is_cut_unless_a_region_to_avoid_lies_in_it(explored, is_avoided):
    site, region = explored.cartographer.site, shapely.box(2.4, -0.6, 4.2, 1.7)
    explored.glide([(1.2, 0), (3, 0), (4.5, -0.2)], 0, lambda *_: None)
    (journey := Journey("", explored, site)).look_around()
    site.add_viewpoint("corner", (4.5, 2.0, 0.0))
    trail = record(explored)
    barrier = Barrier([(0, region)] * is_avoided)
    assert glide(journey, explored.pose()[:2], ["corner"], barrier, end=(2.6, 2.0)) == 2
    assert shapely.LineString(np.array(trail)[:, :2]).intersects(region) != is_avoided


def test_directions_keep_their_excursion_and_name_each_viewpoint(explored, shipped):
    site, news = explored.cartographer.site, []
    journey = Journey("", explored, site, lambda place, metres: news.append((place.viewpoint, metres)))
    executor = Executor(journey, explored, make_navigator("route", shipped), 100)
    here = journey.situation.viewpoint
    far = max(site.positions, key=lambda name: math.dist(site.positions[name], site.positions[here]))
    route, trail, before = (
        site.route(here, {far}) + site.route(far, {here})[1:],
        record(explored),
        explored.base.travelled,
    )
    deque(executor.run([Navigate("There and back.", preview=Preview(route, 1.0))]), maxlen=0)
    assert [name for name, _ in news] == route and journey.distance == pytest.approx(
        explored.base.travelled - before, 0.1
    )
    assert shapely.multipoints(np.array(trail)[:, :2]).distance(shapely.Point(site.positions[far][:2])) < 1.25
