"""Teachers: each says, for a batch of walkers, to which node they should step next."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from scipy.sparse.csgraph import dijkstra
from torch import Tensor
from torch.nn import functional

from aps_nav.graphs import adjacency_matrix
from aps_nav.mapping.site import Site
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.sampler import MAX_MOVES
from aps_nav.models.tree import Predecessors
from aps_nav.models.walk import PanoramicEnv, Teacher
from aps_nav.training.examples import path_ends


def along(paths: Tensor) -> Teacher:
    """Teach `paths` (B, T) themselves, which pass no node twice.

    A walker that has strayed, as a low-level one must where another edge hides the right one, is led to the furthest
    neighbour on its path. With none, there is nothing to teach it.
    """
    following = functional.pad(paths[:, 1:], (0, 1), value=NOWHERE)
    following = torch.where(following == NOWHERE, paths, following)

    def teach(walk: PanoramicEnv) -> Tensor:
        own = paths[walk.episodes]
        onward = following[walk.episodes].masked_fill(own != walk.node[:, None], NOWHERE).amax(dim=1)
        beside = (own[:, :, None] == walk.targets[:, None]).any(dim=2) & (own != NOWHERE)
        back = own.masked_fill(~beside, NOWHERE).gather(1, beside.cumsum(dim=1).argmax(dim=1, keepdim=True))[:, 0]
        return torch.where(onward == NOWHERE, back, onward)

    return teach


class ShortestPaths:
    """Shortest paths in the training buildings. Adaptation to a new building never uses these."""

    def __init__(self, sites: Sequence[Site], world: GraphBatch) -> None:
        hops = np.full((len(world.names), max(map(len, sites))), NOWHERE, np.int32)
        metres = np.full(hops.shape, np.inf, np.float32)
        for site, nodes in zip(sites, world.nodes, strict=True):
            first = min(nodes.values())
            graph = adjacency_matrix(site.graph, list(nodes))
            # On the way back from a goal, the node before this one is its next hop to that goal.
            block = np.s_[first : first + len(site), : len(site)]
            metres[block], before = dijkstra(graph, return_predecessors=True)
            hops[block] = np.where(before < 0, NOWHERE, before + first).T
        self._metres = torch.from_numpy(metres).to(world.device)
        self._hops = torch.from_numpy(hops).to(world.device)
        self._column = torch.cat([torch.arange(len(site)) for site in sites]).to(world.device)

    def towards_ends(self, paths: Tensor) -> Teacher:
        """Teach the shortest way to the end of each path, from wherever a walker has strayed to."""
        columns = self._column[path_ends(paths)]

        def teach(walk: PanoramicEnv) -> Tensor:
            hops = self._hops[walk.node, columns[walk.episodes]]
            return torch.where(hops == NOWHERE, walk.node, hops)

        return teach

    def draw_ends(self, starts: Tensor, moves: Tensor) -> Tensor:
        """(B,) for each start, a random node whose shortest path has so many `moves`, or as near as can be."""
        misses = (self._moves[starts] - moves[:, None]).abs()
        return starts - self._column[starts] + (misses + torch.rand_like(misses) / 2).argmin(dim=1)

    def distances(self, nodes: Tensor, others: Tensor) -> Tensor:
        """The metres between pairs of nodes, each pair in one building."""
        return self._metres[nodes, self._column[others]]

    def predecessors(self, paths: Tensor) -> Predecessors:
        """The tree of shortest paths from the start of each path."""
        columns = self._column[paths[:, 0]]
        return lambda walkers, nodes: self._hops[nodes, columns[walkers]]

    @cached_property
    def _moves(self) -> Tensor:
        """(N, n) the moves from each node to each one of its building, as far as the sampler goes; else infinite."""
        moves = torch.where(self._metres == 0, 0, torch.inf)
        for _ in range(MAX_MOVES):
            moves = torch.where(self._hops == NOWHERE, moves, moves.gather(0, self._hops.long().clamp_min(0)) + 1)
        return moves

    def straighten(self, paths: Tensor) -> Tensor:
        """(B, T') the shortest path between the ends of each path. Of equal ones, it is that of `predecessors`."""
        columns = self._column[paths[:, 0]]
        nodes = [path_ends(paths)]
        while (nodes[-1] != NOWHERE).any():
            nodes.append(self._hops[nodes[-1], columns].long().masked_fill(nodes[-1] == NOWHERE, NOWHERE))
        backwards = torch.stack(nodes[:-1], dim=1)
        places = (backwards != NOWHERE).sum(dim=1, keepdim=True) - 1 - torch.arange(len(nodes) - 1, device=paths.device)
        return backwards.gather(1, places % backwards.shape[1])
