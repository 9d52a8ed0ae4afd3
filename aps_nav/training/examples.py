"""Pairs of a path and an instruction, as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from aps_nav.datasets.episodes import Episode
from aps_nav.language.vocabulary import END, PAD, Vocabulary
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.sampler import count_moves
from aps_nav.models.walk import PanoramicEnv

MAX_TRAINING_TOKENS, MAX_LONG_TOKENS = 80, 256

_LENGTH_CLASSES = 4


@dataclass(frozen=True)
class Examples:
    """E paths through one `GraphBatch`, each with its start yaw and its instruction."""

    paths: Tensor  # (E, T) padded with NOWHERE
    yaw: Tensor  # (E,)
    tokens: Tensor  # (E, L) padded with PAD

    @classmethod
    def of_episodes(
        cls,
        episodes: Sequence[Episode],
        world: GraphBatch,
        scans: Sequence[str],
        vocabulary: Vocabulary,
        most_tokens: int = MAX_TRAINING_TOKENS,
    ) -> "Examples":
        """Tensorise episodes. `scans` names the sites of `world`, in order."""
        nodes = dict(zip(scans, world.nodes, strict=True))
        paths = [torch.tensor([nodes[episode.scan][name] for name in episode.path]) for episode in episodes]
        tokens = vocabulary.encode([episode.instruction for episode in episodes])[:, :most_tokens]
        tokens[tokens[:, -1] != PAD, -1] = END
        return cls(
            pad_sequence(paths, batch_first=True, padding_value=NOWHERE).to(world.device),
            torch.tensor([episode.yaw for episode in episodes], device=world.device),
            torch.tensor(tokens, device=world.device),
        )

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        """All the parts' examples, in order."""
        return cls(
            _join_rows([part.paths for part in parts], NOWHERE),
            torch.cat([part.yaw for part in parts]),
            _join_rows([part.tokens for part in parts], PAD),
        )

    def __len__(self) -> int:
        return len(self.yaw)

    def __getitem__(self, rows: Tensor) -> "Examples":
        width, rows = int(self._lengths[rows.cpu()].max()), rows.to(self.yaw.device, non_blocking=True)
        return Examples(self.paths[rows], self.yaw[rows], self.tokens[:, :width][rows])

    @cached_property
    def _lengths(self) -> Tensor:
        """(E,) of the texts. They are on the host, so that drawing a batch never waits for a GPU."""
        return (self.tokens != PAD).sum(dim=1).cpu()

    @property
    def tables(self) -> dict[str, Tensor]:
        """The fields by name."""
        return {"paths": self.paths, "yaw": self.yaw, "tokens": self.tokens}

    def draw(self, count: int) -> "Examples":
        """A random batch of like lengths, to save on padding. Every example is as likely as any other."""
        rows = torch.randint(len(self), (_LENGTH_CLASSES * count,))
        by_length = rows[self._lengths[rows].argsort(stable=True)]
        return self[by_length.view(_LENGTH_CLASSES, count)[torch.randint(_LENGTH_CLASSES, ())]]

    def walk(self, world: GraphBatch) -> PanoramicEnv:
        """Walkers at the starts of the paths."""
        return PanoramicEnv.begin(world, self.paths[:, 0], self.yaw)

    def varied(
        self, world: GraphBatch, mirror: Tensor, unmapped: float, mirrored: float = 0.5
    ) -> tuple[PanoramicEnv, Tensor]:
        """Walkers and their tokens. A share are `mirrored`, and a share `unmapped`.

        `mirror` maps each token to its mirror image.
        """
        chance = torch.rand(2, len(self), device=self.yaw.device)
        walk = replace(self.walk(world), mirrored=chance[0] < mirrored, unmapped=chance[1] < unmapped)
        return walk, torch.where(walk.mirrored[:, None], mirror[self.tokens], self.tokens)


def random_starts(world: GraphBatch, count: int) -> PanoramicEnv:
    """Walkers at random observed nodes that have an edge, facing anywhere."""
    nodes = torch.multinomial((world.observed & (world.degrees > 0)).float(), count, replacement=True)
    return PanoramicEnv.begin(world, nodes, torch.rand(count, device=world.device) * 2 * torch.pi)


def path_ends(paths: Tensor) -> Tensor:
    """(E,) the last node of each path."""
    return paths.gather(1, count_moves(paths)[:, None])[:, 0]


def _join_rows(tables: Sequence[Tensor], padding: int) -> Tensor:
    width = max(table.shape[1] for table in tables)
    return torch.cat([functional.pad(table, (0, width - table.shape[1]), value=padding) for table in tables])
