"""RCM's reinforcement learning (Wang et al., 2019), with its extrinsic and intrinsic rewards."""

import torch
from torch import Tensor

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.language.vocabulary import PAD
from aps_nav.models.layers import sample
from aps_nav.models.policy import Policy
from aps_nav.models.precision import in_float32
from aps_nav.models.speaker import Speaker
from aps_nav.models.syncs import can_end
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.settings import Rewards
from aps_nav.training.teachers import ShortestPaths


def reinforcement_loss(
    policy: Policy,
    critic: Speaker,
    shortest: ShortestPaths,
    start: PanoramicEnv,
    tokens: Tensor,
    goals: Tensor,
    how: Rewards,
) -> Tensor:
    """REINFORCE on one episode from each start, towards `goals` (B,)."""
    memory, walk = policy.read(tokens), policy.embody(start)
    steps = []
    for step in range(walk.MAX_STEPS):
        logits, memory = policy.consider(memory, walk)
        actions, going, before = sample(logits), ~walk.stopped, shortest.distances(walk.node, goals)
        memory, walk = memory.after(actions), walk.step(actions)
        after = shortest.distances(walk.node, goals)
        is_last = walk.stopped | (step == walk.MAX_STEPS - 1)
        reward = torch.where(is_last, (after < SUCCESS_RADIUS).float(), before - after) * going
        steps.append((logits.log_softmax(dim=1).gather(1, actions[:, None])[:, 0], reward, before, going))
        if can_end(walk.stopped, step):
            break
    log_probabilities, rewards, distances, going = map(torch.stack, zip(*steps, strict=True))  # (T, B) each

    times = torch.arange(len(steps), device=rewards.device)
    with in_float32():
        extrinsic = (how.discount ** (times - times[:, None])).triu() @ rewards
    returns = extrinsic + how.intrinsic * intrinsic_reward(critic, start, walk.paths, tokens)
    # The baseline is the distance left, which is most of what can still be earned, and then the batch's mean.
    advantages = (returns - distances) * going
    advantages = (advantages - advantages.sum() / going.sum()) * going
    return -(log_probabilities * advantages).sum() / going.sum()


@torch.no_grad()
def intrinsic_reward(critic: Speaker, start: PanoramicEnv, paths: Tensor, tokens: Tensor) -> Tensor:
    """(B,) the matching critic's probability of a word of the instruction, given the path: their geometric mean."""
    return (-critic(start, paths, tokens) / (tokens != PAD).sum(dim=1)).exp()
