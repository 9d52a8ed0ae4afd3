"""Training the whole clause planner from the Stata corpus, and from R2R for the evidence of a camera."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.datasets.stata import Direction, StataFloor
from aps_nav.directions.costs import Cost
from aps_nav.directions.demonstration import Demonstration, Loss
from aps_nav.directions.lessons import wording
from aps_nav.directions.prior import prior
from aps_nav.directions.reader import Learned, Reader, save_learned
from aps_nav.directions.sights import glance
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import COLUMNS, ROWS
from aps_nav.language.extractor import train_extractor
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.training.learch import Schedule, fit_linear, fit_trees
from aps_nav.training.offices import OfficeRoute, make_route
from aps_nav.training.searching import SearchEpisode, learn_policy

STATA_LOSS = Loss(tolerance=10.0)  # a shortest path is only roughly the way that a writer meant
OFFICE_LOSS = Loss(tolerance=3.0, margin=2.0, noise=1.0)
R2R_LOSS = Loss(tolerance=2.0, noise=1.0)

_COMMON = 0.02  # the share of a corpus's texts that a common word is in


@dataclass(frozen=True)
class Course:
    """How much of each kind of training is done."""

    stata: Schedule = field(default_factory=Schedule)
    r2r: Schedule = field(default_factory=partial(Schedule, epochs=3, pull=0.002, pull_to_zero=0.01, rounds=8))
    trees: bool = False  # boost the cost for tags too
    episodes: int = 30  # of R2R, from each building
    offices: int = 120  # made up, each with one route; the cost learns from half of them
    trips: int = 120  # through Stata with no map
    rounds: int = 3  # of DAgger


def train_reader(
    floors: Sequence[StataFloor],
    episodes: Sequence[Episode],
    read_building: Callable[[str], Site],
    course: Course,
    folder: Path,
    report: Callable[[str], None],
) -> Reader:
    """Train every part, and save the reader in a folder."""
    pairs = [(floor, direction) for floor in floors for direction in floor.directions]
    annotated = [(d.text, clauses) for _, d in pairs for clauses in (d.clauses, d.second_clauses) if clauses]
    common = frozenset.intersection(*(_common([d.text for d in floor.directions]) for floor in floors))
    common |= _common([episode.instruction for episode in episodes])
    learned = Learned(prior(), prior(), {}, common)
    reader, chance = Reader(train_extractor(annotated, folder), learned), random.Random(course.stata.seed)

    terrains = {floor.name: Terrain(floor.site) for floor in floors}
    shown = [
        Demonstration(terrains[floor.name], reader.steps(d.text), floor.shortest_path(d), None, STATA_LOSS)
        for floor, d in pairs
    ]
    errands = [make_route(seed) for seed in range(course.offices)]
    for errand in errands[::2]:
        steps = reader.steps(errand.text)
        shown.append(Demonstration(Terrain(errand.site), steps, errand.path, errand.yaw, OFFICE_LOSS))
    learned.by_tags = learned.by_camera = _fit(prior(), shown, course.stata, course.trees, "tags", report)
    shown = []
    for scan, own in by_scan(episodes).items():
        terrain = Terrain(read_building(scan))
        for episode in chance.sample(own, min(course.episodes, len(own))):
            steps = reader.steps(episode.instruction)
            shown.append(Demonstration(terrain, steps, episode.path, episode.yaw, R2R_LOSS))
    if shown:
        learned.by_camera = _fit(learned.by_tags, shown, course.r2r, True, "camera", report)
    trips = trips_of(chance.sample(pairs, min(course.trips, len(pairs)))) + list(map(trip_of, errands))
    learned.policy = learn_policy(reader, trips, course.rounds, lambda loss: report(f"no map: log loss {loss:.3f}"))
    save_learned(learned, folder)
    return reader


def trips_of(pairs: Iterable[tuple[StataFloor, Direction]]) -> list[SearchEpisode]:
    """Each direction, for a simulated robot whose camera reports the tags that are in sight of it."""
    seen: dict[tuple[str, str], Observation] = {}

    def eye(floor: StataFloor, viewpoint: str, yaw: float) -> Observation:
        if (floor.name, viewpoint) not in seen:
            seen[floor.name, viewpoint] = tags_in_sight(floor.site, viewpoint)
        return seen[floor.name, viewpoint]

    return [
        SearchEpisode(
            direction.text,
            partial(MatterportRobot, floor.site, partial(eye, floor), floor.viewpoints[direction.start], 0.0),
            floor.site,
            floor.viewpoints[direction.goal],
            STATA_LOSS.tolerance,
            has_heading=False,
        )
        for floor, direction in pairs
    ]


def trip_of(errand: OfficeRoute) -> SearchEpisode:
    """The same for a route in a made-up office."""

    def eye(viewpoint: str, yaw: float) -> Observation:
        return tags_in_sight(errand.site, viewpoint)

    spawn = partial(MatterportRobot, errand.site, eye, errand.path[0], errand.yaw or 0.0)
    return SearchEpisode(
        errand.text, spawn, errand.site, errand.path[-1], OFFICE_LOSS.tolerance, errand.yaw is not None
    )


def tags_in_sight(site: Site, viewpoint: str) -> Observation:
    """What a camera would report if it saw all that is tagged."""
    words = glance(site, viewpoint)
    evidence = np.array(list(words.values()), np.float32).reshape(len(words), COLUMNS).T
    return Observation(tuple(words), np.tile(evidence, (ROWS, 1)), open_vocabulary=True)


def _fit(
    start: Cost, shown: list[Demonstration], schedule: Schedule, trees: bool, name: str, report: Callable[[str], None]
) -> Cost:
    shown = [demonstration for demonstration in shown if demonstration.is_feasible(start)]
    cost = fit_linear(start, shown, schedule, lambda value: report(f"{name}, linear: objective {value:.3f}"))
    if trees:
        cost = fit_trees(cost, shown, schedule, lambda value: report(f"{name}, trees: objective {value:.3f}"))
    return cost


def _common(texts: Sequence[str]) -> frozenset[str]:
    counts = Counter(cue for text in texts for cue in set(wording(tokenize(text))))
    return frozenset(cue for cue, count in counts.items() if count > max(_COMMON * len(texts), 1))
