"""The training buildings with one set of graphs: their own, thinned ones, or ones with other viewpoints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from aps_nav.models.graph_batch import GraphBatch
from aps_nav.training.examples import Examples, path_ends
from aps_nav.training.respacing import WalkableFloor
from aps_nav.training.teachers import ShortestPaths

_APART = 0.9, 2.5  # metres: the range of a building's least distance between viewpoints
_SHORTCUT = 1.0, 2.6  # and that of its longest shortcut, as a multiple of that


@dataclass(frozen=True)
class Layout:
    """With other viewpoints than the corpus's, `sources` has its node for each of these, and `nearest` the reverse."""

    world: GraphBatch
    shortest: ShortestPaths
    sources: Tensor | None = None
    nearest: Tensor | None = None

    def seen_as(self, other: GraphBatch) -> "Layout":
        """The same graphs, with the evidence of a `GraphBatch` of the corpus's viewpoints."""
        return replace(self, world=self.world.seen_as(other, self.sources))

    def of_nodes(self, table: Tensor) -> Tensor:
        """A row for each of these nodes, from a row for each of the corpus's."""
        return table if self.sources is None else table[self.sources]

    def straighten(self, examples: Examples) -> Examples:
        """The corpus's examples, each along these graphs' shortest path between its ends."""
        ends = torch.stack([examples.paths[:, 0], path_ends(examples.paths)], dim=1)
        return replace(examples, paths=self.shortest.straighten(ends if self.nearest is None else self.nearest[ends]))


def respaced_layout(footprints: Sequence[WalkableFloor], world: GraphBatch, random: np.random.Generator) -> Layout:
    """Each building with a spacing of its own. It is blind until it is `seen_as` a world."""
    spacings = np.exp(random.uniform(np.log(_APART[0]), np.log(_APART[1]), len(footprints)))
    graphs = [
        footprint.respaced(apart, apart * random.uniform(*_SHORTCUT), random)
        for footprint, apart in zip(footprints, spacings, strict=True)
    ]
    sites = [graph.site for graph in graphs]
    pairs = zip(graphs, world.nodes, strict=True)
    sources = torch.tensor([nodes[name] for graph, nodes in pairs for name in graph.sources.values()]).to(world.device)
    other = world.regraphed(sites, sources)
    pairs = zip(graphs, other.nodes, strict=True)
    nearest = torch.tensor([nodes[name] for graph, nodes in pairs for name in graph.nearest.values()]).to(world.device)
    return Layout(other, ShortestPaths(sites, other), sources, nearest)
