"""What a walker has done and sees at each step of a tree, as the speaker and the aligners read it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.language.vocabulary import END, UNKNOWN
from aps_nav.models.config import ModelConfig
from aps_nav.models.dropout import Dropout
from aps_nav.models.layers import landmark_tokens
from aps_nav.models.precision import in_float32, lowered
from aps_nav.models.tree import Tree
from aps_nav.models.walk import MAX_RATIO, TYPICAL_DEGREE, TYPICAL_LENGTH

# A glance is the views pooled in one direction: ahead, left, behind and right on arrival; along the move, as seen
# before it; and over the neighbouring viewpoints.
GLANCES = 6
ROOM_TYPES = 32  # at most

_SIDES = 4
_GEOMETRY = 71
_TRIP = 10.0  # metres
_STOREY = 3.0  # metres
_TUNED_WORDS = 600  # the commonest words learn a correction to their vectors


@dataclass(frozen=True)
class StepFeatures:
    """A tree's steps, relative to the walker. Any table of the views can be read through `glance`."""

    tree: Tree
    weights: Tensor  # (n, GLANCES - 1, V) of the views in each direction
    geometry: Tensor  # (n, _GEOMETRY)

    @classmethod
    @in_float32()
    def of(cls, tree: Tree) -> "StepFeatures":
        """Work out the directions and the geometry of every step."""
        world, nodes, parents, yaws = tree.world, tree.nodes, tree.parents, tree.yaws
        hand = tree.start.hand[tree.walkers]
        view_yaws = (world.view_angles[:, 0] - yaws[:, None]) * hand[:, None]
        sides = torch.arange(_SIDES, device=world.device) * math.tau / _SIDES
        facing = (view_yaws[:, None] - sides[:, None]).cos().clamp_min(0)
        weights = functional.normalize(torch.cat([facing**2, facing[:, :1] ** 8], dim=1), p=1, dim=2)
        seen, moved = tree.seen, tree.depths > 0
        weights = weights * torch.stack([seen, seen, seen, seen, seen[parents] & moved], dim=1)[..., None]

        turn, bend, swing = ((yaws - yaws[earlier]) * hand for earlier in (parents, parents[parents], tree.walkers))
        angles = torch.stack([turn, 2 * turn, 3 * turn, bend, 2 * bend, swing], dim=1)
        rise, gone = tree.offsets[:, 2], tree.points - tree.points[tree.walkers]
        facts = [
            (turn + math.pi) % math.tau / math.pi - 1,
            tree.offsets.norm(dim=1) / TYPICAL_LENGTH,
            (3 * rise).tanh(),
            (3 * rise).tanh().abs(),
            gone[:, 2] / _STOREY,
            *(world.storeys[nodes].T * tree.surrounded / _STOREY),
            world.degrees[nodes] * seen / TYPICAL_DEGREE,
            world.coverage[nodes[tree.walkers]],
            world.coverage[nodes[tree.walkers]] > 0,
            ~moved,
            tree.depths == 1,
            tree.depths == 2,
            seen,
            tree.surrounded,
        ]
        ratios = torch.stack([fact.float() for fact in facts], dim=1).clamp(-MAX_RATIO, MAX_RATIO)
        exits = _pool(weights, world.exits[nodes], world.exits[nodes[parents]]).flatten(1)
        reach = _pool(weights, world.reach[nodes], world.reach[nodes[parents]]).flatten(1) * tree.surrounded[:, None]
        aside = (torch.atan2(gone[:, 1], gone[:, 0]) - yaws[tree.walkers]) * hand
        direct = gone.norm(dim=1)
        trip = torch.stack([tree.lengths, tree.lengths - direct, direct * aside.cos(), direct * aside.sin()], dim=1)
        parts = angles.sin(), angles.cos(), ratios, 2 * exits, 2 * reach, 2 * (trip / _TRIP / 2).tanh()
        return cls(tree, weights, torch.cat(parts, dim=1))

    def glance(self, views: Tensor, surroundings: Tensor) -> Tensor:
        """(n, GLANCES, X) from each step's `views` (n, V, X) and `surroundings` (n, X)."""
        directed = _pool(self.weights, views, views.index_select(0, self.tree.parents))
        return torch.cat([directed, (surroundings * self.tree.surrounded[:, None])[:, None]], dim=1)

    def matches(self, columns: Tensor) -> Tensor:
        """(n, GLANCES, L) the evidence for each token's own word. `columns` (B, L) index `GraphBatch.mentions`."""
        world = self.tree.world
        cells = (self.tree.nodes[:, None] * world.nearby.shape[1] + columns[self.tree.walkers]).flatten()
        views = world.mentions.flatten(0, 1).index_select(0, cells).float().unflatten(0, (-1, columns.shape[1]))
        return self.glance(views.mT, world.nearby.flatten()[cells].view(-1, columns.shape[1])).sqrt()


def _pool(weights: Tensor, here: Tensor, before: Tensor) -> Tensor:
    return torch.cat([weights[:, :-1] @ here, weights[:, -1:] @ before], dim=1)


class WordEmbedding(nn.Module):
    """Fixed word vectors, so that a rare word keeps its meaning, with a learned correction for the common ones."""

    vectors: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(len(config.vocabulary), config.sizes.word))
        self.corrections = nn.Embedding(_TUNED_WORDS + 1, config.sizes.word, padding_idx=_TUNED_WORDS)
        nn.init.zeros_(self.corrections.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        """(..., word) for `tokens` (...)."""
        return self.vectors[tokens] + 2 * self.corrections(tokens.clamp_max(_TUNED_WORDS))

    def forget(self, tokens: Tensor, share: float) -> Tensor:
        """In training, a share of the words become unknown ones, as some will be for a robot."""
        if not self.training:
            return tokens
        return tokens.masked_fill((torch.rand(tokens.shape, device=tokens.device) < share) & (tokens > END), UNKNOWN)


class StepEncoder(nn.Module):
    """Embeds steps, from features or from landmarks. A landmark enters through the vector of its word."""

    landmark_words: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        senses, sizes = config.senses, config.sizes
        self.register_buffer("landmark_words", landmark_tokens(config), persistent=False)
        self.channels = nn.Parameter(torch.randn(senses.channels, sizes.glance) / senses.channels**0.5)
        self.meanings = nn.Linear(sizes.word, sizes.glance, bias=False)
        self.scene = nn.Linear(GLANCES * sizes.glance, sizes.hidden)
        self.motion = nn.Linear(_GEOMETRY, sizes.hidden)
        self.norm = nn.LayerNorm(sizes.hidden)
        self.rooms = nn.Linear(3 * sizes.glance, ROOM_TYPES)
        self.dropout = Dropout(sizes.view_dropout)
        nn.init.normal_(self.motion.weight, std=_GEOMETRY**-0.5)

    def forward(self, scenery: StepFeatures, words: WordEmbedding) -> tuple[Tensor, Tensor]:
        """Each step's embedding (n, hidden), and its glances (n, GLANCES, glance)."""
        world, basis = scenery.tree.world, lowered(self.channels)
        if len(self.landmark_words):
            basis = basis + self.meanings(words(self.landmark_words))
        nodes, rows = scenery.tree.nodes.unique(return_inverse=True)
        views, surroundings = world.views[nodes].to(basis.dtype) @ basis, world.surroundings[nodes] @ basis
        glances = self.dropout(scenery.glance(views.index_select(0, rows), surroundings.index_select(0, rows)).tanh())
        return functional.gelu(self.norm(self.scene(glances.flatten(1)) + self.motion(scenery.geometry))), glances

    def guess_rooms(self, glances: Tensor) -> Tensor:
        """(n, ROOM_TYPES) logits of the kind of room at each step. Training on them shapes the glances."""
        return self.rooms(torch.cat([glances[:, :4].mean(dim=1), glances[:, :4].amin(dim=1), glances[:, -1]], dim=1))
