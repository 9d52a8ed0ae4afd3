"""Spoiling landmark evidence, since a live camera sees fewer words than captions, and worse."""

from dataclasses import replace

import torch

from aps_nav.models.config import Senses
from aps_nav.models.world import World
from aps_nav.perception.imagenet import WORDS as CAMERA_WORDS

_BLIND, _POOR = 0.05, 0.2  # shares of the buildings; the rest keep their captions
_VISIBLE = (0.4, 1.0)  # in a poor building: the share of the camera's words that it can see,
_RECALL = (0.3, 0.9)  # the chance that a word in sight is reported,
_FALSE_PER_TRUE = (0.0, 2.0)  # and the false reports for each true one
_FALSE_STRENGTH = 0.5
_OTHER_WORDS = 0.3  # at most this share of the remaining words is visible too


def corrupt(world: World, senses: Senses) -> World:
    """A world in which some buildings, drawn at random, have poor evidence or none."""
    if senses.kind != "landmarks":
        return world
    sites, device = len(world.nodes), world.device

    def per_site(low: float, high: float) -> torch.Tensor:
        return low + (high - low) * torch.rand(sites, 1, device=device)

    fate = per_site(0, 1)
    on_camera = torch.tensor([word in CAMERA_WORDS for word in senses.landmarks], device=device)
    share = torch.where(on_camera, per_site(*_VISIBLE), per_site(-_OTHER_WORDS, _OTHER_WORDS))
    visible = (torch.rand_like(share) < share) & (fate >= _BLIND)

    nodes = (fate[world.site, 0] < _BLIND + _POOR).nonzero()[:, 0]
    site = world.site[nodes]
    truth = world.views[nodes].float() * visible[site, None]
    kept = truth * (torch.rand_like(truth) < per_site(*_RECALL)[site, None])
    density = (kept > 0).sum(dim=(1, 2)) / (visible[site].sum(dim=1) * truth.shape[1]).clamp_min(1)
    false_rate = density[:, None, None] * per_site(*_FALSE_PER_TRUE)[site, None]
    false = (torch.rand_like(truth) < false_rate) & visible[site, None]
    seen = torch.maximum(kept, false * torch.rand_like(truth) * _FALSE_STRENGTH)
    return replace(
        world,
        views=world.views.index_put((nodes,), seen.to(world.views.dtype)),
        coverage=world.coverage.index_put((nodes,), world.coverage[nodes] * visible[site].float().mean(dim=1)),
    )
