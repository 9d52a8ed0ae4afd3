"""What straight lines pass over on a grid."""

import math

import numpy as np

from aps_nav.mapping.grid import OCCUPIED, UNKNOWN, Grid

_SAMPLES_PER_CELL = 1.5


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
