"""How much of the floor that a grid shows the robot can get to, and why it cannot get to the rest."""

from collections.abc import Sequence

import cv2
import numpy as np

from aps_nav.mapping.account import Coverage
from aps_nav.mapping.grid import UNKNOWN
from aps_nav.space.doorways import find_doorways
from aps_nav.space.floor import LEAST_SLACK, WANTED_SLACK, Floor, distance_to

_NOOK = 0.5  # metres beyond the robot's rim; floor this near to where it can stand counts as reached
_LEAST_AREA = 1.0  # square metres of floor in one piece that are worth a mention
_LEAST_OPENING = 1.0  # metres of the unknown's edge; a shorter one is the shadow of some furniture
_AROUND = np.ones((3, 3), np.uint8)


def measure_coverage(whole: Floor, allowed: Floor, spots: Sequence[np.ndarray], limit: str, is_drawn: bool) -> Coverage:
    """`spots` are where the robot has been. `allowed` is the `whole` floor less what the limit of that name forbids."""
    drivable, permitted = _joined(whole, spots), _joined(allowed, spots)
    near, reached = (_beside(floor, cells, _NOOK) for floor, cells in ((whole, drivable), (allowed, permitted)))
    cell_area, to_wall = whole.resolution**2, distance_to(allowed.walls, whole.resolution)
    least = _LEAST_AREA / cell_area
    gaps = []

    forbidden = _pieces(near & ~_beside(whole, permitted, _NOOK), least)
    if forbidden.any():
        gaps.append(f"{forbidden.sum() * cell_area:.0f} m² more lie {limit}")

    # The laser saw all the floor that it drew. On a given map, floor behind an unbroken wall may be outdoors.
    in_view = allowed.free if is_drawn else _parts_at(allowed.free, reached)
    cut_off = _pieces(in_view & ~near, least)
    if cut_off.any():
        area, where = cut_off.sum() * cell_area, _nearest(whole, cut_off, permitted)
        gaps.append(f"at least {area:.0f} m² lie beyond a way that is blocked or too narrow, near {where}")

    edge = cv2.dilate((whole.grid.cells == UNKNOWN).view(np.uint8), _AROUND).view(bool) & allowed.free
    edge &= to_wall >= whole.robot_radius + WANTED_SLACK
    openings = _pieces(edge & reached, _LEAST_OPENING / whole.resolution)
    if openings.any():
        gaps.append(f"the map ends with no wall near {_nearest(whole, openings, permitted)}")

    is_one_room = not gaps and not find_doorways(whole, to_wall, permitted & (allowed.slack >= WANTED_SLACK))
    is_stuck = bool(cut_off.any() or openings.any() or not permitted.any())
    return Coverage(float(reached.sum() * cell_area), tuple(gaps), is_one_room, is_stuck)


def _joined(floor: Floor, spots: Sequence[np.ndarray]) -> np.ndarray:
    """The cells that the robot's centre can be driven to from any of the spots."""
    passable = floor.slack >= LEAST_SLACK
    seeds = np.zeros_like(passable)
    for cell in filter(None, (floor.nearest(passable, spot, floor.robot_radius) for spot in spots)):
        seeds[cell] = True
    return _parts_at(passable, seeds)


def _parts_at(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The connected parts of a mask that hold a seed."""
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1]
    return mask & np.isin(labels, np.unique(labels[seeds]))


def _beside(floor: Floor, centres: np.ndarray, metres: float) -> np.ndarray:
    """The free cells within so many metres of the robot's rim, when its centre is on any of the cells."""
    return _parts_at(floor.free & (distance_to(centres, floor.resolution) <= floor.robot_radius + metres), centres)


def _pieces(mask: np.ndarray, least: float) -> np.ndarray:
    """The connected parts of a mask that have at least so many cells."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (boxes[:, cv2.CC_STAT_AREA] >= least).take(labels.astype(int))


def _nearest(floor: Floor, mask: np.ndarray, other: np.ndarray) -> str:
    """In words, the spot of a mask that is nearest to another mask."""
    x, y = floor.points(mask)[distance_to(other, floor.resolution)[mask].argmin()]
    return f"x={x:.1f} y={y:.1f}"
