"""Whether a robot is where it was sent, judged by its pose and never by what its driver reports."""

import math

import numpy as np
import shapely

from aps_nav.errors import BlockedError
from aps_nav.geometry import Point, Pose
from aps_nav.mapping.grid import FREE, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.mapping.robot import Steerable
from aps_nav.mapping.site import Site
from aps_nav.mapping.tags import in_sight, shape_of
from aps_nav.planning.courses import aimed
from aps_nav.planning.destinations import Destination
from aps_nav.planning.navigator import Journey

AT_VIEWPOINT = 0.4  # metres from a viewpoint
AT_SPOT = 0.3  # metres from a spot, which may be too near a wall to stand on
BESIDE = 1.5  # metres from a place that the robot cannot stand on
AT_THING = 1.0  # metres from a thing that the camera saw

_STAND_OFF = 0.6  # metres from it to aim for
_OPEN_FLOOR = 0.75  # metres of those that may be free floor; the rest is the thing that the place names
_LEAST_ROOM = 3.0  # square metres; a smaller region is a thing, such as a desk
_INSIDE = 0.3  # metres past a room's outline to aim for


def aim_of(site: Site, destination: Destination, start: Point) -> Point:
    """The point of a destination to drive at from a start."""
    if destination.tag is None:
        return destination.spot or start
    if destination.face:
        return aimed(destination.face, start).compose(Pose(min(_STAND_OFF, math.dist(destination.face, start))))[:2]
    shape = shape_of(destination.tag)
    if _is_room(site.grid, shape):
        shape = shape.buffer(-_INSIDE) or shape
    x, y = shapely.shortest_line(shape, shapely.Point(start)).coords[0]
    return x, y


def is_at(site: Site, destination: Destination, point: Point) -> bool:
    """Whether a point is inside a named room, beside any other named place, or on an exact spot."""
    grid, aim = site.grid, destination.face or aim_of(site, destination, point)
    metres = math.dist(point, aim)
    if grid is None:  # the robot cannot leave the graph, so it has never stood on a spot that is off it
        return destination.tag is None or metres <= BESIDE
    if destination.tag is None:
        return metres <= AT_SPOT
    if _is_room(grid, shape := shape_of(destination.tag)):
        return bool(shape.intersects(shapely.Point(point)))
    start, ends = np.array(point), np.array([aim])
    if metres > (AT_THING if destination.face else BESIDE) or not in_sight(grid, start, ends, np.array([metres]))[0]:
        return False
    return bool(destination.face or (cells_along(grid, start, ends) == FREE).mean() * metres <= _OPEN_FLOOR)


def shortfall(site: Site, destination: Destination, point: Point) -> str:
    """How far a point is from a named place or a spot, in words such as "1.7 m from 'Dock'"."""
    if destination.tag:
        return f"{shape_of(destination.tag).distance(shapely.Point(point)):.1f} m from {destination.tag.name!r}"
    return f"{math.dist(point, aim_of(site, destination, point)):.1f} m from where it was sent"


def reach_viewpoint(journey: Journey, robot: Steerable) -> None:
    """Drive the rest of the way to the viewpoint that the robot counts as being at, or raise `BlockedError`."""
    viewpoint = journey.situation.viewpoint
    goal = journey.site.positions[viewpoint][:2]
    if math.dist(robot.pose()[:2], goal) > AT_VIEWPOINT:
        blocked = journey.try_move(viewpoint)
        if (metres := math.dist(robot.pose()[:2], goal)) > AT_VIEWPOINT:
            cause = blocked or "the base did not drive the whole way"
            raise BlockedError(f"stopped {metres:.1f} m short of the route's end: {cause}")


def _is_room(grid: Grid | None, shape: shapely.Geometry) -> bool:
    if grid is None or shape.area < _LEAST_ROOM:
        return False
    return bool(grid.sample(grid.cells, shapely.get_coordinates(shape.representative_point()), UNKNOWN)[0] == FREE)
