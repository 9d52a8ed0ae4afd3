"""The shortest path that crosses some gates in order, over the graph and the open floor beside some things."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from aps_nav.geometry import Point, Position
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.courses import aimed
from aps_nav.planning.gates import BESIDE, Crossing, Footprint
from aps_nav.planning.imagined import Clearance
from aps_nav.scene.scene import Scene
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.floor import AMPLE_SLACK, LAID_FOR, TIGHT_SLACK, Floor, crop

_SPACING = 0.5  # metres: the floor has one spot in each square of this size
_LONGEST = 2.5  # metres of one straight drive
_LARGEST_AREA = 20.0  # square metres; round more than this, the graph serves
_BERTH, _WALL = 0.35, 0.08  # metres from a thing, and of a room's outline that may lie in its wall
_OFF_GRAPH, _HALT, _TIGHT = 1.2, 0.4, 4.0  # a straight drive's cost: for a metre, for each, and for each metre of slack
_TRIES = 40  # searches, each without the straight drives of the last that the robot would not make
_ROUNDING = 1e-3  # metres


class Waypoint(NamedTuple):
    """The robot takes an edge of the graph to a `viewpoint`. With none, it drives straight."""

    position: Position
    viewpoint: str = ""


class Roadmap:
    """For a robot that sets off from a viewpoint, or from a `spot` near it."""

    def __init__(
        self, scene: Scene, barrier: Barrier, things: Sequence[Footprint], start: str, spot: Point, clearance: Clearance
    ) -> None:
        site, self._clearance, self._barrier = barrier.cut(scene.site), clearance, barrier
        self._names = sorted(site.positions)
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._positions = np.array([*(site.positions[name] for name in self._names), (*spot, site.positions[start][2])])
        self._start = len(self._names)
        pairs = [
            (self._start, self._numbers[start]),
            *((self._numbers[a], self._numbers[b]) for a, b in site.graph.edges),
        ]
        self._pairs = np.array(pairs)
        self._costs = np.linalg.norm(np.subtract(*self._positions[self._pairs.T]), axis=1) + _ROUNDING
        self._edges = len(pairs)  # of the graph; the straight drives come after
        for thing in things:
            if site.grid is not None and thing.shape.area <= _LARGEST_AREA:
                low, high = np.reshape(thing.shape.buffer(BESIDE + _LONGEST).bounds, (2, 2))
                self._add_floor(Floor(crop(site.grid, low, high), site.notes.get(LAID_FOR, ROBOT_RADIUS)), thing)
        floors = [scene.locator.floors[name] for name in (*self._names, start)]
        self._floors = np.pad(floors, (0, len(self._positions) - len(floors)))[self._pairs]  # (E, 2)
        lines = shapely.linestrings(self._positions[self._pairs, :2])
        for thing in things:
            gap = thing.shape.distance(shapely.Point(spot))
            berth = -_WALL if thing.is_space else 0.0 if thing.shape.area else min(_BERTH, 0.9 * gap)
            shapely.prepare(region := thing.shape.buffer(berth))
            self._costs[region.intersects(lines) & (self._floors == thing.floor).any(axis=1)] = np.inf

    def path(self, choices: Sequence[Sequence[Crossing]], goal: str | None) -> list[Waypoint]:
        """The shortest through any of some sequences of gates, and on to any goal. It is empty if there is none."""
        for _ in range(_TRIES):
            _, nodes = min((self._search(gates, goal) for gates in choices), default=(0, []))
            edges = [self._edge(*pair) for pair in pairwise(nodes)]
            drives = zip(edges, pairwise(nodes), strict=True)
            if not (shut := [edge for edge, pair in drives if edge >= self._edges and not self._is_clear(*pair)]):
                return [
                    Waypoint(tuple(self._positions[node].tolist()), self._names[node] if edge < self._edges else "")
                    for node, edge in zip(nodes[1:], edges, strict=True)
                ]
            self._costs[shut] = np.inf
        return []

    def _add_floor(self, floor: Floor, thing: Footprint) -> None:
        """The spot with most room in each square, and the straight drives among those and the viewpoints there."""
        spots = floor.points(floor.slack >= TIGHT_SLACK)
        spots = spots[shapely.contains_xy(thing.shape.buffer(BESIDE), *spots.T)]
        spots = spots[np.argsort(-floor.slack_at(spots), kind="stable")]
        spots = spots[np.unique(spots // _SPACING, axis=0, return_index=True)[1]]
        self._positions = np.concatenate([self._positions, np.pad(spots, ((0, 0), (0, 1)))])
        points = self._positions[:, :2]
        [near] = np.nonzero(shapely.contains_xy(thing.shape.buffer(BESIDE + _LONGEST), *points.T))
        pairs = near[KDTree(points[near]).query_pairs(_LONGEST, output_type="ndarray")]
        slack = floor.slack_along(*points[pairs.T])
        lengths = np.linalg.norm(np.subtract(*points[pairs.T]), axis=1)
        costs = lengths * (_OFF_GRAPH + _TIGHT * (AMPLE_SLACK - slack).clip(0)) + _HALT
        is_open = (slack >= TIGHT_SLACK) & (lengths > _SPACING / 2)
        self._pairs = np.concatenate([self._pairs, pairs[is_open]])
        self._costs = np.concatenate([self._costs, costs[is_open]])

    def _search(self, gates: Sequence[Crossing], goal: str | None) -> tuple[float, list[int]]:
        """Dijkstra's, with a copy of the roadmap for each number of gates crossed. No gate is crossed backwards."""
        count, [usable] = len(self._positions), np.nonzero(np.isfinite(self._costs))
        usable = usable[np.argsort(self._costs[usable], kind="stable")]
        usable = usable[np.unique(np.sort(self._pairs[usable]) @ (count, 1), return_index=True)[1]]
        both = np.concatenate([usable, usable[usable > 0]])  # there is no way back to the start
        tails, heads = np.concatenate([self._pairs[usable], self._pairs[usable[usable > 0], ::-1]]).T
        ends, floors = (self._positions[tails, :2], self._positions[heads, :2]), self._floors[both]
        crossed = [gate.crossings(*ends) * (floors == gate.floor).any(axis=1) for gate in gates]
        sources, targets, costs, gained = [], [], [], np.zeros(len(both), int)
        for layer in reversed(range(len(gates) + 1)):
            gained = (gained + 1) * (crossed[layer] > 0) if layer < len(gates) else gained
            is_allowed = np.min(crossed[max(layer - 1, 0) : layer + 1], axis=0) >= 0
            sources.append((tails + count * layer)[is_allowed])
            targets.append((heads + count * (layer + gained))[is_allowed])
            costs.append(self._costs[both][is_allowed])
        size, last = count * (len(gates) + 1), count * len(gates)
        graph = csr_matrix((np.concatenate(costs), (np.concatenate(sources), np.concatenate(targets))), (size, size))
        totals, before = dijkstra(graph, indices=self._start, return_predecessors=True)
        nodes = [last + (self._numbers[goal] if goal else int(totals[last:].argmin()))]
        if math.isinf(total := totals[nodes[0]]):
            return total, []
        while before[nodes[-1]] >= 0:
            nodes.append(int(before[nodes[-1]]))
        return total, [node % count for node in reversed(nodes)]

    def _edge(self, tail: int, head: int) -> int:
        [alike] = np.nonzero((np.sort(self._pairs) == sorted((tail, head))).all(axis=1))
        return int(alike[self._costs[alike].argmin()])

    def _is_clear(self, tail: int, head: int) -> bool:
        """By the robot's own word, which knows its zones and its size."""
        start, end = (tuple(self._positions[node, :2].tolist()) for node in (tail, head))
        metres = math.dist(start, end)
        is_barred = self._barrier.is_crossed([start, end])
        return not is_barred and self._clearance(aimed(start, end), metres) >= metres - _ROUNDING
