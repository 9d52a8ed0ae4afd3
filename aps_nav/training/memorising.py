"""Fitting an edge adapter to pairs of paths and instructions, with the network frozen."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.models.edge_adapter import EdgeAdapter
from aps_nav.models.graph_batch import NOWHERE, STOP
from aps_nav.models.policy import Policy
from aps_nav.models.walk import PanoramicEnv, Teacher

_AXES, _AXIS_SCALE = 24, 0.3  # a gist's principal components, and the standard deviation of each
_SHRINKAGE = 2.0  # the precision of the Gaussian prior on each weight
_ROUNDS, _RATE = 40, 0.08


@dataclass(frozen=True)
class MoveChoices:
    """n steps of taught walks: what the policy made of each, and what was right."""

    logits: Tensor  # (n, actions)
    keys: Tensor  # (n, actions)
    focus: Tensor  # (n, hidden)
    taught: Tensor  # (n,)


@torch.no_grad()
def record_choices(policy: Policy, walk: PanoramicEnv, tokens: Tensor, teacher: Teacher) -> Iterator[MoveChoices]:
    """Walk as the teacher says, and yield each step."""
    memory, walk = policy.read(tokens), policy.embody(walk)
    for _ in range(walk.MAX_STEPS):
        wanted = teacher(walk)
        counts, taught = ~walk.stopped & (wanted != NOWHERE), walk.action_towards(wanted)
        if not counts.any():
            return
        logits, memory = policy.consider(memory, walk)
        yield MoveChoices(logits[counts], walk.action_keys[counts], memory.focus[counts], taught[counts])
        memory, walk = memory.after(taught), walk.step(taught)


def fit_adapter(steps: list[MoveChoices]) -> EdgeAdapter:
    """The MAP edge adapter. The problem is convex, so every example can be used many times without overfitting.

    The speaker's texts are vaguer than people's, which would make the policy unsure and late to stop. A temperature
    and a bias for stopping take that up while fitting, and are then thrown away.
    """
    logits, keys, focus, taught = (
        torch.cat(each) for each in zip(*(vars(step).values() for step in steps), strict=True)
    )
    rows, actions = logits.isfinite().nonzero(as_tuple=True)
    known, cells = keys[rows, actions].unique(return_inverse=True)
    centre = focus.mean(dim=0)
    variances, axes = (each[..., -_AXES:] for each in torch.linalg.eigh((focus - centre).T.cov(correction=0)))
    axes = _AXIS_SCALE * axes / variances.clamp_min(1e-6).sqrt()
    atlas = EdgeAdapter(known, axes.new_zeros(len(known), 1 + axes.shape[1]), centre, axes)

    gists, offered, stops = atlas.gist(focus)[rows], logits[rows, actions], (actions == STOP)[:, None]
    table, stopping, warmth = (each.clone().requires_grad_() for each in (atlas.table, atlas.table[0], centre[0] * 0))
    optimizer = torch.optim.Adam([table, stopping, warmth], _RATE)
    for _ in range(_ROUNDS):
        scores = offered * (-warmth / 3).exp() + ((table.index_select(0, cells) + stopping * stops) * gists).sum(dim=1)
        loss = functional.cross_entropy(logits.index_put((rows, actions), scores), taught, reduction="sum")
        optimizer.zero_grad()
        (loss + _SHRINKAGE / 2 * table.square().sum()).backward()
        optimizer.step()
    atlas.table = table.detach()
    return atlas
