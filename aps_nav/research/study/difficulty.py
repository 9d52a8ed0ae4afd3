"""How hard each kind of path is (Figure 6), and what else differs between the kinds."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import torch

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.language.vocabulary import PAD
from aps_nav.models.checkpoint import Models
from aps_nav.models.sampler import count_moves
from aps_nav.research.study.venues import follow_greedily
from aps_nav.training.adversarial import Proposer, draw_paths, random_paths
from aps_nav.training.corpus import Corpus, Layout
from aps_nav.training.examples import Examples, path_ends
from aps_nav.training.imitation import navigation_loss

_BATCH = 150


class Probe(msgspec.Struct):
    """One set of examples. Each list has a value for each example."""

    successes: dict[str, list[float]]  # in percent, for the navigator of each arm
    losses: list[float]  # of the navigator that had no augmentation
    moves: list[float]
    metres: list[float]
    words: list[float]
    surprise: list[float]  # the speaker's nats for a word, which nonsense would raise


@torch.no_grad()
def probe_all(corpus: Corpus, arms: Mapping[str, Models], count: int, temperature: float) -> dict[str, Probe]:
    """Human examples, and fresh ones from the control and from the trained sampler, which no arm has trained on."""
    layout, models = corpus.layouts[0], arms["aps"]

    def invent(propose: Proposer) -> Examples:
        draws = [draw_paths(propose, layout, len(part)) for part in torch.arange(count).split(_BATCH)]
        describe = models.speaker.describe
        return Examples.join([Examples(paths, at.yaw, describe(at, paths, temperature)) for at, paths, _ in draws])

    human = corpus.examples[torch.randperm(len(corpus.examples))[:count]]
    sets = {"human": human, "random": invent(random_paths(layout)), "aps": invent(models.sampler)}
    return {name: _probe(layout, arms, examples) for name, examples in sets.items()}


def _probe(layout: Layout, arms: Mapping[str, Models], examples: Examples) -> Probe:
    world, shortest, goals = layout.world, layout.shortest, path_ends(examples.paths)
    successes = {}
    for arm, models in arms.items():
        errors = shortest.distances(path_ends(follow_greedily(models.follower, world, examples)), goals)
        successes[arm] = (100.0 * (errors < SUCCESS_RADIUS)).tolist()
    plain, losses, nats = arms["none"], [], []
    for batch in (examples[rows] for rows in torch.arange(len(examples)).split(_BATCH)):
        walk, teacher = batch.walk(world), shortest.towards_ends(batch.paths)
        lost = replace(walk, unmapped=~walk.unmapped)
        losses.append(navigation_loss(plain.follower, lost, batch.tokens, teacher, student_forcing=1).each())
        nats.append(plain.speaker(walk, batch.paths, batch.tokens))
    words, metres = (examples.tokens != PAD).sum(dim=1), shortest.distances(examples.paths[:, 0], goals)
    columns = torch.cat(losses), count_moves(examples.paths), metres, words - 1, torch.cat(nats) / words
    return Probe(successes, *(column.tolist() for column in columns))
