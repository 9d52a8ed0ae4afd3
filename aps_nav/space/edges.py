"""Which viewpoints are joined, and the further viewpoints that it takes to join them round corners."""

import math
from collections.abc import Callable, Collection
from heapq import heappop, heappush
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from aps_nav.space.floor import AMPLE_SLACK, LEAST_SLACK, ROUNDING, TIGHT_SLACK, WANTED_SLACK, Floor
from aps_nav.space.paths import Ways, length_of, straighten

LONGEST_EDGE = 4.0  # metres
# Edges are added shortest first, in rounds: while both ends have fewer edges than the first number, and if the way
# would otherwise be longer by the second. The last round passes close by other viewpoints, as R2R's edges do.
ROUNDS = ((math.inf, 1.6), (5, 1.04), (4, 0.0))
LONGEST_DETOUR = 5.0  # metres; neighbours that the graph parts by more are joined round the corner
BEND_REACH, BEND_APART = 1.0, 1.2  # metres: from the way that a bend serves, and at best from other viewpoints
BEND_CANDIDATES = 250
APART_WORTH, LENGTH_COST = 0.1, 0.02  # metres of slack that a metre is worth


class Draft:
    """A graph being worked on. `spots` holds those of its viewpoints that lie on `floor`."""

    def __init__(
        self, floor: Floor, graph: nx.Graph, spots: dict[str, np.ndarray], closed: Collection[frozenset[str]]
    ) -> None:
        self.floor, self.graph, self.spots, self._closed = floor, graph, spots, closed
        self.new: list[str] = []

    def add(self, spot: np.ndarray) -> str:
        """Add a viewpoint, under a name that holds only within the draft."""
        name = f"~{len(self.new):05}"
        self.new.append(name)
        self.graph.add_node(name)
        self.spots[name] = spot
        return name

    def remove(self, name: str) -> None:
        """Take a viewpoint out."""
        self.graph.remove_node(name)
        del self.spots[name]

    def link(self, in_area: Callable[[np.ndarray], bool]) -> None:
        """Choose anew the edges that have an end in the area. One that is there already may be a little tighter."""
        names, graph = sorted(self.spots), self.graph
        inner = {name for name in names if in_area(self.spots[name])}
        old = {frozenset(edge) for edge in graph.edges(inner)}
        graph.remove_edges_from(list(graph.edges(inner)))
        if len(names) < 2:
            return
        points = np.array([self.spots[name] for name in names])
        pairs = KDTree(points).query_pairs(LONGEST_EDGE, output_type="ndarray")
        slacks = self.floor.slack_along(points[pairs[:, 0]], points[pairs[:, 1]])
        lengths = np.hypot(*(points[pairs[:, 0]] - points[pairs[:, 1]]).T)
        clear = []
        for (i, j), slack, length in zip(pairs, slacks, lengths.tolist(), strict=True):
            edge = frozenset((names[i], names[j]))
            if edge & inner and edge not in self._closed and slack >= (LEAST_SLACK if edge in old else WANTED_SLACK):
                clear.append((round(length, 6), names[i], names[j]))
        for most_edges, detour in ROUNDS:
            for length, first, second in sorted(clear):
                has_room = max(graph.degree[first], graph.degree[second]) < most_edges
                if (
                    has_room
                    and not graph.has_edge(first, second)
                    and not self._is_within(first, second, detour * length)
                ):
                    self._join(first, second)

    def bridge(self, reachable: np.ndarray) -> None:
        """Join viewpoints that are neighbours on the floor but not in the graph, by way of new ones at the bends."""
        near = 1.5 * self.floor.resolution
        cells = {cell: name for name in sorted(self.spots) if (cell := self._cell(reachable, name, near))}
        if len(cells) < 2:
            return
        ways = Ways(self.floor, reachable, list(cells))
        names = {int(ways.node[cell]): name for cell, name in cells.items()}
        borders = ways.owner[ways.first] != ways.owner[ways.second]
        steps = np.stack([ways.first[borders], ways.second[borders]], axis=1)
        steps = steps[np.argsort(ways.cost[steps].sum(axis=1), kind="stable")]
        owners = np.sort(ways.owner[steps], axis=1).astype(np.int64)
        _, cheapest = np.unique(owners[:, 0] * len(ways.owner) + owners[:, 1], return_index=True)
        for here, there in steps[np.sort(cheapest)]:
            first, second = names[ways.owner[here]], names[ways.owner[there]]
            if not self.graph.has_edge(first, second) and frozenset((first, second)) not in self._closed:
                path = np.vstack([self.spots[first], ways.to(here), ways.to(there)[::-1], self.spots[second]])
                self._bridge(first, second, path)

    def _cell(self, reachable: np.ndarray, name: str, near: float) -> tuple[int, int] | None:
        spot = self.spots[name]
        return self.floor.nearest(reachable, spot, near) if self.floor.slack_at(spot) >= LEAST_SLACK else None

    def _bridge(self, first: str, second: str, path: np.ndarray) -> None:
        if self._is_within(first, second, length_of(path) + LONGEST_DETOUR):
            return
        if self.floor.slack_at(path).min() < WANTED_SLACK and nx.has_path(self.graph, first, second):
            return
        corners = straighten(self.floor, path, LONGEST_EDGE, WANTED_SLACK)
        if len(corners) > 2 and (bend := self._one_bend(path)) is not None:
            corners = np.array([path[0], bend, path[-1]])
        if self.floor.slack_along(corners[:-1], corners[1:]).min() >= LEAST_SLACK:
            for ends in pairwise([first, *map(self.add, corners[1:-1]), second]):
                self._join(*ends)

    def _one_bend(self, path: np.ndarray) -> np.ndarray | None:
        """The best spot near a path from which both of its ends are a straight drive away."""
        floor = self.floor
        box, _ = floor.disc(path[len(path) // 2], BEND_REACH + length_of(path) / 4)
        rows, columns = np.nonzero(floor.slack[box] >= WANTED_SLACK)
        stride = math.ceil(math.sqrt(len(rows) / BEND_CANDIDATES)) or 1
        chosen = (rows % stride == 0) & (columns % stride == 0)
        spots = np.vstack([floor.grid.centres(rows[chosen] + box[0].start, columns[chosen] + box[1].start), path[1:-1]])
        ends = path[[0, -1], None]
        lengths = np.linalg.norm(spots - ends, axis=-1)
        slack = floor.slack_along(spots, ends).min(axis=0)
        apart = KDTree(list(self.spots.values())).query(spots)[0].clip(max=BEND_APART)
        scores = slack.clip(max=AMPLE_SLACK) + APART_WORTH * apart - LENGTH_COST * lengths.sum(axis=0)
        fits = (slack >= TIGHT_SLACK) & (lengths.max(axis=0) <= LONGEST_EDGE)
        return spots[np.where(fits, scores, -np.inf).argmax()] if fits.any() else None

    def _is_within(self, first: str, second: str, metres: float) -> bool:
        """Whether the graph has so short a way. The search leaves out what could not lead there even in a line."""
        goal, best, queue = self.spots[second].tolist(), {first: 0.0}, [(0.0, 0.0, first)]
        while queue:
            _, driven, name = heappop(queue)
            if name == second:
                return True
            for other, edge in self.graph[name].items():
                length = driven + edge["weight"]
                if length <= metres and length < best.get(other, math.inf):
                    left = math.dist(self.spots[other].tolist(), goal) if other in self.spots else 0.0
                    if length + left <= metres + ROUNDING:
                        best[other] = length
                        heappush(queue, (length + left, length, other))
        return False

    def _join(self, first: str, second: str) -> None:
        self.graph.add_edge(first, second, weight=math.dist(self.spots[first], self.spots[second]))
