"""The robot's whole life in one building, through the library: explore, adapt, follow."""

from collections.abc import Callable, Sequence

from aps_nav.datasets.episodes import Episode
from aps_nav.evaluation.results import Result
from aps_nav.language.tokens import is_stop
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.robot import Robot
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.planning.navigator import Journey, Navigator, travel
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation

BATCH = 128

Spawn = Callable[[str, float], Robot]  # puts a robot down at a viewpoint, facing a yaw


def pre_explore(robot: Robot, models: Models, settings: Adaptation) -> tuple[Site, Models]:
    """Map a building from nothing, and adapt the models to the map."""
    site = Site()
    for place, _ in explore(robot, site):
        models.config.senses.check(site.observations[place.viewpoint])
    return site, adapt(models, site, settings)


def follow(navigator: Navigator, episodes: Sequence[Episode], spawn: Spawn, site: Site | None) -> list[Result]:
    """Follow the episodes of one building. Without a `site`, each begins with an empty one of its own."""
    journeys = [
        Journey(episode.instruction, spawn(episode.path[0], episode.yaw), Site() if site is None else site)
        for episode in episodes
    ]
    together, alone = [], []
    for episode, journey in zip(episodes, journeys, strict=True):
        if is_stop(episode.instruction):
            journey.look_around()
        elif site is None or episode.path[0] in site.observations:
            together.append(journey)
        else:  # it adds to the site, so it must wait its turn, as it would on one robot
            alone.append([journey])
    together.sort(key=lambda journey: len(journey.instruction))  # less padding
    for batch in [*(together[first : first + BATCH] for first in range(0, len(together), BATCH)), *alone]:
        for _ in travel(navigator, batch):
            pass
    return [
        Result.of_route(episode, journey.route, journey.site.positions)
        for episode, journey in zip(episodes, journeys, strict=True)
    ]
