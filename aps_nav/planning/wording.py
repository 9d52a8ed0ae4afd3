"""A route in the speaker's own words."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor

from aps_nav.language.vocabulary import PAD, Vocabulary
from aps_nav.models.graph_batch import GraphBatch
from aps_nav.models.speaker import Speaker
from aps_nav.models.walk import PanoramicEnv

_LONGEST_PART = 6  # moves; the speaker has heard few longer routes described
_DRAFTS, _TEMPERATURE = 8, 0.5
_REPEAT = 0.05  # nats a word, for each run of three words that a draft says again
_SENTENCE_START = re.compile(r"(?:^|\. )\w")


def word_route(speaker: Speaker, vocabulary: Vocabulary, world: GraphBatch, route: Sequence[str], yaw: float) -> str:
    """Directions for a route through a world of one site. A long route is worded in even parts."""
    nodes = torch.tensor([[world.nodes[0][viewpoint] for viewpoint in route]])
    moves = len(route) - 1
    if not moves:
        return "Stay here."
    parts = -(-moves // _LONGEST_PART)
    walk, sentences = PanoramicEnv.begin(world, nodes[:, 0], torch.tensor([yaw])), []
    for part in range(parts):
        path = nodes[:, part * moves // parts : (part + 1) * moves // parts + 1]
        sentences.append(vocabulary.decode(_best_draft(speaker, walk, path)).rstrip(" .,") + ".")
        for node in path[:, 1:].unbind(dim=1):
            walk = walk.step(walk.slot_towards(node))
        walk = PanoramicEnv.begin(world, walk.node, walk.yaw)
    text = " ".join(sentences).replace(" .", ".").replace(" ,", ",")
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)


@torch.no_grad()
def _best_draft(speaker: Speaker, walk: PanoramicEnv, path: Tensor) -> list[int]:
    """The best of a few seeded samples, since the very likeliest words go round in circles."""
    walks, paths = (
        PanoramicEnv.begin(walk.world, walk.node.expand(_DRAFTS), walk.yaw.expand(_DRAFTS)),
        path.expand(_DRAFTS, -1),
    )
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        tokens = speaker.describe(walks, paths, _TEMPERATURE)
    drafts = [[token for token in row if token != PAD] for row in tokens.tolist()]
    costs = [
        loss / len(draft) + _REPEAT * (len(draft) - len({*zip(draft, draft[1:], draft[2:], strict=False)}))
        for loss, draft in zip(speaker(walks, paths, tokens).tolist(), drafts, strict=True)
    ]
    return drafts[costs.index(min(costs))]
