"""The way from any point of a site to its graph."""

import math

import networkx as nx
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from aps_nav.errors import ApsError
from aps_nav.geometry import Point
from aps_nav.mapping.grid import FREE, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.mapping.site import Site
from aps_nav.space.floor import LAID_FOR, Floor, crop

REACH = 10.0  # metres from a start to its viewpoint, at most
BLIND_REACH = 3.0  # the same on a site with no grid, whose walls are not known

_TRIED = 8  # the nearest viewpoints that are tried in a straight line
_MAX_HALF_WINDOW = 400  # cells searched on each side of a start


class GraphJoiner:
    """Joins points to viewpoints. One that has no edge is no use, unless the site has no other kind."""

    def __init__(self, site: Site) -> None:
        self._grid = site.grid
        # Only a map with several floors needs the radius. One of them may be so small that it has no edge.
        self._radius = site.notes.get(LAID_FOR) if nx.number_connected_components(site.graph) > 1 else None
        self._names = sorted(name for name, edges in site.graph.degree if edges or self._radius) or sorted(site.graph)
        self._points = np.array([site.positions[name][:2] for name in self._names])

    def join(self, start: Point, what: str = "the start") -> tuple[str, list[Point]]:
        """A near viewpoint, and the points from `start` to just before it, over free cells alone."""
        grid, point, where = self._grid, np.array(start), f"{what} ({start[0]:g}, {start[1]:g})"
        distances = np.hypot(*(self._points - point).T)
        nearest = np.argsort(distances, kind="stable")[:_TRIED]
        if grid is None:
            if distances[nearest[0]] > BLIND_REACH:
                raise ApsError(f"{where} is more than {BLIND_REACH:g} m from every viewpoint")
            return self._names[nearest[0]], [start]
        if (cell := grid.sample(grid.cells, point, UNKNOWN)) != FREE:
            raise ApsError(f"{where} is {'outside the mapped space' if cell == UNKNOWN else 'in an obstacle'}")
        own = self._on_same_floor(grid, point)
        nearest = own[np.argsort(distances[own], kind="stable")[:_TRIED]]
        for index in nearest[distances[nearest] <= REACH]:
            if _is_clear(grid, point, self._points[index]):
                return self._names[index], [start]
        if found := _way_round(grid, point, self._points[own]):
            return self._names[own[found[0]]], _straightened(grid, found[1])
        raise ApsError(f"{where} has no way to a viewpoint within {REACH:g} m")

    def _on_same_floor(self, grid: Grid, point: np.ndarray) -> np.ndarray:
        """The viewpoints' numbers, without those that may be in sight through a gap too narrow for the robot."""
        if self._radius:
            joined = Floor(crop(grid, point - REACH, point + REACH), self._radius).joins(point, self._points)
            if joined.any():
                return np.flatnonzero(joined)
        return np.arange(len(self._names))


def _is_clear(grid: Grid, first: np.ndarray, second: np.ndarray) -> bool:
    """Whether every cell that a line enters is free, and it slips between no two walls."""
    a, b = (first - grid.origin) / grid.resolution, (second - grid.origin) / grid.resolution
    borders = [(np.arange(math.ceil(min(p, q)), max(p, q)) - p) / (q - p) for p, q in zip(a, b, strict=True) if p != q]
    shares = np.unique(np.concatenate([[0, 1], *borders]))
    middles = first + (second - first) * ((shares[1:] + shares[:-1]) / 2)[:, None]
    passed = grid.sample(grid.cells, middles, UNKNOWN), cells_along(grid, first, second[None])
    return all((cells == FREE).all() for cells in passed)


def _way_round(grid: Grid, start: np.ndarray, goals: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The goal that is fewest free cells away, and the points (K, 2) from `start` to it."""
    half = min(math.ceil(REACH / grid.resolution), _MAX_HALF_WINDOW)
    row, column = grid.index(start)
    bottom, left = max(row - half, 0), max(column - half, 0)
    free = grid.cells[bottom : row + half + 1, left : column + half + 1] == FREE
    x, y = grid.origin
    window = Grid(free, grid.resolution, (x + left * grid.resolution, y + bottom * grid.resolution))
    numbers = np.arange(free.size).reshape(free.shape)
    across, up = numbers[:, :-1][free[:, :-1] & free[:, 1:]], numbers[:-1][free[:-1] & free[1:]]
    pairs = np.concatenate([across, up]), np.concatenate([across + 1, up + free.shape[1]])
    links = coo_array((np.ones(len(pairs[0])), np.array(pairs, np.int32)), shape=(free.size, free.size))
    steps, before = dijkstra(links, False, numbers[row - bottom, column - left], return_predecessors=True)
    costs = window.sample(steps.reshape(free.shape), goals, np.inf)
    goal = int(costs.argmin())
    if np.isinf(costs[goal]):
        return None
    trail = [numbers[window.index(goals[goal])]]
    while before[trail[-1]] >= 0:
        trail.append(before[trail[-1]])
    return goal, np.vstack([start, window.centres(*np.divmod(trail[::-1], free.shape[1])), goals[goal]])


def _straightened(grid: Grid, points: np.ndarray) -> list[Point]:
    """The first of the points, and those at which a line pulled tight along them bends."""
    kept = [0]
    for index in range(2, len(points)):
        if not _is_clear(grid, points[kept[-1]], points[index]):
            kept.append(index - 1)
    return [(x, y) for x, y in points[kept].tolist()]
