"""Pre-exploration (section 3.5): fitting the navigator to one site, with no human instruction."""

import copy
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import torch

from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.sampler import full_length
from aps_nav.models.walk import Walk
from aps_nav.models.world import World
from aps_nav.training.examples import Examples, random_starts
from aps_nav.training.imitation import Learner, navigation_loss
from aps_nav.training.settings import Adaptation
from aps_nav.training.teachers import along


def adapt(
    models: Models, site: Site, settings: Adaptation, report: Callable[[float], None] = lambda share: None
) -> Models:
    """A copy of `models` whose follower has practised on the site. `report` hears the share done.

    The sampler and the speaker stay frozen, and the teacher is the sampled path itself.
    """
    models = copy.deepcopy(models).cpu().eval()
    if not any(site.graph[viewpoint] for viewpoint in site.observations):
        return models  # there is no path to practise on
    world = World.of_sites([site], models.config.senses)
    mirror = torch.tensor(Vocabulary(models.config.vocabulary).mirror())
    learner = Learner(models.follower, settings.learning_rate, settings.steps, weight_decay=0)
    models.follower.train()
    with _repeatable(settings.seed):
        for step in range(settings.steps):
            report(step / settings.steps)
            batch = _imagine(models, world, settings)
            walk, tokens = batch.varied(world, mirror, unmapped=0)
            losses = navigation_loss(models.follower, walk, tokens, along(batch.paths), student_forcing=0)
            learner.descend(losses.mean(), step)
    models.zero_grad()
    return models.eval()


def recipe_of(site: Site, settings: Adaptation) -> str:
    """A digest that changes when an adaptation should be done again."""
    facts = settings, sorted((viewpoint, seen.backbone) for viewpoint, seen in site.observations.items())
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()


@torch.no_grad()
def _imagine(models: Models, world: World, settings: Adaptation) -> Examples:
    """Paths from the sampler, with the speaker's instructions for them."""
    start = random_starts(world, 2 * settings.batch)
    paths, _ = models.sampler(start)
    kept = full_length(paths).nonzero()[: settings.batch, 0]
    paths, start = paths[kept], Walk.begin(world, start.node[kept], start.yaw[kept])
    return Examples(paths, start.yaw, models.speaker.describe(start, paths, settings.speaker_temperature))


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed torch and keep it to one thread, since rounding depends on how sums are split."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
