"""A site as the route planner reads it: the models' tensors, and shortest paths on the robot's own graph."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from aps_nav.mapping.site import Site
from aps_nav.models.config import ObservationSpec
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.tree import Tree
from aps_nav.models.walk import PanoramicEnv

_LEAST_LENGTH = 1e-6  # metres, since a sparse matrix takes a zero for no edge


class Chart:
    """One revision of a site. It holds no reference to the site, so that a cache of charts frees both."""

    def __init__(self, site: Site, senses: ObservationSpec) -> None:
        self._state = site.revision, list(site.tags)
        self.world = world = GraphBatch.of_sites([site], senses)
        [self.nodes] = world.nodes
        rows, slots = (world.neighbours[:, 1:] != NOWHERE).nonzero(as_tuple=True)
        lengths = world.moves[rows, slots + 1, 2].double().clamp_min(_LEAST_LENGTH).numpy()
        ends = torch.stack([rows, world.neighbours[rows, slots + 1]]).int().numpy()
        self._graph = csr_array((lengths, tuple(ends)), shape=(len(site), len(site)))

    def is_of(self, site: Site) -> bool:
        """Whether the site is still as it was."""
        return self._state == (site.revision, site.tags)

    def distances(self, nodes: int | Sequence[int], limit: float = np.inf) -> np.ndarray:
        """(N,) or (len(nodes), N) metres along the graph; infinite beyond the limit."""
        return dijkstra(self._graph, indices=nodes, limit=limit)

    def routes_from(self, node: int, yaw: float, most: int) -> Tree:
        """The shortest routes to the `most` nearest nodes."""
        metres, before = dijkstra(self._graph, indices=node, return_predecessors=True)
        if most < len(metres):
            before[metres > np.partition(metres, most - 1)[most - 1]] = NOWHERE
        predecessors = torch.from_numpy(before)
        return Tree.grow(self.walkers(node, yaw, 1), lambda walkers, nodes: predecessors[nodes])

    def walkers(self, node: int, yaw: float, count: int) -> PanoramicEnv:
        """So many walkers with one pose."""
        return PanoramicEnv.begin(self.world, torch.full((count,), node), torch.full((count,), yaw))

    def last_yaw(self, route: Sequence[int], yaw: float) -> float:
        """Which way a robot faces after a route that it began facing `yaw`."""
        return self.world.yaw_between(*route[-2:]) if len(route) > 1 else yaw
