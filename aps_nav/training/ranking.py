"""An aligner's loss: the true route, against the other routes that the planner would weigh from the same start."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.models.aligner import Aligner
from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.resampling import resampled
from aps_nav.models.sampler import count_moves
from aps_nav.models.step_features import StepEncoder, StepFeatures
from aps_nav.models.tree import Tree
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.corpus import NO_ROOM
from aps_nav.training.examples import path_ends
from aps_nav.training.layouts import Layout
from aps_nav.training.teachers import ShortestPaths

_RIVALS = 32  # ends in the sample, for each example
_FURTHER, _FURTHEST = 5.0, 16.0  # metres beyond the true route's length: up to which ends are close rivals, and any
_CLOSE, _DISTANT = 3.0, 0.25  # how much likelier than usual an end is sampled if it is near the goal, and far beyond it
_LEAST_TRIED = 0.4  # on a partial map, the chance that a move has been tried is from this to 1
_ROOM_WEIGHT = 0.3


class _Horizon:
    """A `Pruner` that ends the routes well beyond the true one's length, and hides what a partial map would lack.

    A true move is as likely to have been tried as a wrong one. Else the aligner learns to trust whatever way was taken.
    """

    def __init__(self, shortest: ShortestPaths, paths: Tensor, partial: Tensor) -> None:
        self._shortest, self._paths = shortest, functional.pad(paths, (0, 1), value=NOWHERE)
        self._tried = 1 - (1 - _LEAST_TRIED) * torch.rand(len(paths), device=paths.device) * partial
        tried = torch.rand(paths.shape, device=paths.device) < self._tried[:, None]
        self.metres = shortest.distances(paths[:, 0], path_ends(paths))
        self.reached = tried.cumprod(dim=1).sum(dim=1).minimum(count_moves(paths))  # true moves, before one untried
        self.seen = torch.ones_like(partial)  # (n,)

    def __call__(self, depth: int, walkers: Tensor, nodes: Tensor, parents: Tensor) -> Tensor:
        true = self._paths[walkers, min(depth, self._paths.shape[1] - 1)] == nodes
        beyond = self._shortest.distances(nodes, self._paths[walkers, 0]) - self.metres[walkers]
        kept = self.seen[parents] & (beyond <= _FURTHEST)
        is_tried = torch.rand(len(walkers), device=walkers.device) < self._tried[walkers]
        self.seen = torch.cat([self.seen, torch.where(true, depth <= self.reached[walkers], is_tried)[kept]])
        return kept


def ranking_loss(
    aligner: Aligner, layout: Layout, rooms: Tensor, walk: PanoramicEnv, paths: Tensor, tokens: Tensor, columns: Tensor
) -> Tensor:
    """The mean cross-entropy with the true end, and with any end that is a success. `paths` must be shortest ones.

    A walker that is `unmapped` has seen only a part of the tree. Its true end is where the true route leaves that part.
    """
    shortest, moves = layout.shortest, count_moves(paths)
    horizon = _Horizon(shortest, paths, walk.unmapped)
    tree = Tree.grow(walk, shortest.predecessors(paths), horizon)
    tree = replace(tree, seen=tree.seen & horizon.seen, surrounded=tree.surrounded & ~walk.unmapped[tree.walkers])
    errors = shortest.distances(tree.nodes, path_ends(paths)[tree.walkers])
    exact = tree.nodes == paths.gather(1, moves.minimum(horizon.reached + 1)[:, None])[tree.walkers, 0]
    near = exact | ((errors < SUCCESS_RADIUS) & tree.seen & (horizon.reached >= moves)[tree.walkers])

    weights = torch.where(tree.lengths > horizon.metres[tree.walkers] + _FURTHER, _DISTANT, 1)
    weights = torch.where(errors < 2 * SUCCESS_RADIUS, _CLOSE, weights)
    chances = torch.where(exact, 1, _RIVALS * weights / tree.walkers.bincount(weights)[tree.walkers]).clamp_max(1)
    sample = (torch.rand_like(chances) < chances).nonzero()[:, 0]
    even, ends = resampled(tree, sample, aligner.stride)
    scenery = StepFeatures.of(even)
    scores, glances = aligner(aligner.read(tokens), scenery, scenery.matches(columns))
    scores = torch.full_like(chances, -torch.inf).index_copy(0, sample, scores[ends] - chances[sample].log())

    everything, *wanted = (
        tree.by_walker(scores.masked_fill(~chosen, -torch.inf), -torch.inf).logsumexp(dim=1)
        for chosen in (torch.ones_like(exact), exact, near)
    )
    return (everything - sum(wanted) / len(wanted)).mean() + room_loss(aligner.surveyor, even, glances, rooms)


def room_loss(surveyor: StepEncoder, tree: Tree, glances: Tensor, rooms: Tensor) -> Tensor:
    """The side task of naming the kind of room at each step that was seen."""
    logits, labels = surveyor.guess_rooms(glances).float(), rooms[tree.nodes].masked_fill(~tree.seen, NO_ROOM)
    losses = functional.cross_entropy(logits, labels, ignore_index=NO_ROOM, reduction="none")
    return _ROOM_WEIGHT * losses.mean()
