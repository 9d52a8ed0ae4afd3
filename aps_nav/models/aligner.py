"""The aligner: scores every route of a tree against an instruction, by matching its words to the steps in order."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.language.vocabulary import PAD
from aps_nav.models.config import ModelConfig
from aps_nav.models.dropout import Dropout
from aps_nav.models.layers import BiLstm
from aps_nav.models.step_features import GLANCES, StepEncoder, StepFeatures, WordEmbedding
from aps_nav.models.tree import align

# The four scoring heads: a word against a step on the way (dwelling) or against the route's end (resting), and a
# position in the text as the point where a step begins (entering) or where the end's description does (stopping).
_DWELLING, _RESTING, _ENTERING, _STOPPING = range(4)
_HEADS, _WORD_HEADS = 4, 2
_KEY = 48
_MOVES = torch.tensor([0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13])  # the upper ends of the classes of a route's size
_METRES = torch.tensor([2.0, 3.5, 5.0, 6.5, 8.0, 10.0, 12.5, 15.0, 18.0, 22.0, 28.0])
_CLASSES = len(_MOVES) + 1
_FORGOTTEN = 0.06


@dataclass(frozen=True)
class Reading:
    """What an aligner makes of B instructions, whatever the routes."""

    present: Tensor  # (B, L) bool
    queries: Tensor  # (B, _HEADS, L, _KEY + 1) for a step's embedding
    landmarks: Tensor  # (B, _WORD_HEADS, L, GLANCES * glance) for its glances
    directions: Tensor  # (B, _WORD_HEADS, GLANCES, L) where each word should be seen itself
    sizes: Tensor  # (B, 4 * _CLASSES) scores of a route's moves and metres, if its end was seen and if not

    def repeated(self, count: int) -> "Reading":
        """The reading of one instruction, for so many walkers."""
        return Reading(*(value.expand(count, *value.shape[1:]) for value in vars(self).values()))


class Aligner(nn.Module):
    """A conditional random field over routes. One that ends at an unseen node stands for all that go on from there.

    A word counts where the same word was seen, even one that the model does not know.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        sizes, self.stride = config.sizes, config.sizes.stride
        self.words = WordEmbedding(config)
        self.reader = BiLstm(sizes.word, sizes.hidden)
        self.ponder = nn.Linear(sizes.hidden + sizes.word, sizes.hidden)
        self.queries = nn.Linear(sizes.hidden, _HEADS * (_KEY + 1))
        self.gates = nn.Linear(sizes.hidden, 2 * _WORD_HEADS * GLANCES)
        self.sizes = nn.Linear(sizes.hidden + 1, 4 * _CLASSES)
        self.surveyor = StepEncoder(config)  # the name is a key in saved weights
        self.memory = nn.Linear(sizes.hidden, sizes.hidden // 3)
        self.context = nn.Linear(sizes.hidden + sizes.hidden // 3, sizes.hidden)
        self.keys = nn.Linear(sizes.hidden, _HEADS * _KEY)
        self.dropout = Dropout(sizes.view_dropout)
        with torch.no_grad():
            self.gates.bias[:] = 0.3  # from the start, a word counts where it is seen

    def read(self, tokens: Tensor) -> Reading:
        """Read `tokens` (B, L)."""
        present = tokens != PAD
        words = self.words(self.words.forget(tokens, _FORGOTTEN))
        dropped = self.dropout(words)
        states = functional.gelu(self.ponder(torch.cat([self.dropout(2 * self.reader(dropped, present)), dropped], 2)))
        gates = self.gates(states).unflatten(2, (2, _WORD_HEADS, GLANCES))
        meanings = self.surveyor.meanings(words) / self.surveyor.meanings.out_features**0.5
        landmarks = (gates[:, :, 0, ..., None] * meanings[:, :, None, None]).flatten(3).transpose(1, 2)
        count = present.sum(dim=1, keepdim=True)
        summary = torch.cat([(states * present[..., None]).sum(dim=1) / count, (count / 25).log()], dim=1)
        queries = self.queries(states).unflatten(2, (_HEADS, -1)).transpose(1, 2)
        return Reading(
            present, queries, landmarks, 2 * gates[:, :, 1].permute(0, 2, 3, 1), 3 * self.sizes(summary).float()
        )

    def forward(self, reading: Reading, scenery: StepFeatures, matches: Tensor) -> tuple[Tensor, Tensor]:
        """Each route's score (n,), and the glances of its last step. `matches` come from `StepFeatures.matches`."""
        tree = scenery.tree
        steps, glances = self.surveyor(scenery, self.words)
        before = self.memory(steps).index_select(0, tree.parents)
        steps = steps + functional.gelu(self.context(torch.cat([steps, before], dim=1)))
        keys = functional.pad(self.keys(steps).unflatten(1, (_HEADS, _KEY)) / _KEY**0.5, (0, 1), value=1.0)

        scores = tree.by_step(torch.einsum("bmhk,bhlk->bmhl", tree.by_walker(keys), reading.queries)).float()
        alike = tree.by_step(torch.einsum("bmk,bhlk->bmhl", tree.by_walker(glances.flatten(1)), reading.landmarks))
        same = (reading.directions.index_select(0, tree.walkers) * matches[:, None]).sum(dim=2)
        present = reading.present[tree.walkers]
        dwelling, resting = ((scores[:, :_WORD_HEADS] + alike + same) * present[:, None]).unbind(dim=1)

        reached = align(tree, dwelling, scores[:, _ENTERING])
        rest = resting.sum(dim=1, keepdim=True) - resting.cumsum(dim=1) + resting
        whole = (reached + scores[:, _STOPPING] + rest).masked_fill(~present, -torch.inf).logsumexp(dim=1)
        moves = torch.bucketize(tree.depths, _MOVES.to(whole.device))
        metres = torch.bucketize(tree.lengths, _METRES.to(whole.device))
        classes = torch.stack([moves, metres + _CLASSES], dim=1) + 2 * _CLASSES * tree.seen[:, None]
        return whole + reading.sizes.index_select(0, tree.walkers).gather(1, classes).sum(dim=1), glances
