"""Ways across a floor that keep to the middle of gaps, and their reduction to a few straight lines."""

import math

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from aps_nav.space.floor import AMPLE_SLACK, LEAST_SLACK, ROUNDING, Floor

ROOMY_SLACK = 0.35  # a step with less slack costs more than its length
SQUEEZE_COST = 6.0  # how much more, with no slack at all
CHORD_LOSS = 0.02  # metres of slack that a straight line may give up against the way that it replaces


class Ways:
    """The cheapest ways from some source cells to every cell of `passable`.

    Passable cells are numbered by `node`. Each has a `spot`, a `cost`, and the source that is its `owner`.
    """

    def __init__(self, floor: Floor, passable: np.ndarray, sources: list[tuple[int, int]]) -> None:
        self.spot = floor.points(passable)
        count = len(self.spot)
        self.node = np.full(passable.shape, -1, np.int32)
        self.node[passable] = np.arange(count)
        toll = 1 + SQUEEZE_COST * (1 - floor.slack[passable] / ROOMY_SLACK).clip(0) ** 2
        node = self.node
        across, along = passable[:, :-1] & passable[:, 1:], passable[:-1] & passable[1:]
        square = across[:-1] & across[1:]  # a diagonal step never cuts a corner
        steps = [
            (node[:, :-1][across], node[:, 1:][across], 1.0),
            (node[:-1][along], node[1:][along], 1.0),
            (node[:-1, :-1][square], node[1:, 1:][square], math.sqrt(2)),
            (node[:-1, 1:][square], node[1:, :-1][square], math.sqrt(2)),
        ]
        self.first, self.second = (np.concatenate([step[end] for step in steps]) for end in (0, 1))
        costs = np.concatenate([(toll[a] + toll[b]) * (length * floor.resolution / 2) for a, b, length in steps])
        del steps, toll, across, along, square  # the search is where the memory of a whole import peaks
        lattice = csr_matrix((costs, (self.first, self.second)), shape=(count, count))
        del costs
        starts = [node[cell] for cell in sources]
        self.cost, self._before, self.owner = dijkstra(lattice, False, starts, return_predecessors=True, min_only=True)

    def to(self, node: int) -> np.ndarray:
        """(N, 2) the way from a node's owner to the node."""
        nodes = [node]
        while (node := self._before[node]) >= 0:
            nodes.append(node)
        return self.spot[nodes[::-1]]


def length_of(path: np.ndarray) -> float:
    """Metres along points (N, 2)."""
    return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())


def straighten(floor: Floor, path: np.ndarray, longest: float = math.inf, ample: float = AMPLE_SLACK) -> np.ndarray:
    """Few of a path's points (N, 2), ends included, joined by lines with about the slack that the path had."""
    slack, kept = floor.slack_at(path), [0]
    while (here := kept[-1]) < len(path) - 1:
        had = np.minimum.accumulate(slack[here:])[1:]
        needed = np.maximum(np.minimum(had - CHORD_LOSS, ample), np.minimum(had, LEAST_SLACK) - ROUNDING)
        ahead = path[here + 1 :]
        fits = (floor.slack_along(path[here], ahead) >= needed) & (np.hypot(*(ahead - path[here]).T) <= longest)
        kept.append(here + 1 + int(np.flatnonzero(fits).max(initial=0)))
    return path[kept]
