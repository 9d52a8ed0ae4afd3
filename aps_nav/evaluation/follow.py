"""The robot's whole life in one building, through the library: explore, adapt, follow."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from aps_nav.datasets.episodes import Episode
from aps_nav.errors import BlockedError, MoveLimitError, NoRouteError
from aps_nav.evaluation.results import Result
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.robot import Robot, Steerable
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.planning.actions import Navigate, Start
from aps_nav.planning.executor import Executor
from aps_nav.planning.navigator import Journey, travel
from aps_nav.planning.planner import Planner
from aps_nav.settings import EXPLORERS, MAX_MOVES
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation
from aps_nav.training.wandering import make_explorer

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


def follow(planner: Planner, episodes: Sequence[Episode], spawn: Spawn, site: Site | None) -> list[Result]:
    """Follow the episodes of one building. Without a `site`, each begins with an empty one.

    A refused episode stays at its start. Those that are only directions, and need no preview, are driven in batches.
    """
    journeys, together = [], []
    for episode in episodes:
        robot = spawn(episode.path[0], episode.yaw)
        journeys.append(journey := Journey(episode.instruction, robot, Site() if site is None else site))
        is_new_ground = site is not None and episode.path[0] not in site.observations  # it must wait its turn
        journey.look_around()
        start = Start(journey.site, robot.clearance, episode.path[0], [robot.pose()[:2]], [episode.yaw])
        plan = planner.plan(episode.instruction, start, is_shown=False)
        match plan.actions:
            case _ if plan.refusal:
                pass
            case [Navigate(preview=None) as only] if not only.barrier and not is_new_ground:
                journey.instruction, journey.clues = only.text, only.clues
                together.append(journey)
            case actions:
                with suppress(MoveLimitError, NoRouteError, BlockedError):  # it is scored where it gave up
                    deque(Executor(journey, robot, planner.navigator, MAX_MOVES).run(actions), maxlen=0)
    together.sort(key=lambda journey: len(journey.instruction))  # less padding
    for first in range(0, len(together), BATCH):
        deque(travel(planner.navigator, together[first : first + BATCH]), maxlen=0)
    return [
        Result.of_route(episode, journey.route, journey.site.positions)
        for episode, journey in zip(episodes, journeys, strict=True)
    ]
