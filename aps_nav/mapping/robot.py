"""The robot interface: the only way by which knowledge of a building reaches a site."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from aps_nav.geometry import Point, Pose, Position
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place, Site


class Robot(Protocol):
    """A real or simulated robot. Its methods block, and raise `ApsError` on failure."""

    def locate(self) -> Place:
        """Say where the robot stands, and where it can go next."""

    def observe(self) -> Observation:
        """Look around from where the robot stands."""

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Drive to a neighbouring viewpoint, and end facing along the edge just driven."""


class Steerable(Robot, Protocol):
    """A robot that takes exact commands too. All poses are in the site's frame."""

    def pose(self) -> Pose:
        """Where the robot itself is, which may be off its viewpoint."""

    def face(self, yaw: float) -> None:
        """Turn on the spot, the shorter way round."""

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose its map and its zones let it drive."""

    def drive_to(self, spot: Point) -> None:
        """Turn to a spot and drive straight there, or raise `BlockedError`."""


@runtime_checkable
class Glider(Protocol):
    """A robot that can drive through several points without stopping at each."""

    def glide(self, course: Sequence[Point], shortcut: float, on_progress: Callable[[float, float], None]) -> None:
        """Pass each point by at most `shortcut` metres, and end on the last; or raise `BlockedError`.

        `on_progress` hears of the metres driven, and of the metres of the whole way.
        """


def survey(robot: Robot, site: Site) -> Place:
    """Add the robot's place to the site, and look around if it has not been here before."""
    place = robot.locate()
    site.add_place(place)
    if place.exact and place.viewpoint in site.frontier:
        site.add_observation(place.viewpoint, robot.observe())
    return place
