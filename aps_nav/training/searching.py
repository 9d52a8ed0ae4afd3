"""Learning the policy for unmapped buildings by imitation, with DAgger (Ross, Gordon and Bagnell, 2011).

The teacher knows the building. The robot, whose choices it grades, knows only what it has seen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import msgspec
import networkx as nx
import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.policy import FEATURES, Options
from aps_nav.directions.reader import Reader
from aps_nav.mapping.robot import Robot
from aps_nav.mapping.site import Site
from aps_nav.planning.clausal import ClauseNavigator
from aps_nav.planning.navigator import Journey, Situation, travel

MAX_MOVES = 400

_AS_GOOD = 3.0  # metres by which a viewpoint may be farther from the goal than the best
_THRIFT = 0.7  # what a metre of driving to a viewpoint counts for, beside one from there to the goal
_PULL = 1.0

Choice = tuple[np.ndarray, np.ndarray]  # the options' features (R, F), and (R,) which of them the teacher accepts


@dataclass(frozen=True)
class SearchEpisode:
    """A text, and a robot that is put down at its start in a building that it knows nothing of."""

    text: str
    spawn: Callable[[], Robot]
    building: Site
    goal: str
    tolerance: float  # metres from the goal within which stopping is right
    has_heading: bool  # the robot begins facing as the writer meant


class _Wanderer(ClauseNavigator):
    """It goes by the robot's yaw only if the trip has a heading."""

    def __init__(self, reader: Reader, trip: SearchEpisode) -> None:
        super().__init__(reader, lambda situation, route: "")
        self._trip = trip

    def task(self, text: str, situation: Situation) -> ClauseTask:
        return replace(super().task(text, situation), yaw=situation.yaw if self._trip.has_heading else None)


class _Pupil(_Wanderer):
    """It notes the teacher's verdict on every choice. With no policy yet, it does as the teacher would."""

    def __init__(self, reader: Reader, trip: SearchEpisode, choices: list[Choice]) -> None:
        super().__init__(reader, trip)
        self._left = nx.single_source_dijkstra_path_length(trip.building.graph, trip.goal)
        self._choices, self._is_led = choices, not reader.learned.policy

    def choose(self, options: Options, planner: SegmentPlanner) -> int:
        names, known = planner.terrain.segments.names, np.flatnonzero(~planner.terrain.unknown)
        left = np.array([self._left[names[viewpoint]] for viewpoint in options.viewpoints])
        has_arrived = min(self._left[names[viewpoint]] for viewpoint in known) <= _AS_GOOD
        costs = left + _THRIFT * options.drives
        good = (costs <= costs[1:].min(initial=np.inf) + _AS_GOOD) & (not has_arrived)
        good[0] = has_arrived or left[0] <= self._trip.tolerance / 2 or len(good) == 1
        self._choices.append((options.features, good))
        if self._is_led:
            return 0 if has_arrived else int(np.where(good, costs, np.inf).argmin())
        return super().choose(options, planner)


def wander(reader: Reader, trip: SearchEpisode) -> Journey:
    """Follow a text with no map."""
    return _drive(_Wanderer(reader, trip), trip)


def learn_policy(
    reader: Reader, trips: Sequence[SearchEpisode], rounds: int, report: Callable[[float], None]
) -> dict[str, float]:
    """The trips are shared out among the rounds. The teacher drives the first, and the policy so far the others."""
    choices: list[Choice] = []
    policy: dict[str, float] = {}
    for number in range(rounds):
        pupil = replace(reader, learned=msgspec.structs.replace(reader.learned, policy=policy))
        for trip in trips[number::rounds]:
            _drive(_Pupil(pupil, trip, choices), trip)
        policy, loss = _fit(choices)
        report(loss)
    return policy


def _drive(navigator: ClauseNavigator, trip: SearchEpisode) -> Journey:
    journey = Journey(trip.text, trip.spawn(), Site())
    list(travel(navigator, [journey], MAX_MOVES))
    return journey


def _fit(choices: Sequence[Choice]) -> tuple[dict[str, float], float]:
    """The weights under which the teacher's choices are likeliest, and their loss. The robot's step stays latent."""

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = _PULL / 2 * weights @ weights, _PULL * weights
        for features, good in choices:
            scores = -features @ weights
            loss += logsumexp(scores) - logsumexp(scores[good])
            gradient = gradient + softmax(scores[good]) @ features[good] - softmax(scores) @ features
        return loss, gradient

    best = minimize(objective, np.zeros(len(FEATURES)), jac=True, method="BFGS", options={"gtol": 0.1})
    return dict(zip(FEATURES, best.x.round(4).tolist(), strict=True)), best.fun / len(choices)
