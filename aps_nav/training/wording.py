"""Learning the weights of a site's own wording from all its lessons."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import copy

import numpy as np

from aps_nav.directions.costs import GROUPS, Weights
from aps_nav.directions.demonstration import Demonstration, Loss
from aps_nav.directions.lessons import OWN, Lesson, Lessons, is_sentence, wording
from aps_nav.directions.reader import Reader
from aps_nav.directions.taught import SPOT, SPOT_RADIUS, THING, TURNS, own_cues, taught_cost, taught_features
from aps_nav.directions.terrain import Terrain
from aps_nav.training.learch import Schedule, fit_linear

LOSS = Loss(tolerance=2.5, margin=3.0, straying=3.0, noise=0.0)

_SCHEDULE = Schedule(epochs=16, rate=3.0, pull=0.002, pull_to_zero=0.002)
_PULL_OF_SPOT = 1.0  # the cost that a spot saves at first, if every path for a word passes it
_NAMED = 0.5  # the strength at which the map has a word already
_FEW = 2  # new words in a lesson that is about them
_OFTEN = 4  # lessons that make any other word the site's own
_LEAST_WEIGHT = 0.02


def learn_wording(terrain: Terrain, reader: Reader, shown: list[Lesson], routes: Mapping[int, list[str]]) -> Lessons:
    """`routes` has the viewpoints of each lesson that the map admits. The others are kept, but teach nothing."""
    base, steps = reader.cost(terrain), {number: reader.steps(shown[number].text) for number in routes}
    every = {
        number: Demonstration(terrain, steps[number], routes[number], shown[number].yaw, LOSS) for number in routes
    }
    usable = {number: each for number, each in every.items() if each.is_feasible(base)}
    users: dict[str, list[int]] = defaultdict(list)
    things, topics = set[str](), set[str]()
    for number in usable:
        cues = sorted(frozenset().union(*own_cues(steps[number], number)))
        cues = [cue for cue in cues if is_learnable(cue.removeprefix(OWN), terrain, reader)]
        named = {cue for step in steps[number] for cue in wording(step.thing) if OWN + cue in cues}
        things |= named
        topics |= named if len({word for cue in named for word in cue.split()}) <= _FEW else set()
        for cue in cues:
            users[cue].append(number)
    # A word that a lesson uses in passing is not learned, or it would change sentences that were right.
    kept = [cue for cue in users if is_sentence(cue) or cue.removeprefix(OWN) in topics or len(users[cue]) >= _OFTEN]
    if not kept:
        return Lessons(shown)
    numbers = terrain.segments.numbers
    paths = {cue: [[numbers[name] for name in routes[number]] for number in users[cue]] for cue in kept}
    start = Lessons(shown, _first_weights(paths, terrain))
    # A lesson is learned as its own sentence, and again by its words alone, so that they must carry their meaning.
    worded = sorted({number for cue in kept if not is_sentence(cue) for number in users[cue]})
    examples = [*usable.items(), *((None, copy(usable[number])) for number in worded)]
    for lesson, each in examples:
        each.features = taught_features(start, each.features, each.steps, lesson, terrain)
    cost = fit_linear(taught_cost(start, base), [each for _, each in examples], _SCHEDULE, prefix=OWN)
    learned = Lessons(shown, {name: _kept(cost.weights[name], start.weights[name]) for name in GROUPS}, list(usable))
    learned.names = sorted(things & learned.words())
    return learned


def is_learnable(cue: str, terrain: Terrain, reader: Reader) -> bool:
    """Whether a site may learn a word: not if it is common in all directions, or the map already has that name."""
    if cue in reader.learned.common:
        return False
    return not cue.isalnum() or not (seen := terrain.sights.of([cue])) or seen.plain.max() < _NAMED


def _first_weights(routes: dict[str, list[list[int]]], terrain: Terrain) -> dict[str, Weights]:
    """Initial weights for what a cue may mean: a turn, a spot or a thing. Spots that its paths share start cheaper."""
    points = terrain.segments.positions[:, :2]
    weights: dict[str, Weights] = {name: defaultdict(dict) for name in GROUPS}
    spots: list[int] = []
    for viewpoint in (viewpoint for own in routes.values() for route in own for viewpoint in reversed(route)):
        if not spots or np.linalg.norm(points[spots] - points[viewpoint], axis=1).min() > SPOT_RADIUS:
            spots.append(viewpoint)
    for cue, own in routes.items():
        metres = np.array([np.linalg.norm(points[spots][:, None] - points[route], axis=2).min(axis=1) for route in own])
        shares, is_word = (metres <= SPOT_RADIUS).mean(axis=0), not is_sentence(cue)
        for spot, share in zip(spots, shares.tolist(), strict=True):
            if share:
                name = SPOT + "{:.2f} {:.2f}".format(*points[spot])
                weights["arrive"][name][cue] = -_PULL_OF_SPOT * share**2 * (is_word and len(own) > 1)
        passed = Counter(word for route in own for word in terrain.sights.beside(route))
        for word, count in passed.items():
            if is_word and count == len(own) > 1:
                weights["arrive"][THING + word][cue] = 0.0
        for name in TURNS:
            weights["turn"][name][cue] = 0.0
    return {name: dict(group) for name, group in weights.items()}


def _kept(learned: Weights, own: Weights) -> Weights:
    kept = {name: {cue: round(w, 3) for cue, w in learned[name].items() if abs(w) > _LEAST_WEIGHT} for name in own}
    return {name: cues for name, cues in kept.items() if cues}
