"""Spoiling landmark evidence, since a live camera sees fewer words than captions, and worse."""

from dataclasses import replace

import numpy as np
import torch

from aps_nav.datasets import camera_grade
from aps_nav.datasets.captions import BLEND
from aps_nav.models.config import ObservationSpec
from aps_nav.models.graph_batch import UNSEEN, GraphBatch

_BLIND, _POOR = 0.04, 0.3  # shares of the buildings; the rest keep their captions
_OTHER_WORDS = (-0.8, 0.8)  # in a poor building: the share of the words that it can see, beside the easiest;
_RECALL = (0.3, 0.9)  # the chance that a word in sight is reported,
_FALSE_PER_TRUE = (0.2, 2.4)  # the false reports for each true one,
_STRENGTH = (0.35, 1.0)  # the evidence for a report,
_DOUBT = (-0.7, 0.7)  # and the share of that which a false one lacks
_EASY_WORDS = 0.95  # the share of the easiest words that it can see
_IN_SIGHT = 0.3  # evidence above this is more than a mention in the top row


def corrupt(world: GraphBatch, senses: ObservationSpec) -> GraphBatch:
    """A copy in which some buildings, drawn at random, have poor evidence or none."""
    if senses.kind != "landmarks":
        return world
    sites, device = len(world.nodes), world.device

    def per_site(low: float, high: float) -> torch.Tensor:
        return (low + (high - low) * torch.rand(sites, 1, device=device)).clamp_min(0)

    fate, others = per_site(0, 1), per_site(*_OTHER_WORDS)
    easy = torch.tensor([word in camera_grade.WORDS for word in senses.landmarks], device=device)
    share = torch.where(easy, _EASY_WORDS, others)
    visible = (torch.rand_like(share) < share) & (fate >= _BLIND)

    nodes = (fate[world.site, 0] < _BLIND + _POOR).nonzero()[:, 0]
    site = world.site[nodes]
    blend, unblend = (torch.tensor(each, device=device).float() for each in (BLEND, np.linalg.pinv(BLEND)))
    in_sight = (unblend @ world.views[nodes].float() > _IN_SIGHT) & visible[site, None]
    chance = torch.rand(in_sight.shape, device=device)
    kept = in_sight & (chance < per_site(*_RECALL)[site, None])
    reports = torch.zeros(sites, device=device).index_add(0, site, kept.sum(dim=(1, 2)).float())
    cells = site.bincount(minlength=sites) * visible.sum(dim=1) * blend.shape[1]
    false_rate = (reports / cells.clamp_min(1))[:, None] * per_site(*_FALSE_PER_TRUE) * visible
    false = (chance > 1 - false_rate[site, None]) * (1 - per_site(*_DOUBT))[site, None]
    seen = (blend @ torch.where(kept, 1, false) * per_site(*_STRENGTH)[site, None]).to(world.views.dtype)

    mentions = world.mentions.index_fill(0, nodes, 0)
    mentions[nodes, UNSEEN + 1 : UNSEEN + 1 + senses.channels] = seen.mT
    return replace(
        world,
        views=world.views.index_copy(0, nodes, seen),
        mentions=mentions,
        coverage=world.coverage.index_copy(0, nodes, world.coverage[nodes] * visible[site].float().mean(dim=1)),
    )
