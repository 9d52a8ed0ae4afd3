"""The loop of Algorithm 1 (lines 11 to 19), in which the sampler and the navigator compete; and its control."""

from collections.abc import Callable
from dataclasses import dataclass, field

import safetensors.torch
import torch
from torch import Tensor

from aps_nav.models.ranks import ALONE, Ranks
from aps_nav.models.sampler import MAX_MOVES, MIN_MOVES, count_moves
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.examples import Examples, path_ends, random_starts
from aps_nav.training.imitation import Losses
from aps_nav.training.layouts import Layout

# From walkers and the moves wanted (B,): paths (B, T), of which only the ends count, and their log-probabilities.
Proposer = Callable[[PanoramicEnv, Tensor], tuple[Tensor, Tensor]]
Describer = Callable[[PanoramicEnv, Tensor], Tensor]  # the frozen speaker: tokens for paths
NavigatorLoss = Callable[[Examples], Losses]  # all that the loop knows of a navigator

_DRAWS = 12  # at most, each of three times as many paths as are wanted


@dataclass
class AdversarialBuffer:
    """What the loop accumulates: the sampled pairs, and the navigator's mean loss in each round."""

    pairs: list[Examples] = field(default_factory=list)
    past_losses: list[float] = field(default_factory=list)
    ranks: Ranks = ALONE  # that play together

    def record(self, pairs: Examples, loss: float) -> None:
        """Add one round, with what the other processes played in it."""
        self.past_losses += self.ranks.mean([loss])
        if self.ranks.size == 1:
            self.pairs.append(pairs)
            return
        own = safetensors.torch.save({name: table.contiguous() for name, table in pairs.tables.items()})
        for tables in map(safetensors.torch.load, self.ranks.exchange(own)):
            self.pairs.append(Examples(**{name: table.to(pairs.yaw.device) for name, table in tables.items()}))


def adversarial_round(
    propose: Proposer, describe: Describer, loss: NavigatorLoss, layout: Layout, contest: AdversarialBuffer, batch: int
) -> tuple[Tensor, Tensor]:
    """Play one round. Returns the navigator's loss and the sampler's, each to be minimised."""
    start, paths, log_probability = draw_paths(propose, layout, batch)  # line 12
    pairs = Examples(paths, start.yaw, describe(start, paths))  # line 13
    losses = loss(pairs)  # line 14

    reward, past = losses.each(), contest.past_losses
    baseline = sum(past) / len(past) if past else reward.mean()
    sampler_loss = -torch.mean(log_probability * (reward - baseline))  # equation 8

    contest.record(pairs, reward.mean().item())  # line 18
    return losses.mean(), sampler_loss  # lines 16 and 17


def draw_paths(propose: Proposer, layout: Layout, count: int) -> tuple[PanoramicEnv, Tensor, Tensor]:
    """Walkers, their shortest paths (section 3.4), and the log-probabilities of the paths that those came from.

    Equal shares have 4, 5 and 6 moves, whoever proposes them, and a path that straightening shortens is passed over.
    So the sampler gains nothing by length, and the control's paths are as long as its own.
    """
    kinds, pools = torch.arange(MIN_MOVES, MAX_MOVES + 1, device=layout.world.device), []
    for _ in range(_DRAWS):
        start = random_starts(layout.world, len(kinds) * count)
        sampled, log_probability = propose(start, kinds.repeat(count))
        faults = (count_moves(layout.shortest.straighten(sampled)) - kinds.repeat(count)).abs().view(count, -1)
        pools.append((start.node, start.yaw, path_ends(sampled), log_probability, faults))
        nodes, yaws, ends, log_probabilities, faults = map(torch.cat, zip(*pools, strict=True))
        places = (faults == 0).cumsum(dim=0)  # among the good paths of each length
        if places[-1].min() * len(kinds) >= count:
            break
    kept = (places + faults * len(nodes)).flatten().argsort(stable=True)[:count]  # good paths first, then the closest
    paths = layout.shortest.straighten(torch.stack([nodes[kept], ends[kept]], dim=1))
    # What counts is a path's probability given that it is kept. `condition` has the gradient of log P(kept).
    # Without it, a baseline that lags behind the rewards would teach the sampler to propose paths that are rejected.
    is_good = faults == faults.amin(dim=0)
    condition = ((log_probabilities.view_as(faults) * is_good).sum(dim=0) / is_good.sum(dim=0))[kept % len(kinds)]
    return PanoramicEnv.begin(layout.world, nodes[kept], yaws[kept]), paths, log_probabilities[kept] - condition


def random_paths(layout: Layout) -> Proposer:
    """The control, as in Speaker-Follower: any shortest path of the right length is as likely as any other."""

    def propose(start: PanoramicEnv, lengths: Tensor) -> tuple[Tensor, Tensor]:
        ends = layout.shortest.draw_ends(start.node, lengths)
        return torch.stack([start.node, ends], dim=1), torch.zeros_like(start.yaw)

    return propose
