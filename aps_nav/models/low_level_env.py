"""The visuomotor action space of Anderson et al., 2018: one view at a time, and six low-level actions."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import pi, radians, tau
from typing import ClassVar

import torch
from torch import Tensor

from aps_nav.geometry import COLUMNS, VIEW_STEP
from aps_nav.models.graph_batch import NOWHERE, STOP
from aps_nav.models.walk import PanoramicEnv, View, encode_direction

FORWARD, LEFT, RIGHT, UP, DOWN = range(STOP + 1, STOP + 6)
ACTIONS = 6

_HALF_FIELD = radians(40)  # of a 640 x 480 view that is 60° high


@dataclass(frozen=True)
class LowLevelEnv(PanoramicEnv):
    """Walkers that turn and tilt in steps of 30°. `FORWARD` takes the edge that is nearest to the middle of the view.

    Unlike in MatterSim, a walker arrives level and facing along that edge, since a robot does.
    """

    MAX_STEPS: ClassVar[int] = 35
    ACTIONS_A_MOVE: ClassVar[int] = COLUMNS + 3

    tilt: Tensor  # (B,) -1, 0 or 1 steps up
    last: Tensor  # (B,) the action before

    @classmethod
    def of(cls, walk: PanoramicEnv) -> "LowLevelEnv":
        """The same walkers, each looking through its nearest level view."""
        level, flags = torch.zeros_like(walk.node), (walk.stopped, walk.mirrored, walk.unmapped)
        return cls(walk.world, walk.episodes, walk.trail, _snap(walk.yaw), *flags, level, level)

    def look(self) -> View:  # type: ignore[override]
        """The one view. In place of open floor, which landmarks do not show, it comes with the way ahead's angles."""
        world, rows = self.world, torch.arange(len(self.yaw), device=self.yaw.device)
        view = self._view % world.views.shape[1]  # landmarks have one view for each column
        is_open, free = self._ahead != STOP, torch.ones_like(self.stopped)
        possible = torch.stack([free, is_open, free, free, self.tilt < 1, self.tilt > -1], dim=1)
        possible[:, FORWARD:] &= ~self.stopped[:, None]
        angles = encode_direction(self._turns[rows, self._ahead], world.moves[self.node, self._ahead, 1])
        return View(world.views_at(self.node, view)[:, None], (angles * is_open[:, None])[:, None], possible)

    @property
    def action_keys(self) -> Tensor:
        """(B, ACTIONS) a number for each action from this view."""
        actions = self._view[:, None] * ACTIONS + torch.arange(ACTIONS, device=self.last.device)
        return self.world.keys[self.node, None] << 32 | actions

    def action_towards(self, nodes: Tensor) -> Tensor:
        """(B,) turn, then tilt, until `FORWARD` leads to each of `nodes`. If another edge hides it, take that."""
        slots = self.slot_towards(nodes)
        turn = self._turns.gather(1, slots[:, None])[:, 0]
        tilt = (self.world.moves[self.node, slots, 1] / VIEW_STEP).round().clamp(-1, 1) - self.tilt
        actions = torch.where(tilt == 0, FORWARD, torch.where(tilt > 0, UP, DOWN))
        leeway = torch.where(self._ahead == slots, VIEW_STEP, VIEW_STEP / 2 + 1e-4)
        actions = torch.where(turn.abs() > leeway, torch.where(turn > 0, LEFT, RIGHT), actions)
        return actions.masked_fill(slots == STOP, STOP)

    def actions_along(self, slots: Tensor) -> Tensor:
        """(B, ACTIONS) the actions that would move along any of the `slots` (B, C)."""
        actions = slots.new_zeros(len(slots), ACTIONS)
        actions[:, FORWARD] = slots.gather(1, self._ahead[:, None])[:, 0] & (self._ahead != STOP)
        return actions

    def fresh_turns(self) -> Tensor:
        """(B, ACTIONS) the actions that only turn or tilt, and do not undo the one before."""
        actions = torch.arange(ACTIONS, device=self.last.device)
        return (actions > FORWARD) & (actions != self.last[:, None] ^ 1)  # opposites differ only in the last bit

    def step(self, actions: Tensor) -> "LowLevelEnv":
        """Take one action each."""
        actions = actions.masked_fill(self.stopped, STOP)
        moving = actions == FORWARD
        moved = super().step(self._ahead * moving)
        turn = ((actions == LEFT).float() - (actions == RIGHT).float()) * self.hand * VIEW_STEP
        tilt = (self.tilt + (actions == UP).long() - (actions == DOWN).long()) * ~moving
        yaw = _snap(moved.yaw + turn)
        return replace(self, trail=moved.trail, yaw=yaw, stopped=actions == STOP, tilt=tilt, last=actions)

    @property
    def _view(self) -> Tensor:
        """(B,) which of the 36 views each walker looks through."""
        return ((pi / 2 - self.yaw) / VIEW_STEP).round().long() % COLUMNS + COLUMNS * (self.tilt + 1)

    @cached_property
    def _turns(self) -> Tensor:
        """(B, C) how far to its own left each edge is."""
        return ((self.world.moves[self.node, :, 0] - self.yaw[:, None] + pi) % tau - pi) * self.hand[:, None]

    @cached_property
    def _ahead(self) -> Tensor:
        """(B,) the slot that `FORWARD` takes; `STOP` if no edge is in view."""
        offsets = self._turns.hypot(self.world.moves[self.node, :, 1] - VIEW_STEP * self.tilt[:, None])
        offsets = offsets.masked_fill((self.targets == NOWHERE) | (self._turns.abs() > _HALF_FIELD), torch.inf)
        offsets[:, STOP] = tau
        return offsets.argmin(dim=1)


def _snap(yaw: Tensor) -> Tensor:
    return (yaw / VIEW_STEP).round() % COLUMNS * VIEW_STEP
