"""Shortest walks over the true floor."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from aps_nav.errors import ApsError
from aps_sim.house.furnishing import SHUT
from aps_sim.house.plan import House

Point = tuple[float, float]

_SPACING = 0.1  # metres
_MOVES = [(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2)]  # overstate a length by at most 2.8%
_LEAST_CLEARANCE = SHUT / 2 + 0.02
_COMFORT, _DISCOMFORT = 0.55, 10.0  # a walker keeps this clear; the added cost, for each metre by which it does not
_NEIGHBOURS = 64  # of a point, among which one in its plain sight is sought


class WalkingGrid:
    """Points (N, 2) on the open floor, joined to their near neighbours."""

    def __init__(self, house: House) -> None:
        self._house = house
        grid = house.grid(_SPACING)
        centres = grid.centres(*np.indices(grid.cells.shape))
        clearance = np.stack([house.clearance(row) for row in centres])
        inside = shapely.intersects_xy(house.outline, centres[..., 0], centres[..., 1])
        rows, columns = np.nonzero((clearance >= _LEAST_CLEARANCE) & inside)
        self.points = centres[rows, columns]
        self._tree = KDTree(self.points)
        number = np.full(clearance.shape, -1)
        number[rows, columns] = np.arange(len(rows))
        neighbours = np.stack([number[rows + up, columns + right] for up, right in _MOVES])
        moves, first = np.nonzero(neighbours >= 0)
        ends, lengths = (first, neighbours[moves, first]), np.hypot(*np.transpose(_MOVES))[moves] * _SPACING
        cost = 1 + _DISCOMFORT * (_COMFORT - clearance[rows, columns]).clip(0)
        shape = len(rows), len(rows)
        self._lengths = csr_matrix((lengths, ends), shape)
        self._costs = csr_matrix((lengths * (cost[ends[0]] + cost[ends[1]]) / 2, ends), shape)

    def nearest(self, point: Sequence[float]) -> int:
        """The index of the nearest point, on the same side of any wall if there is one near."""
        if self._house.room_at(point[0], point[1]) is None:
            raise ApsError(f"({point[0]:g}, {point[1]:g}) is outside the house")
        near = self._tree.query(point[:2], _NEIGHBOURS)[1]
        lines = (shapely.LineString([point[:2], self.points[index]]) for index in near)
        in_sight = (index for index, line in zip(near, lines, strict=True) if self._house.floor.covers(line))
        return int(next(in_sight, near[0]))

    def distances(self, origin: int) -> np.ndarray:
        """(N,) metres of the shortest walk to each point."""
        return dijkstra(self._lengths, directed=False, indices=origin)

    def stroll(self, origin: int, goal: int) -> list[Point]:
        """The walk of a person, who keeps clear of walls and furniture."""
        towards = dijkstra(self._costs, directed=False, indices=goal, return_predecessors=True)[1]
        indices = [origin]
        while towards[indices[-1]] >= 0:
            indices.append(towards[indices[-1]])
        return [(x, y) for x, y in self.points[indices].tolist()]


@lru_cache(maxsize=2)
def lattice_of(house: House) -> WalkingGrid:
    """The lattice of a house, made once."""
    return WalkingGrid(house)


def walking_distance(house: House, a: Sequence[float], b: Sequence[float]) -> float:
    """Metres of the shortest walk between two points or poses."""
    lattice = lattice_of(house)
    first, last = lattice.nearest(a), lattice.nearest(b)
    if house.floor.covers(shapely.LineString([a[:2], b[:2]]).buffer(SHUT / 2)):
        return math.dist(a[:2], b[:2])
    ends = math.dist(a[:2], lattice.points[first]) + math.dist(b[:2], lattice.points[last])
    return float(lattice.distances(first)[last]) + ends


def length_of(path: Sequence[Point]) -> float:
    """Metres along a path."""
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))
