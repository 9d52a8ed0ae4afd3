"""The loop of Algorithm 1 (lines 11 to 19), in which the sampler and the navigator compete."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from aps_nav.models.checkpoint import Models
from aps_nav.models.sampler import full_length
from aps_nav.models.walk import Walk
from aps_nav.models.world import World
from aps_nav.training.examples import Examples, random_starts
from aps_nav.training.imitation import navigation_loss
from aps_nav.training.settings import Settings
from aps_nav.training.teachers import ShortestPaths


@dataclass
class Contest:
    """What the loop accumulates: the sampled pairs, and the sampler's mean reward in each round."""

    pairs: list[Examples] = field(default_factory=list)
    past_losses: list[float] = field(default_factory=list)


def adversarial_round(
    models: Models, world: World, shortest: ShortestPaths, contest: Contest, settings: Settings
) -> tuple[Tensor, Tensor]:
    """Play one round. Returns the navigator's loss and the sampler's, each to be minimised."""
    start = random_starts(world, settings.batch)
    sampled, log_probability = models.sampler(start)  # line 12
    paths = shortest.straighten(sampled)  # section 3.4: only in seen buildings
    kept = full_length(paths)
    paths, start = paths[kept], Walk.begin(world, start.node[kept], start.yaw[kept])
    tokens = models.speaker.describe(start, paths, settings.speaker_temperature)  # line 13
    teacher = shortest.towards_ends(paths)
    losses = navigation_loss(models.follower, start, tokens, teacher, student_forcing=1.0)  # line 14

    reward = torch.zeros_like(log_probability).masked_scatter(kept, losses.detach())  # none for a short path
    past = contest.past_losses
    baseline = sum(past) / len(past) if past else reward.mean()
    sampler_loss = -torch.mean(log_probability * (reward - baseline))  # equation 8

    past.append(reward.mean().item())
    contest.pairs.append(Examples(paths, start.yaw, tokens))  # line 18
    return losses.mean(), sampler_loss  # lines 16 and 17
