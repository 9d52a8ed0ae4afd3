"""The cheapest segmented path for a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.spatial.distance import cdist

from aps_nav.directions.costs import Cost
from aps_nav.directions.features import features_of
from aps_nav.directions.lessons import Lessons
from aps_nav.directions.parts import Part
from aps_nav.directions.search import Search, StepChoice, beginning
from aps_nav.directions.steps import ClauseStep
from aps_nav.directions.taught import taught_cost, taught_features
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import COLUMNS, SUCCESS_RADIUS

_NEIGHBOURHOOD, _LIKELY_ENDS = 5.0, 256  # metres within which ends support each other, and how many do
_STOREY = 3.0  # what a metre of height counts for
_SAME_PLACE = 10.0  # metres within which two ends count as one, on a site of scale 1


@dataclass(frozen=True)
class ClauseTask:
    """A text's steps, and the pose that they are told from. A `yaw` of None is unknown."""

    text: str
    steps: Sequence[ClauseStep]
    start: str
    yaw: float | None


class SegmentPlanner:
    """One search, over all the places where the text could end."""

    def __init__(self, terrain: Terrain, task: ClauseTask, cost: Cost, lessons: Lessons | None = None) -> None:
        self.terrain, self.steps, segments, lessons = terrain, task.steps, terrain.segments, lessons or Lessons()
        start, cost = segments.numbers[task.start], taught_cost(lessons, cost)
        lesson = lessons.repeated(task.text, segments.positions[start])
        self._features = taught_features(lessons, features_of(terrain, task.steps, start), task.steps, lesson, terrain)
        prices = (cost.prices(step, segments.lattice) for step in self._features)
        self._search = Search(segments.lattice, beginning(len(segments.names), start, task.yaw), prices)
        self.costs = np.array(self._search.costs[1:]).reshape(len(task.steps), -1, COLUMNS).min(axis=2)  # (K, N)

    def best_end(self) -> int:
        """The cheapest end in the neighbourhood that has most weight, so that many good ends outdo a lone one."""
        costs, segments = self.costs[-1], self.terrain.segments
        ends = np.argsort(costs, kind="stable")[:_LIKELY_ENDS]
        radius = SUCCESS_RADIUS if self.terrain.is_by_camera else _NEIGHBOURHOOD
        spots = segments.positions[ends] * (1, 1, _STOREY)
        is_near = cdist(spots, spots) <= radius
        weights = is_near @ (np.exp(costs[ends[0]] - costs[ends]) * segments.shares[ends])
        return int(ends[is_near[weights.argmax()].argmax()])

    def confidence(self, end: int) -> float:
        """The share of the weight `exp(-cost)` of all ends that lies near this one."""
        weights, positions = np.exp(self.costs[-1].min() - self.costs[-1]), self.terrain.segments.positions
        weights = weights * self.terrain.segments.shares
        is_near = np.linalg.norm(positions - positions[end], axis=1) <= _SAME_PLACE * self.terrain.scale
        return min(float(weights[is_near].sum() / weights.sum()), 1.0)

    def misfit(self, end: int) -> float:
        """How far the cheapest way to end at a viewpoint is from the text's distances, ordinals and turns."""
        return sum(
            float(sum(step.drive[name][choice.drive] for name in ("off distance", "off count") if name in step.drive))
            + (1 - float(step.turn["its way"][choice.turn]) if "turn" in step.cues else 0)
            for step, choice in zip(self._features, self._choices(end, len(self.steps)), strict=True)
        )

    def parts(self, end: int, steps: int | None = None) -> list[Part]:
        """The cheapest way to end at a viewpoint, after so many steps or all."""
        segments, count = self.terrain.segments, len(self.steps) if steps is None else steps
        parts = []
        pairs = zip(self.steps, self._choices(end, count), strict=False)
        for (_, text), own in groupby(pairs, lambda pair: (pair[0].clause, pair[0].text)):
            route: list[int] = []
            landmark = ""
            for step, choice in own:
                route = route[:-1] + segments.route(choice.drive)
                names = (
                    self.terrain.name(step.landmark, step.thing, at) for at in (route[-1], choice.leave // COLUMNS)
                )
                landmark = next(filter(None, names), landmark)
            parts.append(Part(text, [segments.names[viewpoint] for viewpoint in route], landmark))
        return parts

    def _choices(self, end: int, steps: int) -> list[StepChoice]:
        heading = self._search.costs[steps].reshape(-1, COLUMNS)[end].argmin()
        return self._search.choices(end * COLUMNS + int(heading), steps)
