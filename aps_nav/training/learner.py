"""The optimiser that every stage uses, and the seed of each step."""

import math
import zlib
from typing import Literal

import torch
from torch import Tensor, nn

from aps_nav.models.ranks import ALONE, Ranks
from aps_nav.training.muon import Muon

# AdamW or Muon, with a short warm-up and a cosine decay; or, as in the paper, Adam at a constant rate.
Optimizer = Literal["adamw_cosine", "muon_cosine", "adam"]

MAX_GRADIENT_NORM = 1.0
_WARM_UP = 0.05  # share of a stage


def seed_step(seed: int, purpose: str, number: int) -> None:
    """Seed torch for one step, so that what it draws does not depend on the steps before."""
    torch.manual_seed(zlib.crc32(f"{seed} {purpose} {number}".encode()))


class Learner:
    """Trains one model for a set number of steps."""

    def __init__(
        self, model: nn.Module, rate: float, steps: int, weight_decay: float, optimizer: Optimizer = "adamw_cosine"
    ) -> None:
        self.model, self._rate, self._steps, self._is_constant = model, rate, steps, optimizer == "adam"
        kind = torch.optim.Adam if self._is_constant else torch.optim.AdamW
        self.optimizer = (
            Muon(model, rate, weight_decay)
            if optimizer == "muon_cosine"
            else kind(model.parameters(), rate, weight_decay=weight_decay, fused=True)
        )

    def descend(self, loss: Tensor, step: int, ranks: Ranks = ALONE) -> None:
        """Take step number `step`, counted from 0, down the gradient of `loss`: its mean over the `ranks`."""
        progress = (step + 0.5) / self._steps
        scale = 1 if self._is_constant else min(1, progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
        for group in self.optimizer.param_groups:
            group["lr"] = self._rate * scale
        self.optimizer.zero_grad()
        loss.backward()
        ranks.average_gradients(list(self.model.parameters()))
        nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        self.optimizer.step()
