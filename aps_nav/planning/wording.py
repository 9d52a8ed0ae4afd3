"""A route in the speaker's own words."""

import re
from collections.abc import Sequence

import torch

from aps_nav.language.vocabulary import Vocabulary
from aps_nav.models.speaker import Speaker
from aps_nav.models.walk import Walk
from aps_nav.models.world import World

_LONGEST_PART = 6  # moves; the speaker has heard no longer route described
_SENTENCE_START = re.compile(r"(?:^|\. )\w")


def word_route(speaker: Speaker, vocabulary: Vocabulary, world: World, route: Sequence[str], yaw: float) -> str:
    """The likeliest directions for a route through a world of one site. A long route is worded in even parts."""
    nodes = torch.tensor([[world.nodes[0][viewpoint] for viewpoint in route]])
    moves = len(route) - 1
    if not moves:
        return "Stay here."
    parts = -(-moves // _LONGEST_PART)
    walk, sentences = Walk.begin(world, nodes[:, 0], torch.tensor([yaw])), []
    for part in range(parts):
        path = nodes[:, part * moves // parts : (part + 1) * moves // parts + 1]
        sentences.append(vocabulary.decode(speaker.describe(walk, path, 0)[0].tolist()).rstrip(" .,") + ".")
        for node in path[:, 1:].unbind(dim=1):
            walk = walk.step(walk.slot_towards(node))
        walk = Walk.begin(world, walk.node, walk.yaw)
    text = " ".join(sentences).replace(" .", ".").replace(" ,", ",")
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)
