"""The navigator's loss, which is all that the APS knows of it."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.layers import sample
from aps_nav.models.policy import Policy
from aps_nav.models.syncs import can_end, rows_to_do
from aps_nav.models.walk import PanoramicEnv, Teacher

_WORTH_DROPPING = 0.05  # finished episodes leave the batch once they are this share of it


@dataclass(frozen=True)
class Losses:
    """B episodes' cross-entropies."""

    totals: Tensor  # (B,)
    steps: Tensor  # (B,)
    stays: Tensor  # (B,) visits to a node; one visit spans its turns and the action that ends it

    def mean(self) -> Tensor:
        """What a navigator minimises: every step counts alike."""
        return self.totals.sum() / self.steps.sum().clamp_min(1)

    def each(self) -> Tensor:
        """(B,) each episode's mean loss per visit to a node, so that a sampler earns nothing by mere length.

        A mean per step would reward a low-level sampler for straight paths, since most steps of a turn are easy.
        """
        return self.totals.detach() / self.stays.clamp_min(1)


def navigation_loss(
    policy: Policy, walk: PanoramicEnv, tokens: Tensor, teacher: Teacher, student_forcing: float
) -> Losses:
    """The cross-entropy with the teacher's actions.

    A share `student_forcing` of the walkers take actions sampled from the policy, and the rest take the teacher's.
    """
    memory, walk = policy.read(tokens), policy.embody(walk)
    is_student = torch.rand_like(walk.yaw) < student_forcing
    total, steps, stays = walk.yaw.new_zeros(3, len(walk.yaw))
    for step in range(walk.MAX_STEPS):
        logits, memory = policy.consider(memory, walk)
        wanted = teacher(walk)
        counts = ~walk.stopped & (wanted != NOWHERE)
        taught = walk.action_towards(torch.where(counts, wanted, walk.node))
        total = total.index_add(0, walk.episodes, functional.cross_entropy(logits, taught, reduction="none") * counts)
        steps = steps.index_add(0, walk.episodes, counts.float())
        has_arrived = (walk.trail[:, -2:] == walk.node[:, None]).sum(dim=1) == 1
        stays = stays.index_add(0, walk.episodes, (counts & has_arrived).float())
        actions = torch.where(is_student[walk.episodes] & counts, sample(logits), taught)
        memory, walk = memory.after(actions), walk.step(actions)
        if can_end(walk.stopped, step):
            break
        going = rows_to_do(~walk.stopped)
        if len(going) <= (1 - _WORTH_DROPPING) * len(actions):
            memory, walk = memory.rows(going), walk.rows(going)
    return Losses(total, steps, stays)
