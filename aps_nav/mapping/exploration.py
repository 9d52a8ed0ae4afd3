"""Exploring a building by always driving to the nearest frontier viewpoint."""

import math
from collections.abc import Iterator

from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Place, Site


def explore(robot: Robot, site: Site) -> Iterator[tuple[Place, float]]:
    """Grow `site` until no frontier is in reach. Yields each place reached, and the metres driven."""
    place = survey(robot, site)
    driven = 0.0
    yield place, driven
    while route := site.route(place.viewpoint, site.frontier):
        for viewpoint in route[1:]:
            robot.move_to(viewpoint, site.positions[viewpoint])
            driven += math.dist(place.position, site.positions[viewpoint])
            place = survey(robot, site)
            yield place, driven
