"""Shorter and longer routes than R2R's, in human words: its examples cut in two, and joined end to end."""

import math
from collections import defaultdict

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from aps_nav.geometry import wrap
from aps_nav.language.vocabulary import END, PAD, Vocabulary
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.precision import in_float32
from aps_nav.models.speaker import Speaker
from aps_nav.training.examples import Examples

_BREAKS = (".", ",", "then")
_LEAST_TOKENS = 4  # in a piece
_SURE = 0.5  # the least chance that a break lies at the step where it is cut
_SAME_WAY = math.radians(60)  # between the end of one route and the start of the next
_BATCH = 64

_Row = tuple[list[int], float, list[int]]  # nodes, the yaw at the start, and tokens without END


@in_float32()
def cut(examples: Examples, world: GraphBatch, speaker: Speaker, vocabulary: Vocabulary) -> Examples | None:
    """The beginnings and the ends of examples, parted where the speaker is sure of the step at a break in the text."""
    breaks = {vocabulary.numbers.get(word) for word in _BREAKS}
    pieces: list[_Row] = []
    for rows in (examples.tokens != PAD).sum(dim=1).argsort(stable=True).split(_BATCH):
        batch = examples[rows]
        tree = speaker.steps_of(batch.walk(world), batch.paths)
        probe = torch.zeros(len(tree.nodes), batch.tokens.shape[1], device=world.device, requires_grad=True)
        [slope] = torch.autograd.grad(speaker.judge(tree, batch.tokens, probe)[0].sum(), probe)
        chances, steps = tree.by_walker(-slope).max(dim=1)
        nodes = tree.by_walker(tree.nodes).gather(1, steps).tolist()
        for (path, yaw, tokens), chance, node in zip(_rows(batch), chances.tolist(), nodes, strict=True):
            for place in range(_LEAST_TOKENS, len(tokens) - _LEAST_TOKENS):
                at = path.index(node[place])
                if tokens[place] in breaks and chance[place] > _SURE and 0 < at < len(path) - 1:
                    pieces.append((path[: at + 1], yaw, tokens[:place]))
                    pieces.append((path[at:], world.yaw_between(path[at - 1], path[at]), tokens[place + 1 :]))
    return _examples(pieces, world)


def join(examples: Examples, world: GraphBatch, vocabulary: Vocabulary) -> Examples | None:
    """Each pair of examples of which the second begins where the first ends, and facing much the same way."""
    rows, starting = _rows(examples), defaultdict(list)
    for row in rows:
        starting[row[0][0]].append(row)
    stop = [vocabulary.numbers[word] for word in _BREAKS[:1] if word in vocabulary.numbers]
    pairs = [
        (path + onward[1:], yaw, tokens + stop + more)
        for path, yaw, tokens in rows
        for onward, facing, more in starting[path[-1]]
        if abs(wrap(facing - world.yaw_between(*path[-2:]))) < _SAME_WAY
    ]
    return _examples(pairs, world)


def _rows(examples: Examples) -> list[_Row]:
    columns = examples.paths.tolist(), examples.yaw.tolist(), examples.tokens.tolist()
    return [
        ([node for node in path if node != NOWHERE], yaw, [token for token in tokens if token not in (PAD, END)])
        for path, yaw, tokens in zip(*columns, strict=True)
    ]


def _examples(rows: list[_Row], world: GraphBatch) -> Examples | None:
    def table(lists: list[list[int]], padding: int) -> Tensor:
        return pad_sequence(list(map(torch.tensor, lists)), batch_first=True, padding_value=padding).to(world.device)

    if not rows:
        return None
    paths, yaws, texts = zip(*rows, strict=True)
    tokens = table([[*text, END] for text in texts], PAD)
    return Examples(table(list(paths), NOWHERE), torch.tensor(yaws, device=world.device), tokens)
