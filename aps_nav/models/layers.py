"""Layers that the navigators, the speaker and the sampler share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.language.vocabulary import Vocabulary
from aps_nav.models.config import ModelConfig, Sizes
from aps_nav.models.dropout import Dropout
from aps_nav.models.low_level_env import ACTIONS
from aps_nav.models.precision import in_float32, lowered, raised
from aps_nav.models.walk import ANGLE_SIZE, MOVE_SIZE, Sight, View

_State = tuple[Tensor, Tensor]


def landmark_tokens(config: ModelConfig) -> Tensor:
    """(landmarks,) the number of each landmark's word in the vocabulary."""
    numbers = Vocabulary(config.vocabulary).numbers
    return torch.tensor([numbers[word] for word in config.senses.landmarks], dtype=torch.long)


class Eye(nn.Module):
    """Embeds a view, from features or from landmarks.

    Its channels enter through one linear map, the `basis`. For landmarks, that is built on the
    model's word vectors, if it `reads`, so that a sofa seen and the word "sofa" start out alike.
    """

    landmark_words: Tensor

    def __init__(self, config: ModelConfig, reads: bool = True) -> None:
        super().__init__()
        senses, sizes = config.senses, config.sizes
        self.register_buffer("landmark_words", landmark_tokens(config), persistent=False)
        self.channels = nn.Parameter(torch.randn(senses.channels, sizes.view) / senses.channels**0.5)
        self.meanings = nn.Linear(sizes.word, sizes.view, bias=False) if senses.landmarks and reads else None
        self.direction = nn.Linear(ANGLE_SIZE, sizes.view)
        self.dropout = Dropout(sizes.view_dropout)

    def basis(self, words: nn.Embedding | None = None) -> Tensor:
        """(F, view) the map from a view's channels to its embedding."""
        if self.meanings is None or words is None:
            return lowered(self.channels)
        return lowered(self.channels + self.meanings(words(self.landmark_words)))

    def forward(self, basis: Tensor, views: Tensor, angles: Tensor) -> Tensor:
        """(B, V * view) from `views` (B, V, F) and their `angles`."""
        return (self.dropout(views.to(basis.dtype) @ basis) + self.direction(angles.to(basis.dtype))).flatten(1)


class Eyes(Eye):
    """Embeds panoramas and moves too."""

    def __init__(self, config: ModelConfig, glimpses: int, reads: bool = True) -> None:
        super().__init__(config, reads)
        sizes = config.sizes
        self.glimpses = glimpses
        self.glimpse_size = glimpses * sizes.view
        self.query = nn.Linear(sizes.hidden, self.glimpse_size, bias=False)
        self.geometry = nn.Sequential(nn.Linear(MOVE_SIZE, sizes.action_size), nn.GELU())
        self.mix = nn.Linear(3 * sizes.view + sizes.action_size, sizes.hidden)
        self.refine = nn.Sequential(nn.GELU(), nn.Linear(sizes.hidden, sizes.hidden))

    def attend(self, basis: Tensor, state: Tensor, sight: Sight) -> Tensor:
        """(B, glimpse_size) equation 5: the views, weighted by their match with `state` (B, hidden).

        The map is linear, so the query and the weighted sum are projected instead of all the views.
        """
        views, angles = sight.views.to(basis.dtype), sight.view_angles.to(basis.dtype)
        query = self.query(state).unflatten(1, (self.glimpses, -1))
        scores = (query @ basis.T) @ views.mT + (query @ self.direction.weight) @ angles.mT
        weights = raised(scores).softmax(dim=-1)
        return self(basis, weights @ views, weights @ angles)

    def moves(self, basis: Tensor, sight: Sight) -> Tensor:
        """(B, C, hidden) the embedding of each move; zero in spare slots."""
        # An unknown far end is zero, so its part of `mix` is applied only to the others.
        view, possible = basis.shape[1], sight.possible
        near, far, shape = self.mix.weight.split([view, 2 * view, self.mix.in_features - 3 * view], dim=1)
        along, far_ends = (self.dropout(views.to(basis.dtype) @ basis) for views in (sight.along, sight.far_ends))
        geometry = self.geometry(sight.geometry.to(basis.dtype))
        packed = functional.linear(along, near, self.mix.bias).addmm(geometry, shape.T)
        packed = packed.index_add(0, sight.known, functional.linear(far_ends.flatten(1), far))
        packed = (packed + self.refine(packed)) * possible[sight.walkers, sight.slots, None]
        padded = packed.new_zeros(possible.numel(), packed.shape[1])
        return padded.index_copy(0, sight.walkers * possible.shape[1] + sight.slots, packed).unflatten(
            0, possible.shape
        )


class LowLevelActions(nn.Module):
    """A learned embedding for each of the six actions."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(ACTIONS, sizes.action_size))
        self.widen = nn.Linear(sizes.action_size, sizes.hidden)

    def forward(self, sight: View) -> Tensor:
        """(B, ACTIONS, hidden)."""
        return self.widen(self.table).expand(len(sight.possible), -1, -1)


class Lstm(nn.LSTM):
    """An LSTM over rows (B, L, inputs), never in mixed precision. Under any autocast, cuDNN's would be in float16."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__(inputs, hidden, batch_first=True)

    @in_float32()
    def forward(self, rows: Tensor, state: _State | None = None) -> tuple[Tensor, _State]:  # type: ignore[override]
        """(B, L, hidden), and the state to go on with."""
        return super().forward(raised(rows), state)


class BiLstm(nn.Module):
    """A bidirectional LSTM over padded rows. Two plain LSTMs are much faster on a CPU than packing."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.onward = Lstm(inputs, hidden // 2)
        self.backward = Lstm(inputs, hidden - hidden // 2)

    def forward(self, rows: Tensor, present: Tensor) -> Tensor:
        """(B, L, hidden) from `rows` (B, L, inputs), of which `present` (B, L) are not padding."""
        places = torch.arange(rows.shape[1], device=rows.device)
        flip = ((present.sum(dim=1, keepdim=True) - 1 - places) % rows.shape[1])[..., None]
        backward = self.backward(rows.gather(1, flip.expand_as(rows)))[0]
        return torch.cat([self.onward(rows)[0], backward.gather(1, flip.expand_as(backward))], dim=-1)


class Attention(nn.Module):
    """Blends each query with the part of a context that it matches."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.blend = nn.Linear(2 * hidden, hidden)

    def forward(self, queries: Tensor, context: Tensor, present: Tensor) -> Tensor:
        """(B, Q, hidden) from `queries` (B, Q, hidden) and `context` (B, L, hidden)."""
        found = read_context(self.query(queries), context, present)
        return torch.tanh(self.blend(torch.cat([found, queries], dim=-1)))


def read_context(query: Tensor, context: Tensor, present: Tensor) -> Tensor:
    """(B, Q, hidden) the `context` (B, L, hidden), weighted by its match with each `query` (B, Q, hidden)."""
    scores = (query @ context.mT).masked_fill(~present[:, None], -torch.inf)
    return raised(scores).softmax(dim=-1) @ context


def score_moves(query: Tensor, moves: Tensor, allowed: Tensor) -> Tensor:
    """(B, C) logits: the match of `query` (B, hidden) with each allowed move (B, C, hidden)."""
    return raised(moves @ query[..., None]).squeeze(-1).masked_fill(~allowed, -torch.inf)


def pick(moves: Tensor, slots: Tensor) -> Tensor:
    """(B, hidden) the embedding of each walker's chosen slot."""
    return moves.take_along_dim(slots[:, None, None], dim=1).squeeze(1)


def sample(logits: Tensor) -> Tensor:
    """(B,) one draw from each row's softmax, by the Gumbel trick, which needs no host sync."""
    noise = torch.empty_like(logits).exponential_().clamp_min(1e-20)
    return (logits.detach() - noise.log()).argmax(dim=-1)
