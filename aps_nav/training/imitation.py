"""The navigator's loss, and the optimiser that every stage uses."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.models.follower import Follower
from aps_nav.models.layers import sample
from aps_nav.models.walk import Walk
from aps_nav.models.world import STOP
from aps_nav.training.teachers import Teacher

MAX_STEPS = 10

_MAX_GRADIENT_NORM = 1.0
_WARM_UP = 0.05  # share of a stage


def navigation_loss(follower: Follower, walk: Walk, tokens: Tensor, teacher: Teacher, student_forcing: float) -> Tensor:
    """(B,) each episode's cross-entropy with the teacher's moves, as a mean over its steps.

    A share `student_forcing` of the walkers take moves sampled from the follower, and the rest
    take the teacher's. The mean keeps the sampler from earning its reward by mere length.
    """
    memory = follower.read(tokens)
    is_student = torch.rand_like(walk.yaw) < student_forcing
    total, steps = torch.zeros_like(walk.yaw), torch.zeros_like(walk.yaw)
    for _ in range(MAX_STEPS):
        logits, memory = follower(memory, walk.look())
        taught = walk.slot_towards(teacher(walk)).masked_fill(walk.stopped, STOP)
        total = total + functional.cross_entropy(logits, taught, reduction="none")  # 0 once stopped
        steps = steps + ~walk.stopped
        slots = torch.where(is_student, sample(logits), taught)
        memory, walk = memory.after(slots), walk.step(slots)
        if walk.stopped.all():
            break
    return total / steps


class Learner:
    """AdamW on one model for a set number of steps, with a short warm-up and a cosine decay."""

    def __init__(self, model: nn.Module, rate: float, steps: int, weight_decay: float) -> None:
        self.model = model
        self.optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=weight_decay, fused=True)
        self._rate, self._steps = rate, steps

    def descend(self, loss: Tensor, step: int) -> None:
        """Take step number `step`, counted from 0, down the gradient of `loss`."""
        progress = (step + 0.5) / self._steps
        scale = min(1, progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
        self.optimizer.param_groups[0]["lr"] = self._rate * scale
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), _MAX_GRADIENT_NORM)
        self.optimizer.step()
