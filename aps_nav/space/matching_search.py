"""Rough poses at which a scan's echoes fall on walls, by trying every position and yaw on a coarse grid."""

import math

import cv2
import numpy as np

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid

_CELL = 0.1  # metres, or more on a map that would have over
_MAX_CELLS = 1_000_000
_MAX_RANGE = 10.0  # metres: a step of yaw moves a farther echo too much
_YAW_STEP = math.radians(2)
_SECTOR = 10  # steps of yaw among which only the best counts, at each position
_FULL, _UNKNOWN = 4, 1  # an echo's credit on a wall, and in unknown space
_POINTS = 255 // _FULL  # so that sums fit a byte
_BLUR = 3.0  # cells from a wall at which credit ends
_PEAK = np.ones((5, 5), np.uint8)


class Correlator:
    """The credit that an echo earns in each coarse cell."""

    def __init__(self, grid: Grid) -> None:
        left, bottom, width, height = cv2.boundingRect((grid.cells >= FREE).view(np.uint8))
        cells = grid.cells[bottom : bottom + max(height, 1), left : left + max(width, 1)]
        factor = max(1, round(_CELL / grid.resolution), math.ceil(math.sqrt(cells.size / _MAX_CELLS)))
        self._cell = grid.resolution * factor
        self._origin = np.array(grid.origin) + np.array([left, bottom]) * grid.resolution
        free = cells == FREE
        outline = (cells == OCCUPIED) & cv2.dilate(free.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        self._free = _pool(free, factor)
        self._margin = math.ceil(_MAX_RANGE / self._cell) + 1
        clear = np.pad(~_pool(outline, factor), self._margin, constant_values=True)
        distances = cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        credit = np.rint(_FULL * (1 - (distances.clip(max=_BLUR) / _BLUR) ** 2))
        self._credit = np.maximum(credit, _UNKNOWN * ~np.pad(self._free, self._margin)).astype(np.uint8)

    def candidates(self, points: np.ndarray, count: int, near: tuple[Pose, float, float] | None = None) -> list[Pose]:
        """The best poses for echoes (M, 2), best first. `near` keeps them within metres and radians of a pose."""
        points = _spread(points[np.hypot(*points.T) < _MAX_RANGE])
        low, high = np.zeros(2, int), np.array(self._free.shape[::-1])
        yaws = np.arange(0, math.tau, _YAW_STEP)
        if near:
            hint, metres, radians = near
            corners = (np.array(hint[:2]) - self._origin + [[-metres], [metres + self._cell]]) / self._cell
            low, high = corners.clip(low, high).astype(int)
            yaws = hint.yaw + np.arange(-radians, radians, _YAW_STEP)
        free = self._free[low[1] : high[1], low[0] : high[0]]
        if not len(points) or not free.any():
            return []
        found = []
        for first in range(0, len(yaws), _SECTOR):
            sector = yaws[first : first + _SECTOR]
            sums = np.stack([self._sum(Pose(yaw=yaw).apply(points), low, free.shape) for yaw in sector])
            best = sums.max(axis=0) * free
            rows, columns = np.nonzero((best == cv2.dilate(best, _PEAK)) & free)
            for peak in np.argsort(~best[rows, columns], kind="stable")[: 2 * count]:
                row, column = rows[peak], columns[peak]
                x, y = self._origin + (low + (column, row) + 0.5) * self._cell
                found.append((int(best[row, column]), Pose(x, y, wrap(sector[sums[:, row, column].argmax()]))))
        return _distinct([pose for _, pose in sorted(found, reverse=True)], count, len(_PEAK) / 2 * self._cell)

    def _sum(self, points: np.ndarray, low: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """The credit of echoes (M, 2) for a robot in each cell of a window."""
        total = np.zeros(shape, np.uint8)
        for column, row in (np.rint(points / self._cell).astype(int) + low + self._margin).tolist():
            total += self._credit[row : row + shape[0], column : column + shape[1]]
        return total


def _pool(mask: np.ndarray, factor: int) -> np.ndarray:
    """Whether each block of `factor` by `factor` cells holds a true one."""
    for axis in (0, 1):
        mask = np.logical_or.reduceat(mask, np.arange(0, mask.shape[axis], factor), axis=axis)
    return np.ascontiguousarray(mask)


def _spread(points: np.ndarray) -> np.ndarray:
    """A few of the echoes, spread evenly over the surfaces, since a near wall takes most of the beams."""
    _, firsts = np.unique(np.floor(points / (2 * _CELL)), axis=0, return_index=True)
    return points[np.sort(firsts)[np.linspace(0, len(firsts) - 1, min(len(firsts), _POINTS)).astype(int)]]


def _distinct(poses: list[Pose], count: int, metres: float) -> list[Pose]:
    """The first `count` poses that are not next to an earlier one."""
    kept: list[Pose] = []
    turn = _SECTOR * _YAW_STEP / 2
    for pose in poses:
        if all(math.dist(pose[:2], other[:2]) > metres or abs(wrap(pose.yaw - other.yaw)) > turn for other in kept):
            kept.append(pose)
            if len(kept) == count:
                break
    return kept
