"""The follower's part in planning: it scores given routes, and searches for some of its own."""

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.models.graph_batch import NOWHERE, STOP
from aps_nav.models.policy import Policy
from aps_nav.models.walk import PanoramicEnv

WIDTH = 4
MAX_MOVES = 12

_MARGIN = 2.0  # nats behind the best at which a route is given up


def score_and_search(follower: Policy, tokens: Tensor, start: PanoramicEnv, paths: Tensor) -> tuple[Tensor, Tensor]:
    """Paths (K + W, T'): the K `paths`, then up to `WIDTH` from a beam search; and their log-probabilities.

    `start` holds one walker, and `tokens` (1, L) one text. The search never returns to a node, nor passes a frontier.
    An atlas guides the search, but is left out of the log-probabilities: it was learned from the speaker, which has
    its own say in the ranking.
    """
    given, rows = len(paths), torch.zeros(len(paths) + WIDTH, dtype=torch.long)
    walk, memory = follower.embody(start).rows(rows), follower.read(tokens).rows(rows)
    totals, plain = torch.zeros(2, len(rows))
    totals[given + 1 :] = -torch.inf
    following = functional.pad(paths[:, 1:], (0, MAX_MOVES + 1), value=NOWHERE)
    while not (walk.stopped | totals.isinf()).all():
        moves = walk.trail.shape[1] - 1
        logits, memory = follower(memory, walk.look())
        gains = totals[:, None] + follower.with_adapter(logits, memory, walk).log_softmax(dim=1)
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
        plain = plain[rows] + logits.log_softmax(dim=1)[rows, slots]
        walk, memory = walk.rows(rows).step(slots), memory.rows(rows).after(slots)
    return walk.paths[totals.isfinite()], plain[totals.isfinite()]


def score_openings(follower: Policy, tokens: Tensor, start: PanoramicEnv, paths: Tensor) -> Tensor:
    """(K,) the log-probability that the route begins with each of the `paths`, wherever it goes from there."""
    rows = torch.zeros(len(paths), dtype=torch.long)
    walk, memory, totals = follower.embody(start).rows(rows), follower.read(tokens).rows(rows), torch.zeros(len(paths))
    for following in paths[:, 1:].unbind(dim=1):
        logits, memory = follower(memory, walk.look())
        slots = walk.slot_towards(following)
        totals -= functional.cross_entropy(logits, slots, reduction="none") * (following != NOWHERE)
        walk, memory = walk.step(slots), memory.after(slots)
    return totals
