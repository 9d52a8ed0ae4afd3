"""The follower's part in planning: it scores given routes, and searches for some of its own."""

from dataclasses import fields, replace
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.models.follower import Follower, Memory
from aps_nav.models.walk import Walk
from aps_nav.models.world import NOWHERE, STOP

WIDTH = 4
MAX_MOVES = 12

_MARGIN = 2.0  # nats behind the best at which a route is given up
_Batch = TypeVar("_Batch", Walk, Memory)


def score_and_search(follower: Follower, tokens: Tensor, start: Walk, paths: Tensor) -> tuple[Tensor, Tensor]:
    """Paths (K + W, T'): the K `paths`, then up to `WIDTH` from a beam search; and their log-probabilities.

    `start` holds one walker, and `tokens` (1, L) one text. The search never returns to a node, nor passes a frontier.
    """
    given, rows = len(paths), torch.zeros(len(paths) + WIDTH, dtype=torch.long)
    walk, memory = _select(start, rows), _select(follower.read(tokens), rows)
    totals = torch.zeros(len(rows))
    totals[given + 1 :] = -torch.inf
    following = functional.pad(paths[:, 1:], (0, MAX_MOVES + 1), value=NOWHERE)
    while not (walk.stopped | totals.isinf()).all():
        moves = walk.trail.shape[1] - 1
        logits, memory = follower(memory, walk.look())
        gains = totals[:, None] + logits.log_softmax(dim=1)
        targets = walk.targets[given:]
        barred = (targets[:, :, None] == walk.trail[given:, None]).any(dim=2) | ~walk.world.charted[targets]
        barred |= moves >= MAX_MOVES
        barred[:, STOP] = False
        best, choices = gains[given:].masked_fill(barred, -torch.inf).flatten().topk(WIDTH)
        best = best.masked_fill(best < best[0] - _MARGIN, -torch.inf)
        forced = walk.slot_towards(functional.pad(following[:, moves], (0, WIDTH), value=NOWHERE))[:given]
        rows = torch.cat([torch.arange(given), given + choices // gains.shape[1]])
        slots = torch.cat([forced, (choices % gains.shape[1]).masked_fill(best.isinf(), STOP)])
        totals = torch.cat([gains[torch.arange(given), forced], best])
        walk, memory = _select(walk, rows).step(slots), _select(memory, rows).after(slots)
    trails = walk.trail.clone()
    trails[:, 1:][trails[:, 1:] == trails[:, :-1]] = NOWHERE
    return trails[totals.isfinite()], totals[totals.isfinite()]


def score_openings(follower: Follower, tokens: Tensor, start: Walk, paths: Tensor) -> Tensor:
    """(K,) the log-probability that the route begins with each of the `paths`, wherever it goes from there."""
    rows = torch.zeros(len(paths), dtype=torch.long)
    walk, memory, totals = _select(start, rows), _select(follower.read(tokens), rows), torch.zeros(len(paths))
    for following in paths[:, 1:].unbind(dim=1):
        logits, memory = follower(memory, walk.look())
        slots = walk.slot_towards(following)
        totals -= functional.cross_entropy(logits, slots, reduction="none") * (following != NOWHERE)
        walk, memory = walk.step(slots), memory.after(slots)
    return totals


def _select(batch: _Batch, rows: Tensor) -> _Batch:
    """Some rows of every tensor that has a row for each walker."""
    values = {field.name: getattr(batch, field.name) for field in fields(batch) if field.name not in ("world", "basis")}
    chosen = {
        name: value[rows] if isinstance(value, Tensor) else tuple(part[rows] for part in value)
        for name, value in values.items()
    }
    return replace(batch, **chosen)  # type: ignore[arg-type]
