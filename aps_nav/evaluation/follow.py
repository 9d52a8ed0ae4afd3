"""The robot's whole life in one building, through the library: explore, adapt, follow."""

from collections.abc import Callable, Sequence

from aps_nav.datasets.episodes import Episode
from aps_nav.evaluation.results import Result
from aps_nav.language.returns import split_return
from aps_nav.language.stops import is_stop
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.robot import Robot, Steerable
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.planning.destinations import Destination
from aps_nav.planning.intents import Start, as_meant, rehearse
from aps_nav.planning.navigator import Journey, Navigator, travel
from aps_nav.planning.steering import Steering, come_back
from aps_nav.planning.wandering import make_explorer
from aps_nav.stack.arguments import EXPLORERS, MAX_MOVES
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation

BATCH = 128

Spawn = Callable[[str, float], Steerable]  # puts a robot down at a viewpoint, facing a yaw


def pre_explore(
    robot: Robot, models: Models, settings: Adaptation, explorer: str = EXPLORERS[0]
) -> tuple[Site, Models]:
    """Map a building from nothing, and adapt the models to the map."""
    site = Site()
    for place, _ in explore(robot, site, strategy=make_explorer(explorer, models, settings.seed)):
        models.config.senses.check(site.observations[place.viewpoint])
    return site, adapt(models, site, settings)


def follow(navigator: Navigator, episodes: Sequence[Episode], spawn: Spawn, site: Site | None) -> list[Result]:
    """Follow the episodes of one building. Without a `site`, each begins with an empty one, and is never a command."""
    robots = [spawn(episode.path[0], episode.yaw) for episode in episodes]
    sites = [Site() if site is None else site for _ in episodes]
    journeys = [
        Journey(as_meant(episode.instruction, own), robot, own)
        for episode, robot, own in zip(episodes, robots, sites, strict=True)
    ]
    together, alone = [], []
    for episode, journey, robot in zip(episodes, journeys, robots, strict=True):
        if site is not None and episode.path[0] not in site.observations:
            alone.append((journey, robot))  # it adds to the site, so it must wait its turn, as it would on one robot
        elif is_stop(journey.instruction):
            journey.look_around()
        elif site is None or not _obeys(journey, robot):
            together.append((journey, robot))
    together.sort(key=lambda pair: len(pair[0].instruction))  # less padding
    for first in range(0, len(together), BATCH):
        _follow_directions(navigator, together[first : first + BATCH])
    for journey, robot in alone:
        journey.look_around()
        if not is_stop(journey.instruction) and not _obeys(journey, robot):
            _follow_directions(navigator, [(journey, robot)])
    return [
        Result.of_route(episode, journey.route, journey.site.positions)
        for episode, journey in zip(episodes, journeys, strict=True)
    ]


def _follow_directions(navigator: Navigator, batch: Sequence[tuple[Journey, Steerable]]) -> None:
    """Drive a batch with the navigator, and then bring back those that were told to come back."""
    returning = []
    for journey, robot in batch:
        journey.instruction, comes_back = split_return(journey.instruction)
        if comes_back:
            returning.append((journey, robot, Destination(robot.locate().viewpoint, spot=robot.pose()[:2])))
    list(travel(navigator, [journey for journey, _ in batch]))
    for journey, robot, origin in returning:
        list(come_back(journey, robot, origin, MAX_MOVES))


def _obeys(journey: Journey, robot: Steerable) -> bool:
    """Carry out a text that is commands which can all be done, as the navigator node does. Says whether it was."""
    place = robot.locate()
    start = Start(journey.site, robot.clearance, place.viewpoint, [place.position[:2]], [place.yaw])
    intent = rehearse(journey.instruction, start)
    if intent and not intent.refusal:
        list(Steering(journey, robot, None, MAX_MOVES).obey(intent.orders))
    return journey.arrived
