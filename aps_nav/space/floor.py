"""How much room a round robot has at each spot of a grid."""

import math
from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid

# Slack is the gap, in metres, between the robot's rim and the nearest thing that it must not touch.
LEAST_SLACK = 0.06  # an edge closes below this
TIGHT_SLACK = 0.08  # a new edge may be this tight where there is no other way
WANTED_SLACK = 0.10  # viewpoints and ordinary edges
AMPLE_SLACK = 0.20  # more is no safer
ROUNDING = 1e-4

FINEST, COARSEST = 0.04, 0.11  # metres a cell; other grids are resampled
SUBPIXEL_BITS = 4
LAID_FOR = "laid_for_radius"  # a key of `site.notes`: the robot's radius, if the graph was laid on a finished map
STEP_OUT = 1.0  # metres from a robot in a tight spot to the floor that it can reach
SHORTEST_WALL = 0.8  # metres


class Limit(Protocol):
    """Something other than the grid that keeps the robot off a part of the floor."""

    def forbidden(self, grid: Grid) -> np.ndarray:
        """True at the cells whose centres the robot's disc must not cover."""


def crop(grid: Grid, low: np.ndarray, high: np.ndarray) -> Grid:
    """A copy of the part of a grid between two corners. It may hold no cells."""
    (bottom, top), (left, right) = np.maximum(np.add(grid.index(np.array([low, high])), (0, 1)), 0)
    x, y = grid.origin[0] + left * grid.resolution, grid.origin[1] + bottom * grid.resolution
    return Grid(grid.cells[bottom:top, left:right].copy(), grid.resolution, (float(x), float(y)))


def pixels(grid: Grid, points: np.ndarray) -> np.ndarray:
    """Points (..., 2) as fractional (column, row), in which cell centres are whole numbers."""
    return (points - grid.origin) / grid.resolution - 0.5


def subpixels(grid: Grid, points: np.ndarray) -> np.ndarray:
    """Points (..., 2) as OpenCV draws them with `shift=SUBPIXEL_BITS`."""
    return np.rint(pixels(grid, points) * 2**SUBPIXEL_BITS).astype(np.int32)


def distance_to(mask: np.ndarray, resolution: float) -> np.ndarray:
    """Metres from each cell to the nearest one that is True."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * resolution


def walls_among(solid: np.ndarray, resolution: float) -> np.ndarray:
    """The solid cells that belong to something long, unlike a speck, a leg or a pillar."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    return solid & (boxes[:, 2:4].max(axis=1) * resolution >= SHORTEST_WALL)[labels]


class Floor:
    """Distances to walls, unknown space and forbidden floor.

    They are held at the corners of the given cells, where the distance to a square cell is exact. So
    the cells of `grid` are centred on those corners.
    """

    def __init__(self, grid: Grid, robot_radius: float, limits: Sequence[Limit] = ()) -> None:
        self.grid = _corners(_trimmed(grid))
        self.robot_radius, self.resolution = robot_radius, self.grid.resolution
        self.walls = self.grid.cells == OCCUPIED
        for limit in limits:
            self.walls |= limit.forbidden(self.grid)
        self.free = (self.grid.cells == FREE) & ~self.walls
        self.slack = distance_to(~self.free, self.resolution) - robot_radius + ROUNDING

    def slack_at(self, points: np.ndarray) -> np.ndarray:
        """The slack (...) at points (..., 2)."""
        where = pixels(self.grid, points).reshape(-1, 2).T[::-1]
        return map_coordinates(self.slack, where, order=1, cval=-self.robot_radius).reshape(points.shape[:-1])

    def slack_along(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The least slack (...) on straight lines between points (..., 2)."""
        starts, ends = np.broadcast_arrays(starts, ends)
        longest = np.linalg.norm(ends - starts, axis=-1).max(initial=0)
        shares = np.linspace(0, 1, 2 + math.ceil(longest / min(self.resolution, FINEST)))[:, None]
        return self.slack_at(starts[..., None, :] + shares * (ends - starts)[..., None, :]).min(axis=-1)

    def in_sight(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Whether straight lines between points (..., 2) keep to free floor."""
        return self.slack_along(starts, ends) + self.robot_radius > self.resolution / 2

    def points(self, mask: np.ndarray) -> np.ndarray:
        """(N, 2) the spots at which a layer is True."""
        return self.grid.centres(*np.nonzero(mask))

    def disc(self, centre: np.ndarray, radius: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """The box of cells round a point, and each one's distance from that point."""
        column, row = pixels(self.grid, centre)
        reach, (height, width) = radius / self.resolution, self.slack.shape
        top, bottom = (min(max(math.ceil(end), 0), height) for end in (row - reach, row + reach))
        left, right = (min(max(math.ceil(end), 0), width) for end in (column - reach, column + reach))
        distances = np.sqrt((np.arange(top, bottom)[:, None] - row) ** 2 + (np.arange(left, right) - column) ** 2)
        return (slice(top, bottom), slice(left, right)), distances * self.resolution

    def nearest(self, mask: np.ndarray, point: np.ndarray, within: float) -> tuple[int, int] | None:
        """The row and column of the True cell that is nearest to a point, if there is one so near."""
        box, distances = self.disc(point, within)
        distances = np.where(mask[box], distances, np.inf)
        if distances.min(initial=np.inf) > within:
            return None
        row, column = np.unravel_index(distances.argmin(), distances.shape)
        return int(row + box[0].start), int(column + box[1].start)

    def step_out(self, robot: np.ndarray, slack: float) -> tuple[int, int] | None:
        """The nearest cell with so much slack, that the robot can drive straight to without getting any tighter."""
        box, distances = self.disc(robot, STEP_OUT)
        rows, columns = np.nonzero(self.slack[box] >= slack)
        order = np.argsort(distances[rows, columns], kind="stable")
        rows, columns = rows[order] + box[0].start, columns[order] + box[1].start
        least = min(float(self.slack_at(robot)), LEAST_SLACK) - self.resolution / 2
        fits = np.flatnonzero(self.slack_along(robot, self.grid.centres(rows, columns)) >= least)
        return (int(rows[fits[0]]), int(columns[fits[0]])) if len(fits) else None

    def joins(self, robot: np.ndarray, spots: np.ndarray) -> np.ndarray:
        """(N,) whether a robot can drive from where it stands to each of some spots (N, 2)."""
        labels = cv2.connectedComponents((self.slack >= LEAST_SLACK).view(np.uint8), connectivity=4)[1]
        cell = self.step_out(robot, LEAST_SLACK)
        return self.grid.sample(labels, spots, 0) == (labels[cell] if cell else -1)

    def centre(self, cell: tuple[int, int]) -> np.ndarray:
        """(2,) the spot of a row and column."""
        return self.grid.centres(np.array(cell[0]), np.array(cell[1]))


def _trimmed(grid: Grid) -> Grid:
    """The box round the free cells, with the walls that bound it."""
    free = grid.cells == FREE
    rows, columns = np.flatnonzero(free.any(axis=1)), np.flatnonzero(free.any(axis=0))
    if not len(rows):
        return Grid(np.full((1, 1), UNKNOWN, np.int8), grid.resolution, grid.origin)
    pooled = max(round(FINEST / grid.resolution + 0.49), 1)  # the box starts on a whole block, wherever it is
    low = grid.centres((rows[0] - 1) // pooled * pooled, (columns[0] - 1) // pooled * pooled)
    return crop(grid, low, grid.centres(rows[-1] + 1, columns[-1] + 1))


def _corners(grid: Grid) -> Grid:
    """A grid of the cells' corners, each as bad as the worst cell that touches it."""
    ranks = (grid.cells != FREE).view(np.uint8) + (grid.cells == OCCUPIED)
    resolution = grid.resolution
    if (split := math.ceil(resolution / COARSEST)) > 1:
        ranks, resolution = ranks.repeat(split, axis=0).repeat(split, axis=1), resolution / split
    if (pooled := round(FINEST / resolution + 0.49)) > 1:
        ranks = cv2.dilate(ranks, np.ones((pooled, pooled), np.uint8), anchor=(0, 0))[::pooled, ::pooled]
        ranks[-1], ranks[:, -1] = ranks[-1].clip(1), ranks[:, -1].clip(1)  # these blocks overhang the grid
        resolution *= pooled
    ranks = np.pad(ranks, 1, constant_values=1)
    ranks = np.maximum(np.maximum(ranks[1:, 1:], ranks[:-1, 1:]), np.maximum(ranks[1:, :-1], ranks[:-1, :-1]))
    origin = grid.origin[0] - resolution / 2, grid.origin[1] - resolution / 2
    return Grid(np.array([FREE, UNKNOWN, OCCUPIED], np.int8)[ranks], resolution, origin)
