"""The segments that a path is made of: shortest routes between viewpoints, and their geometry.

A pose is a viewpoint and one of 12 headings, numbered `12 * viewpoint + heading`. Headings are the columns of
`aps_nav.geometry`, so a turn to the left lowers the number.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from aps_nav.geometry import COLUMNS, Point, nearest_view, wrap
from aps_nav.mapping.site import Site

NEAR = 8.0  # metres within which a segment may end at any viewpoint
LONGEST = 50.0  # and up to which it may end at a hub
HUB_SPACING = 3.5

_LOOK = 4.0  # metres at each end of a segment over which its heading is taken, so that a zigzag is no turn
_MOST_NEAR, _MOST_HUBS = 40, 120  # for one viewpoint, so that a dense or open site costs no more
_CROWD, _USUAL_CROWD = 4.0, 2.5  # metres within which viewpoints crowd each other, and how much they usually do
_CHUNK = 256  # viewpoints searched from at a time
_LEAST_LENGTH = 1e-6  # since a sparse matrix takes a zero for no edge


def heading_of(yaw: np.ndarray) -> np.ndarray:
    """The nearest of the 12 headings to each yaw."""
    return nearest_view(yaw, np.zeros_like(yaw)) % COLUMNS


@dataclass(frozen=True)
class Lattice:
    """M moves among P poses, sorted by where they end. Every pose has one that stays there."""

    sources: np.ndarray  # (M,)
    targets: np.ndarray  # (M,)
    bounds: np.ndarray  # (P + 1,) the moves that end at pose p are bounds[p] : bounds[p + 1]

    @classmethod
    def of(cls, sources: np.ndarray, targets: np.ndarray) -> "Lattice":
        """From moves that are sorted already."""
        return cls(sources, targets, np.searchsorted(targets, np.arange(targets[-1] + 2)))


class Segments:
    """Every segment of a site. It holds no reference to the site. The viewpoints at any `doors` are hubs too."""

    def __init__(self, site: Site, doors: Sequence[Point] = ()) -> None:
        self.names = sorted(site.positions)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.positions = np.array([site.positions[name] for name in self.names], float)
        count = len(self.names)
        pairs = np.array([[self.numbers[a], self.numbers[b]] for a, b in site.graph.edges], np.int32).reshape(-1, 2)
        tails, heads = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0).T
        spans = np.linalg.norm(self.positions[heads] - self.positions[tails], axis=1).clip(_LEAST_LENGTH)
        self._graph = csr_array((spans, (tails, heads)), shape=(count, count))
        self._edge_keys = tails.astype(np.int64) * count + heads
        along = heading_of(self._yaws(tails, heads))
        self.edge_poses = np.stack([tails * COLUMNS + along, heads * COLUMNS + along])  # (2, E) at each end

        self.shares = self._shares()
        hubs = self._hubs()
        _, _, self.nearest_hubs = dijkstra(
            self._graph, indices=np.flatnonzero(hubs), min_only=True, return_predecessors=True
        )
        if doors:
            hubs[KDTree(self.positions[:, :2]).query(doors)[1]] = True
        parts = [self._from(np.arange(at, min(at + _CHUNK, count)), hubs) for at in range(0, count, _CHUNK)]
        first, last, lengths, yaws_out, yaws_in, hops, edges = map(np.concatenate, zip(*parts, strict=True))
        stays = np.arange(count * COLUMNS)
        sources = np.concatenate([stays, first * COLUMNS + heading_of(yaws_out)])
        targets = np.concatenate([stays, last * COLUMNS + heading_of(yaws_in)])
        order = np.argsort(targets, kind="stable")

        def column(values: np.ndarray) -> np.ndarray:
            return np.concatenate([np.zeros(len(stays)), values])[order].astype(np.float32)

        self.lattice = Lattice.of(sources[order], targets[order])
        self.first, self.last = self.lattice.sources // COLUMNS, self.lattice.targets // COLUMNS
        offsets = self.positions[last] - self.positions[first]
        self.lengths, self.chords = column(lengths), column(np.linalg.norm(offsets, axis=1))
        self.bends = column(wrap(yaws_in - yaws_out))  # radians to the left
        bounds = np.concatenate([np.zeros(len(stays) + 1, int), hops.cumsum()])
        shape = len(sources), len(tails)
        self.edges = csr_array((np.ones(len(edges), np.float32), edges, bounds), shape=shape)[order]  # (M, E)

    def metres_from(self, viewpoints: int | np.ndarray) -> np.ndarray:
        """(N,) along the graph to the nearest of some viewpoints; infinite where there is no way."""
        return dijkstra(self._graph, indices=viewpoints, min_only=True)

    def route(self, segment: int) -> list[int]:
        """A segment's viewpoints, both ends included."""
        edges = self.edges.indices[self.edges.indptr[segment] : self.edges.indptr[segment + 1]]
        following = dict((self.edge_poses[:, edges] // COLUMNS).T.tolist())
        route = [int(self.first[segment])]
        while route[-1] in following:
            route.append(following[route[-1]])
        return route

    def _shares(self) -> np.ndarray:
        """(N,) how much of the site each viewpoint stands for. It is about 1 at the usual spacing."""
        chunks = np.array_split(np.arange(len(self.names)), -(-len(self.names) // _CHUNK))
        near = (dijkstra(self._graph, indices=chunk, limit=_CROWD) for chunk in chunks)
        return _USUAL_CROWD / np.concatenate([(1 - metres / _CROWD).clip(0).sum(axis=1) for metres in near])

    def _hubs(self) -> np.ndarray:
        """(N,) whether each viewpoint is one of a few that all others are near. Junctions come first."""
        is_hub, is_covered = np.zeros((2, len(self.names)), bool)
        for viewpoint in np.argsort(-np.diff(self._graph.indptr), kind="stable"):
            if not is_covered[viewpoint]:
                is_hub[viewpoint] = True
                is_covered |= np.isfinite(dijkstra(self._graph, indices=viewpoint, limit=HUB_SPACING))
        return is_hub

    def _from(self, starts: np.ndarray, hubs: np.ndarray) -> tuple[np.ndarray, ...]:
        """The segments from some viewpoints: their ends, lengths, yaws out and in, numbers of edges, and edges."""
        limit = LONGEST + self._graph.data.max(initial=0)
        metres, before = dijkstra(self._graph, indices=starts, limit=limit, return_predecessors=True)
        rows, ends = np.nonzero(before >= 0)
        order = np.lexsort((metres[rows, ends], rows))
        rows, ends = rows[order], ends[order]
        openings = np.searchsorted(rows, rows)
        hub_counts = np.concatenate([[0], hubs[ends].cumsum()])
        is_near = (metres[rows, ends] <= NEAR) & (np.arange(len(rows)) - openings < _MOST_NEAR)
        is_far = hubs[ends] & (hub_counts[1:] - hub_counts[openings] <= _MOST_HUBS) & (metres[rows, ends] <= LONGEST)
        kept = is_near | is_far | (before[rows, ends] == starts[rows])
        rows, ends = rows[kept], ends[kept]
        lengths = metres[rows, ends]
        ahead, behind = ends.copy(), before[rows, ends]
        going, here = np.arange(len(rows)), ends
        owners, keys = [going[:0]], [going[:0]]
        while len(going):  # all segments at once, backwards from their ends
            there = before[rows[going], here]
            owners.append(going)
            keys.append(there.astype(np.int64) * len(self.names) + here)
            so_far = metres[rows[going], here]
            ahead[going] = np.where(so_far >= _LOOK, here, ahead[going])
            behind[going] = np.where(lengths[going] - so_far < _LOOK, there, behind[going])
            left = there != starts[rows[going]]
            going, here = going[left], there[left]
        owner = np.concatenate(owners)
        edges = np.searchsorted(self._edge_keys, np.concatenate(keys))[np.argsort(owner, kind="stable")]
        yaws = self._yaws(starts[rows], ahead), self._yaws(behind, ends)
        return starts[rows], ends, lengths, *yaws, np.bincount(owner, minlength=len(rows)), edges

    def _yaws(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        offsets = self.positions[heads] - self.positions[tails]
        return np.arctan2(offsets[:, 1], offsets[:, 0])
