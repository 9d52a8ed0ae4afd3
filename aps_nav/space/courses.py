"""One way through several points, with its corners cut where the floor is roomy."""

from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from aps_nav.space.approach import STRAIGHT_SLACK
from aps_nav.space.floor import Floor

_STEP, _LOOK_AHEAD = 0.2, 60  # metres between the points that may become corners, and how many a line may span
_IN_LINE = 0.001  # metres
_LEAD_OUT = 0.8  # metres at the end that stay as they are, and with them the heading on arrival


def pulled_taut(floor: Floor, corners: np.ndarray, shortcut: float) -> np.ndarray:
    """Corners (M, 2) of a way that keeps within `shortcut` of the given one (N, 2), and on the same side of things."""
    line = shapely.LineString(corners)
    if line.length <= _LEAD_OUT:
        return corners
    head, tail = (substring(line, *part) for part in pairwise((0, line.length - _LEAD_OUT, line.length)))
    for _ in range(2):  # from each end in turn, since one pass leaves the far side of each corner as it was
        head = _pulled(floor, head, shortcut / 2).reverse()
    whole = shapely.LineString([*head.coords, *tail.coords[1:]])
    return shapely.get_coordinates(whole.simplify(_IN_LINE, preserve_topology=False))


def _pulled(floor: Floor, line: shapely.LineString, shortcut: float) -> shapely.LineString:
    along = np.cumsum([0, *np.hypot(*np.diff(line.coords, axis=0).T)])
    stations = np.union1d(along, np.arange(0, line.length, _STEP))
    points, is_corner, kept = shapely.get_coordinates(line.interpolate(stations)), np.isin(stations, along), [0]
    while (here := kept[-1]) < len(points) - 1:
        to_corner = 1 + int(is_corner[here + 1 :].argmax())
        kept.append(here + max(to_corner, _reach(floor, points[here : here + _LOOK_AHEAD + 1], shortcut)))
    return shapely.LineString(points[[*kept, kept[-1]]])


def _reach(floor: Floor, points: np.ndarray, shortcut: float) -> int:
    """How many points after the first are reached by straight lines that sweep over nothing, and skip no excursion."""
    chords = shapely.linestrings(np.stack(np.broadcast_arrays(points[0], points[1:]), axis=1))
    strays = np.tril(shapely.distance(chords[:, None], shapely.points(points[1:]))).max(axis=1)
    fits = (floor.slack_along(points[0], points[1:]) >= STRAIGHT_SLACK) & (strays <= shortcut)
    return int(np.logical_and.accumulate(fits).sum())
