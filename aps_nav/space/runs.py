"""Straight drives that leave the graph: how far the floor lets one go."""

import math

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.mapping.site import Site
from aps_nav.space.floor import LEAST_SLACK, Floor, Limit, crop
from aps_nav.space.track import TRACK, Track
from aps_nav.space.zones import zones_of_site

_STEP = 0.02  # metres between the spots that are checked
_WAY_OUT = 0.3  # metres for which a robot that the map shows touching a wall may go on so
_MARGIN = 1.0  # metres of floor round a run, beyond the robot's radius


def run_window(start: Pose, metres: float, robot_radius: float) -> tuple[np.ndarray, float]:
    """The centre and the reach of the square of floor that a run needs."""
    return start.apply(np.array([metres / 2, 0])), metres / 2 + robot_radius + _MARGIN


def clear_run(floor: Floor, start: Pose, metres: float) -> float:
    """How many of the metres ahead have the least slack, or as much as there is at the start."""
    along = np.linspace(0, metres, 2 + math.ceil(metres / _STEP))
    slack = floor.slack_at(start.apply(np.stack([along, np.zeros_like(along)], axis=1)))
    needed = np.clip(slack[0] - _STEP / 2, np.where(along < _WAY_OUT, -floor.robot_radius / 2, 0), LEAST_SLACK)
    return float(along[np.logical_and.accumulate(slack >= needed)].max(initial=0))


def saved_clearance(site: Site, robot_radius: float, start: Pose, metres: float) -> float:
    """`clear_run` on a saved site, within the zones and any track that it remembers."""
    if site.grid is None:
        return 0.0
    limits: list[Limit] = [zones_of_site(site.notes, None, None, 0)]
    if TRACK in site.notes and "boundary" not in site.notes:
        limits.append(Track(robot_radius, site.notes[TRACK]))
    centre, reach = run_window(start, metres, robot_radius)
    return clear_run(Floor(crop(site.grid, centre - reach, centre + reach), robot_radius, limits), start, metres)
