"""The habits of the house's lasers."""

import numpy as np
import pytest

from aps_nav.geometry import Pose, wrap
from aps_nav.stack.arguments import ARGUMENTS
from aps_sim.house import laser
from aps_sim.house.base import Base
from aps_sim.house.laser_models import LASERS
from aps_sim.house.plan import build_house

HOUSE = build_house(0)


def test_the_launch_argument_offers_every_model():
    assert ARGUMENTS["laser"].choices == tuple(LASERS)


@pytest.mark.parametrize(("name", "silence"), [("turtlebot3", 0.0), ("turtlebot4", np.inf)])
def test_a_turtlebot_has_one_value_for_every_beam_without_a_range(name, silence):
    base = Base(HOUSE, laser=LASERS[name])
    ranges = laser.measure(base)
    echoes = ranges[ranges != silence]
    assert (
        100 < len(echoes) < len(ranges) and base.laser.min_range <= echoes.min() < echoes.max() <= base.laser.max_range
    )
    base.place_obstacles([(*base.pose[:2], 0.05)])
    assert (laser.measure(base) == silence).all()


@pytest.mark.parametrize("name", LASERS)
def test_a_dark_disc_is_solid_and_gives_no_echo(name):
    base = Base(HOUSE, laser=LASERS[name])
    base.place_obstacles([(*base.pose.compose(Pose(0.4))[:2], 0.15)], dark=True)
    assert (laser.measure(base)[abs(wrap(base.laser.angles)) < 0.35] == base.laser.no_echo).all()
    base.command(0.5, 0)
    base.step(0.5)
    assert base.collisions == 1
