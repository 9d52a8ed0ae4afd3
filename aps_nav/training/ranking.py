"""An aligner's loss: the true route, against the other routes that the planner would weigh from the same start."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.models.aligner import Aligner
from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.sampler import count_moves
from aps_nav.models.step_features import StepEncoder, StepFeatures
from aps_nav.models.tree import Tree
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.corpus import NO_ROOM, Layout
from aps_nav.training.examples import path_ends

_WIDE, _NARROW = 8.0, 2.0  # wrong routes of each depth: as far as the true one goes and a little further, and beyond
_FURTHER, _FURTHEST = 2, 7  # moves
_LEAST_TRIED = 0.4  # on a partial map, the chance that a move has been tried is from this to 1
_ROOM_WEIGHT = 0.3


class _Rivals:
    """A `Pruner` that keeps the true routes and a sample of the others, and hides what a partial map would lack.

    A true move is as likely to have been tried as a wrong one. Else the aligner learns to trust whatever way was taken.
    """

    def __init__(self, paths: Tensor, partial: Tensor) -> None:
        self._paths = functional.pad(paths, (0, _FURTHEST + 1), value=NOWHERE)
        self._moves = count_moves(paths)
        self._tried = 1 - (1 - _LEAST_TRIED) * torch.rand(len(paths), device=paths.device) * partial
        tried = torch.rand(paths.shape, device=paths.device) < self._tried[:, None]
        self.reached = tried.cumprod(dim=1).sum(dim=1).minimum(self._moves)  # true moves, before the first untried
        self.chances = torch.ones(len(paths), device=paths.device)  # (n,) that each step was in the sample
        self.seen = torch.ones_like(partial)  # (n,)

    def __call__(self, depth: int, walkers: Tensor, nodes: Tensor, parents: Tensor) -> Tensor:
        true = self._paths[walkers, depth] == nodes
        beyond = depth - self._moves[walkers]
        offered = self.seen[parents] & (beyond <= _FURTHEST)
        rivals = walkers.bincount((offered & ~true).float())[walkers] if len(walkers) else walkers
        rate = torch.where(true, 1, (torch.where(beyond <= _FURTHER, _WIDE, _NARROW) / rivals).clamp_max(1))
        chance = torch.rand(2, len(walkers), device=walkers.device)
        kept = offered & (chance[0] < rate)
        seen = torch.where(true, depth <= self.reached[walkers], chance[1] < self._tried[walkers])
        self.chances = torch.cat([self.chances, (self.chances[parents] * rate)[kept]])
        self.seen = torch.cat([self.seen, seen[kept]])
        return kept


def ranking_loss(
    aligner: Aligner, layout: Layout, rooms: Tensor, walk: PanoramicEnv, paths: Tensor, tokens: Tensor, columns: Tensor
) -> Tensor:
    """The mean cross-entropy with the true end, and with any end that is a success. `paths` must be shortest ones.

    A walker that is `unmapped` has seen only a part of the tree. Its true end is where the true route leaves that part.
    """
    shortest, rivals = layout.shortest, _Rivals(paths, walk.unmapped)
    tree = Tree.grow(walk, shortest.predecessors(paths), rivals)
    tree = replace(tree, seen=tree.seen & rivals.seen, surrounded=tree.surrounded & ~walk.unmapped[tree.walkers])
    scenery = StepFeatures.of(tree)
    scores, glances = aligner(aligner.read(tokens), scenery, scenery.matches(columns))
    scores = scores - rivals.chances.log()  # so that the sample stands for the whole tree

    moves = count_moves(paths)
    target = paths.gather(1, moves.minimum(rivals.reached + 1)[:, None])[tree.walkers, 0]
    exact = tree.nodes == target
    close = shortest.distances(tree.nodes, path_ends(paths)[tree.walkers]) < SUCCESS_RADIUS
    near = exact | (close & tree.seen & (rivals.reached >= moves)[tree.walkers])
    everything, *wanted = (
        tree.by_walker(scores.masked_fill(~chosen, -torch.inf), -torch.inf).logsumexp(dim=1)
        for chosen in (torch.ones_like(exact), exact, near)
    )
    return (everything - sum(wanted) / len(wanted)).mean() + room_loss(aligner.surveyor, tree, glances, rooms)


def room_loss(surveyor: StepEncoder, tree: Tree, glances: Tensor, rooms: Tensor) -> Tensor:
    """The side task of naming the kind of room at each step that was seen."""
    logits, labels = surveyor.guess_rooms(glances).float(), rooms[tree.nodes].masked_fill(~tree.seen, NO_ROOM)
    losses = functional.cross_entropy(logits, labels, ignore_index=NO_ROOM, reduction="none")
    return _ROOM_WEIGHT * losses.mean()
