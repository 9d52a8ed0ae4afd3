"""Success means that the pose was checked: on maps that stop a robot short, and with bases that miss."""

import math
from functools import partial

import numpy as np
import pytest

from aps_nav.errors import BlockedError, NoRouteError
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.actions import Navigate
from aps_nav.planning.executor import Executor
from aps_nav.planning.imagined import ImaginedRobot
from aps_nav.planning.navigator import Journey
from aps_nav.space.runs import saved_clearance
from support.planning import Credulous, obeyed

VIEWPOINTS = {"a": (1.0, 3.0), "b": (3.0, 3.0), "c": (5.0, 3.0), "d": (5.0, 1.0)}


def flat(*outline):
    """Two rooms with a slit between them at (6, 3), a sofa round (3, 5) and a low wall at y = 2. One has viewpoints."""
    cells = np.full((120, 200), OCCUPIED, np.int8)
    cells[1:-1, 1:-1] = FREE
    cells[:57, 120] = cells[63:, 120] = cells[88:112, 40:80] = cells[40, 20:80] = OCCUPIED
    cells[90:110, 42:78] = UNKNOWN
    site = Site("flat")
    site.grid, site.tags = Grid(cells, 0.05, (0.0, 0.0)), [Tag("dock", outline)] if outline else []
    for name, point in VIEWPOINTS.items():
        site.add_viewpoint(name, (*point, 0.0))
        site.add_observation(name, Observation())
    for edge in ("ab", "bc", "cd"):
        site.add_edge(*edge)
    return site


def set_down(site, kind=ImaginedRobot):
    robot = kind(site, partial(saved_clearance, site, 0.18), "a", [VIEWPOINTS["a"]], 0.0)
    return Journey("", robot, site), robot


def obey(site, text, kind=ImaginedRobot):
    return obeyed(site, text, set_down(site, kind)[1], 5).robot.pose()


def box(west, south, east, north):
    return (west, south), (east, south), (east, north), (west, north)


@pytest.mark.parametrize(
    ("outline", "metres"), [([(9.5, 3.0)], 4.5), ([(7.0, 3.0)], 2.0), (box(6.1, 0.1, 9.9, 5.9), 1.1)]
)
def test_a_place_that_is_seen_through_a_slit_is_refused_with_the_shortfall(outline, metres):
    with pytest.raises(NoRouteError, match=f"no nearer than {metres} m from 'dock'"):
        obey(flat(*outline), "go to the dock")


@pytest.mark.parametrize(
    ("spot", "within"), [((4.5, 5.5), 0.05), ((5.9, 0.15), 0.35), ((3.0, 5.0), 1.0), ((3.0, 1.0), 0.05)]
)
def test_the_robot_ends_on_a_place_or_beside_the_thing_that_it_names(spot, within):
    assert math.dist(obey(flat(spot), "go to the dock")[:2], spot) < within


def test_another_viewpoint_is_taken_if_the_nearest_has_only_a_view():
    site = flat((3.0, 1.2))
    site.grid.cells[40, 58:62] = FREE
    assert obey(site, "go to the dock")[:2] == pytest.approx((3.0, 1.2))


def test_a_room_with_no_viewpoint_is_entered():
    x, y, _ = obey(flat(*box(0.1, 0.1, 3.5, 1.9)), "go to the dock")
    assert x < 3.5 and y < 1.9


def test_with_no_floor_a_place_must_be_near_a_viewpoint():
    site = flat((9.0, 3.0))
    site.grid = None
    with pytest.raises(NoRouteError, match=r"no nearer than 4\.0 m"):
        obey(site, "go to the dock")


class Stuck(ImaginedRobot):
    """It reports that each turn and straight drive went well, and makes none."""

    def face(self, yaw):
        pass

    def drive_to(self, spot):
        pass


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("go forward 20 cm", "stopped after 0.0 of 0.2 m"),
        ("turn left 12 degrees", "12 degrees off"),
        ("go to the dock", "it is 4.1 m from 'dock'"),
    ],
)
def test_a_base_that_only_claims_to_move_is_no_success(text, cause):
    with pytest.raises(BlockedError, match=cause):
        obey(flat((5.0, 4.0)), text, Stuck)


def test_coming_back_is_checked_too():
    class OneWay(ImaginedRobot):
        def drive_to(self, spot):
            if len(self.path) == 1:
                super().drive_to(spot)

    with pytest.raises(BlockedError, match=r"it is 1\.0 m from where it was sent"):
        obey(flat(), "go forward 1 m and come back", OneWay)


def test_a_base_that_falls_a_little_short_gets_a_second_try():
    class Timid(ImaginedRobot):
        def face(self, yaw):
            super().face(0.2 * self.pose().yaw + 0.8 * yaw)

        def drive_to(self, spot):
            super().drive_to(tuple(0.2 * np.array(self.path[-1]) + 0.8 * np.array(spot)))

    assert obey(flat(), "go forward 2 m and turn left", Timid) == pytest.approx((3, 3, math.pi / 2), abs=0.09)


def test_directions_that_end_short_of_their_last_viewpoint_say_by_how_much():
    class Short(ImaginedRobot):
        def move_to(self, viewpoint, position):
            self._viewpoint = viewpoint
            self.path.append((position[0] - 0.8, position[1]))

    class OneMove(Credulous):
        def act(self, situations):
            return [{"a": "b"}.get(at.viewpoint) for at in situations]

    journey, robot = set_down(flat(), Short)
    with pytest.raises(BlockedError, match=r"stopped 0\.8 m short"):
        list(Executor(journey, robot, OneMove(), 5).run([Navigate("Walk on.")]))
