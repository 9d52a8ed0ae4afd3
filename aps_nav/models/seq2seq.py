"""The visuomotor navigator of Anderson et al., 2018."""

from dataclasses import replace
from typing import ClassVar

import torch
from torch import Tensor, nn

from aps_nav.models.config import ModelConfig
from aps_nav.models.layers import Attention, Eye, LowLevelActions
from aps_nav.models.low_level_env import ACTIONS, LowLevelEnv
from aps_nav.models.policy import Memory, Policy
from aps_nav.models.walk import PanoramicEnv, View


class Seq2Seq(Policy):
    """Sees one view, attends to the words, and chooses among six actions."""

    SPACE: ClassVar[type[PanoramicEnv]] = LowLevelEnv

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        sizes = config.sizes
        self.eyes = Eye(config)
        self.actions = LowLevelActions(sizes)
        self.decoder = nn.LSTMCell(sizes.hidden + sizes.view, sizes.hidden)
        self.attention = Attention(sizes.hidden)
        self.choice = nn.Linear(sizes.hidden, ACTIONS)

    def forward(self, memory: Memory, sight: View) -> tuple[Tensor, Memory]:
        """Logits (B, ACTIONS), and the memory to go on with."""
        view = self.eyes(memory.basis, sight.views, sight.view_angles)
        state = self.decoder(self.dropout(torch.cat([memory.taken, view], dim=1)), memory.state)
        focus = self.attention(self.dropout(state[0])[:, None], memory.context, memory.present)[:, 0]
        logits = self.choice(focus).masked_fill(~sight.possible, -torch.inf)
        return logits, replace(memory, state=state, focus=focus, moves=self.actions(sight))
