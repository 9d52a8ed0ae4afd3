"""The Adversarial Path Sampler (APS) of Fu et al., 2020: equations 4 to 6."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from aps_nav.models.config import ModelConfig
from aps_nav.models.graph_batch import NOWHERE, STOP
from aps_nav.models.layers import Eye, Eyes, LowLevelActions, pick, sample, score_moves
from aps_nav.models.syncs import can_end
from aps_nav.models.walk import PanoramicEnv, Teacher

MIN_MOVES, MAX_MOVES = 4, 6  # the range of R2R's paths

_PATIENCE = 6  # turns on one spot, after which a low-level sampler takes the next way on


class Sampler(nn.Module):
    """A recurrent policy that walks without an instruction, in the action `space` of its navigator."""

    def __init__(self, config: ModelConfig, space: type[PanoramicEnv] = PanoramicEnv) -> None:
        super().__init__()
        sizes, self._space = config.sizes, space
        self.eyes = Eyes(config, glimpses=1, reads=False) if space is PanoramicEnv else Eye(config, reads=False)
        self.actions = None if space is PanoramicEnv else LowLevelActions(sizes)
        self.history = nn.LSTMCell(sizes.view + sizes.hidden, sizes.hidden)
        self.intent = nn.Linear(sizes.hidden, sizes.hidden, bias=False)

    def forward(self, walk: PanoramicEnv, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Paths (B, T), padded with `NOWHERE`, and the log-probabilities (B,) of the actions that made them.

        A path has `lengths` (B,) moves, by default as many as one of R2R's, unless a dead end cuts it short.
        """
        wanted = torch.randint_like(walk.node, MIN_MOVES, MAX_MOVES + 1) if lengths is None else lengths

        def draw(walk: PanoramicEnv, logits: Tensor) -> tuple[Tensor, Tensor]:
            logits = logits.masked_fill(~_onward(walk, wanted), -torch.inf)
            return logits, sample(logits)

        walk, log_probability = self._unroll(walk, draw)
        return walk.paths, log_probability

    def log_likelihood(self, walk: PanoramicEnv, teacher: Teacher) -> Tensor:
        """(B,) of walking as the teacher says."""
        return self._unroll(walk, lambda walk, logits: (logits, walk.action_towards(teacher(walk))))[1]

    def _unroll(
        self, walk: PanoramicEnv, choose: Callable[[PanoramicEnv, Tensor], tuple[Tensor, Tensor]]
    ) -> tuple[PanoramicEnv, Tensor]:
        walk, basis = self._space.of(walk), self.eyes.basis()
        taken = basis.new_zeros(len(walk.node), self.history.hidden_size)
        state, log_probability = (taken, taken), torch.zeros_like(walk.yaw)
        for step in range(walk.MAX_STEPS):
            sight = walk.look()
            view, moves = self._see(basis, state[0], sight)  # equation 5
            state = self.history(torch.cat([view, taken], dim=1), state)  # equation 4
            logits, actions = choose(walk, score_moves(self.intent(state[0]), moves, sight.possible))  # equation 6
            actions = actions.masked_fill(walk.stopped, STOP)
            log_probability = log_probability + logits.log_softmax(dim=1).gather(1, actions[:, None])[:, 0]
            taken, walk = pick(moves, actions), walk.step(actions)
            if can_end(walk.stopped, step):
                break
        return walk, log_probability

    def _see(self, basis: Tensor, state: Tensor, sight: Any) -> tuple[Tensor, Tensor]:
        """The paper's v and u. A single view is v itself."""
        if isinstance(self.eyes, Eyes):
            return self.eyes.attend(basis, state, sight), self.eyes.moves(basis, sight)
        assert self.actions
        return self.eyes(basis, sight.views, sight.view_angles), self.actions(sight)


def count_moves(paths: Tensor) -> Tensor:
    """(B,) of `paths` (B, T)."""
    return (paths != NOWHERE).sum(dim=1) - 1


def full_length(paths: Tensor) -> Tensor:
    """(B,) the paths (B, T) that no dead end cut short. In a small building, they are the longest ones."""
    moves = count_moves(paths)
    return moves >= moves.max().clamp(max=MIN_MOVES)


def _onward(walk: PanoramicEnv, lengths: Tensor) -> Tensor:
    """(B, actions) those that lead on, or else stopping, once the path has its length or has no way on.

    The paper leaves the sampler free, and reports that it can learn to go back and forth. Here it
    may not step to a node that it could have reached from an earlier one, which rules that out.
    The rule reads only the neighbours of nodes on the path, so it is no shortest-path planner.

    The length is drawn, not chosen. A sampler that may stop learns that short paths score a higher
    mean loss, and a navigator that practises on those learns to stop early.
    """
    targets, paths = walk.targets, walk.paths
    earlier = (paths != NOWHERE) & (paths != walk.node[:, None])
    behind = walk.world.neighbours[paths].masked_fill(~earlier[..., None], NOWHERE).flatten(1)
    onward = (targets != NOWHERE) & ~(targets[:, :, None] == behind[:, None]).any(dim=2)
    onward &= (~walk.stopped & (count_moves(paths) < lengths))[:, None]
    onward[:, STOP] = False
    goes_on = onward.any(dim=1)
    allowed = walk.actions_along(onward)
    must_go = allowed.any(dim=1) & ((walk.trail == walk.node[:, None]).sum(dim=1) > _PATIENCE)
    allowed |= walk.fresh_turns() & (goes_on & ~must_go)[:, None]
    allowed[:, STOP] = ~goes_on
    return allowed
