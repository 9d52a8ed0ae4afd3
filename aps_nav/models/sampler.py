"""The Adversarial Path Sampler (APS) of Fu et al., 2020: equations 4 to 6."""

import torch
from torch import Tensor, nn

from aps_nav.models.config import ModelConfig
from aps_nav.models.layers import Eyes, pick, sample, score_moves
from aps_nav.models.walk import Walk
from aps_nav.models.world import NOWHERE, STOP

MIN_MOVES, MAX_MOVES = 4, 6  # the range of R2R's paths


class Sampler(nn.Module):
    """A recurrent policy that walks without an instruction."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        hidden = config.sizes.hidden
        self.eyes = Eyes(config, glimpses=1)
        self.eyes.meanings = None  # it has no word vectors
        self.history = nn.LSTMCell(self.eyes.glimpse_size + hidden, hidden)
        self.intent = nn.Linear(hidden, hidden, bias=False)

    def forward(self, walk: Walk, given: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Paths (B, MAX_MOVES + 1), padded with `NOWHERE`, and their log-probabilities (B,).

        The paths are sampled, unless `given` (B, T) names the ones to take.
        """
        basis = self.eyes.basis()
        taken = basis.new_zeros(len(walk.node), self.history.hidden_size)
        state = (taken, taken)
        log_probability = basis.new_zeros(len(walk.node))
        path = [walk.node]
        lengths = torch.randint_like(walk.node, MIN_MOVES, MAX_MOVES + 1)
        for step in range(MAX_MOVES if given is None else given.shape[1] - 1):
            sight = walk.look()
            view = self.eyes.attend(basis, state[0], sight)  # equation 5
            state = self.history(torch.cat([view, taken], dim=1), state)  # equation 4
            moves = self.eyes.moves(basis, sight)
            allowed = sight.possible & _onward(walk, step >= lengths) if given is None else sight.possible
            logits = score_moves(self.intent(state[0]), moves, allowed)  # equation 6
            slots = sample(logits) if given is None else walk.slot_towards(given[:, step + 1])
            log_probability = log_probability + logits.log_softmax(dim=1).gather(1, slots[:, None])[:, 0]
            taken, walk = pick(moves, slots), walk.step(slots)
            path.append(walk.node.masked_fill(walk.stopped, NOWHERE))
        return torch.stack(path, dim=1), log_probability


def full_length(paths: Tensor) -> Tensor:
    """(B,) the paths (B, T) that no dead end cut short. In a small building, they are the longest ones."""
    moves = (paths != NOWHERE).sum(dim=1) - 1
    return moves >= moves.max().clamp(max=MIN_MOVES)


def _onward(walk: Walk, is_long_enough: Tensor) -> Tensor:
    """(B, C) the moves that lead on, or else stopping, once the path has its length or has no way on.

    The paper leaves the sampler free, and reports that it can learn to go back and forth. Here it
    may not step to a node that it could have reached from an earlier one, which rules that out.
    The rule reads only the neighbours of nodes on the path, so it is no shortest-path planner.

    The length is drawn, not chosen. A sampler that may stop learns that short paths score a higher
    mean loss, and a navigator that practises on those learns to stop early.
    """
    targets = walk.targets
    behind = walk.world.neighbours[walk.trail[:, :-1]].flatten(1)
    onward = (targets != NOWHERE) & ~(targets[:, :, None] == behind[:, None]).any(dim=2)
    onward &= ~(walk.stopped | is_long_enough)[:, None]
    onward[:, STOP] = False
    onward[:, STOP] = ~onward.any(dim=1)
    return onward
