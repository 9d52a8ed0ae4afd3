"""Charts: occupancy grids from SLAM or a map server, brought into the site's frame."""

import math

import cv2
import numpy as np

from aps_nav.errors import RobotError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.floor import pixels

MAX_CELLS = 64_000_000
_TOLERANCE = 0.1  # metres within which two grids draw the same wall
_SAMPLES = 4000
_FIRST_MAP_AREA = 50.0  # square metres, which one scan of the finest laser does not fill


def check_chart(grid: Grid) -> None:
    """Refuse a grid that no map could be."""
    if not (0.005 <= grid.resolution <= 1 and np.isfinite(grid.origin).all()):
        raise RobotError(f"a map with cells of {grid.resolution} m and the origin {grid.origin} cannot be used")
    if grid.cells.size > MAX_CELLS:
        raise RobotError(f"the map has {grid.cells.size} cells; the limit is {MAX_CELLS}")


def is_first_map(grid: Grid) -> bool:
    """Whether a grid is what SLAM makes of its first scans: a patch of floor that mostly frays into the unknown."""
    free = grid.cells == FREE
    if free.sum() * grid.resolution**2 > _FIRST_MAP_AREA:
        return False
    beside = cv2.dilate(np.pad(free, 1).view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    rim = np.pad(grid.cells, 1, constant_values=UNKNOWN)[beside]
    return bool((rim == UNKNOWN).sum() > (rim == OCCUPIED).sum())


def near_walls(grid: Grid) -> np.ndarray:
    """1 at the cells in which another grid may draw one of this grid's walls, and else 0."""
    blur = np.ones((2 * math.ceil(_TOLERANCE / grid.resolution) + 1,) * 2, np.uint8)
    return cv2.dilate((grid.cells == OCCUPIED).view(np.uint8), blur)


def agreement(grid: Grid, frame: Pose, other: Grid, unknown_counts: bool = False) -> float:
    """The share of a grid's walls that `other` has too, of those on ground that it knows, with the grid at `frame`."""
    rows, columns = np.nonzero(grid.cells == OCCUPIED)
    stride = len(rows) // _SAMPLES + 1
    walls = frame.apply(grid.centres(rows[::stride], columns[::stride]))
    shared = other.sample(near_walls(other), walls, 0) > 0
    judged = shared | unknown_counts | (other.sample(other.cells, walls, UNKNOWN) == FREE)
    return float(shared.sum() / max(judged.sum(), 1))


def redraw(grid: Grid, frame: Pose, under: Grid | None) -> Grid:
    """A grid whose own frame is at `frame`, on the site's axes. Where it knows nothing, `under` shows through."""
    if frame == Pose() and under is None:
        return grid
    layers = [(grid, frame)] if under is None else [(under, Pose()), (grid, frame)]
    corners = np.vstack([pose.apply(_corners(layer)) for layer, pose in layers])
    lattice = layers[0][0]
    (bottom, top), (left, right) = lattice.index(np.array([corners.min(axis=0), corners.max(axis=0)]))
    origin = lattice.origin[0] + left * lattice.resolution, lattice.origin[1] + bottom * lattice.resolution
    if (top - bottom + 1.0) * (right - left + 1.0) > MAX_CELLS:
        raise RobotError("the map lies too far from the site to be joined to it")
    drawn = Grid(np.full((top - bottom + 1, right - left + 1), UNKNOWN, np.int8), lattice.resolution, origin)
    for layer, pose in layers:
        start, along, up = pixels(drawn, pose.apply(layer.centres(np.array([0, 0, 1]), np.array([0, 1, 0]))))
        matrix, size = np.column_stack([along - start, up - start, start]), drawn.cells.shape[::-1]
        ranks = cv2.warpAffine((layer.cells + 1).view(np.uint8), matrix, size, flags=cv2.INTER_NEAREST)
        np.copyto(drawn.cells, ranks.view(np.int8) - 1, where=ranks > 0)
        walls = pose.apply(layer.centres(*np.nonzero(layer.cells == OCCUPIED)))
        drawn.cells[drawn.index(walls)] = OCCUPIED  # resampling alone could drop a thin one
    return drawn


def _known_area(grid: Grid) -> float:
    return float((grid.cells != UNKNOWN).sum()) * grid.resolution**2


def _corners(grid: Grid) -> np.ndarray:
    """(4, 2) the centres of the corner cells."""
    top, right = np.subtract(grid.cells.shape, 1)
    return grid.centres(np.array([0, 0, top, top]), np.array([0, right, 0, right]))


class Charts:
    """Places each incoming grid in the site. Its frame is tracked apart from the pose's, which may jump alone."""

    PATIENCE = 20  # scans that a grid which fits nowhere waits for the pose's frame to jump as well
    FITS, UNMOVED, BETTER = 0.5, 0.9, 0.05  # shares of walls

    def __init__(self, saved: Grid | None) -> None:
        self.site_from_grid: Pose | None = None
        self.latest: Grid | None = None
        self.is_growing = False  # the grids come from SLAM, and not from a map server
        self._saved = saved
        self._waited: int | None = None  # None: the latest has been placed

    def offer(self, grid: Grid) -> None:
        """Note a grid in the pose source's frame. Those that SLAM begins with show too little, and are passed over."""
        check_chart(grid)
        last = self.latest
        same = last and (last.origin, last.resolution) == (grid.origin, grid.resolution)
        if not (grid.cells == FREE).any() or is_first_map(grid):
            self.is_growing = True
        elif not (last and same and np.array_equal(last.cells, grid.cells)):
            self.is_growing |= last is not None and _known_area(grid) > _known_area(last)
            self.latest, self._waited = grid, self._waited or 0

    def place(self, known: Grid | None, site_from_source: Pose) -> tuple[Grid, bool] | None:
        """The new chart, if one is due, and whether its walls are where the known ones were."""
        if self.latest is None or self._waited is None:
            return None
        frame, fit = site_from_source, 1.0
        if known is not None:
            fit = agreement(self.latest, frame, known)
            if (before := self.site_from_grid or Pose()) != frame:
                fit_before = agreement(self.latest, before, known)
                frame, fit = (before, fit_before) if fit_before >= max(fit - self.BETTER, self.FITS) else (frame, fit)
        self._waited += 1
        if fit < self.FITS and self._waited < self.PATIENCE:
            return None
        self.site_from_grid, self._waited = frame, None
        return redraw(self.latest, frame, self._saved), fit >= self.UNMOVED
