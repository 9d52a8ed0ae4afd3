"""What random noise on a grid would and would not make. A `rate` is the share of the floor's cells that it has hit."""

import math

import cv2
import numpy as np
from scipy.spatial import KDTree
from scipy.special import pdtrc

from aps_nav.mapping.grid import FREE, OCCUPIED, Grid

CLUMP_CHANCE = 1e-3  # for each lone cell; a clump that noise makes less often is a real thing
ROW_CHANCE = 0.1  # for a whole map
CROWD_CHANCE = 0.1  # for each speck
ROW_STEP = 0.6  # metres between the posts of a row, or the dots of a wall, at most
WIDEST_LEG, LEGS_APART = 0.25, 0.6  # metres

_LEAST_LONE, _LEAST_BESIDE_WALLS = 10, 3  # lone cells
_BESIDE_WALL = 4  # cells
_EVEN = 4  # speckle's density, beside walls and on the barest floor, is within this factor of its mean
_BAREST = 0.1  # the share of the floor that counts as such
_SAMPLES = 4000
_LEAST_RATE = 1e-4


def speckle_rate(cells: np.ndarray, lone: np.ndarray) -> float:
    """The rate of the noise that made some lone cells (N, 2), or 0 if they may all be furniture.

    Noise falls everywhere alike. Legs and posts leave corridors bare, and seldom stand right beside a wall.
    """
    if len(lone) < _LEAST_LONE:
        return 0.0
    free = cells == FREE
    area = np.count_nonzero(free)
    stride, mean = math.ceil(math.sqrt(area / _SAMPLES)), len(lone) / area
    gaps = KDTree(lone).query(np.argwhere(free[::stride, ::stride]) * stride)[0]
    # Random points at a rate r leave a disc of area a empty with the chance exp(-r a).
    barest = -math.log(_BAREST) / (math.pi * np.quantile(gaps, 1 - _BAREST) ** 2)
    if barest < mean / _EVEN:
        return 0.0
    solid = ~free
    solid[tuple(lone.T)] = False
    beside = cv2.dilate(solid.view(np.uint8), np.ones((2 * _BESIDE_WALL + 1,) * 2, np.uint8)).view(bool)
    count, expected = beside[tuple(lone.T)].sum(), mean * np.count_nonzero(beside & free)
    return min(barest, mean) if max(expected / _EVEN, _LEAST_BESIDE_WALLS) <= count <= expected * _EVEN else 0.0


def is_chance_clump(sizes: np.ndarray, rate: float) -> np.ndarray:
    """Whether noise makes clumps of so many cells. Each further cell is about four times the rate as likely."""
    return (4 * rate) ** (sizes - 1.0) >= CLUMP_CHANCE


def in_rows(specks: np.ndarray, rate: float, resolution: float) -> np.ndarray:
    """The indices of the cells (N, 2) that stand evenly along a line, for longer than noise explains."""
    rate, tree = max(rate, _LEAST_RATE), KDTree(specks)
    step = min(ROW_STEP / resolution, math.sqrt(2 / (math.pi * rate)))  # so that a cell has about two neighbours
    pairs = tree.query_pairs(step, output_type="ndarray")
    rows = np.vstack([pairs, pairs[:, ::-1]])
    near = min(9 * rate, 0.5)  # the chance of a speck within one cell of a given spot
    further = max(math.ceil(math.log(ROW_CHANCE / max(len(pairs), 1)) / math.log(near)), 2)
    for steps in range(1, 1 + further):
        first, last = specks[rows[:, 0]], specks[rows[:, -1]]
        misses, found = tree.query(last + (last - first) / steps, distance_upper_bound=1.5)
        rows = np.column_stack([rows, found])[np.isfinite(misses) & (found != rows[:, -1])]
    return rows.ravel()


def in_crowds(grid: Grid, specks: np.ndarray, rate: float) -> np.ndarray:
    """Whether each of some freed cells (N, 2) stands among more small things than noise explains, as a leg does."""
    _, _, boxes, centres = cv2.connectedComponentsWithStats((grid.cells == OCCUPIED).view(np.uint8))
    small = centres[boxes[:, 2:4].max(axis=1) * grid.resolution <= WIDEST_LEG][:, ::-1]
    reach = LEGS_APART / grid.resolution
    others = KDTree(np.vstack([specks, small])).query_ball_point(specks, reach, return_length=True) - 1
    return (others > 0) & (pdtrc(np.maximum(others - 1, 0), rate * math.pi * reach**2) < CROWD_CHANCE)
