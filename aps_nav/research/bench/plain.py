"""The baseline for a training step: the follower's equations as one would first write them, on its own weights.

It embeds all 36 views at each step, and keeps finished episodes in the batch. It calls only torch's own layers, so it
is also an independent check of the follower, the environment and the loss.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.language.vocabulary import PAD
from aps_nav.models.follower import Follower
from aps_nav.models.walk import PanoramicEnv
from aps_nav.research.bench.plain_environment import Attempt, Glance

Chooser = Callable[[Tensor], list[int]]  # from a step's logits (B, C), each episode's move

_IGNORED = -100


def draw_moves(logits: Tensor) -> list[int]:
    """Student forcing."""
    return torch.multinomial(logits.detach().softmax(dim=1), 1)[:, 0].tolist()


def plain_loss(model: Follower, attempts: Sequence[Attempt], tokens: Tensor, choose: Chooser = draw_moves) -> Tensor:
    """The mean cross-entropy with the teacher, over every step of the B `attempts` at following `tokens` (B, L)."""

    def drop(values: Tensor) -> Tensor:
        return functional.dropout(values, model.dropout.p, model.training)

    padding = tokens == PAD
    context = drop(_encode(model, drop(model.words(tokens)), (~padding).sum(dim=1)))
    focus = hidden = torch.tanh(model.opening(context[:, 0]))
    taken = cell = torch.zeros_like(hidden)
    total, count = hidden.new_zeros(()), 0
    for _ in range(PanoramicEnv.MAX_STEPS):
        glimpse, moves, possible = _see(model, focus, [attempt.observe() for attempt in attempts])
        hidden, cell = model.decoder(drop(torch.cat([taken, glimpse, focus], dim=1)), (hidden, cell))

        state = drop(hidden)
        matches = torch.bmm(model.attention.query(state)[:, None], context.mT)
        words = torch.bmm(matches.masked_fill(padding[:, None], -torch.inf).softmax(dim=2), context)[:, 0]
        focus = torch.tanh(model.attention.blend(torch.cat([words, state], dim=1)))
        logits = torch.bmm(moves, model.intent(drop(focus))[:, :, None])[:, :, 0].masked_fill(~possible, -torch.inf)

        wanted = [_IGNORED if attempt.has_stopped else attempt.best_move() for attempt in attempts]
        total = total + functional.cross_entropy(logits, tokens.new_tensor(wanted), reduction="sum")
        count += len(wanted) - wanted.count(_IGNORED)
        chosen = choose(logits)
        taken = moves[range(len(chosen)), chosen]
        for attempt, move in zip(attempts, chosen, strict=True):
            attempt.step(move)
        if all(attempt.has_stopped for attempt in attempts):
            break
    return total / count


def _encode(model: Follower, words: Tensor, lengths: Tensor) -> Tensor:
    """(B, L, hidden) from `words` (B, L, word), read in both directions."""
    places = torch.arange(words.shape[1], device=words.device)
    mirrored = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)[..., None]
    backward = model.encoder.backward(words.take_along_dim(mirrored, dim=1))[0].take_along_dim(mirrored, dim=1)
    return torch.cat([model.encoder.onward(words)[0], backward], dim=2)


def _see(model: Follower, focus: Tensor, glances: Sequence[Glance]) -> tuple[Tensor, Tensor, Tensor]:
    """The attended views (B, glimpses * view), the moves (B, C, hidden), and which of those are possible (B, C)."""
    eyes = model.eyes

    def drop(values: Tensor) -> Tensor:
        return functional.dropout(values, eyes.dropout.p, model.training)

    def send(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(focus.device)

    features, angles, views, geometry, far_ends = zip(*glances, strict=True)
    seen, directions = send(np.stack(features)) @ eyes.channels, eyes.direction(send(np.stack(angles)))
    queries = eyes.query(focus).view(len(glances), eyes.glimpses, -1)
    weights = torch.bmm(queries, (seen + directions).mT).softmax(dim=2)
    glimpse = (drop(torch.bmm(weights, seen)) + torch.bmm(weights, directions)).flatten(1)

    # Only real moves are embedded, and the view along each is one of those above.
    counts = np.array([len(each) for each in views])
    possible = np.arange(counts.max()) < counts[:, None]
    rows, slots = map(send, possible.nonzero())
    along, beyond = seen[rows, send(np.concatenate(views))], send(np.concatenate(far_ends)) @ eyes.channels
    scenery = drop(torch.cat([along, beyond.flatten(1)], dim=1))
    mixed = eyes.mix(torch.cat([scenery, eyes.geometry(send(np.concatenate(geometry)))], dim=1))
    moves = mixed.new_zeros(*possible.shape, mixed.shape[1]).index_put((rows, slots), mixed + eyes.refine(mixed))
    return glimpse, moves, send(possible)
