"""The controller on the house's base, in simulated time."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.driving.controller import PERIOD, Controller, Limits, Velocity
from aps_nav.driving.guard import free_distance
from aps_nav.driving.history import History
from aps_nav.errors import BlockedError
from aps_nav.geometry import Pose, wrap
from aps_nav.space.scan import Scan
from aps_sim.house.base import Base
from aps_sim.house.laser import scan
from aps_sim.house.plan import build_house

HOUSE = build_house(0)
ANGLES = np.radians(np.arange(-180, 180))
poses = st.builds(Pose, st.floats(-9, 9), st.floats(-9, 9), st.floats(-3, 3))


def drive(base, controller, lag=3):
    """The commands, until the move is done. The laser and the pose come `lag` steps late."""
    commands, senses = [Velocity()], [(base.pose, scan(base))] * lag
    while not controller.done:
        senses.append((base.pose, scan(base)))
        commands.append(controller.step(senses[-2][0], senses[-lag][1], senses[-lag][0]))
        base.command(*commands[-1])
        base.step(PERIOD)
        assert len(commands) < 3000
    return commands


def sweep(**ranges_by_degree):
    ranges = np.full(360, np.inf)
    for name, value in ranges_by_degree.items():
        ranges[180 + {"ahead": 0, "left": 90, "behind": -180}[name]] = value
    return Scan.of_ranges(ranges, ANGLES, 0.1, 8)


@settings(max_examples=15)
@given(st.floats(-math.pi, math.pi))
def test_it_never_hits_a_wall_that_it_is_sent_through(yaw):
    base = Base(HOUSE)
    with pytest.raises(BlockedError, match="obstacle"):
        drive(base, Controller(Limits(), base.pose, [base.pose.compose(Pose(yaw=yaw)).compose(Pose(30))[:2]]))
    assert base.collisions == 0 and base.velocity[0] == pytest.approx(0, abs=0.1)


@settings(max_examples=15)
@given(st.floats(-math.pi, math.pi), st.floats(-3, 3))
def test_it_arrives_within_its_limits(bearing, yaw):
    base, limits = Base(HOUSE), Limits(speed=0.3, turn_rate=1, acceleration=0.5, turn_acceleration=2)
    reach = float(HOUSE.clearance(np.array([base.pose[:2]]))[0]) - 0.4
    target = base.pose.compose(Pose(yaw=bearing)).compose(Pose(reach))[:2]
    commands = drive(base, Controller(limits, base.pose, [target], yaw))
    assert math.dist(base.pose[:2], target) < 0.08 and abs(wrap(base.pose.yaw - yaw)) < 0.12
    assert commands[-1] == (0, 0) and all(0 <= linear <= 0.3 and abs(angular) <= 1 for linear, angular in commands)
    for before, after in pairwise(commands):
        assert abs(after.linear - before.linear) <= 0.5 * PERIOD + 1e-9
        assert abs(after.angular - before.angular) <= 2 * PERIOD + 1e-9


@settings(max_examples=15)
@given(st.floats(0.03, 0.3), st.floats(0.05, 0.4))
def test_most_of_a_short_exact_move_or_turn_is_made(metres, radians):
    base = Base(HOUSE)
    target = base.pose.compose(Pose(metres, 0, radians))
    drive(base, Controller(Limits(), base.pose, [target[:2]], exact=True))
    assert math.dist(base.pose[:2], target[:2]) <= max(metres / 4, 0.01)
    drive(base, Controller(Limits(), base.pose, [], target.yaw, exact=True))
    assert abs(wrap(base.pose.yaw - target.yaw)) <= max(radians / 4, 0.02)


def test_a_short_exact_move_that_an_obstacle_prevents_is_not_done():
    base = Base(HOUSE)
    base.place_obstacles([(*base.pose.compose(Pose(0.34))[:2], 0.1)])
    with pytest.raises(BlockedError, match="obstacle"):
        drive(base, Controller(Limits(), base.pose, [base.pose.compose(Pose(0.12))[:2]], exact=True))


def test_a_base_that_does_not_move_is_blocked():
    controller = Controller(Limits(), Pose(), [(2, 0)])
    with pytest.raises(BlockedError, match="not moving"):
        for _ in range(200):
            controller.step(Pose(), sweep(), Pose())


def test_the_guard_follows_rep_117():
    assert free_distance(sweep(), Pose(), 0.2) == 8
    assert free_distance(sweep(ahead=np.nan, left=0.3, behind=0.21), Pose(), 0.2) == 8
    assert free_distance(sweep(ahead=1), Pose(), 0.2) == pytest.approx(0.77)
    assert free_distance(sweep(ahead=-np.inf), Pose(), 0.05) == 0
    assert free_distance(Scan.of_ranges(np.full(360, np.nan), ANGLES, 0.1, 8), Pose(), 0.2) == 0


def test_a_wide_blind_gap_ahead_stops_the_robot_and_one_behind_does_not():
    for middle, free in ((0, 0), (0.4, 0), (math.pi, 5)):
        ranges = np.where(abs(wrap(ANGLES - middle)) < 0.4, 0.0, np.inf)
        assert free_distance(Scan.of_ranges(ranges, ANGLES, 0.1, 5), Pose(), 0.2) == free


def test_the_guard_allows_for_motion_since_the_scan():
    assert free_distance(sweep(left=1), Pose(0, 0.5, math.pi / 2), 0.2) == pytest.approx(0.27)


def test_a_laser_that_looks_backwards_vouches_for_nothing():
    assert free_distance(Scan.of_ranges(np.full(181, 5.0), ANGLES[90:271], 0.1, 8, Pose(yaw=math.pi)), Pose(), 0.2) == 0


@given(poses, poses)
def test_poses_compose_and_invert(first, second):
    assert first.inverse().compose(first.compose(second)) == pytest.approx(second, abs=1e-9)
    assert first.apply(np.array(second[:2])) == pytest.approx(first.compose(second)[:2])


def test_a_history_is_read_at_the_stamp_and_the_short_way_round():
    history = History()
    history.add(1.0, Pose(0, 0, 3.0))
    history.add(2.0, Pose(4, 0, -3.0))
    assert history.at(1.25) == pytest.approx((1, 0, 3 + (math.tau - 6) / 4))
    assert history.at(0.9) is None and history.at(2.1) is None
    history.add(0.5, Pose())
    assert history.at(1.25) is None
