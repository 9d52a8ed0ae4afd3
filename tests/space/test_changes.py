"""A building that changes does not lose the robot, and a robot that is carried off does not drive on."""

import math

import numpy as np
import pytest

from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, UNKNOWN
from aps_nav.space.scan import Scan
from aps_sim.house import laser

AHEAD = np.abs(laser.ANGLES) <= math.pi / 2
# A lobby, whose door is 0.4 m ahead of the origin, and a corridor beyond it.
LOBBY = [(-2, -1.1, 0.4, -1), (-2, 1, 0.4, 1.1), (-2.1, -1, -2, 1), (0.4, -1.6, 0.5, -0.5), (0.4, 0.5, 0.5, 1.6)]
CORRIDOR = [(-20, -1.6, 20, -1.5), (-20, 1.5, 20, 1.6)]


def half_sweep(base):
    return Scan.of_ranges(laser.measure(base)[AHEAD], laser.ANGLES[AHEAD], laser.MIN_RANGE, laser.MAX_RANGE)


def leaf(swing):
    return [(0.42 + along * math.sin(swing), 0.5 - along * math.cos(swing), 0.02) for along in np.linspace(0, 1, 60)]


def ring(count, metres, radius):
    turns = np.arange(count) * math.tau / count
    return [(metres * math.cos(turn), metres * math.sin(turn), radius) for turn in turns]


def stays_put(robot, scenes):
    """Show the robot each set of obstacles for one scan."""
    for discs in scenes:
        robot.base.place_obstacles(discs)
        robot.wait(0.1)
        assert robot.cartographer.localised and math.dist(robot.cartographer.pose, robot.base.pose) < 0.06


@pytest.mark.parametrize("swings", [(0, 1.6, 2), (0, 1.6, 10), (0, 1.6, 40), (1.6, 0, 10)])
def test_a_door_that_swings_before_a_half_laser_neither_loses_the_robot_nor_turns_it(flat, swings):
    robot, doors = (
        type(flat)([*LOBBY, *CORRIDOR, (6, -1.5, 6.1, 1.5)]).robot(sweep=half_sweep),
        list(map(leaf, np.linspace(*swings))),
    )
    stays_put(robot, doors[:1] * 15 + doors + doors[-1:] * 40)
    robot.locate()
    grid = robot.cartographer.site.grid
    is_open = (grid.sample(grid.cells, np.linspace((0.3, 0), (0.6, 0), 9), UNKNOWN) == FREE).all()
    assert is_open == (swings[1] > 0)


def test_a_crowd_may_gather_and_leave(flat):
    stays_put(flat.robot(), [[]] * 15 + [ring(6, 0.6, 0.18)] * 25 + [[]] * 25)


def test_a_robot_that_a_crowd_walled_in_goes_on_afterwards_even_in_a_bare_corridor(flat):
    robot = type(flat)(CORRIDOR).robot()
    robot.wait(2)
    robot.base.place_obstacles(ring(12, 0.7, 0.2))
    robot.wait(2)
    assert not robot.cartographer.localised
    robot.base.place_obstacles([])
    robot.wait(0.6)
    assert robot.cartographer.localised and math.dist(robot.cartographer.pose, robot.base.pose) < 0.06


@pytest.mark.parametrize("pose", [Pose(4, -1, 0.3), Pose(4, 0.5, math.pi / 2), Pose(4.5, 1, 2.5)])
def test_a_robot_that_is_carried_to_a_room_that_it_has_not_seen_stays_lost(flat, pose):
    shut = [(-2, -2.1, 6, -2), (-2, 3, 6, 3.1), (-2.1, -2, -2, 3), (5.2, -2, 5.3, 3), (2, -2, 2.7, 3)]
    robot = type(flat)(shut).robot()
    robot.wait(2)
    robot.base.pose = pose
    robot.wait(3)
    with pytest.raises(NotYetError, match="does not match"):
        robot.locate()
