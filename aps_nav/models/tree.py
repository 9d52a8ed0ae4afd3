"""Many routes at once. Routes that begin alike share their steps, so each step is scored once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.walk import PanoramicEnv

# For walkers (k,) and nodes (k,): the node before each, on the walker's way to it; or `NOWHERE`.
Predecessors = Callable[[Tensor, Tensor], Tensor]
# For a depth, and the walkers (k,), nodes (k,) and parent steps (k,) of the steps on offer there: which to keep.
Pruner = Callable[[int, Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True, eq=False)
class Tree:
    """n steps of B walkers, in order of depth. A step is an arrival at a node, and it ends one route.

    The first B steps are the starts, each its own parent.
    """

    start: PanoramicEnv
    walkers: Tensor  # (n,)
    nodes: Tensor  # (n,)
    parents: Tensor  # (n,) the step before
    levels: list[int]  # the number of steps at each depth
    seen: Tensor  # (n,) bool: the node is no frontier, beyond which the map knows nothing
    surrounded: Tensor  # (n,) bool: its site is mapped all round
    points: Tensor  # (n, 3) where each step is

    @classmethod
    def grow(cls, start: PanoramicEnv, predecessors: Predecessors, prune: Pruner | None = None) -> "Tree":
        """The routes that `predecessors` describe."""
        walkers = torch.arange(len(start.node), device=start.node.device)
        levels, first = [(walkers, start.node, walkers)], 0
        while True:
            walkers, nodes, _ = levels[-1]
            onward = start.world.neighbours[nodes, 1:]
            rows, slots = (onward != NOWHERE).nonzero(as_tuple=True)
            targets = onward[rows, slots]
            kept = predecessors(walkers[rows], targets) == nodes[rows]
            level = walkers[rows[kept]], targets[kept], rows[kept] + first
            if prune:
                kept = prune(len(levels), *level)
                level = level[0][kept], level[1][kept], level[2][kept]
            if not len(level[0]):
                return cls._of_levels(start, levels)
            levels.append(level)
            first += len(nodes)

    @classmethod
    def of_paths(cls, start: PanoramicEnv, paths: Tensor) -> "Tree":
        """One route for each walker, from `paths` (B, T)."""
        present = (paths != NOWHERE).T
        numbers = present.flatten().cumsum(0).view_as(present) - 1
        depths, walkers = present.nonzero(as_tuple=True)
        nodes, parents = paths[walkers, depths], numbers[(depths - 1).clamp_min(0), walkers]
        return cls._at_nodes(start, walkers, nodes, parents, depths.bincount().tolist())

    @classmethod
    def _of_levels(cls, start: PanoramicEnv, levels: list[tuple[Tensor, Tensor, Tensor]]) -> "Tree":
        walkers, nodes, parents = map(torch.cat, zip(*levels, strict=True))
        return cls._at_nodes(start, walkers, nodes, parents, [len(level[0]) for level in levels])

    @classmethod
    def _at_nodes(
        cls, start: PanoramicEnv, walkers: Tensor, nodes: Tensor, parents: Tensor, levels: list[int]
    ) -> "Tree":
        facts = (table[nodes] for table in (start.world.charted, start.world.surrounded, start.world.positions))
        return cls(start, walkers, nodes, parents, levels, *facts)

    @property
    def world(self) -> GraphBatch:
        """Where the routes lie."""
        return self.start.world

    @cached_property
    def depths(self) -> Tensor:
        """(n,) the number of moves up to each step."""
        return torch.repeat_interleave(self.nodes.new_tensor(self.levels))

    @cached_property
    def offsets(self) -> Tensor:
        """(n, 3) the move that leads to each step."""
        return self.points - self.points[self.parents]

    @cached_property
    def lasts(self) -> Tensor:
        """(B,) each walker's deepest step, which for a single path is its end."""
        steps = torch.arange(len(self.nodes), device=self.nodes.device)
        return steps[: self.levels[0]].scatter_reduce(0, self.walkers, steps, "amax")

    @cached_property
    def lengths(self) -> Tensor:
        """(n,) the metres up to each step."""
        return self.descend(torch.add, self.offsets.norm(dim=1))

    @cached_property
    def yaws(self) -> Tensor:
        """(n,) which way a walker faces on arrival."""
        moved = self.offsets[self.levels[0] :]
        return torch.cat([self.start.yaw, torch.atan2(moved[:, 1], moved[:, 0])])

    def descend(self, extend: Callable[..., Tensor], values: Tensor, *others: Tensor) -> Tensor:
        """(n, ...) the starts' `values`, and below them `extend(the parent's result, own value, own others...)`."""
        starts, *levels = zip(*(each.split(self.levels) for each in (self.parents, values, *others)), strict=True)
        results, above = [starts[1]], 0
        for parents, *own in levels:
            before = results[-1]
            results.append(extend(before.index_select(0, parents - above), *own))
            above += len(before)
        return torch.cat(results)

    def route_to(self, step: int) -> list[int]:
        """The steps from the start to this one."""
        steps = [step]
        while steps[-1] >= self.levels[0]:
            steps.append(self._parent_list[steps[-1]])
        return steps[::-1]

    def by_walker(self, values: Tensor, padding: float = 0.0) -> Tensor:
        """(B, M, ...) from `values` (n, ...): a row for each walker, in order of depth."""
        places, width = self._places
        table = values.new_full((self.levels[0] * width, *values.shape[1:]), padding)
        return table.index_copy(0, places, values).unflatten(0, (-1, width))

    def by_step(self, table: Tensor) -> Tensor:
        """(n, ...) from a `table` (B, M, ...): the inverse of `by_walker`."""
        return table.flatten(0, 1).index_select(0, self._places[0])

    @cached_property
    def _places(self) -> tuple[Tensor, int]:
        counts = self.walkers.bincount()
        ranks = self.walkers.argsort(stable=True).argsort() - (counts.cumsum(0) - counts)[self.walkers]
        width = int(counts.max())
        return self.walkers * width + ranks, width

    @cached_property
    def _parent_list(self) -> list[int]:
        return self.parents.tolist()


def align(tree: Tree, dwelling: Tensor, entering: Tensor) -> Tensor:
    """(n, L) the log-sum, over all ways to share out the first t tokens in order among a route's steps.

    A step earns `dwelling` (n, L) for each token that it takes, and `entering` (n, L) at the token where it begins.
    It may take none.
    """
    taken = dwelling.cumsum(dim=1) - dwelling
    return tree.descend(lambda before, own, entry: own + (before + entry).logcumsumexp(dim=1), taken, entering - taken)
