"""A grid as room segmentation sees it: at one resolution, with what stands free on the floor cleared away."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid

CELL = 0.05  # metres
CRACK = 2  # cells by which walls are thickened, which shuts the cracks that a laser leaves in them
AROUND = np.ones((3, 3), np.uint8)

_MOST_CELLS = 40_000_000  # a map that would have more is read with larger cells
_MARGIN = 4  # unknown cells round the floor
_LEG = 0.65  # metres; whatever is no longer than this is a leg, a bin or a column
_FURNITURE = 2.8  # metres; the longest table or sofa
_WALL = 0.4  # metres; whatever is thinner than this, and longer than a leg, may be a piece of wall
_RACK = (0.7, 2.3)  # metres; whatever is this thick, and longer than a table, is a rack or a counter
_SOLID = 0.85  # the share of its convex hull that a piece of furniture fills, and a corner of two walls does not


@dataclass(frozen=True, eq=False)
class Structure:
    """The layers have the shape of `grid.cells`, and hold 0 or 1."""

    grid: Grid
    floor: np.ndarray  # free cells, and those under free-standing furniture
    core: np.ndarray  # the floor that is over `CRACK` cells from any wall
    by_racks: np.ndarray  # the core's edge round free-standing racks, between which there are aisles and no doors


def structure_of(grid: Grid) -> Structure:
    """Tell the walls, with what stands against them, from the floor. The grid must have a free cell."""
    grid = _resampled(grid)
    floor = (grid.cells == FREE).view(np.uint8)
    furniture, racks = _islands(floor, grid.resolution)
    cv2.drawContours(floor, furniture, -1, (1,), cv2.FILLED)
    by_racks = cv2.polylines(np.zeros_like(floor), racks, True, (1,), 4 * CRACK + 3)
    return Structure(grid, floor, cv2.erode(floor, AROUND, iterations=CRACK), by_racks)


def _resampled(grid: Grid) -> Grid:
    """The part of the grid that has free cells, in cells of `CELL`. No thin wall is lost."""
    left, bottom, width, height = cv2.boundingRect((grid.cells == FREE).view(np.uint8))
    rim = math.ceil(_MARGIN * CELL / grid.resolution)
    west, south = max(left - rim, 0), max(bottom - rim, 0)
    cells = grid.cells[south : bottom + height + rim, west : left + width + rim]
    cell = max(CELL, grid.resolution * math.sqrt(cells.size / _MOST_CELLS))
    scale = grid.resolution / cell
    if not math.isclose(scale, 1, rel_tol=1e-6):
        cells = np.pad(cells, ((0, math.ceil(1 / scale)),) * 2, constant_values=UNKNOWN)  # so that a cell is left
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        free, occupied = (
            cv2.resize((cells == kind) * np.uint8(255), None, None, scale, scale, how) for kind in (FREE, OCCUPIED)
        )
        kinds = [occupied > 255 * min(scale / 3, 0.4), free > 127]
        cells = np.select(kinds, [np.int8(OCCUPIED), np.int8(FREE)], np.int8(UNKNOWN))
    x, y = np.add(grid.origin, np.array([west, south]) * grid.resolution - _MARGIN * cell).tolist()
    return Grid(np.pad(cells, _MARGIN, constant_values=UNKNOWN), cell, (x, y))


def _islands(free: np.ndarray, cell: float) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The contours of furniture and of racks: what has floor all round it, and is too small or stout to be a wall."""
    contours, _ = cv2.findContours(1 - free, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    furniture, racks = [], []
    for contour in contours:
        area = -cv2.contourArea(contour, oriented=True)  # negative for the contour of a hole in an obstacle
        if area < 0 or not contour.all():  # the latter runs round the whole grid
            continue
        thickness, length = sorted((side + 1) * cell for side in cv2.minAreaRect(contour)[1])
        is_stout = thickness >= _WALL and area >= _SOLID * cv2.contourArea(cv2.convexHull(contour))
        if length <= _LEG or (is_stout and length <= _FURNITURE):
            furniture.append(contour)
        elif is_stout and _RACK[0] <= thickness <= _RACK[1]:
            racks.append(contour)
    return furniture, racks
