"""The floor that a person has driven the robot over, which is the only floor known to have no drop."""

import math
from collections import deque
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
import shapely

from aps_nav.mapping.grid import Grid
from aps_nav.space.floor import SUBPIXEL_BITS, subpixels

TRACK = "track"  # the key of `site.notes`
MARGIN = 0.2  # metres beside the floor that the robot swept, which count as driven over
_SQUARE = 0.1  # metres; one point is kept for each square, so the track grows with area and not with time
_LONGEST_STEP = 0.5  # metres; the way between poses farther apart is not known
_ON_ROUTE = 0.3  # metres from its own route, beyond which a person must have taken over
_HELD = 10  # recent spots on the route, a square apart, that are added once a person takes over


class Track:
    """Spots at which the robot's centre has been."""

    def __init__(self, robot_radius: float, points: Iterable[Sequence[float]] = ()) -> None:
        self._reach = robot_radius + MARGIN
        self._points: dict[tuple[int, int], list[float]] = {}
        self._last: tuple[float, float] | None = None
        self._route: shapely.LineString | None = None
        self._held: deque[tuple[float, float]] = deque(maxlen=_HELD)
        for x, y in points:
            self._keep(x, y)

    @property
    def points(self) -> list[list[float]]:
        """The spots, as JSON."""
        return list(self._points.values())

    def follow(self, route: np.ndarray) -> None:
        """The robot will drive a route (N, 2) by itself. That adds nothing, or the track would creep outwards."""
        self._route = shapely.LineString(route)

    def extend(self, x: float, y: float) -> bool:
        """Add the way to a spot from the last one. Says whether any of it was new."""
        if self._route is not None and self._route.distance(shapely.Point(x, y)) <= _ON_ROUTE:
            if not self._held or math.dist(self._held[-1], (x, y)) >= _SQUARE:
                self._held.append((x, y))
            return False
        added = [self._reach_to(*spot) for spot in (*self._held, (x, y))]
        self._route = None
        self._held.clear()
        return any(added)

    def _reach_to(self, x: float, y: float) -> bool:
        before, start = len(self._points), self._last
        if start is None or math.dist(start, (x, y)) > _LONGEST_STEP:
            start = x, y
        for point in np.linspace((x, y), start, 1 + math.ceil(math.dist(start, (x, y)) / _SQUARE), endpoint=False):
            self._keep(*point.tolist())
        self._last = x, y
        return len(self._points) > before

    def forbidden(self, grid: Grid) -> np.ndarray:
        """True at the cells off the track."""
        mask = np.ones(grid.cells.shape, np.uint8)
        reach = round((self._reach / grid.resolution - 0.5) * 2**SUBPIXEL_BITS)  # OpenCV fills the rim's cells too
        for centre in subpixels(grid, np.reshape(self.points, (-1, 2))).tolist():
            cv2.circle(mask, centre, reach, 0, cv2.FILLED, shift=SUBPIXEL_BITS)
        return mask.view(bool)

    def _keep(self, x: float, y: float) -> None:
        x, y = round(x, 2), round(y, 2)
        self._points.setdefault((round(x / _SQUARE), round(y / _SQUARE)), [x, y])
