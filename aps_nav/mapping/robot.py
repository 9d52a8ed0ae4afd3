"""The robot interface: the only way by which knowledge of a building reaches a site."""

from typing import Protocol

from aps_nav.geometry import Position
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


def survey(robot: Robot, site: Site) -> Place:
    """Add the robot's place to the site, and look around if it has not been here before."""
    place = robot.locate()
    site.add_place(place)
    if place.exact and place.viewpoint in site.frontier:
        site.add_observation(place.viewpoint, robot.observe())
    return place
