"""What straight lines pass over on a grid."""

import math

import numpy as np

from aps_nav.mapping.grid import OCCUPIED, UNKNOWN, Grid

_SAMPLES_PER_CELL = 1.5
_UNMAPPED = 0.3  # metres of unknown space that a ray may cross; a drawn grid leaves a rim of it before walls
_DIGITS = 6  # to which a window's place is rounded, since a grid's origin shifts as it grows


def cells_along(grid: Grid, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The cells (K, S) at S even steps along K lines, from `starts` (2,) or (K, 2) to `ends` (K, 2).

    A line that slips between two occupied cells which touch at a corner counts as meeting one.
    """
    first = np.broadcast_to((starts - grid.origin) / grid.resolution, ends.shape)
    spans = (ends - starts) / grid.resolution
    shares = np.linspace(0, 1, math.ceil(np.abs(spans).max(initial=0) * _SAMPLES_PER_CELL) + 2)
    columns, rows = (np.floor(first[:, axis, None] + spans[:, axis, None] * shares).astype(int) for axis in (0, 1))
    height, width = grid.cells.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    rows, columns, flat = rows.clip(0, height - 1) * width, columns.clip(0, width - 1), grid.cells.ravel()
    cells = flat[rows + columns]
    beside = np.minimum(flat[rows[:, 1:] + columns[:, :-1]], flat[rows[:, :-1] + columns[:, 1:]])
    cells[:, 1:][beside == OCCUPIED] = OCCUPIED
    cells[~inside] = UNKNOWN
    return cells


def window_around(grid: Grid, point: tuple[float, float], reach: float) -> Grid:
    """A view of the cells within `reach` of a point each way. It stays the same when the grid grows elsewhere."""
    size, margin = grid.resolution, math.ceil(reach / grid.resolution) + 1
    column, row = (math.floor(round((point[axis] - grid.origin[axis]) / size, _DIGITS)) for axis in (0, 1))
    left, right, bottom, top = (max(middle + side, 0) for middle in (column, row) for side in (-margin, margin + 1))
    origin = round(grid.origin[0] + left * size, _DIGITS), round(grid.origin[1] + bottom * size, _DIGITS)
    return Grid(grid.cells[bottom:top, left:right], size, origin)


def cast_rays(
    grid: Grid, point: tuple[float, float], directions: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """How far (K,) each of the unit `directions` (K, 2) is clear, up to `reach`, and whether it ends on an obstacle."""
    if not grid.cells.size:
        return np.zeros(len(directions)), np.zeros(len(directions), bool)
    cells = cells_along(grid, np.array(point), point + reach * directions)
    step = reach / (cells.shape[1] - 1)
    stops = (cells == OCCUPIED) | ((cells == UNKNOWN).cumsum(axis=1, dtype=np.int32) > _UNMAPPED / step)
    stops[:, -1] = True
    first = stops.argmax(axis=1)
    return first * step, cells[np.arange(len(cells)), first] == OCCUPIED
