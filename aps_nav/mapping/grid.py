"""An occupancy grid."""

from dataclasses import dataclass

import numpy as np

UNKNOWN, FREE, OCCUPIED = -1, 0, 100


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells, aligned to the site's axes, and laid out as in `nav_msgs/OccupancyGrid`.

    `cells` (rows, columns) is int8 and holds only `UNKNOWN`, `FREE` and `OCCUPIED`. Rows run along
    +y, columns along +x, and `origin` is the outer corner of cell (0, 0). A grid is never changed.
    """

    cells: np.ndarray
    resolution: float  # metres a cell
    origin: tuple[float, float]

    def index(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of points (..., 2), which may lie outside."""
        columns, rows = np.moveaxis(np.floor((points - self.origin) / self.resolution).astype(int), -1, 0)
        return rows, columns

    def centres(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The centres (..., 2) of cells."""
        return (np.stack([columns, rows], axis=-1) + 0.5) * self.resolution + self.origin

    def sample(self, layer: np.ndarray, points: np.ndarray, outside: float) -> np.ndarray:
        """The values at points (..., 2) of an array that has the cells' shape."""
        rows, columns = self.index(points)
        inside = (rows >= 0) & (rows < layer.shape[0]) & (columns >= 0) & (columns < layer.shape[1])
        return np.where(inside, layer[rows * inside, columns * inside], outside)
