"""Straight drives on the house's base."""

import math

import numpy as np
import pytest
import shapely

from aps_nav.errors import BlockedError, RobotError
from aps_nav.geometry import Pose
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.plan import build_house
from aps_sim.house.robot import HouseRobot

STARTS = [Pose(yaw=yaw) for yaw in np.arange(8) * math.tau / 8]


def started(zones, guided=False):
    base = Base(build_house(0))
    robot = HouseRobot(base, Cartographer(Site(), base.radius, zones, guided))
    robot.wait(1.0)
    return robot


@pytest.mark.parametrize("start", STARTS)
def test_all_that_is_clear_can_be_driven_and_no_more(start):
    robot = started(Zones())
    clear = robot.cartographer.clearance(start, 30)
    with pytest.raises(BlockedError, match="only"):
        robot.cartographer.approach_spot(start.compose(Pose(clear + 0.3))[:2])
    robot.drive(robot.cartographer.approach_spot(start.compose(Pose(clear))[:2]))
    assert math.hypot(*robot.base.odometry[:2]) == pytest.approx(clear, abs=0.16) and not robot.base.collisions


@pytest.mark.parametrize(
    ("zones", "guided", "most"),
    [(Zones(shapely.Point(0, 0).buffer(0.8)), False, 0.62), (Zones(radius=0.8), False, 0.62), (Zones(), True, 0.2)],
    ids=["boundary", "radius", "track"],
)
def test_no_run_leaves_the_allowed_floor(zones, guided, most):
    free, bound = started(Zones()).cartographer, started(zones, guided).cartographer
    assert max(free.clearance(start, 5) for start in STARTS) > 1
    assert most - 0.2 < max(bound.clearance(start, 5) for start in STARTS) <= most


@pytest.mark.parametrize("metres", [-1, math.nan, 1e9])
def test_a_run_of_no_sensible_length_is_refused(metres):
    with pytest.raises(RobotError, match="straight drive"):
        started(Zones()).cartographer.clearance(Pose(), metres)
