"""What every navigator network offers: it reads an instruction, and then scores actions one step at a time."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from aps_nav.language.vocabulary import PAD
from aps_nav.models.batches import Batch
from aps_nav.models.config import ModelConfig
from aps_nav.models.dropout import Dropout
from aps_nav.models.edge_adapter import EdgeAdapter
from aps_nav.models.graph_batch import STOP
from aps_nav.models.layers import BiLstm, Eye, pick
from aps_nav.models.precision import lowered, raised
from aps_nav.models.walk import PanoramicEnv


@dataclass(frozen=True)
class Memory(Batch):
    """What a policy carries from one step to the next."""

    SHARED: ClassVar[tuple[str, ...]] = ("basis",)

    basis: Tensor  # (F, view)
    context: Tensor  # (B, L, hidden) the encoded instruction
    present: Tensor  # (B, L) bool
    state: tuple[Tensor, Tensor]  # (B, hidden) each
    focus: Tensor  # (B, hidden) the state, blended with the words that it attended to
    moves: Tensor  # (B, actions, hidden) the actions last on offer
    taken: Tensor  # (B, hidden) the action last taken

    def after(self, actions: Tensor) -> "Memory":
        """The memory once `actions` (B,) have been taken."""
        return replace(self, taken=pick(self.moves, actions))


class Policy(nn.Module):
    """A subclass sets `eyes` and writes `forward`. Training, the APS and the planners need nothing else of it.

    The originals' encoders read in one direction; this one reads in both.
    """

    SPACE: ClassVar[type[PanoramicEnv]] = PanoramicEnv  # its action space
    IS_REINFORCED: ClassVar[bool] = False  # its training ends with reinforcement learning

    eyes: Eye

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        sizes = config.sizes
        self._uses_map = config.uses_map
        self.words = nn.Embedding(len(config.vocabulary), sizes.word, padding_idx=PAD)
        self.encoder = BiLstm(sizes.word, sizes.hidden)
        self.opening = nn.Linear(sizes.hidden, sizes.hidden)
        self.dropout = Dropout(sizes.dropout)
        self.atlas: EdgeAdapter | None = None  # added by adaptation to a site; the name is a key in saved weights

    def embody(self, walk: PanoramicEnv) -> PanoramicEnv:
        """The walkers in its action space, and shown no more than it was trained on."""
        return self.SPACE.of(replace(walk, unmapped=walk.unmapped | (not self._uses_map)))

    def read(self, tokens: Tensor) -> Memory:
        """Begin to follow `tokens` (B, L)."""
        present = tokens != PAD
        context = self.dropout(lowered(self.encoder(self.dropout(self.words(tokens)), present)))
        hidden = torch.tanh(self.opening(context[:, 0]))
        nothing = torch.zeros_like(hidden)
        basis = self.eyes.basis(self.words)
        return Memory(basis, context, present, (hidden, nothing), hidden, nothing[:, None], nothing)

    def forward(self, memory: Memory, sight: Any) -> tuple[Tensor, Memory]:
        """Logits (B, actions), -inf where `sight.possible` is false, and the memory to go on with."""
        raise NotImplementedError

    def consider(self, memory: Memory, walk: PanoramicEnv) -> tuple[Tensor, Memory]:
        """`forward` on what the embodied walkers see, plus any edge adapter's correction."""
        logits, memory = self(memory, walk.look())
        return self.with_adapter(raised(logits), memory, walk), memory

    def with_adapter(self, logits: Tensor, memory: Memory, walk: PanoramicEnv) -> Tensor:
        """The `logits` that came with `memory`, plus any edge adapter's correction."""
        return logits + self.atlas(walk.action_keys, memory.focus) if self.atlas else logits

    def move_greedily(self, memory: Memory, walk: PanoramicEnv) -> tuple[PanoramicEnv, Memory, Tensor]:
        """Take the likeliest actions until each walker is at a node that is new to it, or has stopped.

        Also gives (B,) the log-probability of those actions. No turn undoes the last, and after a full circle it stops.
        """
        is_new = (walk.targets[:, :, None] != walk.trail[:, None]).all(dim=2)
        body, total = self.embody(walk), memory.focus.new_zeros(len(walk.node))
        deciding = torch.ones_like(walk.stopped)
        for step in range(body.ACTIONS_A_MOVE):
            logits, seen = self.consider(memory, body)
            allowed = body.actions_along(is_new) | body.fresh_turns()
            allowed[:, STOP] = True
            actions = logits.masked_fill(~allowed, -torch.inf).argmax(dim=1)
            total = total + pick(logits.log_softmax(dim=1)[..., None], actions)[:, 0].masked_fill(~deciding, 0)
            memory = seen.after(actions).where(deciding, memory) if step else seen.after(actions)
            body = body.step(actions.masked_fill(~deciding, STOP))
            deciding = ~body.stopped & (body.node == walk.node)
            if not deciding.any():
                break
        return walk.step(walk.slot_towards(body.node)), memory, total

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *others: Any) -> None:
        """An edge adapter's size depends on its site, so it is built anew from the weights being loaded."""
        own = f"{prefix}atlas."
        parts = {name.removeprefix(own): value for name, value in state.items() if name.startswith(own)}
        self.atlas = EdgeAdapter(**parts) if parts else None
        super()._load_from_state_dict(state, prefix, *others)
