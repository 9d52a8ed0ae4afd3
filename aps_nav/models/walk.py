"""The batched environment: B episodes that look and step together, as tensor operations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.models.batches import Batch
from aps_nav.models.graph_batch import NOWHERE, STOP, GraphBatch
from aps_nav.models.precision import in_float32
from aps_nav.models.syncs import is_free_to_read, rows_to_do

ANGLE_SIZE = 6
MOVE_SIZE = ANGLE_SIZE + 7

TYPICAL_LENGTH = 2.3  # metres, and
TYPICAL_DEGREE = 4.0  # edges a viewpoint, in R2R
MAX_RATIO = 3.0  # so that a graph unlike R2R's still gives inputs of a familiar size


@dataclass(frozen=True)
class View:
    """What B walkers see, in any action space."""

    views: Tensor  # (B, V, F)
    view_angles: Tensor  # (B, V, ANGLE_SIZE) relative to the walker
    possible: Tensor  # (B, actions) bool


@dataclass(frozen=True)
class Sight(View):
    """Whole panoramas. The moves are in one list of M, which on a CPU leaves out the spare slots: most of them."""

    walkers: Tensor  # (M,) whose move each is
    slots: Tensor  # (M,) and in which slot
    geometry: Tensor  # (M, MOVE_SIZE)
    along: Tensor  # (M, F) the view along the move
    known: Tensor  # (K,) the moves whose far end may be known; with no map, those are few
    far_ends: Tensor  # (K, 2, F) the mean view there and the one onward; zero if unknown

    @property
    @in_float32()
    def scenery(self) -> Tensor:
        """(M, 3, F) each move's view and its far end, in one table."""
        far_ends = self.far_ends.new_zeros(len(self.along), *self.far_ends.shape[1:])
        return torch.cat([self.along[:, None], far_ends.index_copy(0, self.known, self.far_ends)], dim=1)


@dataclass(frozen=True)
class PanoramicEnv(Batch):
    """The state of B episodes, in the panoramic action space: an action is a slot. One that has stopped stays."""

    SHARED: ClassVar[tuple[str, ...]] = ("world",)
    MAX_STEPS: ClassVar[int] = 10  # of an episode in training
    ACTIONS_A_MOVE: ClassVar[int] = 1  # at most, from one node to the next

    world: GraphBatch
    episodes: Tensor  # (B,) each walker's row in the batch that it began in
    trail: Tensor  # (B, T) the node after each action so far, the last being the present one
    yaw: Tensor  # (B,)
    stopped: Tensor  # (B,) bool
    mirrored: Tensor  # (B,) bool: sees the building with left and right swapped
    unmapped: Tensor  # (B,) bool: knows nothing of nodes that it has not stood on

    @classmethod
    def begin(cls, world: GraphBatch, nodes: Tensor, yaw: Tensor) -> "PanoramicEnv":
        """Walkers at `nodes` (B,), facing `yaw` (B,)."""
        no = torch.zeros_like(nodes, dtype=torch.bool)
        return PanoramicEnv(world, torch.arange(len(nodes), device=nodes.device), nodes[:, None], yaw, no, no, no)

    @classmethod
    def of(cls, walk: "PanoramicEnv") -> "PanoramicEnv":
        """The walkers, in this action space."""
        return walk

    @property
    def hand(self) -> Tensor:
        """(B,) -1 for a mirrored walker, and else 1."""
        return 1 - 2 * self.mirrored.float()

    @property
    def paths(self) -> Tensor:
        """(B, T') the nodes so far, without standing still, and padded with `NOWHERE`."""
        still = functional.pad(self.trail[:, 1:] == self.trail[:, :-1], (1, 0))
        paths = self.trail.masked_fill(still, NOWHERE).gather(1, still.int().argsort(dim=1, stable=True))
        return paths[:, : int((~still).sum(dim=1).max())] if is_free_to_read(paths) else paths

    @property
    def node(self) -> Tensor:
        """(B,) where each walker stands."""
        return self.trail[:, -1]

    @property
    def targets(self) -> Tensor:
        """(B, C) the node to which each slot leads."""
        return self.world.neighbours[self.node]

    @property
    def action_keys(self) -> Tensor:
        """(B, actions) a number for each action from here, which stays the same as the site grows."""
        return self.world.keys[self.node, None] << 32 | self.world.keys[self.targets]

    def slot_towards(self, nodes: Tensor) -> Tensor:
        """(B,) the slot that leads to each of `nodes`; `STOP` for the present node or `NOWHERE`."""
        return ((self.targets == nodes[:, None]) & (nodes != NOWHERE)[:, None]).int().argmax(dim=1)

    def action_towards(self, nodes: Tensor) -> Tensor:
        """(B,) the next action on the way to each of `nodes`, which are neighbours; else `STOP`."""
        return self.slot_towards(nodes)

    def actions_along(self, slots: Tensor) -> Tensor:
        """(B, actions) the actions that would move along any of the `slots` (B, C)."""
        return functional.pad(slots[:, STOP + 1 :], (STOP + 1, 0))

    def fresh_turns(self) -> Tensor:
        """(B, actions) the actions that only turn. Here there are none."""
        return torch.zeros_like(self.targets, dtype=torch.bool)

    def step(self, slots: Tensor) -> "PanoramicEnv":
        """Take one move each, and turn to face along it."""
        slots = slots.masked_fill(self.stopped, STOP)
        stopped = slots == STOP
        yaw = torch.where(stopped, self.yaw, self.world.moves[self.node, slots, 0])
        trail = torch.cat([self.trail, self.world.neighbours[self.node, slots][:, None]], dim=1)
        return replace(self, trail=trail, yaw=yaw, stopped=stopped)

    @in_float32()
    def look(self) -> Sight:
        """The panorama and the possible moves, relative to each walker."""
        world, targets = self.world, self.targets
        possible = (targets != NOWHERE) & ~self.stopped[:, None]
        possible[:, STOP] = True
        cells = rows_to_do(possible.flatten())
        walkers, slots = cells // possible.shape[1], cells % possible.shape[1]
        origin, target = self.node[walkers], targets[walkers, slots]
        moving = slots != STOP
        visited = (self.trail[walkers] == target[:, None]).any(dim=1)
        known = world.observed[target] & (visited | ~self.unmapped[walkers])

        # Stopping is scored as a move of no length, straight ahead, whose far end is here.
        hand = self.hand
        view_yaws = (world.view_angles[:, 0] - self.yaw[:, None]) * hand[:, None]
        view_angles = encode_direction(view_yaws, world.view_angles[:, 1].expand_as(view_yaws))
        facing = (view_angles[..., 1] + view_angles[..., 3]).argmax(dim=1)
        view = torch.where(moving, world.move_views[origin, slots], facing[walkers])
        yaw, elevation, length, rise = world.moves[origin, slots].unbind(dim=1)
        turn = (yaw - self.yaw[walkers]) * hand[walkers] * moving
        scalars = [
            length / TYPICAL_LENGTH,
            rise,
            world.degrees[target] * known / TYPICAL_DEGREE,
            world.coverage[origin],
            known.float(),
            (visited & moving).float(),
            (~moving).float(),
        ]
        ratios = torch.stack(scalars, dim=1).clamp(-MAX_RATIO, MAX_RATIO)
        rows = rows_to_do(known)
        ends = target[rows].clamp_min(0)  # a spare slot leads NOWHERE
        far_ends = torch.stack([world.summaries.index_select(0, ends), world.views_at(ends, view[rows])], dim=1)
        return Sight(
            views=world.views.index_select(0, self.node),
            view_angles=view_angles,
            possible=possible,
            walkers=walkers,
            slots=slots,
            geometry=torch.cat([encode_direction(turn, elevation), ratios], dim=1),
            along=world.views_at(origin, view),
            known=rows,
            far_ends=far_ends * known[rows, None, None],
        )


# The node to which each walker should step next: its own to stop, or `NOWHERE` if there is nothing to teach it.
Teacher = Callable[[PanoramicEnv], Tensor]


def encode_direction(yaw: Tensor, elevation: Tensor) -> Tensor:
    """(..., ANGLE_SIZE) a direction as sines and cosines, which are continuous where the angle wraps."""
    angles = torch.stack([yaw, elevation, 2 * yaw], dim=-1)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2)
