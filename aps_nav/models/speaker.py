"""The speaker (equation 3): from a path to an instruction."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.language.vocabulary import END, PAD, START, UNKNOWN
from aps_nav.models.config import ModelConfig
from aps_nav.models.layers import Attention, BiLstm, Eyes, pick, sample
from aps_nav.models.walk import Walk
from aps_nav.models.world import NOWHERE

MAX_TOKENS = 64

_GLIMPSES = 4
_State = tuple[tuple[Tensor, Tensor] | None, tuple[Tensor, Tensor] | None]


class Speaker(nn.Module):
    """Encodes a path's moves and panoramas, and decodes words with attention over its steps.

    A path is (B, T) nodes, padded with `NOWHERE`, and comes with a walk that stands at its start.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        sizes = config.sizes
        self.words = nn.Embedding(len(config.vocabulary), sizes.word, padding_idx=PAD)
        self.eyes = Eyes(config, _GLIMPSES)
        self.encoder = BiLstm(sizes.hidden + self.eyes.glimpse_size, sizes.hidden)
        self.reader = nn.LSTM(sizes.word, sizes.hidden, batch_first=True)
        self.attention = Attention(sizes.hidden)
        self.writer = nn.LSTM(sizes.hidden, sizes.hidden, batch_first=True)
        self.review = Attention(sizes.hidden)
        self.output = nn.Linear(sizes.hidden, len(config.vocabulary))
        self.dropout = nn.Dropout(sizes.dropout)

    def forward(self, walk: Walk, paths: Tensor, tokens: Tensor) -> Tensor:
        """(B, L) the negative log-likelihood of each of `tokens`; zero for padding."""
        previous = functional.pad(tokens[:, :-1], (1, 0), value=START)
        logits, _ = self._decode(previous, self._encode(walk, paths), paths != NOWHERE, (None, None))
        losses = functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), ignore_index=PAD, reduction="none")
        return losses.view_as(tokens)

    @torch.no_grad()
    def describe(self, walk: Walk, paths: Tensor, temperature: float) -> Tensor:
        """(B, L) an instruction for each path. A temperature of 0 takes the likeliest words."""
        context, present = self._encode(walk, paths), paths != NOWHERE
        token = torch.full_like(walk.node, START)
        ended = torch.zeros_like(walk.stopped)
        state: _State = (None, None)
        tokens: list[Tensor] = []
        while len(tokens) < MAX_TOKENS and not ended.all():
            logits, state = self._decode(token[:, None], context, present, state)
            logits = logits[:, 0]
            logits[:, [PAD, UNKNOWN, START]] = -torch.inf
            token = sample(logits / temperature) if temperature else logits.argmax(dim=1)
            tokens.append(token.masked_fill(ended, PAD))
            ended = ended | (token == END)
        return torch.stack(tokens, dim=1)

    def _encode(self, walk: Walk, paths: Tensor) -> Tensor:
        """(B, T, hidden) one vector for each move, the final stop included."""
        basis = self.eyes.basis(self.words)
        steps = []
        for following in functional.pad(paths[:, 1:], (0, 1), value=NOWHERE).unbind(dim=1):
            sight, slots = walk.look(), walk.slot_towards(following)
            move = pick(self.eyes.moves(basis, sight), slots)
            steps.append(torch.cat([move, self.eyes.attend(basis, move, sight)], dim=1))
            walk = walk.step(slots)
        return self.dropout(self.encoder(self.dropout(torch.stack(steps, dim=1)), paths != NOWHERE))

    def _decode(self, tokens: Tensor, context: Tensor, present: Tensor, state: _State) -> tuple[Tensor, _State]:
        read, reader_state = self.reader(self.dropout(self.words(tokens)), state[0])
        focus = self.attention(self.dropout(read), context, present)
        written, writer_state = self.writer(self.dropout(focus), state[1])
        reviewed = self.review(written + focus, context, present)
        return self.output(self.dropout(reviewed + written)), (reader_state, writer_state)
