"""A small flat of two rooms with two doors between them, and robots in it."""

import copy

import numpy as np
import pytest
import shapely

from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.plan import House
from aps_sim.house.rectangle import Rectangle
from aps_sim.house.robot import HouseRobot

OUTER = [(-2.1, -2.1, 6.1, -2), (-2.1, 3, 6.1, 3.1), (-2.1, -2, -2, 3), (6, -2, 6.1, 3)]
BETWEEN = [(2, -2, 2.1, -0.45), (2, 0.45, 2.1, 1.9), (2, 2.8, 2.1, 3)]  # the doors are at y = 0 and y = 2.35
FURNITURE = [(-2, 1.8, -0.8, 3), (5.2, -2, 6, -0.6), (0.6, -2, 1.2, -1.6)]


class Flat(House):
    """The origin is in the west room, so a robot that starts there has the flat's frame as its site's."""

    def __init__(self, blocks=OUTER + BETWEEN + FURNITURE):
        super().__init__(0, [], [], [Rectangle(*block) for block in blocks], [])
        vars(self).update(outline=shapely.box(*self.obstacles.bounds), start=Pose())

    def robot(self, site=None, zones=None, guided=False, start=None, drift=0.0, **options):
        cartographer = Cartographer(Site() if site is None else site, 0.18, zones or Zones(), guided)
        return HouseRobot(Base(self, start=start, drift=drift), cartographer, **options)

    @staticmethod
    def lines(site):
        ends = [[site.positions[end][:2] for end in edge] for edge in site.graph.edges]
        return shapely.multilinestrings(np.array(ends))


@pytest.fixture(scope="session")
def flat():
    return Flat()


@pytest.fixture(scope="session")
def first_run(flat):
    robot = flat.robot()
    list(explore(robot, robot.cartographer.site))
    return robot


@pytest.fixture
def explored(first_run):
    """A robot that has explored the flat, for one test to change."""
    return copy.deepcopy(first_run, {id(first_run.base.house): first_run.base.house})
