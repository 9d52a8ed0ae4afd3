"""Pre-exploration (section 3.5): fitting the navigator to one site, with no human instruction."""

import copy
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import torch

from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.graph_batch import GraphBatch
from aps_nav.models.policy import Policy
from aps_nav.models.sampler import full_length
from aps_nav.models.walk import PanoramicEnv, Teacher
from aps_nav.training.examples import random_starts
from aps_nav.training.imitation import navigation_loss
from aps_nav.training.learner import Learner, seed_step
from aps_nav.training.memorising import MoveChoices, fit_adapter, record_choices
from aps_nav.training.settings import Adaptation
from aps_nav.training.teachers import along

_Batch = tuple[PanoramicEnv, torch.Tensor, Teacher]  # walkers, their tokens, and the way


def adapt(
    models: Models, site: Site, settings: Adaptation, report: Callable[[float], None] = lambda share: None
) -> Models:
    """A copy of `models` whose follower has practised on the site. `report` hears the share done.

    The sampler and the speaker stay frozen.
    """
    models = copy.deepcopy(models).cpu().eval()
    if not any(site.graph[viewpoint] for viewpoint in site.observations):
        return models  # there is no path to practise on
    with _isolated():
        for steps in practise(models, GraphBatch.of_sites([site], models.config.senses), settings):
            report(steps / max(1, settings.steps))
    return models


def practise(models: Models, world: GraphBatch, settings: Adaptation) -> Iterator[int]:
    """Train the follower in place, on what a robot has mapped. Yields the steps taken, from none to all."""
    yield 0
    learn = _memorise if settings.learns == "atlas" else _fine_tune
    yield from learn(models.eval().follower, _practice(models, world, settings), settings)


def _fine_tune(follower: Policy, batches: Iterator[_Batch], settings: Adaptation) -> Iterator[int]:
    """As in the paper, every weight learns."""
    learner = Learner(follower, settings.learning_rate, settings.steps, settings.weight_decay, "adam")
    for step, batch in enumerate(batches):
        learner.descend(navigation_loss(follower.train(), *batch, student_forcing=0).mean(), step)
        follower.eval().zero_grad()
        yield step + 1


def _memorise(follower: Policy, batches: Iterator[_Batch], settings: Adaptation) -> Iterator[int]:
    """Fit only an edge adapter. Fine-tuning the network learns more of the speaker's habits than of the site."""
    follower.atlas = None
    choices: list[MoveChoices] = []
    for step, batch in enumerate(batches, start=1):
        choices += record_choices(follower, *batch)
        if step == settings.steps:
            follower.atlas = fit_adapter(choices)
        yield step


def _practice(models: Models, world: GraphBatch, settings: Adaptation) -> Iterator[_Batch]:
    """Paths from the sampler, with the speaker's instructions for them. The teacher is the path itself."""
    size = min(settings.batch, len(world.names))  # a small site needs less practice
    for step in range(settings.steps):
        seed_step(settings.seed, "practice", step)
        with torch.no_grad():
            start = random_starts(world, 2 * size)
            paths, _ = models.sampler(start)
        kept = full_length(paths).nonzero()[:size, 0]
        paths, start = paths[kept], PanoramicEnv.begin(world, start.node[kept], start.yaw[kept])
        tokens = models.speaker.describe(start, paths, settings.speaker_temperature)
        yield start, tokens, along(paths)


def recipe_of(site: Site, settings: Adaptation) -> str:
    """A digest that changes when an adaptation should be done again."""
    facts = settings, sorted((viewpoint, seen.backbone) for viewpoint, seen in site.observations.items())
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()


@contextmanager
def _isolated() -> Iterator[None]:
    """Leave the caller's random state alone, and keep to one thread, since rounding depends on how sums are split."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng([]):
            yield
    finally:
        torch.set_num_threads(threads)
