"""The panoramic navigator of Speaker-Follower (Fried et al., 2018)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from aps_nav.language.vocabulary import PAD
from aps_nav.models.config import ModelConfig
from aps_nav.models.layers import Attention, BiLstm, Eyes, pick, score_moves
from aps_nav.models.walk import Sight

_GLIMPSES = 2


@dataclass(frozen=True)
class Memory:
    """What the follower carries from one step to the next."""

    basis: Tensor  # (F, view)
    context: Tensor  # (B, L, hidden) the encoded instruction
    present: Tensor  # (B, L) bool
    state: tuple[Tensor, Tensor]  # (B, hidden) each
    focus: Tensor  # (B, hidden) the state, blended with the words that it attended to
    moves: Tensor  # (B, C, hidden) the moves last on offer
    taken: Tensor  # (B, hidden) the move last made

    def after(self, slots: Tensor) -> "Memory":
        """The memory once `slots` (B,) have been taken."""
        return replace(self, taken=pick(self.moves, slots))


class Follower(nn.Module):
    """Reads an instruction, then scores the possible moves one step at a time.

    Departures from the original: the encoder is bidirectional, the attended state is fed back so
    that the decoder keeps its place in the text, and a move's embedding includes what the robot's
    map holds of its far end.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        sizes = config.sizes
        self.words = nn.Embedding(len(config.vocabulary), sizes.word, padding_idx=PAD)
        self.encoder = BiLstm(sizes.word, sizes.hidden)
        self.opening = nn.Linear(sizes.hidden, sizes.hidden)
        self.eyes = Eyes(config, _GLIMPSES)
        self.decoder = nn.LSTMCell(2 * sizes.hidden + self.eyes.glimpse_size, sizes.hidden)
        self.attention = Attention(sizes.hidden)
        self.intent = nn.Linear(sizes.hidden, sizes.hidden)
        self.dropout = nn.Dropout(sizes.dropout)

    def read(self, tokens: Tensor) -> Memory:
        """Begin to follow `tokens` (B, L)."""
        present = tokens != PAD
        context = self.dropout(self.encoder(self.dropout(self.words(tokens)), present))
        hidden = torch.tanh(self.opening(context[:, 0]))
        nothing = torch.zeros_like(hidden)
        basis = self.eyes.basis(self.words)
        return Memory(basis, context, present, (hidden, nothing), hidden, nothing[:, None], nothing)

    def forward(self, memory: Memory, sight: Sight) -> tuple[Tensor, Memory]:
        """Logits (B, C) of the moves in sight, and the memory to go on with."""
        glimpse = self.eyes.attend(memory.basis, memory.focus, sight)
        inputs = torch.cat([memory.taken, glimpse, memory.focus], dim=1)
        state = self.decoder(self.dropout(inputs), memory.state)
        focus = self.attention(self.dropout(state[0])[:, None], memory.context, memory.present)[:, 0]
        moves = self.eyes.moves(memory.basis, sight)
        logits = score_moves(self.intent(self.dropout(focus)), moves, sight.possible)
        return logits, replace(memory, state=state, focus=focus, moves=moves)
